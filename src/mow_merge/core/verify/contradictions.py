"""Find what a merged document says against itself, although neither side did."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise

from mow_merge.core.formats.base import Format
from mow_merge.core.model.address import shortened
from mow_merge.core.model.node import Identity, Node, has_conflict, with_side
from mow_merge.core.model.report import Rule
from mow_merge.core.model.statements import Contradiction
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.file_policy import Collision, FilePolicy
from mow_merge.core.policy.id_patterns import subject_of
from mow_merge.core.text.likeness import are_alike


def new_contradictions(root: Node, documents: Three[Node], format: Format) -> list[Contradiction]:
    """Beside a conflict, only those count that remain whichever side is chosen."""
    if root.clash:
        return []
    first, *others = [with_side(root, side) for side in Side] if has_conflict(root) else [root]
    found = list(_all_in(first, documents, format))
    for other in others if found else ():
        keys = {one.key for one in _all_in(other, documents, format)}
        unmarked = set(other.walk())
        found = [one for one in found if one.key in keys and unmarked.issuperset(one.nodes)]
    inherited = {one.key for side in documents.sides if found for one in _all_in(side, documents, format)}
    return [one for one in found if one.key not in inherited]


def _all_in(root: Node, documents: Three[Node], format: Format) -> Iterator[Contradiction]:
    policy = format.policy
    yield from _doubles(root, policy)
    yield from _doubled_numbers(root, policy)
    yield from _repeated_lists(root)
    yield from _repeated_blocks(root, documents.base)
    yield from _done_and_open(root)
    yield from format.contradictions(root)
    for rule in policy.consistency:
        yield from rule(root)
    for number, derivation in enumerate(policy.recount):
        for figure in derivation(root, documents):
            if figure.objection and root not in documents:
                yield Contradiction((number, figure.key, "objection"), (figure.node,), figure.objection)
            # A section that the config keeps from one side is never recounted, so its figures may lag.
            elif figure.is_stale and not policy.keeps_a_side:
                problem = f'"{shortened(figure.node.text.strip())}" would disagree with {figure.source}'
                yield Contradiction((number, figure.key), (figure.node,), problem)


def _doubles(root: Node, policy: FilePolicy) -> Iterator[Contradiction]:
    holders: dict[Hashable, list[Node]] = defaultdict(list)
    for name, node in _single_names(root, policy):
        holders[name].append(node)
    for nodes in holders.values():
        for count in range(2, len(nodes) + 1):
            problem = f'"{shortened(nodes[0].name or str(nodes[0].key))}" would stand twice'
            # The place is left out of the key, since a side may have had the same double under another
            # heading.
            yield Contradiction((nodes[0].key, count), tuple(nodes), problem)


def _doubled_numbers(root: Node, policy: FilePolicy) -> Iterator[Contradiction]:
    """Two entries may share a running number until one is renumbered, if they are plainly two things."""
    holders: dict[Hashable, list[Node]] = defaultdict(list)
    for section in root.children:
        for node in section.children:
            if node.id and node.identity is Identity.LABEL and node.id.series not in policy.reference_keys:
                holders[section, node.place, node.id].append(node)
    for one, other in (pair for nodes in holders.values() for pair in pairwise(nodes)):
        if policy.on_collision is Collision.CONFLICT or are_alike([subject_of(one)], [subject_of(other)]):
            yield Contradiction((one.id, "number"), (one, other), f"the number {one.name} would stand twice")


def _repeated_lists(root: Node) -> Iterator[Contradiction]:
    """Both sides wrote one list, each under a heading or a label of its own."""
    places: dict[int, list[tuple[Node, Node]]] = defaultdict(list)
    for section in root.children:
        for node in section.children:
            if node.bullet and node.value.count(" ") >= 4:
                places[node.digest].append((section, node))
    shared: dict[Hashable, list[Node]] = defaultdict(list)
    for found in (found for found in places.values() if len(found) == 2):
        shared[tuple((section, node.place) for section, node in found)] += (node for _, node in found)
    for nodes in (nodes for nodes in shared.values() if len(nodes) > 2):
        yield from (Contradiction(node.value, tuple(nodes), "one list would stand twice") for node in nodes)


def _repeated_blocks(root: Node, base: Node) -> Iterator[Contradiction]:
    """A final `<!-- comment -->` of the base is doubled if each side put a new section just above it."""
    copies: dict[str, list[Node]] = defaultdict(list)
    for node in root.walk():
        if node.kind.is_attachment and node.value.startswith("<!--"):
            copies[node.value].append(node)
    for value, nodes in copies.items():
        if nodes[1:] and any(node.value == value for node in base.walk()):
            yield Contradiction(value, tuple(nodes), f'"{shortened(value)}" would stand twice')


def _done_and_open(root: Node) -> Iterator[Contradiction]:
    """A remark in parentheses does not make a task another one."""
    for section in root.children:
        tasks = {(node.place, node.value): node for node in section.children if node.tick is not None}
        for (place, text), task in tasks.items():
            bare = tasks.get((place, re.sub(r" \([^()]*\)$", "", text)), task)
            if bare.tick != task.tick:
                yield Contradiction(
                    text, (bare, task), f'"{shortened(bare.value)}" would be both done and open'
                )


def _single_names(parent: Node, policy: FilePolicy) -> Iterator[tuple[Hashable, Node]]:
    """What may stand only once: in the whole document if it is numbered work, else among its siblings."""
    collects = policy.rule.rule is Rule.APPEND_UNION
    for node in parent.children:
        is_real = node.identity is Identity.ID
        if is_real and node.id and node.columns is None:
            is_note = collects and node.kind.is_entry and node.id.series in policy.reference_keys
            yield (node.kind, node.id, is_note and node.value), node
        elif is_real and node.columns is not None and node.kind.is_entry:
            is_note = not (node.content or node.title)
            yield (parent, node.place, node.columns, node.key, is_note and node.value), node
        elif node.identity is Identity.CLAIM or (is_real and not node.kind.is_frame):
            yield (parent, node.place, node.key), node
        elif node.content and not node.kind.is_entry and policy.is_field(node.name):
            yield (parent, node.key), node
        if node.children:
            yield from _single_names(node, policy)
