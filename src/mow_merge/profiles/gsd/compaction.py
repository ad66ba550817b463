"""Choose the entries of finished work that leave a STATE.md which has outgrown its budget."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from mow_merge.core.model.ids import NUMBER, Number, parse_number
from mow_merge.core.model.node import Node, mapped
from mow_merge.core.project.files import Project
from mow_merge.core.text.markers import first_marker
from mow_merge.core.text.patterns import regex
from mow_merge.errors import MowMergeError
from mow_merge.profiles.gsd.evidence import Evidence
from mow_merge.profiles.gsd.pointers import Role, phase_in
from mow_merge.profiles.gsd.project import Planning, planning_in
from mow_merge.profiles.gsd.state_archive import ARCHIVE, Archived, with_entries
from mow_merge.profiles.lines import is_row

_TAG = rf"(?i)^[\s*_`]*(?:\[(?:phase +)?|phase +|(?=\d\d-\d\d[*_]*:))(?!\d{{4}})({NUMBER})(?=[-\]:*_ ])"
_MENTION = rf"(?i)\bphase +({NUMBER})"
_FIRST_CELL = rf"(?i)^\W*(?:phase +)?(?!\d{{4}})({NUMBER})(?:-[\w-]+)?(?: +P\d+)?[*_ ]*\|"
_RESOLVED = regex(r"(?is)(?:\[[^\]]*\]:? *)?(?:\[resolved\].*|~~[^~]*~~\W*(?:resolved\b.*)?)|.*\[resolved\]")


class _Source(NamedTuple):
    heading: str  # This matches the name of a section of STATE.md.
    name: str  # This is what GSD calls that section in the archive.
    phase: str  # This finds the phase of an entry.
    admits: Callable[[Node], object]


_SOURCES = (
    _Source(
        r"(?:(?:accumulated|key|recent) .*)?decisions(?: made)?", "Decisions", _TAG, lambda one: one.bullet
    ),
    _Source("recently completed", "Recently Completed", _MENTION, lambda one: one.bullet),
    _Source(
        r"blockers(?: ?[/&] ?concerns)?",
        "Blockers (resolved)",
        _MENTION,
        lambda one: one.bullet and (one.tick or _RESOLVED.fullmatch(one.value)),
    ),
    _Source("performance metrics", "Performance Metrics", _FIRST_CELL, is_row),
)


class Compaction(NamedTuple):
    path: str
    archive: str
    max_lines: int
    lines_before: int
    lines_after: int
    moved: list[Archived]

    @property
    def is_within_budget(self) -> bool:
        return not 0 < self.max_lines < self.lines_after


def compacted(project: Project, today: str) -> tuple[list[Compaction], dict[str, str]]:
    """What happens to each STATE.md, and the new text of each file that changes."""
    compactions: list[Compaction] = []
    texts: dict[str, str] = {}
    for planning in planning_in(project):
        if planning.state_path in project.texts:
            compaction, changes = _compacted(project, planning, today)
            compactions.append(compaction)
            texts |= changes
    return compactions, texts


def _compacted(project: Project, planning: Planning, today: str) -> tuple[Compaction, dict[str, str]]:
    folder, path, archive = planning.folder, planning.state_path, f"{planning.folder}/{ARCHIVE}"
    for one in (path, archive, planning.roadmap_path):
        if first_marker(text := project.texts.get(one, "")) or "\0" in text:
            raise MowMergeError(f"{one} has conflict markers or is not text; `mow-merge check` says where")
    root, text, budget = project.read(path), project.texts[path], project.policy(path).max_lines
    before, current = text.count("\n"), _current(planning)
    is_finished = _finished(planning, current)
    waiting = sorted(_entries(project, path, root, is_finished), key=lambda one: one[0])
    leaving: dict[Node, Archived] = {}
    for _, node, entry in waiting:
        if not 0 < budget < text.count("\n"):
            break
        leaving[node] = entry
        text = project.written(path, mapped(root, lambda one: [] if one in leaving else None))
    moved = list(leaving.values())
    compaction = Compaction(path, archive, budget, before, text.count("\n"), moved)
    if not moved:
        return compaction, {}
    latest = max(current, default=waiting[-1][0])[0][0]
    # The archive goes first, so that no entry is ever in neither file.
    return compaction, {archive: with_entries(project, folder, moved, today, latest), path: text}


def is_beyond_compaction(project: Project, path: str) -> bool:
    """Whether a STATE.md has nothing left that `compact` could move."""
    planning = Planning(project, posixpath.dirname(path))
    root = planning.state
    return not (root and any(_entries(project, path, root, _finished(planning, _current(planning)))))


def _current(planning: Planning) -> set[Number]:
    named = (planning.position.first(Role.PHASE, is_key=is_key) for is_key in (False, True))
    return set(filter(None, map(phase_in, named)))


def _entries(
    project: Project, path: str, root: Node, is_finished: Callable[[Number], bool]
) -> Iterator[tuple[Number, Node, Archived]]:
    for source, section in product(_SOURCES, root.children):
        if not re.fullmatch(source.heading, section.name, re.IGNORECASE):
            continue
        for node in filter(source.admits, section.children):
            text = project.format(path).source([node])
            found = re.search(source.phase, text if is_row(node) else node.value)
            if not found or any(one.tick is False for one in node.walk()):
                continue
            # An entry that also speaks of unfinished work is still needed.
            phases = [parse_number(one) for one in (found[1], *re.findall(_MENTION, text))]
            if all(map(is_finished, phases)):
                yield phases[0], node, Archived(source.name, phases[0][0][0], text)


def _finished(planning: Planning, current: set[Number]) -> Callable[[Number], bool]:
    """A phase is finished by the evidence, or if the position is past it and nothing shows it open."""
    evidence = Evidence.alone(planning)

    def is_finished(number: Number) -> bool:
        work, listings = evidence.of(number), (planning.roadmap.of(number), planning.active_phases.of(number))
        if number in current or work is None or work.open_plans or any(one.is_open for one in listings):
            return False
        is_listed = planning.milestone and number in planning.milestone.phases
        return work.is_closed or work.is_verified or (not is_listed and number < min(current, default=()))

    return is_finished
