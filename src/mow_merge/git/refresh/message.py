"""The message of a refresh's merge commit. It names what gave way, since a CI clone's log vanishes."""

from __future__ import annotations

from collections.abc import Iterator

from mow_merge.core.model.report import Action
from mow_merge.core.summary import by_weight, routine_note
from mow_merge.git.merge.commits import SETTLED
from mow_merge.git.refresh.merge import MergedBranch

_LONGEST_QUOTE = 300


def notes(merged: MergedBranch) -> list[str]:
    """One line for each thing that was overridden, renumbered, moved or repaired. Stamps are counted."""
    lines = (" ".join(line.replace("\0", " ").split()) for line in _notes(merged))
    return list(dict.fromkeys(lines))


def _notes(merged: MergedBranch) -> Iterator[str]:
    decisions = ((path, one) for path, file in merged.files.items() for one in file.decisions)
    weighty, routine = by_weight(decisions, lambda found: found[1])
    for path, one in weighty:
        quote = one.lost.strip()[:_LONGEST_QUOTE] + "..." * (len(one.lost.strip()) > _LONGEST_QUOTE)
        lost = f"; lost: {quote}" if quote and one.action is Action.OVERRODE else ""
        yield f"{one.action} in {path}, {one.where}: {one.reason}{lost}"
    yield from (f"repaired in {one.path}: {one.message}" for one in merged.repairs)
    yield from [routine_note(routine)] * bool(routine)


def message(target: str, branch: str, lines: list[str]) -> str:
    about = f'The state files were merged with {target} as "ours" and {branch} as "theirs".\n'
    listed = "".join(f"- {line}\n" for line in lines)
    return "\n".join(filter(None, (f"Merge {target} into {branch}\n", about, listed, f"{SETTLED}\n")))
