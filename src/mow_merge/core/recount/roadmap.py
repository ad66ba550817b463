"""The figures of a roadmap, a list of requirements and a phase's status file."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from mow_merge.core.names import Names, plain
from mow_merge.core.progress import FRACTION
from mow_merge.core.recount.figure import Figure, places
from mow_merge.core.tree import Kind, Node

_TOTAL = Names(["*requirements", "total"])
_MAPPED = Names(["mapped*"])
_COMPLETE = Names(["complete", "completed", "satisfied"])
_PENDING = Names(["pending", "remaining"])


def ticked_plans(root: Node) -> Iterator[Figure]:
    ticks: dict[str, dict[str, bool]] = defaultdict(dict)
    for _, node in places(root):
        if is_task(node) and node.key.startswith("plan "):
            ticks[node.key.removeprefix("plan ").partition("-")[0]][node.key] = is_ticked(node)
    return plan_counts(
        root, lambda phase: (sum(ticks[phase].values()), len(ticks[phase])), "the phase's checkboxes"
    )


def plan_counts(root: Node, count: Callable[[str], tuple[int, int] | None], source: str) -> Iterator[Figure]:
    """Each `N/M` and `M plans` of a phase, given the finished and total plans by phase number."""
    for section, node in places(root):
        owner = section if plain(node.name) == "plans" else node
        phase = owner.key.removeprefix("phase ")
        if not (owner.rank and owner.rank[0] == "phase" and (counts := count(phase))):
            continue
        done, total = counts
        key, place = (phase, node.kind), (section, node)
        if node.kind is Kind.ROW:
            found = re.search(rf"\|\s*{FRACTION}(?: plans?)?\s*\|", node.text)
        else:
            found = re.search(FRACTION + ("" if owner is section else " plans?"), node.text)
        if found:
            yield Figure.at(found, 1, key, place, done, source)
        elif owner is section:
            found = re.search(r"()(?<![\w.-])(\d{1,6}) plans\b", node.text)
        if found and found[2].isdigit():
            yield Figure.at(found, 2, key, place, total, source)


def coverage(root: Node) -> Iterator[Figure]:
    tasks = {node.key: is_ticked(node) for _, node in places(root) if is_task(node)}
    rows = {node.key for _, node in places(root) if node.kind is Kind.ROW and node.key in tasks}
    ticked = sum(tasks.values())
    counts = (
        (_TOTAL, len(tasks)),
        (_MAPPED, len(rows)),
        (_COMPLETE, ticked),
        (_PENDING, len(tasks) - ticked),
    )
    for section, node in places(root):
        count = next((count for names, count in counts if node.name in names), None) if node.content else None
        if count is not None and (found := re.search(r":[*_ \t]*(\d{1,6})\b(?:/(\d{1,6}))?", node.text)):
            yield Figure.at(found, 1, node.key, (section, node), count, "the requirements listed")
            if found[2]:
                yield Figure.at(found, 2, node.key, (section, node), len(tasks), "the requirements listed")


def aggregate(root: Node) -> Iterator[Figure]:
    rows = [node for _, node in places(root) if node.kind is Kind.ROW and node.key.startswith("plan ")]
    statuses = Counter(plain(cell_under(row, "status")) for row in rows)
    for section, node in places(root) if rows else ():
        if plain(node.name) == "plans":
            for found in re.finditer(r"(\d{1,6}) (complete|in progress|not started|failed)", node.text):
                yield Figure.at(found, 1, found[2], (section, node), statuses[found[2]], "the plans' rows")
        elif plain(node.name) == "status" and (
            status := re.search(r"(?i)(complete|failed|executing)\s*$", node.text)
        ):
            unfinished = "failed" if statuses["failed"] else "executing"
            actual = "complete" if statuses["complete"] == len(rows) else unfinished
            yield Figure.at(status, 1, "status", (section, node), actual, "the plans' rows")


def is_task(node: Node) -> bool:
    return node.kind is Kind.ITEM and bool(node.rank) and node.value.startswith(("[ ] ", "[x] "))


def is_ticked(node: Node) -> bool:
    return node.value.startswith("[x] ")


def cell_under(row: Node, column: str) -> str:
    return dict(zip(map(plain, row.layout), row.value.split("|"), strict=False)).get(column, "")
