"""The files of a commit, read without a work tree."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, partial
from typing import NamedTuple, TypeVar

from mow_merge.config import Policy
from mow_merge.core.model.three import Three
from mow_merge.core.policy.project_policy import is_state
from mow_merge.core.project.files import Project
from mow_merge.core.project.tree import PLAIN, Tree
from mow_merge.git.ask.repository import Repository

T = TypeVar("T")


class Entry(NamedTuple):
    mode: str
    id: str


def entries(
    repository: Repository, commit: str, is_wanted: Callable[[str], bool], folder: str = ""
) -> dict[str, Entry]:
    """The files and symlinks of a commit. An empty name stands for a commit that has none."""
    found = {}
    within = ["--", f":(literal){folder}"] if folder else []
    for record in repository.records("ls-tree", "-r", "--full-tree", commit, *within) if commit else ():
        about, _, path = record.partition("\t")
        mode, kind, id_ = about.split()
        if kind == "blob" and is_wanted(path):
            found[path] = Entry(mode, id_)
    return found


def blob_ids(
    repository: Repository, commit: str, is_wanted: Callable[[str], bool], folder: str = ""
) -> dict[str, str]:
    """Only regular files count, since a symlink has no text to merge."""
    found = entries(repository, commit, is_wanted, folder)
    return {path: entry.id for path, entry in found.items() if is_regular(entry.mode)}


def differences(repository: Repository, old: str, new: str) -> dict[str, tuple[Entry | None, Entry | None]]:
    """Each path that two commits differ at, with what it is in each."""
    fields = repository.records("diff-tree", "-r", "--no-renames", old, new)
    return {path: before_and_after(about) for about, path in zip(fields[::2], fields[1::2], strict=True)}


def before_and_after(raw_diff: str) -> tuple[Entry | None, Entry | None]:
    old_mode, new_mode, old, new, _ = raw_diff.strip().removeprefix(":").split()
    return Entry(old_mode, old) if int(old_mode) else None, Entry(new_mode, new) if int(new_mode) else None


class States:
    """Reads the state of commits. They share most of their files, and each of those is read once."""

    def __init__(self, repository: Repository, policy: Policy) -> None:
        self._repository = repository
        self._is_state = cache(partial(is_state, policy))
        self._texts: dict[str, str] = {}

    def at(self, commit: str) -> Tree:
        found = entries(self._repository, commit, self._is_state)
        if missing := {entry.id for entry in found.values()} - self._texts.keys():
            self._texts |= self._repository.blobs(missing)
        modes = {path: entry.mode for path, entry in found.items() if entry.mode != PLAIN}
        return Tree({path: self._texts[entry.id] for path, entry in found.items()}, modes)


def committed_texts(repository: Repository, commit: str, is_wanted: Callable[[str], bool]) -> dict[str, str]:
    ids = blob_ids(repository, commit, is_wanted)
    texts = repository.blobs(ids.values())
    return {path: texts[id_] for path, id_ in ids.items()}


def is_regular(mode: str) -> bool:
    return mode.startswith("100")


def projects_at(
    repository: Repository, commits: Three[str], policy: Policy, folder: str = ""
) -> Three[Project]:
    """The files of three commits. Only their names are read at once, since a project may have thousands."""
    texts: dict[str, str] = {}  # These are by blob id, so that the commits share them.

    def read(ids: dict[str, str], path: str) -> str:
        if ids[path] not in texts:
            # Whoever reads one file of a folder mostly reads its neighbours too.
            parent = posixpath.dirname(path)
            wanted = (id_ for other, id_ in ids.items() if other.rpartition("/")[0] == parent)
            texts.update(repository.blobs(id_ for id_ in wanted if id_ not in texts))
        return texts[ids[path]]

    listings = commits.map(lambda commit: blob_ids(repository, commit, bool, folder))
    return listings.map(lambda ids: Project(ReadOnDemand(ids, partial(read, ids)), policy))


class ReadOnDemand(Mapping[str, T]):
    """Its paths are known at once, and the content of each is read when it is asked for."""

    def __init__(self, paths: Collection[str], read: Callable[[str], T]) -> None:
        self._paths = paths
        self._read = read

    def __getitem__(self, path: str) -> T:
        return self._read(path)

    def __contains__(self, path: object) -> bool:
        return path in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)
