"""Order: where the merged siblings go."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mow_merge.core.sequence import longest_rising
from mow_merge.core.tree import Entry, Node, Side, Three


class Stretch(NamedTuple):
    """The entries that only one side has, or neither, up to one that both have."""

    runs: Three[Sequence[Entry]]
    shared: Entry | None  # None at the end


def arrange(versions: Three[list[Entry]], order_of: Side | None = None) -> Iterator[Stretch]:
    """Each one-sided entry stays behind the shared entry that it follows on its side."""
    shared = versions.map(lambda entries: [entry for entry in entries if entry.ours and entry.theirs])
    runs = versions.map(lambda entries: _runs(entries, lambda entry: bool(entry.ours and entry.theirs)))
    previous = None
    for entry in [*(shared.of(order_of) if order_of else _with_both_moves(shared)), None]:
        yield Stretch(Three(*(run.get(previous, ()) for run in runs)), entry)
        previous = entry


def _runs(entries: list[Entry], is_anchor: Callable[[Entry], bool]) -> dict[Entry | None, list[Entry]]:
    runs: dict[Entry | None, list[Entry]] = {}
    anchor = None
    for entry in entries:
        if is_anchor(entry):
            anchor = entry
        else:
            runs.setdefault(anchor, []).append(entry)
    return runs


def _with_both_moves(shared: Three[list[Entry]]) -> list[Entry]:
    """Our order, with the entries that only they moved put where they have them."""
    if shared.ours == shared.theirs:
        return shared.ours
    place = {entry: index for index, entry in enumerate(shared.base)}

    def moved(entries: list[Entry]) -> set[Entry]:
        old = [entry for entry in entries if entry.base]
        return set(old) - {old[index] for index in longest_rising([place[entry] for entry in old])}

    if not moved(shared.ours) and moved(shared.theirs):
        return shared.theirs
    theirs_only = moved(shared.theirs) - moved(shared.ours)
    runs = _runs(shared.theirs, lambda entry: entry not in theirs_only)
    order = list(runs.get(None, ()))
    for entry in shared.ours:
        if entry not in theirs_only:
            order += [entry, *runs.get(entry, ())]
    return order


def interleave(
    ours: list[Node], theirs: list[Node], previous: Node | None, following: Node | None
) -> list[Node]:
    """Two runs of nodes for one place, each in its own order."""
    merged = []
    o = t = 0
    while o < len(ours) and t < len(theirs):
        if _theirs_first(ours[o], theirs[t], previous, following):
            previous, t = theirs[t], t + 1
        else:
            previous, o = ours[o], o + 1
        merged.append(previous)
    return merged + ours[o:] + theirs[t:]


def _theirs_first(ours: Node, theirs: Node, previous: Node | None, following: Node | None) -> bool:
    if ours.depth != theirs.depth:
        # A row or a sub-section goes with what precedes it, unless it opens the list that follows.
        deep = max(ours.depth, theirs.depth)
        opens_list = following and following.depth == deep and not (previous and previous.depth >= deep)
        return (theirs.depth == deep) != bool(opens_list)
    if not (ours.rank and theirs.rank) or ours.rank[0] != theirs.rank[0] or ours.rank == theirs.rank:
        return False
    lowest = min(ours.rank, theirs.rank)

    def is_lower(node: Node | None) -> bool:
        return bool(node and node.rank and node.rank[0] == lowest[0] and node.rank < lowest)

    newest_first = is_lower(following) and not is_lower(previous)
    return (theirs.rank < ours.rank) != newest_first
