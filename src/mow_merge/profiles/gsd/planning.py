"""Planning files that contradict themselves or each other."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from mow_merge.core.model.ids import spelled
from mow_merge.core.model.node import Node
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.profiles.gsd.evidence import Evidence
from mow_merge.profiles.gsd.pointers import PHASE, Role, is_position, phase_in
from mow_merge.profiles.gsd.position import reviewed
from mow_merge.profiles.gsd.project import Planning, planning_in
from mow_merge.profiles.gsd.prose import Stage
from mow_merge.profiles.gsd.repairs import stale_findings
from mow_merge.profiles.gsd.requirements import boxes_against_rows


def planning_findings(project: Project) -> Iterator[Finding]:
    for planning in planning_in(project):
        for name in ("STATE.md", "ROADMAP.md", "REQUIREMENTS.md"):
            path = f"{planning.folder}/{name}"
            if root := project.tree(path):
                yield from _doubled(path, root)
                yield from _doubled_phases(planning) if name == "ROADMAP.md" else ()
                for one in boxes_against_rows(root):
                    yield Finding(path, Severity.WARNING, "requirement", one.problem)
    yield from _oversized(project)


def position_findings(project: Project) -> Iterator[Finding]:
    for planning in planning_in(project):
        if planning.state:
            yield from _position_findings(project, planning, planning.state)


def _position_findings(project: Project, planning: Planning, root: Node) -> Iterator[Finding]:
    path, position, evidence = planning.state_path, planning.position, Evidence.after_merge(planning)
    in_body, in_front = (phase_in(position.first(Role.PHASE, is_key=is_key)) for is_key in (False, True))
    if in_body and in_front and in_body != in_front:
        message = (
            f"the front matter is on phase {spelled(in_front)}, but the position on phase {spelled(in_body)}"
        )
        yield Finding(path, Severity.WARNING, "position", message)
        return
    figures = list(reviewed(position, evidence))
    yield from stale_findings(project, path, root, figures, "position")
    yield from (
        Finding(path, Severity.WARNING, "position", one.objection) for one in figures if one.objection
    )
    is_at_work = position.stage in (Stage.PLAN, Stage.EXECUTE)
    if position.phase and is_at_work and planning.roadmap.of(position.phase).is_shelved:
        message = f"the position is on phase {spelled(position.phase)}, which the roadmap has set aside"
        yield Finding(path, Severity.WARNING, "position", message)
    work = position.phase and evidence.of(position.phase)
    if (
        position.phase
        and work
        and work.stage is Stage.VERIFY
        and any(one.role is Role.STATUS for one in position.holds)
    ):
        message = f"the position is on phase {spelled(position.phase)}, whose plans are all finished"
        yield Finding(path, Severity.WARNING, "position", message)


def _doubled(path: str, root: Node) -> Iterator[Finding]:
    for severity, things in (
        (Severity.DAMAGE, _read_by_name(root)),
        (Severity.WARNING, _position_labels(root)),
    ):
        for (name, _), count in Counter(things).items():
            if count > 1:
                yield Finding(path, severity, "doubled", f"{name} stands {count} times")


def _doubled_phases(planning: Planning) -> Iterator[Finding]:
    """Another milestone may have a phase of the same number, but one list of phases may not."""
    ids: dict[Hashable, list[str]] = defaultdict(list)
    for id_, number, part in planning.headings():
        ids[number, part].append(id_)
    for same in ids.values():
        if same[1:]:
            message = f"the heading of phase {same[0]} stands {len(same)} times"
            yield Finding(planning.roadmap_path, Severity.DAMAGE, "doubled", message)


def _read_by_name(root: Node) -> Iterator[tuple[str, Hashable]]:
    """What other tools look up, and its place."""
    for section in root.children:
        if section.kind.has_keys:
            yield from (
                (f"the key {key.name}", parent)
                for parent in section.walk()
                for key in parent.children
                if key.name
            )
        # GSD refuses two plain lines, but itself writes one beside a bold one.
        for node in _phase_fields(section):
            if node.text.startswith("Phase:"):
                yield f'"Phase:" in {section.name}', section


def _phase_fields(section: Node) -> list[Node]:
    return [node for node in section.children if is_position(section) and node.name in PHASE and node.content]


def _position_labels(root: Node) -> Iterator[tuple[str, Hashable]]:
    for section in root.children:
        fields = _phase_fields(section)
        if sum(node.text.startswith("Phase:") for node in fields) < 2:
            yield from ((f'"{node.name}:" in {section.name}', section) for node in fields)


def _oversized(project: Project) -> Iterator[Finding]:
    for path in project.changed_files("*.md"):
        lines, budget = project.texts[path].count("\n"), project.policy(path).max_lines
        if not 0 < budget < lines:
            continue
        from mow_merge.profiles.gsd.compaction import is_beyond_compaction

        if not (path.endswith("/STATE.md") and is_beyond_compaction(project, path)):
            remedy = "run `mow-merge compact`" if path.endswith("/STATE.md") else "prune it"
            message = f"it has {lines} lines, past its budget of {budget}; {remedy}, or raise max-lines"
            yield Finding(path, Severity.WARNING, "size", message)
