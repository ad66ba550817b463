"""The block that `last-write-wins` takes from one side: a node's children, but for its records."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from mow_merge.core.decide.context import Context
from mow_merge.core.match.entry import Entry
from mow_merge.core.model.choice import Ground
from mow_merge.core.model.node import digests, sample
from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Side, Three


def block(entry: Entry) -> list[Entry]:
    children = entry.children
    # A table of fields is a part of the snapshot, header and all.
    headers = {node.lead for child in children for node in child.versions if node and node.content}

    def is_member(child: Entry) -> bool:
        node = sample(child.versions)
        if node.kind.is_frame and not headers.isdisjoint(filter(None, child.versions)):
            return True
        return child.scope.rule is entry.scope.rule and not (node.kind.is_section or node.kind.is_record)

    return [child for child in children if is_member(child)]


def changes(entry: Entry, context: Context) -> Three[object]:
    """A fingerprint of each version's block."""
    node = sample(entry.versions)
    is_container = node.kind.is_document or node.kind.is_section or entry.scope.is_refined(entry.versions)
    if not (entry.lineup and is_container):
        return Three(*digests(entry.versions))
    members = {node for child in block(entry) for node in child.versions}
    blocks = entry.versions.map(
        lambda parent: [one for one in parent.children if one in members] if parent else []
    )
    if _is_built_in_body_section(entry) or any(map(context.recency.is_position, blocks.base)):
        # If one side changed only stamps and the other changed the text, the text wins, even if it is older.
        stamps = context.policy.stamps
        unstamped = blocks.map(lambda nodes: [one.digest for one in nodes if one.name not in stamps])
        if unstamped.only(lambda version: version != unstamped.base):
            return Three(*unstamped)
    return blocks.map(lambda nodes: [one.digest for one in nodes])


def only_edits(entry: Entry, winner: Side, context: Context) -> list[Entry]:
    """The block's lines that the winner left as in the base, and that the other side edited.

    A label and its list count as one line, and so does all that has no label.
    """
    if not (entry.scope.rule is Rule.LAST_WRITE_WINS and _is_built_in_body_section(entry)):
        return []
    members = block(entry)
    has_position = any(context.recency.is_position(sample(one.versions)) for one in members)
    is_at_home = context.by_rule(entry.scope).ground in (Ground.UNIT, Ground.ANSWER)
    if is_at_home or (has_position and not context.recency.are_in_same_unit):
        return []
    groups: dict[Hashable, list[Entry]] = defaultdict(list)
    for one in members:
        node = sample(one.versions)
        key = (node if context.policy.is_field(node.name) else node.lead or node).key
        # A second "Stopped at" is left over from an earlier session, so a side may delete it.
        is_left_over = node.content and node.key == key and key in groups and all(groups[key][0].versions)
        groups[(key, node) if is_left_over else key].append(one)

    def is_only_edit(group: list[Entry]) -> bool:
        said = Three(*([digests(one.versions)[index] for one in group] for index in range(3)))
        node = sample(group[0].versions)
        is_field = context.policy.is_field(node.name) and (node.key, node) not in groups
        is_dropped_field = is_field and not all(map(any, said.sides))
        return (
            any(said.base) and said.of(winner) == said.base != said.of(winner.other) and not is_dropped_field
        )

    return [one for group in groups.values() if is_only_edit(group) for one in group]


def _is_built_in_body_section(entry: Entry) -> bool:
    kind = sample(entry.versions).kind
    return entry.scope.given.is_built_in and kind.is_section and not kind.has_keys


def is_contested(entry: Entry, context: Context) -> bool:
    """Whether both sides changed it, so that one has to win."""
    return changes(entry, context).prevailing() is None
