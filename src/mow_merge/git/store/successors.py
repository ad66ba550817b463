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
        _note(repository, commit, new_tip)


def note_copy(repository: Repository, copy: str, original: str) -> None:
    """The copy has landed wherever the original has."""
    if copy != original and (_folder(repository) / original).exists():
        _note(repository, copy, original)


def has_every_commit(repository: Repository, onto: str, old_tip: str, new_tip: str) -> bool:
    """Whether a rebase that was in the user's hands dropped none. A commit keeps its author and its date."""
    below = [f"^{one}" for one in (onto, *landed_through_successors(repository, old_tip, onto))]
    old, new = (
        sorted(repository.git("rev-list", "--no-merges", "--format=%at %ae", tip, *below).split("\n")[1::2])
        for tip in (old_tip, new_tip)
    )
    return old == new


def landed_through_successors(repository: Repository, tip: str, target: str) -> set[str]:
    return set(landings(repository, tip, target))


def landings(repository: Repository, tip: str, target: str) -> dict[str, str]:
    """The commits below a stacked branch, each with the commit of the target that ended its landing.

    A branch with nothing of its own has none, since it may be meant to land again.
    """
    landed = _landed(repository, repository.git("rev-list", tip, f"^{target}").split(), target)
    return {} if tip in landed else landed


def has_landed(repository: Repository, commit: str, target: str) -> bool:
    return bool(_landed(repository, [commit], target))


def _landed(repository: Repository, commits: list[str], target: str) -> dict[str, str]:
    is_in_target = cache(lambda commit: repository.is_ancestor(commit, target))

    def heir(commit: str, seen: set[str]) -> str | None:
        # A rebased tip may have been rebased or squashed in its turn.
        noted = (read_if_present(_folder(repository) / commit) or "").split()
        successors = [one for one in noted if one not in seen]
        seen.update(successors)
        return next(filter(None, (one if is_in_target(one) else heir(one, seen) for one in successors)), None)

    return {commit: found for commit in commits if (found := heir(commit, set()))}


def _note(repository: Repository, commit: str, successor: str) -> None:
    with (_folder(repository) / commit).open("a") as successors:
        successors.write(f"{successor}\n")


def _folder(repository: Repository) -> Path:
    return Path(repository.own_dir, "successors")
