"""Find Mowism's `**Name:** value` lines."""

from __future__ import annotations

from collections.abc import Iterator

from mow_merge.core.model.node import Node
from mow_merge.core.text.names import plain
from mow_merge.profiles.lines import places


def fields(root: Node, name: str) -> Iterator[Node]:
    return (node for _, node in places(root) if plain(node.name) == name and node.columns is None)
