"""The block that `last-write-wins` takes from one side: a node's children, but for its records."""

from __future__ import annotations

from mow_merge.core.decide.context import Context
from mow_merge.core.match.entry import Entry
from mow_merge.core.model.node import digests, sample
from mow_merge.core.model.three import Three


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
    if any(map(context.recency.is_position, blocks.base)):
        # A small task on an old branch only stamps the position anew. That must not move it back.
        stamps = context.policy.stamps
        unstamped = blocks.map(lambda nodes: [one.digest for one in nodes if one.name not in stamps])
        if unstamped.only(lambda version: version != unstamped.base):
            return Three(*unstamped)
    return blocks.map(lambda nodes: [one.digest for one in nodes])


def is_contested(entry: Entry, context: Context) -> bool:
    """Whether both sides changed it, so that one has to win."""
    return changes(entry, context).prevailing() is None
