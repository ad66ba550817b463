"""Planning files that contradict themselves or each other."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from mow_merge.core.formats.markdown.table import cell_under
from mow_merge.core.model.node import Node
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.core.text.names import Names
from mow_merge.core.text.saved_form import opened
from mow_merge.profiles.gsd.milestone import phase_headings
from mow_merge.profiles.gsd.phases import phases_in, planning_folders
from mow_merge.profiles.gsd.position import PHASE, is_position
from mow_merge.profiles.gsd.requirements import boxes_against_rows
from mow_merge.profiles.lines import is_row, is_task, places, status_of

_MILESTONE = Names(["milestone"])


def planning_findings(project: Project) -> Iterator[Finding]:
    for folder in planning_folders(project):
        phases = phases_in(project, folder)
        for phase in phases.values():
            if phase.folders[1:]:
                message = f"one phase number has several folders: {', '.join(phase.folders)}"
                yield Finding(f"{folder}/phases", Severity.WARNING, "doubled", message)
        for name in ("STATE.md", "ROADMAP.md", "REQUIREMENTS.md"):
            path = f"{folder}/{name}"
            if root := project.tree(path):
                yield from _doubled(path, root)
                yield from _doubled_phases(path, project.texts[path]) if name == "ROADMAP.md" else ()
                for one in boxes_against_rows(root):
                    yield Finding(path, Severity.WARNING, "requirement", one.problem)
    yield from _oversized(project)


def _doubled(path: str, root: Node) -> Iterator[Finding]:
    for severity, things in ((Severity.DAMAGE, _read_by_name(root)), (Severity.WARNING, _tracked(root))):
        for (name, _), count in Counter(things).items():
            if count > 1:
                yield Finding(path, severity, "doubled", f"{name} stands {count} times")


def _doubled_phases(path: str, roadmap: str) -> Iterator[Finding]:
    """Another milestone may have a phase of the same number, but one list of phases may not."""
    ids: dict[Hashable, list[str]] = defaultdict(list)
    for id_, number, part in phase_headings(opened(roadmap)):
        ids[number, part].append(id_)
    for same in ids.values():
        if same[1:]:
            message = f"the heading of phase {same[0]} stands {len(same)} times"
            yield Finding(path, Severity.DAMAGE, "doubled", message)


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


def _tracked(root: Node) -> Iterator[tuple[str, Hashable]]:
    for section in root.children:
        fields = _phase_fields(section)
        if sum(node.text.startswith("Phase:") for node in fields) < 2:
            yield from ((f'"{node.name}:" in {section.name}', section) for node in fields)
    for section, node in places(root):
        if is_task(node):
            yield f"the box of {node.key}", (section, node.place)
        elif is_row(node) and node.id and status_of(node):
            yield f"the row of {node.key}", (section, node.place, cell_under(node, _MILESTONE))


def _oversized(project: Project) -> Iterator[Finding]:
    for path in project.matching("*.md"):
        lines, budget = project.texts[path].count("\n"), project.policy(path).max_lines
        if 0 < budget < lines:
            remedy = "run `mow-merge compact`" if path.endswith("/STATE.md") else "prune it"
            message = f"it has {lines} lines, past its budget of {budget}; {remedy}, or raise max-lines"
            yield Finding(path, Severity.WARNING, "size", message)
