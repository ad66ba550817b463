"""Planning files that contradict themselves or each other."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator

from mow_merge.checks.milestone import phase_of
from mow_merge.checks.phases import Phase, phases_in, planning_folders
from mow_merge.checks.project import Finding, Project, Severity
from mow_merge.core.formats.markdown.inline import without_zeros
from mow_merge.core.names import name_matches
from mow_merge.core.newer import PHASE
from mow_merge.core.progress import Progress
from mow_merge.core.recount.figure import places
from mow_merge.core.recount.roadmap import cell_under, is_task, is_ticked
from mow_merge.core.scope import FRONT_MATTER
from mow_merge.core.tree import Kind, Node

_PAST_EXECUTION = re.compile(r"(?i)complete|verif|done|shipped")


def planning_findings(project: Project) -> Iterator[Finding]:
    for folder in planning_folders(project):
        phases = phases_in(project, folder)
        for number, phase in phases.items():
            if phase.folders[1:]:
                message = f"phase {number} has several folders: {', '.join(phase.folders)}"
                yield Finding(f"{folder}/phases", Severity.DAMAGE, "doubled", message)
        for name in ("STATE.md", "ROADMAP.md", "REQUIREMENTS.md"):
            path = f"{folder}/{name}"
            if root := project.tree(path):
                yield from _doubled(path, root)
                yield from _boxes_against_rows(path, root, Progress(project.policy(path)))
                yield from _position(path, root, phases) if name == "STATE.md" else ()
    yield from _oversized(project)


def _doubled(path: str, root: Node) -> Iterator[Finding]:
    for severity, things in ((Severity.DAMAGE, _read_by_name(root)), (Severity.WARNING, _tracked(root))):
        for (name, _), count in Counter(things).items():
            if count > 1:
                yield Finding(path, severity, "doubled", f"{name} stands {count} times")


def _read_by_name(root: Node) -> Iterator[tuple[str, Hashable]]:
    """What other tools look up, and its place: an earlier milestone may have a phase of the same number."""
    for section in root.children:
        if phase_of(section):
            yield f"the heading of {section.key}", section.place
        if section.name == FRONT_MATTER:
            yield from (
                (f"the key {key.name}", parent)
                for parent in section.walk()
                for key in parent.children
                if key.name
            )
        if _is_position(section):
            fields = (node for node in section.children if node.name in PHASE and node.content)
            yield from ((f'"{node.name}:" in {section.name}', section) for node in fields)


def _tracked(root: Node) -> Iterator[tuple[str, Hashable]]:
    for section, node in places(root):
        if is_task(node):
            yield f"the box of {node.key}", (section, node.place)
        elif node.kind is Kind.ROW and node.rank and cell_under(node, "status"):
            yield f"the row of {node.key}", (section, node.place, cell_under(node, "milestone"))


def _boxes_against_rows(path: str, root: Node, progress: Progress) -> Iterator[Finding]:
    boxes = {node.key: node for _, node in places(root) if is_task(node)}
    for _, row in places(root):
        if row.kind is Kind.ROW and row.rank and row.rank[0] not in ("phase", "plan") and row.key in boxes:
            status, box = cell_under(row, "status"), boxes[row.key]
            if progress.rank(status) is not None and progress.is_finished(status) != is_ticked(box):
                state = "ticked" if is_ticked(box) else "not ticked"
                message = f'{row.name} is {state}, but its row says "{status}"'
                yield Finding(path, Severity.WARNING, "requirement", message)


def _position(path: str, root: Node, phases: dict[str, Phase]) -> Iterator[Finding]:
    body = [node for section, node in places(root) if _is_position(section) and node.content]
    front = [node for section, node in places(root) if section.name == FRONT_MATTER]
    in_body, in_front = _phase_number(body), _phase_number(front)
    if in_body and in_front and in_body != in_front:
        message = f"the front matter is on phase {in_front}, but the position on phase {in_body}"
        yield Finding(path, Severity.WARNING, "position", message)
    phase = phases.get(in_body or in_front)
    says_so = any(
        _PAST_EXECUTION.search(node.content)
        for node in body or front
        if node.key == "status" or node.name in PHASE
    )
    if phase and phase.is_executed and not says_so:
        message = f"the position is on phase {in_body or in_front}, whose plans are all finished"
        yield Finding(path, Severity.WARNING, "position", message)


def _is_position(section: Node) -> bool:
    return name_matches("Current Position*", section.name)


def _phase_number(fields: list[Node]) -> str:
    content = next((node.content for node in fields if node.name in PHASE), "")
    found = re.match(r"(?i)\W*(?:phase )?(\d+[a-z]?(?:\.\d+)*)", content)
    return without_zeros(found[1]) if found else ""


def _oversized(project: Project) -> Iterator[Finding]:
    for path in project.matching("*.md"):
        lines, budget = project.texts[path].count("\n"), project.policy(path).max_lines
        if 0 < budget < lines:
            message = f"it has {lines} lines, past its budget of {budget}; prune it, or raise max-lines"
            yield Finding(path, Severity.WARNING, "size", message)
