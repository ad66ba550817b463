"""The block that `last-write-wins` takes from one side: a node's children, but for its records."""

from __future__ import annotations

from collections.abc import Sequence

from mow_merge.core.newer import PHASE
from mow_merge.core.policy import FilePolicy
from mow_merge.core.scope import Scope
from mow_merge.core.tree import JSON_KINDS, Entry, Kind, Node, Side, Three, children_of, digests, sample


def blocks(entry: Entry, scope: Scope, policy: FilePolicy) -> Three[list[Node]]:
    def block(children: Sequence[Node]) -> list[Node]:
        tables_of_fields = {node.lead for node in children if node.kind is Kind.ROW and node.content}
        return [node for node in children if node in tables_of_fields or not stands_alone(node)]

    def stands_alone(node: Node) -> bool:
        return (
            node.kind in (Kind.SECTION, Kind.RECORD)
            or scope.enter(Three(None, node, None), policy).rule is not scope.rule
        )

    return children_of(entry).map(block)


def changes(entry: Entry, scope: Scope, policy: FilePolicy) -> Three[object]:
    """A fingerprint of each version's block."""
    if sample(entry).kind in JSON_KINDS and not scope.is_refined(entry, policy):
        return Three(*digests(entry))
    found = blocks(entry, scope, policy)
    if any(node.name in PHASE for node in found.base):
        # A quick task on an old branch only re-stamps the position. That must not move it back.
        unstamped = found.map(lambda block: [node.digest for node in block if node.name not in policy.stamps])
        if (unstamped.ours == unstamped.base) != (unstamped.theirs == unstamped.base):
            return Three(*unstamped)
    return found.map(lambda block: [node.digest for node in block])


def is_contested(entry: Entry, scope: Scope, policy: FilePolicy) -> bool:
    """Whether both sides changed it, so that one has to win."""
    node = sample(entry)
    if node.kind is Kind.RECORD:
        return False  # its JSON is
    if node.kind in (Kind.DOCUMENT, Kind.SECTION, Kind.OBJECT):
        return changes(entry, scope, policy).prevailing() is None
    return digests(entry).prevailing() is None


def difference(blocks: Three[list[Node]], winner: Side) -> tuple[list[Node], list[Node]]:
    """What only the winner's block has, and what only the loser's has."""
    known = blocks.map(lambda block: {node.digest for node in block})
    kept, lost = (
        [node for node in blocks.of(side) if node.digest not in known.of(side.other)]
        for side in (winner, winner.other)
    )
    return kept, lost
