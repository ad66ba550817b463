"""Give paths git's spelling. On macOS and Windows, a name may be spelled otherwise on disk or by the user."""

from __future__ import annotations

import os
import posixpath
import unicodedata
from collections.abc import Iterable
from functools import cache

from mow_merge.errors import MowMergeError
from mow_merge.git.ask.repository import Repository
from mow_merge.system import path_within


class Spelling:
    def __init__(self, root: str, tracked: Iterable[str]) -> None:
        self._root = root
        self._known = set[str]()
        for path in tracked:
            while path and path not in self._known:
                self._known.add(path)
                path = posixpath.dirname(path)
        self._by_folded = {_folded(path): path for path in sorted(self._known)}
        self._listing = cache(lambda folder: set(os.listdir(os.path.join(root, folder))))

    def of(self, path: str) -> str:
        """A path that git does not know still gets the spelling of the folders that it does know."""
        if not path or path in self._known:
            return path
        twin = self._by_folded.get(_folded(path))
        if twin and self._are_one(path, twin):
            return twin
        folder, name = posixpath.split(path)
        return posixpath.join(self.of(folder), name)

    def _are_one(self, path: str, twin: str) -> bool:
        """Whether two spellings name one file: `a.md` and `A.md` both exist, but are not both listed."""
        if not all(os.path.lexists(os.path.join(self._root, one)) for one in (path, twin)):
            return False
        shared = posixpath.commonpath([path, twin])
        names = {one[len(shared) :].lstrip("/").partition("/")[0] for one in (path, twin)}
        return not names <= self._listing(shared)


def typed_paths(repository: Repository, paths: Iterable[str]) -> list[str]:
    """Paths as the user typed them, from the root."""
    found = [_from_root(repository, path) for path in paths]
    return list(map(Spelling(repository.root, repository.records("ls-files")).of, found)) if found else []


def _from_root(repository: Repository, path: str) -> str:
    folder, name = os.path.split(os.path.abspath(path))
    relative = path_within(repository.root, os.path.join(os.path.realpath(folder), name))
    if relative is None:
        raise MowMergeError(f"{path} is outside this repository")
    return relative


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
