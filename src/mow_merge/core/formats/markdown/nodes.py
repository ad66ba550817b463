"""Make a node, with its identity, from a slice of Markdown source."""

from __future__ import annotations

import re
from functools import lru_cache

from mow_merge.core.formats.markdown import front_matter, inline, table
from mow_merge.core.formats.markdown.kinds import (
    BLOCK,
    DIVIDER,
    FIELD,
    ITEM,
    ROW,
    SECTION,
    TEXT,
    WITHIN_FRONT_MATTER,
)
from mow_merge.core.model.node import Bullet, Identity, Node
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.policy.id_patterns import leading_id
from mow_merge.core.text.names import plain
from mow_merge.core.text.patterns import regex

# "None — all were resolved" says that there is nothing, and then why. "None beyond the review" qualifies it.
_DENIAL = regex(r"(?i)[*_(]*(no[\w ]{0,30}?(?=[*_)]*(?: -|[.,;:]| \())|none(?= (?!of)))[*_)]*(.+)")


def section_node(text: str, level: int, policy: FilePolicy) -> Node:
    line = text.partition("\n")[0]
    title = inline.meaning(re.sub(r"^ *#+(?: |$)|(?<= )#+ *$", "", line.replace("\t", " ")))
    # Emoji and punctuation decorate a heading, but "C++" is not "C".
    key = " ".join(re.findall(r"[^\W_]+[+#]*|[<>=]", title.casefold())) or title or "#"
    node = Node(
        SECTION, text, f"{'#' * level} {title}", name=title, key=key, identity=Identity.LABEL, depth=level
    )
    mention = leading_id(title, policy.series)
    if mention and mention.is_naming and mention.rest.strip():
        return node._replace(key=mention.id, id=mention.id, identity=Identity.ID, title=mention.title)
    return node


@lru_cache(maxsize=1024)  # The versions share most lines. `linked` and `with_text` make each place a copy.
def item_node(text: str, policy: FilePolicy) -> Node:
    bullet, body = inline.BULLET.match(text), text[body_offset(text) :]
    box = inline.BOX.match(body)
    body = body[box.end() :] if box else body
    number = int(bullet[2][:-1]) if bullet and bullet[2][0].isdigit() else None
    node = Node(
        ITEM,
        text,
        inline.meaning(body),
        box[0][1] != " " if box else None,
        depth=1,
        bullet=Bullet(bullet[1], bullet[2][-1], number, start=number) if bullet else Bullet("", "", None),
    )
    mention = leading_id(body, policy.series)
    is_tag = body.startswith("[") and not box
    if (
        mention
        and not is_tag
        and (box or mention.is_naming or mention.id.series not in policy.reference_keys)
    ):
        return node._replace(
            name=body[: len(body) - len(mention.rest)].strip(" *_:(-–—[]`\n"),
            key=mention.id,
            id=mention.id,
            identity=Identity.ID if box else Identity.LABEL,
            title=mention.title,
        )
    return _as_placeholder(node, policy) or (None if box else _labelled(node, body)) or node


@lru_cache(maxsize=1024)
def text_node(text: str, policy: FilePolicy) -> Node:
    node = Node(TEXT, text, inline.meaning(text))
    if (link := inline.LINK.match(text)) and not text[link.end() :].strip():
        key = f"[{link[1].casefold()}]"
        return node._replace(kind=FIELD, name=link[1], content=link[2], key=key, identity=Identity.ID)
    return _as_placeholder(node, policy) or _labelled(node._replace(kind=FIELD), text) or node


def block_node(text: str) -> Node:
    if re.fullmatch(r"\s*(?:([-*_])(?:\s*\1){2,}|<hr ?/?>)\s*", text):
        return Node(DIVIDER, text, "---")
    if re.fullmatch(r"\s*</[\w-]+>\s*", text):
        return Node(DIVIDER, text, text.strip())
    indent = len(text) - len(text.lstrip(" \t"))
    lines = (line[:indent].lstrip() + line[indent:].rstrip() for line in text.rstrip().split("\n"))
    return Node(BLOCK, text, "\n".join(lines))


def body_offset(item: str) -> int:
    found = inline.BULLET.match(item)
    return found.end() if found else 0


def with_text(old: Node, text: str, policy: FilePolicy) -> Node:
    new = _reread(old, text, policy)
    return new._replace(gaps=old.gaps, lead=old.lead, bullet=old.bullet, tail=old.tail).holding(old.children)


def _reread(old: Node, text: str, policy: FilePolicy) -> Node:
    if old.kind in WITHIN_FRONT_MATTER:
        return front_matter.leaf_node(text)._replace(kind=old.kind)
    if old.kind is SECTION:
        hashes = len(text.lstrip()) - len(text.lstrip().lstrip("#"))
        return section_node(text, hashes or old.depth, policy)._replace(key=old.key)
    if old.kind is ITEM:
        return item_node(text, policy)
    if old.kind is ROW:
        return table.row_node(text, old.columns or (), policy)
    return block_node(text) if old.kind is BLOCK else text_node(text, policy)


def _as_placeholder(node: Node, policy: FilePolicy) -> Node | None:
    if node.value.startswith("`"):
        return None
    if len(node.value) < 80 and node.value in policy.placeholders:
        return node._replace(is_placeholder=True)
    denial = _DENIAL.match(node.value) if node.tick is None else None
    if denial and denial[1] in policy.placeholders:
        return node._replace(is_placeholder=True, content=denial[2])
    return None


def _labelled(node: Node, text: str) -> Node | None:
    found = inline.field(text)
    if not found:
        return None
    name, content = found[0], inline.meaning(text[found[1] :])
    # "Plans:" above a list is not the field "Plans: 3".
    key = plain(name) + ("" if content else ":")
    return node._replace(name=name, content=content, key=key, identity=Identity.LABEL)
