"""Tasks and subtasks with one id. Each tag counts its own tasks, and each task its own subtasks."""

from __future__ import annotations

from collections.abc import Iterator

from mow_merge.core.derive import corrected
from mow_merge.core.model.node import Node
from mow_merge.core.model.three import Three
from mow_merge.core.project.files import Project, Severity
from mow_merge.core.project.series import Item, Label, Moves, Series
from mow_merge.profiles.json_records import RecordSeries, content, elements, member
from mow_merge.profiles.task_master.tasks import tags

_FILE = "**/.taskmaster/tasks/tasks.json"

# This is a tag, a task's id and, for a subtask, its own number.
Place = tuple[str, ...]


def task_series(project: Project) -> Iterator[Series]:
    return (_Tasks(path, project.config) for path in project.matching(_FILE))


class _Tasks(RecordSeries):
    doubled = Severity.DAMAGE

    def items(self, project: Project) -> Iterator[Item]:
        for place, record in _records(project.tree(self.path)):
            if place[-1]:
                title, label = content(record, "title"), Label.of(*place[1:], within=place[0])
                yield Item(label, self.path, (title, content(record, "description")), title)

    def name(self, label: Label) -> str:
        return f"task {self.spelled(label)} of {label.scope[0]}"

    def spelled(self, label: Label) -> str:
        return ".".join(label.parts[1:])

    def is_contested(self, projects: Three[Project]) -> bool:
        """Without a readable base, nothing shows which tasks are new."""
        base = projects.base
        return super().is_contested(projects) and (self.path not in base.texts or bool(base.tree(self.path)))

    def rewritten(self, moves: Moves, text: str) -> str:
        project = Project({self.path: text}, self.policy)
        root, format, replaced = project.tree(self.path), project.format(self.path), {}
        for node, place in _mentions(root):
            if moved := moves.get(Label.of(*place[1:], within=place[0])):
                # A mention keeps its form: short or dotted, and a number or a string.
                new = ".".join(moved.parts[-1 - node.content.count(".") :])
                replaced[node] = format.with_text(node, node.text.replace(node.content, new))
        return project.written(self.path, corrected(root, replaced)) if root and replaced else text


def _records(root: Node | None) -> Iterator[tuple[Place, Node]]:
    for name, tag in tags(root).items():
        for task in elements(tag, "tasks"):
            place = (name, content(task, "id"))
            yield place, task
            for subtask in elements(task, "subtasks"):
                yield (*place, content(subtask, "id").rpartition(".")[2]), subtask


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
