"""What a person must decide on although no two lines clash, since only the whole project shows it."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import NamedTuple

from mow_merge.core.model.node import Node, mapped
from mow_merge.core.model.three import Side
from mow_merge.core.project.files import Project
from mow_merge.core.project.renumbering import Renumbering


class FileDispute(NamedTuple):
    path: str
    reason: str
    rival: str = ""  # This file or folder of the other side's has the same number.
    # Only some entries of this side's version are at issue. They are known by their place in a walk of its
    # tree, since a renumbering may yet change their text.
    author: Side | None = None
    entries: frozenset[int] = frozenset()

    def without_entries(self, author: Project) -> str:
        root = author.read(self.path)
        leaving = {node for place, node in enumerate(root.walk()) if place in self.entries}
        return author.written(self.path, mapped(root, lambda node: [] if node in leaving else None))


def entries_naming(moved: Renumbering, path: str, author: Project, base: Project) -> frozenset[int]:
    """The places of the author's new entries that mention one of the moved numbers."""
    root, old = author.tree(path), base.tree(path)
    twin = root and Project({path: moved.text(path, author.texts[path])}, author.config).tree(path)
    if not (root and twin):
        return frozenset()
    found = set(_changed(root, twin, {node.digest for node in old.walk()} if old else ()))
    return frozenset(place for place, node in enumerate(root.walk()) if node in found)


def _changed(parent: Node, twin: Node, old: Container[int]) -> Iterator[Node]:
    """The smallest nodes that differ and can be left out. A key cannot, so its record stands for it."""
    for node, other in zip(parent.children, twin.children, strict=False):
        if node.digest != other.digest and node.digest not in old:
            inner = list(_changed(node, other, old)) if node.said == other.said else []
            has_old_lines = node.kind.is_section and node.said == other.said
            is_needed = parent.kind.has_keys or parent.kind.has_one_value or has_old_lines
            yield from inner or ([] if is_needed else [node])
