"""Recognise a node that one side moved to another section, if the other side touched it too."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from mow_merge.core.match.entry import Move
from mow_merge.core.model.node import Identity, Lineup, Node, Versions, sample
from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.scope import Scope

_BY = {Side.OURS: Move.BY_OURS, Side.THEIRS: Move.BY_THEIRS}


class _Place(NamedTuple):
    section: Versions
    versions: Versions


def followed(
    sections: dict[Versions, Lineup], scopes: dict[Versions, Scope]
) -> tuple[dict[Versions, Lineup], dict[Versions, Move]]:
    """The sections' children, with all versions of a moved node together in the place that it went to."""
    open_to_moves = {
        section: lineup
        for section, lineup in sections.items()
        if scopes[section].rule in (Rule.THREE_WAY, Rule.APPEND_UNION) and not sample(section).kind.has_keys
    }
    index = Three(*(_index(open_to_moves, scopes, number) for number in range(3)))
    replaced: dict[Versions, Versions | None] = {}
    moves: dict[Versions, Move] = {}
    for trait, old in index.base.items():
        arrivals = {
            side: new
            for side in Side
            if (new := index.of(side).get(trait))
            and _is_arrival(old, new, side)
            and new.versions not in replaced
        }
        for matched, versions, move in _joined(old.versions, arrivals):
            replaced |= {old.versions: None, matched: versions}
            moves[versions] = move

    def rewired(version: list[Versions]) -> list[Versions]:
        return [new for child in version if (new := replaced.get(child, child))]

    return {section: lineup.map(rewired) for section, lineup in sections.items()}, moves


def _is_arrival(old: _Place, new: _Place, side: Side) -> bool:
    return new.section != old.section and not new.versions.base and not old.versions.of(side)


def _joined(old: Versions, arrivals: dict[Side, _Place]) -> Iterator[tuple[Versions, Versions, Move]]:
    """For each new place of a moved node: its versions as first matched, as corrected, and who moved it."""
    if len(arrivals) == 2:
        ours, theirs = arrivals[Side.OURS].versions, arrivals[Side.THEIRS].versions
        if ours == theirs:
            yield ours, ours._replace(base=old.base), Move.BY_BOTH
        elif not (ours.theirs or theirs.ours):
            yield from ((one, one, Move.DISPUTED) for one in (ours, theirs))
        return
    for side, (_, new) in arrivals.items():
        stayed = old.of(side.other)
        # If the other side left it alone, a removal here and an addition there come to the same.
        if not new.of(side.other) and not (stayed and old.base and stayed.digest == old.base.digest):
            yield new, Three(old.base, old.ours or new.ours, old.theirs or new.theirs), _BY[side]


def _index(
    sections: dict[Versions, Lineup], scopes: dict[Versions, Scope], version: int
) -> dict[Hashable, _Place]:
    """The nodes of one version that can be told from all others."""
    places = defaultdict(list)
    for section, lineup in sections.items():
        for versions in lineup[version]:
            node = versions[version]
            if node and (trait := _trait(node, sample(section), scopes[section])):
                places[trait].append(_Place(section, versions))
    return {trait: found[0] for trait, found in places.items() if len(found) == 1}


def _trait(node: Node, section: Node, scope: Scope) -> Hashable:
    if node.is_placeholder or node.kind.is_frame or node.kind.is_attachment:
        return None
    if node.id and node.identity is Identity.ID:
        # A row's id means something only among the same columns.
        return node.kind, node.id, node.columns
    if node.content and section.id:
        return None  # Every sprint has a "Goal:" of its own.
    if node.content and scope.policy.is_field(node.name):
        return node.kind, node.key
    # A short text may repeat by chance. But in a file with an anchor, such as "Unreleased", entries move
    # as a matter of course, so there even a short one is followed.
    is_telling = node.value.count(" ") >= 3 or (node.kind.is_entry and scope.policy.anchors.patterns)
    return (node.kind, node.value) if is_telling else None
