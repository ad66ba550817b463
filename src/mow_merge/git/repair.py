"""Write the repairs that the checks found, and perhaps commit them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mow_merge.core.project.files import Finding
from mow_merge.git import journal
from mow_merge.git.repository import Repository
from mow_merge.git.worktree import unchanged

COMMIT_MESSAGE = "chore: repair derived state after a merge"


class Repaired(NamedTuple):
    paths: list[str]
    uncommitted: list[str]  # These had other changes, which are not for us to commit.
    commit: str | None


def repair(repository: Repository, findings: Iterable[Finding], *, commits: bool) -> Repaired:
    files = dict(_checked_out(repository, findings))
    if not files:
        return Repaired([], [], None)
    committed = unchanged(repository, list(files)) if commits else []
    commit = journal.take(repository, journal.Step(files, commit=committed, message=COMMIT_MESSAGE))
    return Repaired(list(files), [path for path in files if commits and path not in committed], commit)


def _checked_out(repository: Repository, findings: Iterable[Finding]) -> Iterator[tuple[str, str]]:
    """A file that a sparse checkout leaves out is not brought back for the sake of a repair."""
    for one in findings:
        if one.repair and os.path.exists(os.path.join(repository.root, one.path)):
            yield one.path, one.repair
