"""What follows from a roadmap's plans: each phase's count, and whether the phase can be complete."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from mow_merge.core.formats.markdown.table import cells_of
from mow_merge.core.model.ids import Number, spelled
from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Contradiction, Figure
from mow_merge.core.model.three import Three
from mow_merge.core.policy.progress import DATE, FRACTION
from mow_merge.core.text.names import plain
from mow_merge.core.text.patterns import regex
from mow_merge.profiles.gsd.roadmap import COUNT_CELL, Listing, phase_of, roadmap_in
from mow_merge.profiles.lines import STATUS, is_row, rows, says_complete, status_of, with_groups

_UNSTARTED = regex(r"(?i)^(\s*)(?:not started|pending|planned|planning(?: complete)?)(\s*)$")


def ticked_plans(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    """Each `N/M` and `M plans` of a phase follows its checkboxes."""
    for number, listing in roadmap_in(root).phases.items():
        done, live = len(listing.ticked), len(listing.boxes) - len(listing.struck_out)
        for node, found in listing.counts:
            total = live if found[2] == str(live) else len(listing.boxes)  # Some count a struck-out plan.
            key, source = (number, node.kind), "the phase's checkboxes"
            if found[1] and int(found[1]) > done and _was_counted_without_boxes(number, listing, documents):
                problem = f"one side finished {found[1]} of these plans, but nothing shows which to tick"
                yield Figure(key, node, None, source, objection=problem)
                continue
            text = with_groups(found, {1: done, 2: total if found[2].isdigit() else found[2]})
            if done < total and text != node.text:
                text = re.sub(r"(?<=\d plans )complete\b", "executed", text)
            yield Figure(key, node, text if total else None, source)


def _was_counted_without_boxes(number: Number, merged: Listing, documents: Three[Node]) -> bool:
    """Whether a side raised the count past the ticks, for plans that only the other side lists."""
    base, *sides = (roadmap_in(document).of(number) for document in documents)
    return any(
        side.done > max(base.done, len(merged.ticked)) and merged.boxes.keys() - side.boxes.keys()
        for side in sides
    )


def phase_status(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    """A phase is in progress if one side began it, or gave it more plans than the other side completed."""
    for row in rows(root):
        if phase_of(row) and status_of(row) and re.search(COUNT_CELL, row.text):
            is_early = says_complete(status_of(row)) and _has_plans_left(row)
            text = reopened(row, documents) if is_early else started(row.text, "In Progress")
            yield Figure(row.id, row, text, "the phase's count")


def started(row: str, status: str) -> str:
    """The row with this status, if it says "2/4, Not started"."""
    count, old = re.search(COUNT_CELL, row), cells_of(row)
    if not (count and int(count[1])):
        return row
    return old._replace(cells=[_UNSTARTED.sub(rf"\1{status}\2", cell) for cell in old.cells]).text


def finished_too_early(root: Node) -> Iterator[Contradiction]:
    for number, listing in roadmap_in(root).phases.items():
        open_plans = [
            box for plan, box in listing.boxes.items() if not (box.tick or plan in listing.struck_out)
        ]
        for node in (*listing.entries, *listing.statuses):
            is_complete = node.tick or says_complete(status_of(node) if is_row(node) else node.content)
            if is_complete and (open_plans or _has_plans_left(node)):
                problem = f"phase {spelled(number)} would be complete with plans left to do"
                yield Contradiction((number, node.kind), (node, *open_plans), problem)
    for row in rows(root):
        if not phase_of(row) and says_complete(status_of(row)) and _has_plans_left(row):
            yield Contradiction(
                (row.key, row.kind), (row,), f"{row.name} would be complete with plans left to do"
            )


def _has_plans_left(node: Node) -> bool:
    count = re.search(COUNT_CELL if is_row(node) else f"{FRACTION} plans?", node.text)
    return bool(count and count[2].isdigit() and int(count[1]) < int(count[2]))


def reopened(row: Node, documents: Three[Node]) -> str:
    statuses = (status_of(one) for side in documents.sides for one in rows(side) if one.id == row.id)
    open_status = next((status for status in statuses if plain(status) == "in progress"), "In Progress")

    def new_cell(column: str, cell: str) -> str:
        if column in STATUS:
            return f" {open_status} "
        return re.sub(DATE, "-", cell) if says_complete(column) else cell

    old = cells_of(row.text)
    names = [*(row.columns or ()), *[""] * len(old.cells)]
    return old._replace(cells=list(map(new_cell, names, old.cells))).text


def shipped_and_open(root: Node) -> Iterator[Contradiction]:
    """A milestone cannot have shipped in one line and be in progress in another."""
    lines: dict[str, dict[bool, list[Node]]] = defaultdict(lambda: defaultdict(list))
    for node in root.walk():
        line = re.sub(r"</?\w+[^>]*>", "", node.value).strip()
        version = re.match(r"(?i)\W*(?:milestone:? )?(v\d+(?:\.\d+)+)\b", line)
        is_shipped, is_open = (
            bool(re.search(signs, line)) for signs in (r"(?i)\bshipped\b|✅", r"(?i)\bin progress\b|🚧")
        )
        if version and is_shipped != is_open and not is_row(node):
            lines[version[1]][is_shipped].append(node)
    for milestone, found in lines.items():
        if len(found) == 2:
            yield Contradiction(
                milestone, (*found[True], *found[False]), f"{milestone} would be both shipped and in progress"
            )
