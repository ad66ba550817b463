"""Where a repository keeps things."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count, takewhile
from typing import NamedTuple

from mow_merge.core.text.patterns import regex
from mow_merge.errors import MowMergeError
from mow_merge.files import StrPath, decoded
from mow_merge.git.ask.objects import Object, read_objects
from mow_merge.git.ask.run import GitError, as_records, ask_git, git, lasting_answer, output_of, run_git
from mow_merge.system import path_within

_LAYOUT = ("--path-format=absolute", "--git-common-dir", "--git-dir", "--git-path", "index", "--show-cdup")
_BATCH = 200
_FULL_ID = regex(r"[0-9a-f]{40,}")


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
    def step_file(self) -> str:
        """The journal's file. It outlives a step only after a kill."""
        return os.path.join(self.worktree_dir, "mow-merge-step.json")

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

    def about_commits(self, *args: str, stdin: str = "") -> str:
        """The output of a command that names its commits by `pinned`. Git is asked only once."""
        return output_of(lasting_answer(*args, cwd=self.root, stdin=stdin))

    def pinned(self, *revisions: str) -> list[str]:
        """Each revision, such as "HEAD" or "^main", with the id in place of the name."""
        return [
            one
            if _FULL_ID.fullmatch(name := one.removeprefix("^"))
            else one.replace(name, self.id_of(name) or name)
            for one in revisions
        ]

    def commit_of(self, name: str) -> str | None:
        return self.id_of(f"{name}^{{commit}}")

    def id_of(self, name: str) -> str | None:
        with suppress(GitError):
            return (found := self.objects([name])[0]) and found.id
        return None

    def blob_at(self, commit: str, path: str) -> str | None:
        """The id of a file. Unlike `id_of`, this finds a blob that a partial clone has yet to fetch."""
        return self.ask("rev-parse", "--verify", "--quiet", f"{commit}:{path}")

    def is_ancestor(self, commit: str, of: str) -> bool:
        commit, of = self.pinned(commit, of)
        if commit == of:
            return bool(self.commit_of(commit))
        return not lasting_answer("merge-base", "--is-ancestor", commit, of, cwd=self.root).returncode

    def merge_bases(self, one: str, other: str) -> list[str]:
        """There are several after merges in both directions. The first is the one that git would name."""
        question = ("merge-base", "--all", *self.pinned(one, other))
        return decoded(lasting_answer(*question, cwd=self.root).stdout).split()

    def newest(self, commits: Iterable[str]) -> list[str]:
        """Those that are no ancestor of another. Git takes them only as arguments, so they go in batches."""
        rest, found = list(commits), list[str]()
        for start in range(0, len(rest), _BATCH):
            found = self.git("merge-base", "--independent", *found, *rest[start : start + _BATCH]).split()
        return found

    def head(self) -> str:
        return self.object("HEAD").id

    def parents(self, commit: str) -> list[str]:
        return list(takewhile(bool, (self.id_of(f"{commit}^{number}") or "" for number in count(1))))

    def blob(self, id_: str | None) -> str:
        return self.object(id_).text if id_ else ""

    def store(self, text: str) -> str:
        return self.git("hash-object", "-w", "--no-filters", "--stdin", stdin=text).strip()

    def blobs(self, ids: Iterable[str]) -> dict[str, str]:
        return {id_: one.text for id_, one in self.contents(ids).items()}

    def contents(self, ids: Iterable[str]) -> dict[str, Object]:
        wanted = list(dict.fromkeys(ids))
        return {id_: one or self.object(id_) for id_, one in zip(wanted, self.objects(wanted), strict=True)}

    def object(self, name: str) -> Object:
        if found := self.objects([name])[0]:
            return found
        raise GitError(f"the object {name} is missing from this repository")

    def objects(self, names: Sequence[str]) -> list[Object | None]:
        """None stands for each that is missing."""
        # The reader takes names by line, and keeps the index that it first read.
        if any("\n" in name or name.endswith("\r") or name.startswith(":") for name in names):
            question = ("rev-parse", "--verify", "--quiet", "--end-of-options")
            names = [self.ask(*question, name) or "" for name in names]
        return read_objects(self.root, names)

    def ignored(self, paths: Iterable[str]) -> list[str]:
        listed = as_records(paths)
        done = run_git("check-ignore", "-z", "--stdin", cwd=self.root, stdin=listed)
        return decoded(done.stdout).split("\0")[:-1]
