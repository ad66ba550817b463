"""Where a repository keeps things."""

import os
from collections.abc import Iterable
from io import BytesIO
from typing import NamedTuple

from mow_merge.errors import MowMergeError
from mow_merge.files import StrPath, decoded, encoded
from mow_merge.git.ask.run import GitError, as_lines, ask_git, git, run_git
from mow_merge.system import path_within

_LAYOUT = ("--path-format=absolute", "--git-common-dir", "--git-path", "index", "--show-cdup")
_BATCH = 200


class Repository(NamedTuple):
    """Paths are absolute strings, since the driver cannot afford to import pathlib.

    They are in the system's form and not in git's, so that they can be compared: `C:\\x`, and not `C:/x`.
    """

    root: str  # This is the worktree's root or, in a bare repository, the git directory.
    common_dir: str
    index_file: str
    is_bare: bool

    @classmethod
    def around(cls, folder: StrPath = ".") -> "Repository":
        """Raises GitError outside a repository."""
        return cls._from_answer(git("rev-parse", *_LAYOUT, cwd=folder).split("\n")[:-1], folder)

    @classmethod
    def find_with_head(cls) -> "tuple[Repository | None, str | None]":
        """What `find` and `commit_of("HEAD")` give, for the price of one process."""
        answer = ask_git("rev-parse", *_LAYOUT, "--revs-only", "HEAD^{commit}")
        if answer is None:
            return None, None
        lines = answer.split("\n")
        # A branch without commits adds no line, and a path is never made of letters and digits alone.
        head = lines.pop() if lines[-1].isalnum() else None
        return cls._from_answer(lines, "."), head

    @classmethod
    def _from_answer(cls, lines: list[str], folder: StrPath) -> "Repository":
        common_dir, index, *up = lines
        common_dir = os.path.realpath(common_dir)
        root = os.path.realpath(os.path.join(folder, up[0])) if up else common_dir
        return cls(root, common_dir, index, is_bare=not up)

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
    def worktree_dir(self) -> str:
        """The git directory of this worktree alone, where git keeps the state of a merge or a rebase."""
        return os.path.realpath(self.ask("rev-parse", "--absolute-git-dir") or self.common_dir)

    @property
    def shared(self) -> "Repository":
        """For questions that must still be answered once this worktree is gone."""
        return self._replace(root=self.common_dir)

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

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", commit, of) is not None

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
        """Many blobs, through one process."""
        wanted = list(dict.fromkeys(ids))
        output = BytesIO(encoded(self.git("cat-file", "--batch", stdin=as_lines(wanted))))
        texts = {}
        for id_ in wanted:
            size = output.readline().split()[-1]
            if not size.isdigit():
                raise GitError(f"the object {id_} is missing from this repository")
            texts[id_] = decoded(output.read(int(size) + 1)[:-1])
        return texts

    def ignored(self, paths: Iterable[str]) -> list[str]:
        listed = "".join(f"{path}\0" for path in paths)
        done = run_git("check-ignore", "-z", "--stdin", cwd=self.root, stdin=listed)
        return decoded(done.stdout).split("\0")[:-1]
