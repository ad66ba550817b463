"""The files of a commit, read without a work tree."""

from __future__ import annotations

from collections.abc import Callable

from mow_merge.git.repository import Repository


def blob_ids(repository: Repository, commit: str, is_wanted: Callable[[str], bool]) -> dict[str, str]:
    """Only regular files count, since a symlink or a submodule has no text to merge."""
    found = {}
    for record in repository.records("ls-tree", "-r", "--full-tree", commit):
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
