"""The commits that landings replaced, each with the tip that took its place.

A squash leaves no other sign that the commits below a stacked branch have landed.
"""

from __future__ import annotations

import time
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


def has_every_commit(repository: Repository, onto: str, old_tip: str, new_tip: str) -> bool:
    """Whether a rebase that was in the user's hands dropped none. A commit keeps its author and its date."""
    below = [f"^{one}" for one in (onto, *landed_through_successors(repository, old_tip, onto))]
    old, new = (
        sorted(repository.git("rev-list", "--no-merges", "--format=%at %ae", tip, *below).split("\n")[1::2])
        for tip in (old_tip, new_tip)
    )
    return old == new


def landed_through_successors(repository: Repository, tip: str, target: str) -> set[str]:
    """The commits below a stacked branch. One with nothing of its own may be meant to land again."""
    landed = _landed(repository, repository.git("rev-list", tip, f"^{target}").split(), target)
    return set() if tip in landed else landed


def has_landed(repository: Repository, commit: str, target: str) -> bool:
    return bool(_landed(repository, [commit], target))


def _landed(repository: Repository, commits: list[str], target: str) -> set[str]:
    is_in_target = cache(lambda commit: repository.is_ancestor(commit, target))

    def has_heir(commit: str, seen: set[str]) -> bool:
        # A rebased tip may have been rebased or squashed in its turn.
        successors = set((read_if_present(_folder(repository) / commit) or "").split()) - seen
        seen |= successors
        return any(is_in_target(one) or has_heir(one, seen) for one in successors)

    return {commit for commit in commits if has_heir(commit, set())}


def _folder(repository: Repository) -> Path:
    return Path(repository.own_dir, "successors")
