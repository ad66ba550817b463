"""The tags of tasks.json, and the counts in their metadata."""

from __future__ import annotations

from collections.abc import Iterator

from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Figure
from mow_merge.core.model.three import Three
from mow_merge.profiles.json_records import content, count_figure, elements, member


def tags(root: Node | None) -> dict[str, Node]:
    """A file from before there were tags is itself the tag `master`."""
    if not (root and root.children):
        return {}
    top = root.children[0]
    return {"master": top} if elements(top, "tasks") else {tag.name: tag for tag in top.children}


def task_counts(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    for name, tag in tags(root).items():
        metadata, tasks = member(tag, "metadata"), elements(tag, "tasks")
        done = sum(content(task, "status") == "done" for task in tasks)
        yield from count_figure(metadata, "taskCount", name, len(tasks), "the tag's tasks")
        yield from count_figure(metadata, "completedCount", name, done, "the tag's tasks")
