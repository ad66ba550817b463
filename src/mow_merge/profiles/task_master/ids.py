"""Tasks and subtasks with one id. Each tag counts its own tasks, and each task its own subtasks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial

from mow_merge.config import Policy
from mow_merge.core.derive import corrected
from mow_merge.core.model.node import Node
from mow_merge.core.project.draft import Draft
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.profiles.json_records import (
    content,
    contested_paths,
    elements,
    is_number,
    member,
    renumbering_in,
)
from mow_merge.profiles.task_master.tasks import tags

_FILE = "**/.taskmaster/tasks/tasks.json"

# This is a tag, a task's id and, for a subtask, its own number.
Place = tuple[str, ...]


def renumber_colliding_tasks(draft: Draft) -> Draft:
    for path in contested_paths(draft, _FILE):
        if moves := _moves(draft, path):
            said = ", ".join(
                f"{_shown(old)} became {'.'.join((*old[1:-1], new))}" for old, new in moves.items()
            )
            renumbering = renumbering_in(path, partial(_renumbered, moves, path, draft.policy))
            draft = draft.renumbered(renumbering, path, f"both sides gave out the same id, so {said}")
    return draft


def doubled_id_findings(project: Project) -> Iterator[Finding]:
    for path in project.matching(_FILE):
        counts = Counter(place for place, _ in _records(project.tree(path)) if place[-1])
        for place, count in counts.items():
            if count > 1 and counts[place[:-1]] < 2:
                yield Finding(path, Severity.DAMAGE, "doubled", f"{_shown(place)} stands {count} times")


def _shown(place: Place) -> str:
    return f"task {'.'.join(place[1:])} of {place[0]}"


def _records(root: Node | None) -> Iterator[tuple[Place, Node]]:
    for name, tag in tags(root).items():
        for task in elements(tag, "tasks"):
            place = (name, content(task, "id"))
            yield place, task
            for subtask in elements(task, "subtasks"):
                yield (*place, content(subtask, "id").rpartition(".")[2]), subtask


def _moves(draft: Draft, path: str) -> dict[Place, str]:
    projects = draft.projects()
    if path in projects.base.texts and projects.base.tree(path) is None:
        return {}  # Without a readable base, nothing shows which tasks are new.
    base, ours, theirs = projects.map(lambda project: dict(_records(project.tree(path))))
    taken = {*base, *ours, *theirs, *dict(_records(Project(draft.ahead, draft.policy).tree(path)))}
    moves: dict[Place, str] = {}
    for place, record in ours.items():
        owner = place[:-1]
        if place in base or place not in theirs or owner in moves or not is_number(place[-1]):
            continue
        if any(content(record, name) != content(theirs[place], name) for name in ("title", "description")):
            moves[place] = str(
                max(int(one[-1]) for one in taken if one[:-1] == owner and is_number(one[-1])) + 1
            )
            taken.add((*owner, moves[place]))
    return moves


def _renumbered(moves: Mapping[Place, str], path: str, policy: Policy, text: str) -> str:
    project = Project({path: text}, policy)
    root, format, replaced = project.tree(path), project.format(path), {}
    for node, place in _mentions(root):
        moved = [moves.get(place[: end + 1], place[end]) for end in range(1, len(place))]
        # A mention keeps its form: short or dotted, and a number or a string.
        new = ".".join(moved[-1 - node.content.count(".") :])
        if moved != list(place[1:]) and new != node.content:
            replaced[node] = format.with_text(node, node.text.replace(node.content, new))
    return project.written(path, corrected(root, replaced)) if root and replaced else text


def _mentions(root: Node | None) -> Iterator[tuple[Node, Place]]:
    """Each value that names a task or a subtask, and the one that it names."""
    records = list(_records(root))
    known = {place for place, _ in records}
    for place, record in records:
        tag, owner = place[0], place[:-1]
        for name, named in (("id", place), ("parentId", owner), ("parentTaskId", owner)):
            # Task Master itself sometimes writes "undefined" for a parent.
            if (node := member(record, name)) and node.content.rpartition(".")[2] == named[-1]:
                yield node, named
        for node in elements(record, "dependencies"):
            # In a subtask, a bare number names a sibling if there is one.
            sibling = (*owner, node.content)
            yield node, sibling if sibling in known else (tag, *node.content.split("."))
