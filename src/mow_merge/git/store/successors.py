"""The commits that landings replaced, each with the tip that took its place.

A squash leaves no other sign that the commits below a stacked branch have landed. The clone keeps a note of
each step of a landing, and the landing's last commit tells the other clones.
"""

from __future__ import annotations

import os
import re
import time
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from functools import cache

from mow_merge.core.text.patterns import regex
from mow_merge.files import read_if_present
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import as_lines
from mow_merge.git.store.merge_log import MAX_AGE

# This marks a successor that the target had already, because the landing had nothing to add.
_FOUND = "="


def note_successor(repository: Repository, old_tip: str, new_tip: str, *, is_made: bool) -> None:
    """Record that `new_tip` replaces the old commits. `is_made` is false if no new commit was made."""
    for file in (_file(repository, commit) for commit in _replaced(repository)):
        with suppress(FileNotFoundError):  # Another landing may be removing it too.
            if os.path.getmtime(file) < time.time() - MAX_AGE:
                os.remove(file)
    span = (old_tip, f"^{new_tip}")
    for commit in {*repository.git("rev-list", *span).split(), *named_in(repository, *span)}:
        _note(repository, commit, new_tip if is_made else f"{_FOUND}{new_tip}")


def note_copy(repository: Repository, copy: str, original: str) -> None:
    """Record the original as the copy's successor, so the copy counts as landed if the original does."""
    if copy != original:
        _note(repository, copy, original)


def predecessors(repository: Repository, commits: Collection[str]) -> set[str]:
    """The commits that these have replaced, in one step or in several."""
    before = defaultdict(set)
    for commit in _replaced(repository):
        for successor in _noted(repository, commit):
            before[successor].add(commit)
    found, latest = set(commits), set(commits)
    while latest := {old for one in latest for old in before[one]} - found:
        found |= latest
    return found.difference(commits)


def has_every_commit(repository: Repository, onto: str, old_tip: str, new_tip: str) -> bool:
    """Whether a rebase kept every commit, by author and date. The user may have run `--skip`."""
    below = [f"^{one}" for one in (onto, *set(landings(repository, old_tip, onto)))]
    old, new = (sorted(authorship(repository, tip, *below).values()) for tip in (old_tip, new_tip))
    return old == new


def authorship(repository: Repository, *revisions: str) -> dict[str, str]:
    """Each commit's author and date, which a rebase keeps. The newest comes first."""
    options = ("--no-merges", "--format=%at %ae", "--stdin")
    lines = repository.git("rev-list", *options, stdin=as_lines(revisions)).splitlines()
    return {line.removeprefix("commit "): stamp for line, stamp in zip(lines[::2], lines[1::2], strict=True)}


def landings(repository: Repository, tip: str, target: str) -> dict[str, str]:
    """The commits below a stacked branch, each with the commit of the target that ended its landing.

    A branch with nothing of its own has none, since it may be meant to land again.
    """
    landed = _landed(repository, tip, target)
    return {} if tip in landed else landed


def has_landed(repository: Repository, commit: str, target: str) -> bool:
    return commit in _landed(repository, commit, target)


def _landed(repository: Repository, tip: str, target: str) -> dict[str, str]:
    listed = repository.about_commits("rev-list", "--boundary", *repository.pinned(tip, f"^{target}")).split()
    commits, forks = [one for one in listed if one[0] != "-"], [one[1:] for one in listed if one[0] == "-"]
    if not forks:
        return {}
    # A branch that took in the target may have the end of the landing in its own history too.
    first_fork = repository.ask("merge-base", "--octopus", *forks) if forks[1:] else forks[0]
    named = named_in(repository, target, *([f"^{first_fork}"] if first_fork else []))
    is_in_target = cache(lambda commit: repository.is_ancestor(commit, target))

    def heir(commit: str, seen: set[str]) -> str | None:
        # A rebased tip may have been rebased or squashed in its turn.
        if commit in named:
            return named[commit]
        noted = (one.removeprefix(_FOUND) for one in _noted(repository, commit))
        successors = [one for one in noted if one not in seen]
        seen.update(successors)
        return next(filter(None, (one if is_in_target(one) else heir(one, seen) for one in successors)), None)

    return {commit: found for commit in commits if (found := heir(commit, set()))}


def _noted(repository: Repository, commit: str) -> list[str]:
    return (read_if_present(_file(repository, commit)) or "").split()


def _note(repository: Repository, commit: str, successor: str) -> None:
    os.makedirs(_folder(repository), exist_ok=True)
    with open(_file(repository, commit), "a", newline="") as successors:
        successors.write(f"{successor}\n")


def _replaced(repository: Repository) -> list[str]:
    return os.listdir(_folder(repository)) if os.path.isdir(_folder(repository)) else []


def _file(repository: Repository, commit: str) -> str:
    return os.path.join(_folder(repository), commit)


def _folder(repository: Repository) -> str:
    return os.path.join(repository.own_dir, "successors")


_NAME = "mow-merge-replaces"
# `git commit --amend` keeps the header, so it counts only while it names the commit's own tree and parent.
_HEADER = regex(rf"(?ms)\Atree (\w+)\nparent (\w+)$.*^{_NAME} \1 \2((?: [0-9a-f]{{40,}})+)$")


def named_in(repository: Repository, *revisions: str) -> dict[str, str]:
    """Each commit that these name as replaced, with the earliest of them that does."""
    named = {}
    listing = repository.about_commits("rev-list", "--header", "--topo-order", *repository.pinned(*revisions))
    for commit in listing.split("\0"):
        id_, _, headers = commit.partition("\n\n")[0].partition("\n")
        if found := _HEADER.search(headers):
            named.update(dict.fromkeys(found[3].split(), id_))
    return named


def naming(headers: str, replaced: Collection[str]) -> str:
    """A commit's headers, with one that names these in place of any that it had."""
    others = re.sub(rf"\n{_NAME} .*", "", headers)
    _, tree, _, parent, *_ = headers.split()
    return f"{others}\n{_NAME} {tree} {parent} {' '.join(sorted(replaced))}"
