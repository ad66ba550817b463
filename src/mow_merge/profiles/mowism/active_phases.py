"""What follows from the Active Phases table of STATE.md."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from mow_merge.core.formats.markdown.table import cells_of
from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Figure
from mow_merge.core.model.three import Three
from mow_merge.core.text.names import plain
from mow_merge.profiles.lines import fields, is_row, places, with_field_value


class _Phase(NamedTuple):
    number: str
    name: str
    status: str

    @property
    def waits_for(self) -> list[str]:
        """The phases that a status such as "blocked (1,2)" names."""
        found = re.match(r"blocked\s*\((.+?)\)", self.status)
        return [number.strip() for number in found[1].split(",")] if found else []


def next_unblockable(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    for node in fields(root, "next unblockable"):
        text = with_field_value(node, _closest_to_unblocking(list(_phases(root))))
        yield Figure("next unblockable", node, text, "the active phases")


def _phases(root: Node) -> Iterator[_Phase]:
    for section, node in places(root):
        if plain(section.name) == "active phases" and is_row(node):
            cells = [cell.strip() for cell in cells_of(node.text).cells]
            if len(cells) >= len(_Phase._fields):
                yield _Phase(*cells[: len(_Phase._fields)])


def _closest_to_unblocking(phases: list[_Phase]) -> str:
    """Of the blocked phases, the first with the fewest left to wait for, in the words that Mowism writes."""
    complete = {phase.number for phase in phases if phase.status == "complete"}
    left = {one: sum(number not in complete for number in one.waits_for) for one in phases if one.waits_for}
    if not left:
        return "--"
    phase = min(left, key=left.__getitem__)
    outlook = f"{left[phase]} dep(s) remaining" if left[phase] else "ready to unblock"
    return f"Phase {phase.number} ({phase.name}) -- {outlook}"
