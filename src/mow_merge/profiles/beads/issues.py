"""The counts and contradictions of issues. Only the issues that the sides differ on have child nodes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Contradiction, Figure
from mow_merge.core.model.three import Three
from mow_merge.profiles.json_records import content, count_figure, dependency_cycle, elements, member


def issue_counts(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    for issue in (issue for issue in root.children if issue.children):
        id_ = content(issue, "id")
        blockers = sum(content(one, "type") == "blocks" for one in elements(issue, "dependencies"))
        yield from count_figure(issue, "dependency_count", id_, blockers, "its dependencies")
        yield from count_figure(issue, "comment_count", id_, len(elements(issue, "comments")), "its comments")


def blocking_cycle(root: Node) -> Iterator[Contradiction]:
    """Issues that block each other never become ready."""
    return dependency_cycle(
        {
            (content(issue, "id"), content(one, "depends_on_id")): one
            for issue in root.children
            for one in elements(issue, "dependencies")
            if content(one, "type") == "blocks"
        }
    )


def doubled_ids(root: Node) -> Iterator[Contradiction]:
    """An import keeps one of two issues with one id, and may fail on two such comments."""
    lists = [("", root.children), *((content(one, "id"), elements(one, "comments")) for one in root.children)]
    for owner, records in lists:
        holders = defaultdict(list)
        for node in filter(None, (member(record, "id") for record in records)):
            holders[node.content].append(node)
        for id_, nodes in holders.items():
            problem = f"two {'comments' if owner else 'issues'} would have the id {id_}"
            yield from (Contradiction((owner, id_, n), tuple(nodes), problem) for n in range(1, len(nodes)))


def stamps_against_status(root: Node) -> Iterator[Contradiction]:
    """Beads refuses an issue unless it has `closed_at` exactly when it is closed. A tombstone may have it."""
    for issue in root.children:
        status, stamp = member(issue, "status"), member(issue, "closed_at")
        is_stamped = stamp is not None and stamp.content != "null"
        if status and status.content != "tombstone" and is_stamped != (status.content == "closed"):
            id_ = content(issue, "id")
            problem = f"{id_} would be {status.content} {'with' if is_stamped else 'without'} closed_at"
            yield Contradiction((id_, "closed_at"), (status,), problem)
        if status and status.content not in ("closed", "tombstone") and content(issue, "close_reason"):
            problem = f"{content(issue, 'id')} would be {status.content} with a close_reason"
            yield Contradiction((content(issue, "id"), "close_reason"), (status,), problem)
