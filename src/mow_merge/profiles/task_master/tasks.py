"""The tags of tasks.json, and the counts and dependencies in them."""

from __future__ import annotations

from collections.abc import Iterator

from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Contradiction, Figure
from mow_merge.core.model.three import Three
from mow_merge.profiles.json_records import content, count_figure, dependency_cycle, elements, member

_UNTAGGED = ("tasks", "meta", "metadata")


def tags(root: Node | None) -> dict[str, Node]:
    """A file from before there were tags is itself the tag `master`."""
    if not (root and root.children):
        return {}
    top = root.children[0]
    return {"master": top} if elements(top, "tasks") else {tag.name: tag for tag in top.children}


def mixed_layouts(root: Node) -> Iterator[Contradiction]:
    """Task Master reads either the tags or the list beside them, and never sees the other."""
    members = root.children[0].children if root.children else ()
    tagged = [one for one in members if member(one, "tasks")]
    for stray in (one for one in members if tagged and one.name in _UNTAGGED and one not in tagged):
        yield Contradiction(("layout", stray.name), members, "only one side has its tasks under tags")


def broken_dependencies(root: Node) -> Iterator[Contradiction]:
    """A task that waits for itself, or for one that is gone, never comes up as the next."""
    for name, tag in tags(root).items():
        tasks = {content(task, "id"): task for task in elements(tag, "tasks")}
        edges = {(id_, one.content): one for id_ in tasks for one in elements(tasks[id_], "dependencies")}
        yield from dependency_cycle(edges, name)
        for (waiting, awaited), node in edges.items():
            if awaited.partition(".")[0] not in tasks:
                problem = f"task {waiting} would depend on {awaited}, which is gone"
                yield Contradiction((name, waiting, awaited), (node,), problem)


def task_counts(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    for name, tag in tags(root).items():
        metadata, tasks = member(tag, "metadata"), elements(tag, "tasks")
        done = sum(content(task, "status") == "done" for task in tasks)
        yield from count_figure(metadata, "taskCount", name, len(tasks), "the tag's tasks")
        yield from count_figure(metadata, "completedCount", name, done, "the tag's tasks")
