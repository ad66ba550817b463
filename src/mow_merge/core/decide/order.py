"""Where the merged siblings go."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from mow_merge.core.match.entry import Entry
from mow_merge.core.model.ids import Id, version_in
from mow_merge.core.model.node import Node, sample
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.stamps import parse_stamp


class Stretch(NamedTuple):
    """The entries that only one side has, or neither, between two that both have."""

    previous: Entry | None
    runs: Three[Sequence[Entry]]
    following: Entry | None


def stretches(lineup: Three[list[Entry]], order_of: Side | None = None) -> Iterator[Stretch]:
    """Each one-sided entry stays behind the shared entry that it follows on its side."""
    in_both = set(lineup.ours) & set(lineup.theirs)
    shared = lineup.map(lambda entries: [entry for entry in entries if entry in in_both])
    runs = lineup.map(lambda entries: _runs(entries, in_both))
    previous = None
    for entry in [*(shared.of(order_of) if order_of else _changed_order(shared)), None]:
        yield Stretch(previous, Three(*(run.get(previous, ()) for run in runs)), entry)
        previous = entry


def is_reordered_twice(lineup: Three[list[Entry]]) -> bool:
    in_all = set(lineup.base) & set(lineup.ours) & set(lineup.theirs)
    return lineup.map(lambda entries: [entry for entry in entries if entry in in_all]).prevailing() is None


def interleaved(ours: Sequence[Entry], theirs: Sequence[Entry], around: Stretch) -> list[Entry]:
    """Two runs for one place, each in its own order."""
    previous, following = (entry and sample(entry.versions) for entry in (around.previous, around.following))
    merged = []
    o = t = 0
    while o < len(ours) and t < len(theirs):
        rivals = sample(theirs[t].versions), sample(ours[o].versions)
        # An anchor such as "Unreleased" goes first, since its entries move to sections below it.
        policy = ours[o].scope.policy
        anchored = [policy.is_anchored(node) or node.name in policy.anchors for node in rivals]
        if anchored[0] if anchored[0] != anchored[1] else _is_before(*rivals, previous, following, policy):
            merged.append(theirs[t])
            t += 1
        else:
            merged.append(ours[o])
            o += 1
        previous = sample(merged[-1].versions)
    return [*merged, *ours[o:], *theirs[t:]]


def _runs(entries: list[Entry], shared: Container[Entry]) -> dict[Entry | None, list[Entry]]:
    runs: dict[Entry | None, list[Entry]] = {}
    previous = None
    for entry in entries:
        if entry in shared:
            previous = entry
        else:
            runs.setdefault(previous, []).append(entry)
    return runs


def _changed_order(shared: Three[list[Entry]]) -> list[Entry]:
    """Our order, unless only they changed it."""
    in_base = set(shared.base)
    return shared.of(
        shared.map(lambda entries: [one for one in entries if one in in_base]).prevailing() or Side.OURS
    )


def _is_before(
    theirs: Node, ours: Node, previous: Node | None, following: Node | None, policy: FilePolicy
) -> bool:
    if ours.kind.precedence != theirs.kind.precedence:
        return theirs.kind.precedence > ours.kind.precedence
    if ours.kind.is_attachment != theirs.kind.is_attachment and ours.depth == theirs.depth:
        return theirs.kind.is_attachment  # After the other side's text, it would seem to belong to that.
    is_at_the_top = previous is None or previous.kind.precedence
    if ours.kind.is_section and is_at_the_top and min(ours.depth, theirs.depth) == 1:
        return theirs.depth < ours.depth  # A document starts with its title.
    if ours.depth != theirs.depth:
        # A row or a sub-section goes with what precedes it, unless it opens the list that follows.
        deep = max(ours.depth, theirs.depth)
        opens_list = following and following.depth == deep and not (previous and previous.depth >= deep)
        return (theirs.depth == deep) != bool(opens_list and not ours.kind.is_section)
    rank, rival = _rank(theirs, policy), _rank(ours, policy)
    if not (rank and rival) or rank.series != rival.series or rank == rival:
        return False

    def is_lower(node: Node | None) -> bool:
        other = node and _rank(node, policy)
        return bool(other and other.series == rank.series and other < min(rank, rival))

    is_newest_first = (is_lower(following) or bool(policy.anchors.patterns)) and not is_lower(previous)
    return (rank < rival) != is_newest_first


def _rank(node: Node, policy: FilePolicy) -> Id | None:
    """What orders two additions: a release heading's date or version, a log record's time, or the id."""
    if policy.anchors.patterns and not node.kind.is_entry:
        if stamp := parse_stamp(node.name):
            return Id("time", (((stamp.start, ""),),))
        if version := version_in(node.name):
            return Id("version", version)
    return node.id if node.time is None else Id("time", (((node.time, ""),),))
