"""Counts that disagree with the PLAN and SUMMARY files. Git merges two equal rises into one, unseen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from mow_merge.core.derive import corrected
from mow_merge.core.model.ids import Number
from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Figure
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.profiles.gsd import state
from mow_merge.profiles.gsd.milestone import Milestone, current_milestone
from mow_merge.profiles.gsd.phases import Phase, phases_in, planning_folders
from mow_merge.profiles.gsd.roadmap import plan_counts
from mow_merge.profiles.lines import places

_SOURCE = "the PLAN and SUMMARY files"
# A stored total further than this from the roadmap's counts something else, such as all milestones.
_PHASES_ADDED_AT_ONCE = 2


def count_findings(project: Project) -> Iterator[Finding]:
    for folder in planning_folders(project):
        phases = phases_in(project, folder)
        # With no plans they may be archived or kept out of git; with doubles, it is unclear which count.
        if not any(one.plans for one in phases.values()) or any(one.folders[1:] for one in phases.values()):
            continue
        roadmap_path, state_path = f"{folder}/ROADMAP.md", f"{folder}/STATE.md"
        if roadmap := project.tree(roadmap_path):
            yield from _findings(project, roadmap_path, roadmap, _roadmap_figures(roadmap, phases))
        if root := project.tree(state_path):
            milestone: Milestone | None = Milestone(set(phases), set())
            if roadmap_path in project.texts:
                version = next((node.content for node in root.walk() if node.key == "milestone"), "")
                milestone = current_milestone(roadmap, version.partition(" ")[0]) if roadmap else None
            if milestone:
                counts = _true_counts(state.front_counts(root), phases, milestone, bool(roadmap))
                yield from _findings(project, state_path, root, _state_figures(root, counts))


def _roadmap_figures(roadmap: Node, phases: dict[Number, Phase]) -> list[Figure]:
    counts = {number: (phase.summarised, phase.plans) for number, phase in phases.items() if phase.plans}
    figures = list(plan_counts(roadmap, counts.get, _SOURCE))
    # Where two milestones each have a phase 1, the folder is that of only one.
    claims = Counter(figure.key for figure in figures)
    return [figure for figure in figures if claims[figure.key] == 1]


def _true_counts(
    stored: state.Counts, phases: dict[Number, Phase], milestone: Milestone, has_roadmap: bool
) -> state.Counts:
    own = [phase for number, phase in phases.items() if number in milestone.phases]
    total = len(milestone.phases) if has_roadmap else stored.get("total_phases", len(own))
    is_plausible = 0 <= total - stored.get("total_phases", total) <= _PHASES_ADDED_AT_ONCE
    if not any(phase.plans for phase in own) or not (milestone.is_only or is_plausible):
        return {}
    # Versions of GSD differ on whether a phase needs verifying to count, so either number stands.
    fewest = max(sum(phase.is_verified for phase in own), len(milestone.complete))
    most = max(sum(phase.is_executed or phase.is_verified for phase in own), fewest)
    return {
        "total_phases": total,
        "completed_phases": min(max(stored.get("completed_phases", most), fewest), most),
        "total_plans": sum(phase.plans for phase in own),
        "completed_plans": sum(phase.summarised for phase in own),
    }


def _state_figures(root: Node, counts: state.Counts) -> Iterator[Figure]:
    stored = state.front_counts(root)
    if not counts:
        return
    if "percent" in stored:
        percent = (state.explaining_formula([stored]) or state.lowest_share)(counts)
        counts = counts if percent is None else {**counts, "percent": percent}
        percents = [percent]
    else:  # nothing says what the bar measures, so any reading of it stands
        percents = [state.share(counts, "plans"), state.share(counts, "phases")]
    yield from state.front_figures(root, counts, _SOURCE)
    readings = [
        list(state.progress_figures(root, counts, percent, _SOURCE))
        for percent in percents
        if percent is not None
    ]
    yield from min(readings, key=lambda figures: sum(figure.is_stale for figure in figures), default=[])


def _findings(project: Project, path: str, root: Node, figures: Iterable[Figure]) -> Iterator[Finding]:
    stale = {figure.node: figure for figure in figures if figure.is_stale}
    format = project.format(path)
    replaced = {node: format.with_text(node, figure.text or "") for node, figure in stale.items()}
    repair = project.written(path, corrected(root, replaced))
    for section, old in places(root):
        if old in stale:
            before, after = (" ".join(node.text.split()) for node in (old, replaced[old]))
            message = f'in {section.name}, "{before}" should be "{after}", by {stale[old].source}'
            yield Finding(path, Severity.WARNING, "count", message, repair)
