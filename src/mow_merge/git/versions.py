"""The three versions of the files in a merge: one that has stopped, or one not yet made."""

from __future__ import annotations

from mow_merge.core.model.three import Three
from mow_merge.git.committed import is_regular
from mow_merge.git.repository import Repository

# These are a file's three blob ids. None means that a version has no such file.
Blobs = Three[str | None]


def unmerged(repository: Repository) -> dict[str, Blobs]:
    """The regular files that are in conflict, from the index stages."""
    stages: dict[str, list[str | None]] = {}
    special = set()
    for record in repository.records("ls-files", "--unmerged"):
        about, _, path = record.partition("\t")
        mode, id_, stage = about.split()
        stages.setdefault(path, [None, None, None])[int(stage) - 1] = id_
        if not is_regular(mode):
            special.add(path)
    return {path: Three(*ids) for path, ids in stages.items() if path not in special}


def changed_on_both_sides(repository: Repository, commits: Three[str]) -> dict[str, Blobs]:
    """By the path that the file would have after the merge."""
    ours, theirs = (_changes(repository, commits.base, commit) for commit in commits[1:])
    contested = {}
    for old_path in sorted(ours.keys() & theirs.keys()):
        (our_path, base, our_blob), (their_path, _, their_blob) = ours[old_path], theirs[old_path]
        blobs = Three(base, our_blob, their_blob)
        if not blobs.prevailing():
            contested[Three(old_path, our_path, their_path).merged()] = blobs
    return contested


def _changes(repository: Repository, base: str, commit: str) -> dict[str, tuple[str, str | None, str | None]]:
    """By its old path, each changed file's new path, old blob and new blob."""
    changes = {}
    fields = iter(repository.records("diff-tree", "-r", "--find-renames", base, commit))
    for about in fields:
        old_mode, new_mode, old, new, status = about.removeprefix(":").split()
        old_path = next(fields)
        path = next(fields) if status.startswith("R") else old_path
        changes[old_path] = (
            path,
            old if is_regular(old_mode) else None,
            new if is_regular(new_mode) else None,
        )
    return changes
