"""Where a repository keeps things."""

import os
from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import NamedTuple

from mow_merge.errors import MowMergeError
from mow_merge.files import StrPath, decoded, encoded
from mow_merge.git.ask.run import GitError, as_lines, as_records, ask_git, git, run_git
from mow_merge.system import path_within

_LAYOUT = ("--path-format=absolute", "--git-common-dir", "--git-dir", "--git-path", "index", "--show-cdup")
_BATCH = 200


class Repository(NamedTuple):
    """Paths are absolute strings, since the driver cannot afford to import pathlib.

    They are in the system's form and not in git's, so that they can be compared: `C:\\x`, and not `C:/x`.
    """

    root: str  # This is the worktree's root or, in a bare repository, the git directory.
    common_dir: str
    worktree_dir: str  # This git directory is the worktree's alone, and has the state of a merge or a rebase.
    index_file: str
    is_bare: bool

    @classmethod
    def around(cls, folder: StrPath = ".") -> "Repository":
        """Raises GitError outside a repository."""
        common_dir, own_dir, index, *up = git("rev-parse", *_LAYOUT, cwd=folder).split("\n")[:-1]
        common_dir = os.path.realpath(common_dir)
        root = os.path.realpath(os.path.join(folder, up[0])) if up else common_dir
        return cls(root, common_dir, os.path.realpath(own_dir), index, is_bare=not up)

    @classmethod
    def find(cls) -> "Repository | None":
        try:
            return cls.around()
        except GitError:
            return None

    @classmethod
    def worktree(cls) -> "Repository":
        repository = cls.around()
        if repository.is_bare:
            raise MowMergeError("this needs a worktree; run it inside one")
        return repository

    @property
    def own_dir(self) -> str:
        """For the merge log, backups and the install's receipt. All worktrees share it."""
        return os.path.join(self.common_dir, "mow-merge")

    @property
    def shared(self) -> "Repository":
        """For questions that must still be answered once this worktree is gone."""
        return self._replace(root=self.common_dir, worktree_dir=self.common_dir)

    def is_off(self, setting: str) -> bool:
        return self.ask("config", "--type=bool", setting) == "false"

    def in_worktree(self, file: StrPath) -> str | None:
        """An absolute path from the root, as git writes it. None if git could not track that file."""
        # A bare repository may have its worktrees inside it.
        is_gits = path_within(self.common_dir, file) and not path_within(self.common_dir, self.root)
        return None if is_gits else path_within(self.root, file)

    def git(self, *args: StrPath, stdin: str = "") -> str:
        return git(*args, cwd=self.root, stdin=stdin)

    def records(self, command: str, *args: StrPath, stdin: str = "") -> list[str]:
        """The NUL-separated output of a command."""
        return self.git(command, "-z", *args, stdin=stdin).split("\0")[:-1]

    def ask(self, *args: StrPath) -> str | None:
        return ask_git(*args, cwd=self.root)

    def commit_of(self, name: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    def id_of(self, name: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", name)

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", commit, of) is not None

    def merge_bases(self, one: str, other: str) -> list[str]:
        """There are several after merges in both directions. The first is the one that git would name."""
        return (self.ask("merge-base", "--all", one, other) or "").split()

    def newest(self, commits: Iterable[str]) -> list[str]:
        """Those that are no ancestor of another. Git takes them only as arguments, so they go in batches."""
        rest, found = list(commits), list[str]()
        for start in range(0, len(rest), _BATCH):
            found = self.git("merge-base", "--independent", *found, *rest[start : start + _BATCH]).split()
        return found

    def head(self) -> str:
        return self.git("rev-parse", "--verify", "HEAD").strip()

    def blob(self, id_: str | None) -> str:
        return self.git("cat-file", "blob", id_) if id_ else ""

    def store(self, text: str) -> str:
        return self.git("hash-object", "-w", "--no-filters", "--stdin", stdin=text).strip()

    def blobs(self, ids: Iterable[str]) -> dict[str, str]:
        wanted = list(dict.fromkeys(ids))
        texts = {
            id_: text for id_, text in zip(wanted, self.objects(wanted), strict=True) if text is not None
        }
        for id_ in (id_ for id_ in wanted if id_ not in texts):
            raise GitError(f"the object {id_} is missing from this repository")
        return texts

    def objects(self, names: Sequence[str]) -> list[str | None]:
        """Many objects through one process, with None for each that is missing."""
        if any("\n" in name for name in names):  # Git before 2.38 reads the names by line.
            ids = [self.id_of(name) for name in names]
            return [id_ and self.blob(id_) for id_ in ids]
        output = BytesIO(encoded(self.git("cat-file", "--batch", stdin=as_lines(names)) if names else ""))
        sizes = (output.readline().split()[-1] for _ in names)
        return [decoded(output.read(int(size) + 1)[:-1]) if size.isdigit() else None for size in sizes]

    def ignored(self, paths: Iterable[str]) -> list[str]:
        listed = as_records(paths)
        done = run_git("check-ignore", "-z", "--stdin", cwd=self.root, stdin=listed)
        return decoded(done.stdout).split("\0")[:-1]
