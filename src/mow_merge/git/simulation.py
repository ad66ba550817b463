"""Tell a real merge from one that `git merge-tree` only simulates. Git does not say which it is."""

from __future__ import annotations

import os

from mow_merge.git.caller import calling_git
from mow_merge.git.repository import Repository

_COMMIT_WITHOUT_THE_INDEX = ("replay", "history")


def is_simulation(repository: Repository) -> bool:
    subcommand = calling_git().subcommand
    if subcommand in _COMMIT_WITHOUT_THE_INDEX:
        return False
    # Any other real merge holds the index lock, but so may a command that runs beside a simulation.
    return subcommand == "merge-tree" or not os.path.exists(f"{repository.index_file}.lock")
