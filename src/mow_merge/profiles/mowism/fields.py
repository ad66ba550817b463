"""Find and rewrite Mowism's `**Name:** value` lines."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mow_merge.core.model.node import Node
from mow_merge.core.text.names import plain
from mow_merge.profiles.lines import places, with_groups


def fields(root: Node, name: str) -> Iterator[Node]:
    return (node for _, node in places(root) if plain(node.name) == name and node.columns is None)


def with_content(field: Node, content: str) -> str:
    """The field's text with another value, after the same label."""
    found = re.match(r"[^:]*:[*_]* *(.*?)\s*$", field.text)
    return with_groups(found, {1: content}) if found else field.text
