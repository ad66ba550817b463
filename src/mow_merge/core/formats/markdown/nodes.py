"""Make a node, with its identity, from a slice of Markdown source."""

from __future__ import annotations

import re
from typing import NamedTuple

from mow_merge.core.formats.markdown import inline
from mow_merge.core.names import plain
from mow_merge.core.policy import FilePolicy
from mow_merge.core.tree import Identity, Kind, Node


class Bullet(NamedTuple):
    """An item's marker, and how it relates to that of the item before it in its own version."""

    indent: str
    mark: str  # "-", "*" or "+"; "." or ")" after a number
    number: int | None
    step: int | None = None  # from the previous number; None if it starts a list
    start: int | None = None  # its list's first number
    is_in_line: bool = True  # False if its indent or mark differs from the previous item's


def bullet_of(text: str) -> Bullet:
    found = inline.BULLET.match(text)
    if not found:
        return Bullet("", "", None)
    number = int(found[2][:-1]) if found[2][0].isdigit() else None
    return Bullet(found[1], found[2][-1], number, start=number)


def body_offset(text: str) -> int:
    found = inline.BULLET.match(text)
    return found.end() if found else 0


def section_node(text: str, level: int) -> Node:
    line = text.partition("\n")[0]
    title = inline.meaning(re.sub(r"^ *#+(?: |$)|(?<= )#+ *$", "", line.replace("\t", " ")))
    node = Node(Kind.SECTION, text, f"{'#' * level} {title}")
    node.name, node.depth = title, level
    node.key, node.identity = plain(title) or title or "#", Identity.LABEL
    id_ = inline.work_id(title)
    # "v1.1 Exports (Shipped: ...)" is a milestone; "v1.1 Decisions" is not.
    if id_ and (title.endswith(")") if id_.series == "version" else id_.is_separated and id_.rest.strip()):
        node.key, node.identity, node.rank = id_.key, Identity.ID, id_.rank
        node.title = inline.title_of(id_.rest)
    return node


def item_node(text: str, policy: FilePolicy) -> Node:
    body = text[body_offset(text) :]
    box = inline.BOX.match(body)
    body = body[box.end() :] if box else body
    node = Node(Kind.ITEM, text, (f"{box[0][:3].lower()} " if box else "") + inline.meaning(body))
    node.layout, node.depth = bullet_of(text), 1
    node.is_placeholder = len(body) < 80 and body in policy.placeholders
    id_ = inline.work_id(body)
    is_tag = body.startswith("[") and not box
    if id_ and not is_tag and (box or id_.is_separated or id_.series == "version"):
        node.key, node.rank, node.title = id_.key, id_.rank, inline.title_of(id_.rest)
        node.identity = Identity.ID if box else Identity.LABEL
        node.name = body[: len(body) - len(id_.rest)].strip(" *_:(-–—[]`\n")
    elif not box:
        _label(node, body)
    return node


def text_node(text: str, policy: FilePolicy) -> Node:
    node = Node(Kind.TEXT, text, inline.meaning(text))
    if _label(node, text):
        node.kind = Kind.FIELD
    else:
        node.is_placeholder = len(text) < 80 and text in policy.placeholders
    return node


def block_node(text: str) -> Node:
    if re.fullmatch(r"\s*([-*_])(?:\s*\1){2,}\s*", text):
        return Node(Kind.BLOCK, text, "---")
    indent = len(text) - len(text.lstrip(" \t"))
    lines = (line[:indent].lstrip() + line[indent:].rstrip() for line in text.rstrip().split("\n"))
    return Node(Kind.BLOCK, text, "\n".join(lines))


def _label(node: Node, text: str) -> bool:
    if found := inline.field(text):
        node.name, node.content = found[0], inline.meaning(text[found[1] :])
        # "Plans:" above a list is not the field "Plans: 3".
        node.key, node.identity = plain(node.name) + ("" if node.content else ":"), Identity.LABEL
    return bool(found)
