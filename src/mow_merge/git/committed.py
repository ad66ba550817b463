"""The files of a commit, read without a work tree."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Mapping

from mow_merge.config import Policy
from mow_merge.core.model.three import Three
from mow_merge.core.project.files import Project
from mow_merge.git.repository import Repository


def blob_ids(
    repository: Repository, commit: str, is_wanted: Callable[[str], bool], folder: str = ""
) -> dict[str, str]:
    """Only regular files count, since a symlink or a submodule has no text to merge."""
    found = {}
    within = ["--", f":(literal){folder}"] if folder else []
    for record in repository.records("ls-tree", "-r", "--full-tree", commit, *within):
        about, _, path = record.partition("\t")
        mode, _, id_ = about.split()
        if is_regular(mode) and is_wanted(path):
            found[path] = id_
    return found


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
    texts: dict[str, str] = {}
    ids = commits.map(lambda commit: blob_ids(repository, commit, bool, folder) if commit else {})
    return ids.map(lambda own: Project(_LazyTexts(repository, own, texts), policy))


class _LazyTexts(Mapping[str, str]):
    def __init__(self, repository: Repository, ids: dict[str, str], texts: dict[str, str]) -> None:
        self._repository = repository
        self._ids = ids
        self._texts = texts  # These are by blob id, so that the commits share them.

    def __getitem__(self, path: str) -> str:
        if self._ids[path] not in self._texts:
            # Whoever reads one file of a folder mostly reads its neighbours too.
            folder = posixpath.dirname(path)
            wanted = (id_ for other, id_ in self._ids.items() if other.rpartition("/")[0] == folder)
            self._texts.update(self._repository.blobs(id_ for id_ in wanted if id_ not in self._texts))
        return self._texts[self._ids[path]]

    def __contains__(self, path: object) -> bool:
        return path in self._ids

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __len__(self) -> int:
        return len(self._ids)
