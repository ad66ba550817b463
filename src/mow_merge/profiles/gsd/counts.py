"""Counts that disagree with the PLAN and SUMMARY files. Git misses it if both sides write "1/3".

A repair writes what GSD would write. Where that is not certain, the value stays.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from mow_merge.core.model.ids import Number
from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Figure
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.profiles.gsd import state
from mow_merge.profiles.gsd.evidence import Evidence
from mow_merge.profiles.gsd.milestone import Milestone
from mow_merge.profiles.gsd.phases import Phase
from mow_merge.profiles.gsd.project import Planning, planning_in
from mow_merge.profiles.gsd.repairs import stale_findings
from mow_merge.profiles.gsd.roadmap_counts import phase_figures

_SOURCE = "the PLAN and SUMMARY files"
# GSD rewrites one bar, and looks for these spellings in this order.
_BAR_LABELS = (r"(?i) *\*\*Progress:\*\*", r"(?i)Progress:")


class Bounds(NamedTuple):
    """The range that GSD's count lies in. GSD also reads commit times and empty folders, and we do not."""

    least: int
    most: int


def count_findings(project: Project) -> Iterator[Finding]:
    for planning in planning_in(project):
        evidence, milestone = Evidence.after_merge(planning), planning.milestone
        if not (roadmap := planning.tree(planning.roadmap_path)):
            continue
        for number in planning.roadmap.phases:
            # The milestone's label may lag behind the work.
            if milestone is None or number in milestone.phases or number in planning.position.places:
                figures = phase_figures(planning, number, evidence)
                yield from stale_findings(project, planning.roadmap_path, roadmap, figures)
        if milestone and planning.state:
            yield from _state_findings(project, planning, planning.state, milestone, evidence)


def _state_findings(
    project: Project, planning: Planning, root: Node, milestone: Milestone, evidence: Evidence
) -> Iterator[Finding]:
    path = planning.state_path
    phases = {number: phase for number, phase in planning.phases.items() if number in milestone.phases}
    # If there are no plans, they may be archived or kept out of git. If a phase has two folders, it is
    # unclear which one counts.
    if not any(one.plans for one in phases.values()) or any(one.folders[1:] for one in phases.values()):
        return
    stored, proven = state.front_counts(root), _proven_counts(phases, milestone)
    claimed, summarised = stored.get("completed_plans", 0), proven["completed_plans"].most
    works = [work for number in milestone.phases if (work := evidence.of(number))]
    finished = max(summarised, sum(len(work.plans) - len(work.open_plans) for work in works))
    if claimed > finished:
        message = f"completed_plans is {claimed}, but the files show {finished}; GSD never lowers it"
        yield Finding(path, Severity.WARNING, "count", message)
    elif claimed <= summarised and stored.get("completed_phases", 0) <= proven["total_phases"].most:
        yield from stale_findings(project, path, root, _state_figures(root, proven, milestone.has_percent))


def _proven_counts(phases: dict[Number, Phase], milestone: Milestone) -> dict[str, Bounds]:
    plans = sum(phase.plans for phase in phases.values())
    summarised = sum(phase.summarised for phase in phases.values())
    verified = sum(phase.is_verified for phase in phases.values())
    # GSD also counts the complete rows of other milestones. Those raise only the upper bound.
    ticked = sum(number in milestone.phases for number in set(milestone.complete))
    return {
        "total_phases": Bounds(*(max(milestone.headings, len(one)) for one in (phases, milestone.phases))),
        "completed_phases": Bounds(ticked, max(verified, len(milestone.complete))),
        "total_plans": Bounds(plans, plans),
        "completed_plans": Bounds(summarised - sum(phase.doubtful for phase in phases.values()), summarised),
    }


def _state_figures(root: Node, proven: dict[str, Bounds], has_percent: bool) -> Iterator[Figure]:
    stored = state.front_counts(root)
    # GSD never lowers a finished count in the front matter, but it draws the bar from the files alone.
    finished = Bounds(
        *(max(bound, stored.get("completed_phases", 0)) for bound in proven["completed_phases"])
    )
    kept = {**proven, "completed_phases": finished}
    certain = {name: bounds.least for name, bounds in kept.items() if bounds.least == bounds.most}
    yield from state.front_figures(root, certain, _SOURCE)
    percents, counts = set(map(state.lowest_share, _readings(kept))), {**stored, **certain}
    if not has_percent or len(percents) > 1 or (percent := percents.pop()) is None:
        yield from _percent_as_before(root, stored, counts)
        return
    # Earlier versions of GSD used other formulas, and what any of them gives is not stale.
    accepted = {one for formula in state.FORMULAS if (one := formula(counts)) is not None}
    is_stale = stored.get("percent") not in accepted
    if is_stale:
        yield from state.front_figures(root, {"percent": percent}, _SOURCE)
    is_repeated = any(
        f" {stored.get('percent')}%" in one.node.text for one in _bar(root, counts, percent, set())
    )
    if (is_stale and is_repeated) or set(map(state.lowest_share, _readings(proven))) == {percent}:
        yield from _bar(root, counts, percent, accepted)


def _percent_as_before(root: Node, old: state.Counts, new: state.Counts) -> Iterator[Figure]:
    """GSD's own figure is in doubt, but a percentage that followed from the old counts follows the new."""
    formula = state.explaining_formula([old])
    percent = formula(new) if formula and new != old else None
    if percent is not None:
        yield from state.front_figures(root, {"percent": percent}, _SOURCE)
        yield from _bar(root, new, percent, {percent})


def _readings(counts: dict[str, Bounds]) -> Iterator[state.Counts]:
    return (dict(zip(counts, values, strict=True)) for values in product(*counts.values()))


def _bar(root: Node, counts: state.Counts, percent: int, accepted: set[int]) -> list[Figure]:
    def drawn(value: int) -> list[Figure]:
        figures = list(state.progress_figures(root, counts, value, _SOURCE))
        return [one for label in _BAR_LABELS for one in figures if re.match(label, one.node.text)][:1]

    stands = any(one.text == one.node.text for value in accepted for one in drawn(value))
    return [] if stands else drawn(percent)
