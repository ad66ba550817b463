"""The index: the stages of its conflicts, and the records that change it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from mow_merge.core.model.three import Three
from mow_merge.core.project.tree import PLAIN
from mow_merge.git.ask.committed import is_regular
from mow_merge.git.ask.differences import Entry
from mow_merge.git.ask.repository import Repository

# None means that a version has no such file.
Stages = Three[Entry | None]
Blobs = Three[str | None]


def stages_in(records: Iterable[str]) -> dict[str, Stages]:
    """Parse the records of `git ls-files --unmerged`, which `git merge-tree` prints too."""
    stages: dict[str, list[Entry | None]] = {}
    for record in records:
        about, _, path = record.partition("\t")
        mode, id_, stage = about.split()
        stages.setdefault(path, [None, None, None])[int(stage) - 1] = Entry(mode, id_)
    return {path: Three(*found) for path, found in stages.items()}


def unmerged(repository: Repository) -> dict[str, Blobs]:
    """The blob ids of the regular files that are in conflict."""
    return {
        path: stages.map(lambda entry: entry.id if entry else None)
        for path, stages in stages_in(repository.records("ls-files", "--unmerged")).items()
        if all(is_regular(entry.mode) for entry in stages if entry)
    }


def indexed_mode(repository: Repository, path: str) -> str:
    """For a file that is in conflict, the mode that its stages merge to."""
    records = (one.split() for one in repository.records("ls-files", "--stage", "--", f":(literal){path}"))
    modes = {int(stage): mode for mode, _, stage, *_ in records}
    base, ours, theirs = map(modes.get, (1, 2, 3))
    return modes.get(0) or (theirs if ours in (base, None) else None) or ours or PLAIN


def index_entry(
    repository: Repository, path: str, text: str | None, mode: str = PLAIN, stage: int = 0
) -> str:
    """A record for `git update-index --index-info`. Without a text, it removes the path in all its stages."""
    id_ = _empty_blob(repository) if text is None else repository.store(text)
    return f"{0 if text is None else mode} {id_} {stage}\t{path}"


@cache  # A removal needs an id of the right length, and a renumbering may remove hundreds of files.
def _empty_blob(repository: Repository) -> str:
    return repository.store("")
