"""What follows from the rows of a phase's status file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from mow_merge.core.formats.markdown.table import cell_under, is_blank
from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Figure
from mow_merge.core.model.three import Three
from mow_merge.core.text.names import Names, plain
from mow_merge.profiles.lines import fields, rows, status_of, with_field_value, with_groups

_SOURCE = "the plans' rows"
_COMMIT = Names(["commit"])
_COUNTED = r"\d{1,6} (complete|in progress|not started|failed)"
_KNOWN_STATUS = r"(not started|executing|complete|failed)\s*$"


def aggregate(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    plans = [row for row in rows(root) if row.columns and plain(row.columns[0]) == "plan"]
    if not plans:
        return
    counts = Counter(map(_counted_as, plans))
    for node in fields(root, "plans"):
        text = re.sub(_COUNTED, lambda found: f"{counts[found[1]]} {found[1]}", node.text)
        yield Figure("plans", node, text, _SOURCE)
    for node in fields(root, "status"):
        if found := re.search(_KNOWN_STATUS, node.text):
            yield Figure("status", node, with_groups(found, {1: _phase_status(counts, found[1])}), _SOURCE)
    commits = [cell for row in plans if not is_blank(cell := cell_under(row, _COMMIT))]
    for node in fields(root, "commits"):
        yield Figure("commits", node, with_field_value(node, ", ".join(commits) or "--"), _SOURCE)


def _counted_as(plan: Node) -> str:
    status = plain(status_of(plan))
    return "in progress" if status == "executing" else status


def _phase_status(counts: Counter[str], written: str) -> str:
    if counts.keys() == {"complete"}:
        return "complete"
    if counts["failed"]:
        return "failed"
    # Between two plans Mowism leaves the status as it was, but a phase with plans left is not complete.
    return "executing" if counts["in progress"] or written == "complete" else written
