"""What a node owes to its neighbours: its lead, its place in a list, and whether it stands in for items."""

from __future__ import annotations

import re

from mow_merge.core.formats.markdown.kinds import BLOCK, FIELD, HEADER, ITEM, ROW, TEXT
from mow_merge.core.model.node import Identity, Node
from mow_merge.core.policy.file_policy import FilePolicy


def linked(node: Node, previous: Node | None, gap: str, policy: FilePolicy) -> Node:
    node = _as_generated(node, previous, policy) or node
    if previous is None:
        return node._replace(gaps=(("", gap),))
    own, before = node.bullet, previous.bullet
    if own and before and (own.number is None) == (before.number is None):
        step = None if own.number is None or before.number is None else own.number - before.number
        own = own._replace(step=step, start=before.start, is_in_line=own[:2] == before[:2])
    # If the entries above it go, it takes over the space that opened their list.
    opening = (
        [pair for pair in previous.gaps if pair[0] != node.kind.name]
        if node.kind is previous.kind is ITEM
        else []
    )
    return node._replace(
        gaps=((previous.kind.name, gap), *opening),
        lead=None if _starts_list(node, previous, gap) else _lead(node, previous, policy),
        bullet=own,
    )


def with_placeholders_confirmed(siblings: list[Node]) -> list[Node]:
    """Written as one item among others, or as their label, a word such as "none" is content."""
    if not any(node.is_placeholder for node in siblings):
        return siblings
    filled = {node.lead for node in siblings if node.kind is ITEM and not node.is_placeholder}

    def is_content(node: Node) -> bool:
        is_label = node.kind is TEXT and _introduces(node)
        return (
            node.is_placeholder
            and node.lead in filled
            and (node.kind is ITEM or bool(node.content) or is_label)
        )

    return [
        node._replace(is_placeholder=False, content="") if is_content(node) else node for node in siblings
    ]


def _as_generated(node: Node, previous: Node | None, policy: FilePolicy) -> Node | None:
    """A paragraph that a program writes is known by its pattern, which also sees the block above it."""
    for name, pattern in policy.generated if node.kind in (FIELD, TEXT) else ():
        text = f"{previous.value if previous else ''}\n{node.value}"
        found = re.search(pattern, text, re.MULTILINE)
        if found and found.end() == len(text):
            content = found.groupdict().get("date") or node.value
            return node._replace(kind=FIELD, name=name, key=name, identity=Identity.ID, content=content)
    return None


def _starts_list(node: Node, previous: Node, gap: str) -> bool:
    """Tasks that follow plain bullets after a blank line are a list of their own."""
    return (
        bool(gap) and node.kind is previous.kind is ITEM and node.tick is not None and previous.tick is None
    )


def _lead(node: Node, previous: Node, policy: FilePolicy) -> Node | None:
    if node.kind is ROW:
        return previous if previous.kind is HEADER else previous.lead if previous.kind is ROW else None
    is_listed = node.kind is ITEM or node.is_placeholder
    if is_listed and (previous.kind is ITEM or (previous.is_placeholder and previous.kind is TEXT)):
        return previous.lead
    if node.kind is ITEM and previous.kind in (HEADER, ROW):
        header = previous if previous.kind is HEADER else previous.lead
        return header and header.lead
    if node.kind is HEADER and previous.kind is ITEM:
        return previous.lead
    if is_listed or node.kind is HEADER:
        return previous if _introduces(previous) and previous.value not in policy.introductions else None
    if node.kind is FIELD and node.content and previous.value.endswith(":**") and not previous.content:
        return previous
    is_code = node.kind is BLOCK and not node.value.startswith(("<", "=", ">", "|"))
    return previous if is_code and previous.kind in (FIELD, TEXT) and not previous.is_placeholder else None


def _introduces(node: Node) -> bool:
    if node.kind is BLOCK:
        return node.value.startswith("<") and not node.value.startswith(("</", "<!--"))
    is_bold = node.value.startswith("**") and node.value.endswith("**")
    return node.kind in (FIELD, TEXT) and (is_bold or node.value.rstrip("*").endswith(":"))
