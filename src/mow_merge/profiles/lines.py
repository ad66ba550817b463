"""What the profiles' functions have in common: finding lines in a document, and rewriting their figures."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from mow_merge.core.formats.markdown.table import cell_under, cells_of
from mow_merge.core.model.node import Node
from mow_merge.core.text.names import Names, plain
from mow_merge.core.text.patterns import regex

STATUS = Names(["status"])

# Its groups are a field's quote and its value. A further line is a part of it if it goes on in lower case.
_VALUE = regex(
    r"""[^:：]*[:：][*_]*[ \t]*(["']?)(.*?(?:\n[ \t]*[a-z(].*?)*)\1[ \t]*(?:\n(?![ \t]*[a-z(])|\Z)"""
)


@lru_cache(maxsize=8)  # Each rule asks about the same three versions and their merge.
def places(root: Node) -> Sequence[tuple[Node, Node]]:
    """Every node of a document, with its section."""
    return [
        (section, node) for section in root.children for child in section.children for node in child.walk()
    ]


def front_matter(root: Node) -> Iterator[Node]:
    return (node for section in root.children[:1] if section.kind.has_keys for node in section.walk())


def front_value(root: Node, name: str) -> str:
    return next((node.content for node in front_matter(root) if node.name == name), "")


def rows(root: Node) -> Iterator[Node]:
    return (node for _, node in places(root) if is_row(node))


def is_row(node: Node) -> bool:
    return node.columns is not None and node.kind.is_entry and not node.is_placeholder


def is_task(node: Node) -> bool:
    return node.tick is not None and node.id is not None


def status_of(row: Node) -> str:
    return cell_under(row, STATUS)


def says_complete(status: str) -> bool:
    return bool(re.match(r"(?i)\W*(?:complete|done|shipped)", status))


def field_value(node: Node) -> str:
    """The value of a field, a front-matter key or a row of two cells, as it is written."""
    if node.columns is not None:
        return cells_of(node.text).cells[1].strip()
    found = _VALUE.match(node.text)
    return found[2] if found and not node.prefix else node.content


def with_field_value(node: Node, value: str) -> str:
    """The node's text with another value, after the same label."""
    if node.columns is not None:
        row = cells_of(node.text)
        return row._replace(cells=[row.cells[0], f" {value} "]).text
    if node.prefix:
        is_plain = re.fullmatch(r"\w[\w .,/()+-]*", value) and node.text[len(node.prefix)] not in "\"'"
        return f"{node.prefix}{value if is_plain else json.dumps(value, ensure_ascii=False)}\n"
    found = _VALUE.match(node.text)
    return with_groups(found, {2: value}) if found else node.text


def with_groups(found: re.Match[str], values: Mapping[int, object]) -> str:
    """The text that was searched, with these groups of the match replaced."""
    text = found.string
    for group in sorted(values, reverse=True):
        if found[group] is not None:
            text = f"{text[: found.start(group)]}{values[group]}{text[found.end(group) :]}"
    return text


def fields(root: Node, name: str) -> Iterator[Node]:
    return (node for _, node in places(root) if plain(node.name) == name and node.columns is None)
