"""Walk a repository's merge commits with pygit2, reading only the trees that differ."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import pygit2
from pygit2.enums import FileMode, ReferenceType

from mow_merge.core.model.three import Three
from mow_merge.errors import MowMergeError
from mow_merge.files import decoded

Object = pygit2.Object | None


class FileMerge(NamedTuple):
    path: str
    versions: Three[str]
    committed: str
    had_conflict: bool


class MergeCommit(NamedTuple):
    id: str
    date: str
    subject: str
    files: list[FileMerge]


class CommitGraph:
    def __init__(self, root: str, covers: Callable[[str], bool]) -> None:
        try:
            self._repository = pygit2.Repository(root)
        except (pygit2.GitError, ValueError) as error:
            raise MowMergeError(
                f"libgit2 cannot open this repository ({error}). "
                "It reads neither reftable nor SHA-256; only audit needs it"
            ) from None
        self._covers = covers

    def tips(self, *, all_branches: bool) -> list[pygit2.Commit]:
        """HEAD and then, if asked for, the local and the remote branches, each kind with the newest first."""
        repository = self._repository
        tips = [] if repository.head_is_unborn else [repository.head.peel(pygit2.Commit)]
        for branches in (repository.branches.local, repository.branches.remote) if all_branches else ():
            # A symbolic branch, such as origin/HEAD, only repeats another, and may dangle.
            direct = (branches[name] for name in branches if branches[name].type == ReferenceType.DIRECT)
            tips += sorted((one.peel(pygit2.Commit) for one in direct), key=lambda tip: -tip.commit_time)
        return tips

    def commits(self, tips: Sequence[pygit2.Commit]) -> Iterator[tuple[pygit2.Commit, pygit2.Commit]]:
        """Each commit once, the newest first, with the first of the tips that reaches it."""
        for number, tip in enumerate(tips):
            walker = self._repository.walk(tip.id)
            for earlier in tips[:number]:
                walker.hide(earlier.id)
            yield from ((commit, tip) for commit in walker)

    def replay(self, commit: pygit2.Commit) -> MergeCommit | None:
        """The state files that needed merging, or that came out unlike the one side that changed them."""
        if len(commit.parent_ids) != 2:
            return None
        base = self._repository.merge_base(*commit.parent_ids)
        if base is None:
            return None
        trees = Three[Object](self._repository[base].peel(pygit2.Tree), *(one.tree for one in commit.parents))
        return MergeCommit(
            str(commit.id),
            datetime.fromtimestamp(commit.commit_time, UTC).date().isoformat(),
            decoded(commit.raw_message).partition("\n")[0],
            list(self._file_merges(trees, commit.tree, "")),
        )

    def files_at(self, commit: pygit2.Commit) -> Iterator[tuple[str, str]]:
        stack = [("", commit.tree)]
        while stack:
            folder, tree = stack.pop()
            for name, entry in _entries(tree).items():
                if isinstance(entry, pygit2.Tree):
                    stack.append((f"{folder}{name}/", entry))
                elif isinstance(entry, pygit2.Blob) and self._covers(folder + name):
                    yield folder + name, _text(entry)

    def _file_merges(self, versions: Three[Object], committed: Object, path: str) -> Iterator[FileMerge]:
        ids = versions.map(lambda entry: None if entry is None else entry.id)
        side = ids.prevailing()
        if committed is None or (side and ids.of(side) == committed.id):
            return
        if isinstance(committed, pygit2.Tree):
            folders = versions.map(_entries)
            for name, entry in _entries(committed).items():
                inner = Three[Object](*(folder.get(name) for folder in folders))
                yield from self._file_merges(inner, entry, f"{path}/{name}" if path else name)
        elif all(isinstance(one, pygit2.Blob) for one in (*versions[1:], committed)) and self._covers(path):
            had_conflict = not side and not self._merges_by_line(versions)
            yield FileMerge(path, versions.map(_text), _text(committed), had_conflict)

    def _merges_by_line(self, versions: Three[Object]) -> bool:
        base, ours, theirs = (
            pygit2.IndexEntry("file", one.id, FileMode.BLOB) if isinstance(one, pygit2.Blob) else None
            for one in versions
        )
        try:
            result = self._repository.merge_file_from_index(base, ours, theirs, use_deprecated=False)
        except (UnicodeDecodeError, RuntimeError):  # pygit2 takes only UTF-8 text.
            return False
        return result.automergeable


def _entries(tree: Object) -> dict[str, pygit2.Object]:
    return {decoded(entry.raw_name or b""): entry for entry in tree} if isinstance(tree, pygit2.Tree) else {}


def _text(blob: Object) -> str:
    return decoded(blob.data) if isinstance(blob, pygit2.Blob) else ""
