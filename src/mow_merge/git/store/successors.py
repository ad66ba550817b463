"""The commits that landings replaced, each with the tip that took its place.

A squash leaves no other sign that the commits below a stacked branch have landed.
"""

from __future__ import annotations

import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from mow_merge.files import read_if_present
from mow_merge.git.ask.repository import Repository
from mow_merge.git.store.merge_log import MAX_AGE


def note_successor(repository: Repository, old_tip: str, new_tip: str) -> None:
    folder = _folder(repository)
    folder.mkdir(parents=True, exist_ok=True)
    for file in folder.iterdir():
        with suppress(FileNotFoundError):  # Another landing may be removing it too.
            if file.stat().st_mtime < time.time() - MAX_AGE:
                file.unlink()
    for commit in repository.git("rev-list", old_tip, f"^{new_tip}").split():
        with (folder / commit).open("a") as successors:
            successors.write(f"{new_tip}\n")


def landed_through_successors(repository: Repository, commits: Iterable[str], target: str) -> set[str]:
    """A rebased tip may have been rebased or squashed in its turn, so the successors are followed."""
    is_in_target = cache(lambda commit: repository.is_ancestor(commit, target))

    def has_landed(commit: str, seen: set[str]) -> bool:
        successors = set((read_if_present(_folder(repository) / commit) or "").split()) - seen
        seen |= successors
        return any(is_in_target(one) or has_landed(one, seen) for one in successors)

    return {commit for commit in commits if has_landed(commit, set())}


def _folder(repository: Repository) -> Path:
    return Path(repository.own_dir, "successors")
