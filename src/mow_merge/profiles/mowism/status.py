"""What follows from the rows of a phase's status file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Figure
from mow_merge.core.model.three import Three
from mow_merge.core.text.names import plain
from mow_merge.profiles.lines import places, rows, status_of, with_groups

_SOURCE = "the plans' rows"


def aggregate(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    statuses = Counter(plain(status_of(row)) for row in rows(root) if row.id and row.id.series == "plan")
    for _, node in places(root) if statuses else ():
        if plain(node.name) == "plans":
            counted = r"\d{1,6} (complete|in progress|not started|failed)"
            text = re.sub(counted, lambda found: f"{statuses[found[1]]} {found[1]}", node.text)
            yield Figure("plans", node, text, _SOURCE)
        elif plain(node.name) == "status" and (
            found := re.search(r"(complete|failed|executing)\s*$", node.text)
        ):
            unfinished = "failed" if statuses["failed"] else "executing"
            actual = "complete" if statuses.keys() == {"complete"} else unfinished
            yield Figure("status", node, with_groups(found, {1: actual}), _SOURCE)
