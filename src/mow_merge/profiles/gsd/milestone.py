"""Which of a roadmap's phases belong to the milestone that STATE.md counts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from mow_merge.core.model.ids import Number
from mow_merge.core.model.node import Node
from mow_merge.profiles.gsd.roadmap import phase_of
from mow_merge.profiles.lines import rows, says_complete, status_of

_VERSION = re.compile(r"\bv\d+(?:\.\d+)*\b")
_BACKLOG = 999  # GSD parks unplanned ideas under this number


class Milestone(NamedTuple):
    phases: set[Number]
    complete: set[Number]  # as the progress table has it
    is_only: bool = True  # the roadmap shows no other milestone


def current_milestone(roadmap: Node, version: str) -> Milestone | None:
    """None where the roadmap leaves it in doubt."""
    owners = dict(_owners(roadmap))
    named = {owner for owner in owners.values() if owner}
    if named and version not in named:
        return None
    own = {phase for phase, owner in owners.items() if owner == version}
    if own and None in owners.values():
        return None
    phases = own or set(owners)
    complete = {phase_of(row) for row in rows(roadmap) if says_complete(status_of(row))}
    is_only = len(named) <= 1 and not any("<details" in node.value for node in roadmap.walk())
    return Milestone(phases, phases & complete, is_only) if phases else None


def _owners(roadmap: Node) -> Iterator[tuple[Number, str | None]]:
    """Each live phase with a heading, and the milestone under whose heading it stands or is listed."""
    listed: dict[Number | None, str | None] = {}
    milestone, milestone_depth = None, 0
    for section, nodes in _unfolded(roadmap):
        phase = phase_of(section)
        if phase is None and (version := _VERSION.search(section.name)) and section.depth > 1:
            milestone, milestone_depth = version[0], section.depth
        elif phase is None and section.depth <= milestone_depth:
            milestone = None
        listed |= {phase_of(node): milestone for node in nodes if node.bullet and milestone}
        if phase and phase[0][0] != _BACKLOG:
            yield phase, milestone or listed.get(phase)


def _unfolded(roadmap: Node) -> Iterator[tuple[Node, list[Node]]]:
    """The sections and their nodes, but for the shipped ones, which are folded into <details>."""
    depth = 0
    for section in roadmap.children:
        is_folded, nodes = depth > 0, []
        for node in section.children:
            if node.value.startswith("<"):
                depth += node.value.count("<details") - node.value.count("</details")
            elif depth <= 0:
                nodes.append(node)
        if not is_folded:
            yield section, nodes
