"""Apply: build the merged tree from the choices. Nothing is decided here."""

from __future__ import annotations

from collections.abc import Sequence
from operator import add

from mow_merge.core.formats.base import Format
from mow_merge.core.model.choice import Choice, Dispute
from mow_merge.core.model.node import Node, Versions, conflict, listed, with_side
from mow_merge.core.model.three import Side, Three


def apply(root: Choice, format: Format) -> Node:
    return _nodes([root], format)[0]


def _nodes(choices: Sequence[Choice], format: Format) -> list[Node]:
    nodes: list[Node] = []
    for choice in choices:
        if isinstance(choice.outcome, Dispute):
            earlier = nodes.pop().clash if nodes and nodes[-1].clash else None
            sides = _sides(choice, format)
            nodes.append(conflict(Three(*map(add, earlier, sides)) if earlier else sides))
        else:
            nodes += (_spaced(_filled(node, choice, format), choice.versions) for node in choice.kept)
    return nodes


def _sides(dispute: Choice, format: Format) -> Three[tuple[Node, ...]]:
    """Where only a node's own line is in dispute, both versions of it hold the merged children."""
    if dispute.children is None:
        return dispute.versions.map(listed)
    ours, theirs = (
        tuple(with_side(_filled(node, dispute, format), side) for node in listed(dispute.versions.of(side)))
        for side in Side
    )
    return Three(listed(dispute.versions.base), ours, theirs)


def _filled(node: Node, choice: Choice, format: Format) -> Node:
    if choice.children is None:
        return node
    children = list(_nodes(choice.children, format))
    return format.laid_out(node._replace(tail=_tail(choice.versions)).holding(children))


def _tail(versions: Versions) -> str:
    """An empty container's closing bracket is no guide to where a full one's goes."""
    filled = [node for node in versions.sides if node and node.children]
    return (
        filled[0].tail if len(filled) == 1 else versions.map(lambda node: node.tail if node else "").merged()
    )


def _spaced(node: Node, versions: Versions) -> Node:
    """The node with the gaps of both sides, since either side's neighbour may come to precede it."""
    if not (versions.ours and versions.theirs) or node.gaps == versions.ours.gaps == versions.theirs.gaps:
        return node
    gaps = versions.map(lambda version: version.gaps if version else ())
    merged = gaps.merged()
    return node._replace(gaps=tuple(dict([*gaps.theirs, *gaps.ours, *merged]).items()) if merged else ())
