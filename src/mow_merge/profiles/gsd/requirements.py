"""What follows from the checkboxes of REQUIREMENTS.md."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator

from mow_merge.core.formats.markdown.table import cell_under
from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Contradiction, Figure
from mow_merge.core.model.three import Three
from mow_merge.core.text.names import Names, plain
from mow_merge.profiles.lines import is_task, places, rows, says_complete, status_of, with_groups

_TOTAL = Names(["*requirements", "total"])
_PHASE = Names(["phase"])
_MAPPED = Names(["mapped*"])
_COMPLETE = Names(["complete", "completed", "satisfied"])
_PENDING = Names(["pending", "remaining"])


def coverage(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    boxes = _boxes(root)
    ticked = sum(bool(box.tick) for box in boxes.values())
    counts = (
        (_TOTAL, len(boxes)),
        (_MAPPED, len({row.id for row in rows(root) if row.id in boxes})),
        (_COMPLETE, ticked),
        (_PENDING, len(boxes) - ticked),
    )
    for _, node in places(root):
        count = next((count for names, count in counts if node.name in names), None) if node.content else None
        if count is not None and (found := re.search(r":[*_ \t]*(\d{1,6})\b(?:/(\d{1,6}))?", node.text)):
            yield Figure(
                node.key, node, with_groups(found, {1: count, 2: len(boxes)}), "the requirements listed"
            )


def boxes_against_rows(root: Node) -> Iterator[Contradiction]:
    boxes = _boxes(root)
    yield from _rows_against_rows(root)
    for row in rows(root):
        box, status = boxes.get(row.id), status_of(row)
        if box and (plain(status) in ("pending", "not started") if box.tick else says_complete(status)):
            state = "ticked" if box.tick else "not ticked"
            yield Contradiction(row.id, (box, row), f'{row.name} is {state}, but its row says "{status}"')


def _rows_against_rows(root: Node) -> Iterator[Contradiction]:
    """Each side gave a requirement a row, in a table of its own."""
    finished = {_subject(row): row for row in rows(root) if row.id and says_complete(status_of(row))}
    for row in rows(root):
        if (twin := finished.get(_subject(row))) and re.match(
            r"(?i)\W*(?:pending|not started)", status_of(row)
        ):
            yield Contradiction((row.id, "rows"), (twin, row), f"{row.name} is both complete and pending")


def _subject(row: Node) -> Hashable:
    """A requirement may be complete in one phase, and pending in the next."""
    return row.id, plain(cell_under(row, _PHASE))


def _boxes(root: Node) -> dict[object, Node]:
    tasks = (node for _, node in places(root) if is_task(node))
    return {task.id: task for task in tasks if task.id and task.id.series not in ("phase", "plan")}
