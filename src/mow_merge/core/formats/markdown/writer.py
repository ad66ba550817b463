"""Put Markdown nodes back together, and fit siblings from two sides to each other."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mow_merge.core.formats.markdown import inline
from mow_merge.core.formats.markdown.kinds import FIELD, HEADER, ITEM, ROW, TEXT, WITHIN_FRONT_MATTER
from mow_merge.core.model.node import Bullet, Node
from mow_merge.core.model.three import Three
from mow_merge.core.text.markers import Piece, joined_text, split_lines


def write_markdown(
    nodes: Sequence[Node], parent: Node | None = None, previous: Node | None = None
) -> list[Piece]:
    pieces: list[Piece] = []
    _write(nodes, parent, previous, pieces)
    return pieces


def _write(nodes: Sequence[Node], parent: Node | None, previous: Node | None, pieces: list[Piece]) -> None:
    for node in nodes:
        if node.clash:
            versions = (write_markdown(version, parent, previous) for version in node.clash)
            pieces.append(Three(*(joined_text(version, lambda hunk: hunk.ours) for version in versions)))
            previous = _last_in(node.clash) or previous
            continue
        pieces.append(_gap(node, parent, previous) + node.text)
        if node.children:
            _write(node.children, node, None, pieces)
        if node.tail:
            pieces.append(node.tail)
        previous = node


def _last_in(clash: Three[tuple[Node, ...]]) -> Node | None:
    return next(reversed(clash.ours + clash.theirs), None)


def _gap(node: Node, parent: Node | None, previous: Node | None) -> str:
    """The blank lines before a node: its own, if it has followed such a node before."""
    gap = node.gap_after(previous)
    if gap == "" and previous and _would_run_on(previous, node):
        return "\n"
    if gap is not None:
        return gap
    if node.kind in WITHIN_FRONT_MATTER:
        return ""
    if parent is None or (previous is None and not parent.text):
        return "\n" if previous else ""
    if previous is None:
        return "" if node.kind is parent.kind is ITEM else "\n"
    if node.kind is previous.kind is ITEM:
        return previous.gap_after(node) or ""
    continues_table = node.kind is ROW and previous.kind in (HEADER, ROW)
    return "" if continues_table or node.kind is previous.kind is FIELD else "\n"


def _would_run_on(previous: Node, node: Node) -> bool:
    if node.kind is not TEXT or previous.kind not in (TEXT, FIELD):
        return False
    return not (
        node.text.lstrip().startswith("|") or inline.starts_anew(previous.text, split_lines(node.text)[0])
    )


def fit_lists(children: Sequence[Node]) -> list[Node]:
    """One indent and one bullet for each list, and numbers that count on."""
    fitted = []
    before: Bullet | None = None
    for node in children:
        if node.clash:
            last = _last_in(node.clash)
            before = last.bullet if last else before
        elif node.bullet:
            before = _next_bullet(node.bullet, before)
            node = _with_bullet(node, node.bullet, before)
        else:
            before = None
        fitted.append(node)
    return fitted


def _next_bullet(own: Bullet, before: Bullet | None) -> Bullet:
    if before is None or (own.number is None) != (before.number is None):
        return own._replace(number=own.start)
    if own.is_in_line:
        own = own._replace(indent=before.indent, mark=before.mark)
    if before.number is None:
        return own
    step = own.step if own.step is not None else 0 if before.step == 0 else 1
    return own._replace(number=max(before.number + step, 0), step=step)


def _with_bullet(item: Node, old: Bullet, bullet: Bullet) -> Node:
    if bullet[:3] == old[:3]:
        return item
    marker = re.match(r"\s*\d*.", item.text)
    assert marker
    new = f"{bullet.indent}{'' if bullet.number is None else bullet.number}{bullet.mark}"
    shift = len(new.expandtabs(4)) - len(marker[0].expandtabs(4))
    first, *rest = split_lines(item.text)
    text = new + first[marker.end() :] + _shifted("".join(rest), shift)
    return item._replace(text=text, bullet=bullet).holding(
        [_indented(child, shift) for child in item.children]
    )


def _indented(node: Node, shift: int) -> Node:
    children = [_indented(child, shift) for child in node.children]
    return node._replace(text=_shifted(node.text, shift)).holding(children)


def _shifted(text: str, shift: int) -> str:
    if not shift:
        return text
    return re.sub(r"(?m)^[ \t]+(?=\S)", lambda found: " " * (len(found[0].expandtabs(4)) + shift), text)
