"""Write YAML nodes at the indent, and in the style, of the collection that now holds them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mow_merge.core.formats.yaml_document.layout import (
    COMMENT,
    FIXED,
    LIST,
    MAPPING,
    SCALAR,
    indented,
    is_flow,
    spaced,
    token_and_rest,
)
from mow_merge.core.model.node import Node
from mow_merge.core.model.three import Three
from mow_merge.core.text.markers import Piece, joined_text


def write_yaml(nodes: Sequence[Node], indent: str = "") -> list[Piece]:
    pieces: list[Piece] = []
    for node in nodes:
        if node.clash:
            pieces.append(node.clash.map(lambda version: text_of(version, indent)))
        elif node.kind.is_document:
            pieces += [node.text, *write_yaml(node.children), node.tail]
        else:
            pieces += filter(None, [node.gap_after(None), *_entry(node, indent)])
    return pieces


def text_of(nodes: Sequence[Node], indent: str = "") -> str:
    return joined_text(write_yaml(nodes, indent), lambda hunk: hunk.ours)


def reflowed(container: Node) -> Node:
    """A flow collection with the source of its merged entries. It turns to block style if one needs that."""
    entries = [_in_flow(child) for child in container.children]
    if None in entries:
        return container._replace(tail="  " if container.prefix else "")
    old = container.tail[1:-1]
    opening, closing = (
        old[: len(old) - len(old.lstrip(f" \n{FIXED}"))],
        old[len(old.rstrip(f" ,\n{FIXED}")) :],
    )
    separator = f",{opening}" if "\n" in opening else "," if "," in old and ", " not in old else ", "
    inner = opening + separator.join(filter(None, entries)) + closing if entries else ""
    return container._replace(tail=f"[{inner}]" if container.kind is LIST else f"{{{inner}}}")


def _in_flow(node: Node) -> str | None:
    if node.kind is SCALAR:
        token, rest = token_and_rest(node)
        if not token.startswith(("'", '"', "[", "{")) and re.search(r"[,\[\]{}?]|^[|>:]|^$", token):
            return None
    elif is_flow(node):
        token, rest = node.tail, node.text.removeprefix(node.prefix)
    else:
        return None
    if rest.strip() or "\n" in token:
        return None
    return token if node.key == "" or node.prefix.strip() == "-" else node.prefix + token


def _line(text: str, indent: str) -> str:
    return indented(text, indent).replace(FIXED, "")


def _entry(node: Node, indent: str) -> list[Piece]:
    if node.kind not in (MAPPING, LIST):
        return [_line(node.text, indent)]
    rest = node.text.removeprefix(node.prefix)
    if is_flow(node):
        return [_line(spaced(node.prefix) + node.tail + (rest or "\n"), indent)]
    entries = [child for child in node.children if child.kind is not COMMENT]
    if not entries:
        # With nothing beneath it, a key would hold null.
        empty = node._replace(tail="[]" if node.kind is LIST else "{}")
        return [*_entry(empty, indent), *write_yaml(node.children, indent + node.tail)]
    if not any(not child.clash or all(child.clash.sides) for child in entries):
        # Whether it ends up empty depends on the choice, so it is all one hunk.
        versions = (
            [one for child in node.children for one in (child.clash[index] if child.clash else [child])]
            for index in range(3)
        )
        return [Three(*(text_of([node.holding(one)._replace(gaps=())], indent) for one in versions))]
    if rest or not node.prefix:
        head = _line(node.prefix.rstrip() + rest, indent) if node.prefix else ""
        return [head, *write_yaml(node.children, indent + node.tail)]
    inner = indent + " " * len(node.prefix)
    first, *others = write_yaml(node.children, inner)

    def after_dash(text: str) -> str:
        if text.startswith(inner) and not text.lstrip(" ").startswith(("#", "\n")):
            return indent + node.prefix + text.removeprefix(inner)
        return f"{indent}-\n{text}"

    return [after_dash(first) if isinstance(first, str) else first.map(after_dash), *others]
