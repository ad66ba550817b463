"""How a YAML node holds its source, so that it can be written at any indent.

A node's text is relative to its own column. The `prefix` runs up to the value. A collection's `tail` is the
indent of its children in block style, and its whole source in flow style.
"""

from __future__ import annotations

import re

from mow_merge.core.model.node import Kind, Node

MAPPING = Kind("mapping", "mapping", has_keys=True)
LIST = Kind("list", "list", is_sequence=True)
SCALAR = Kind("scalar", "scalar", is_scalar=True)
COMMENT = Kind("comment", "comment", is_rewordable=True)

# This marks a line that keeps its own indent. No text with a NUL is ever merged.
FIXED = "\0"


def dedented(text: str, column: int) -> str:
    """The first line is taken to start at the column."""
    if not column:
        return text
    return re.sub(rf"\n(?:( {{{column}}})(?=.)|(?=.))", lambda found: "\n" + FIXED * (not found[1]), text)


def indented(text: str, indent: str) -> str:
    return re.sub(rf"(?m)^(?=[^{FIXED}\n])", indent, text) if indent else text


def is_flow(node: Node) -> bool:
    return node.tail.startswith(("[", "{"))


def token_and_rest(scalar: Node) -> tuple[str, str]:
    """A scalar's source after its prefix: the value, and then any comment with the line's end."""
    return scalar.text[len(scalar.prefix) : len(scalar.text) - len(scalar.tail)], scalar.tail


def spaced(prefix: str) -> str:
    return prefix if prefix.endswith((" ", "\t")) or not prefix else f"{prefix} "
