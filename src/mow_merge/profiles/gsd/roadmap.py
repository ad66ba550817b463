"""What follows from a roadmap's plans: each phase's count, and whether the phase can be complete."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from mow_merge.core.formats.markdown.table import cells_of
from mow_merge.core.model.ids import Number
from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Contradiction, Figure
from mow_merge.core.model.three import Three
from mow_merge.core.policy.progress import DATE, FRACTION
from mow_merge.core.text.names import plain
from mow_merge.profiles.lines import (
    STATUS,
    is_row,
    is_task,
    places,
    rows,
    says_complete,
    status_of,
    with_groups,
)

_COUNT_CELL = rf"\|\s*{FRACTION}(?: plans?)?\s*\|"


def phase_of(node: Node) -> Number | None:
    return node.id.numbers[0] if node.id and node.id.series == "phase" else None


def ticked_plans(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    counts = {
        phase: (sum(bool(one.tick) for one in plans), len(plans)) for phase, plans in _plans(root).items()
    }
    return plan_counts(root, counts.get, "the phase's checkboxes")


def plan_counts(
    root: Node, count: Callable[[Number], tuple[int, int] | None], source: str
) -> Iterator[Figure]:
    """Each `N/M` and `M plans` of a phase, given the finished and total plans by phase."""
    for section, node in places(root):
        is_field = plain(node.name) == "plans"
        if (phase := phase_of(section if is_field else node)) is None:
            continue
        pattern = _COUNT_CELL if is_row(node) else FRACTION if is_field else f"{FRACTION} plans?"
        found = re.search(pattern, node.text)
        found = found or (re.search(r"(\0)?(?<![\w.-])(\d{1,6}) plans\b", node.text) if is_field else None)
        if found:
            counts = count(phase)
            text = counts and with_groups(
                found, {1: counts[0], 2: counts[1] if found[2].isdigit() else found[2]}
            )
            if text and counts and counts[0] < counts[1] and text != node.text and is_field:
                text = re.sub(r"(?<=\d plans )complete\b", "executed", text)
            yield Figure((phase, node.kind), node, text, source)


def phase_status(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    """A phase that one side completed is open again if the other side gave it more plans."""
    for row in rows(root):
        if phase_of(row) and status_of(row) and re.search(_COUNT_CELL, row.text):
            text = (
                _reopened(row, documents)
                if says_complete(status_of(row)) and _has_plans_left(row)
                else row.text
            )
            yield Figure(row.id, row, text, "the phase's count")


def finished_too_early(root: Node) -> Iterator[Contradiction]:
    plans = _plans(root)
    for section, node in places(root):
        is_status = node.name in STATUS and not is_row(node)
        owner = section if is_status else node
        open_plans = tuple(plan for plan in plans.get(phase_of(owner) or (), ()) if not plan.tick)
        is_complete = says_complete(node.content if is_status else status_of(node)) or (
            node.tick and phase_of(node)
        )
        if is_complete and (open_plans or _has_plans_left(node)):
            problem = f"{owner.id or owner.name} would be complete with plans left to do"
            yield Contradiction((owner.key, node.kind), (node, *open_plans), problem)


def _plans(root: Node) -> dict[Number, list[Node]]:
    plans: dict[Number, dict[object, Node]] = defaultdict(dict)
    for _, node in places(root):
        if is_task(node) and node.id and node.id.series == "plan":
            plans[node.id.numbers[0]][node.id] = node
    return {phase: list(found.values()) for phase, found in plans.items()}


def _has_plans_left(node: Node) -> bool:
    count = re.search(_COUNT_CELL if is_row(node) else f"{FRACTION} plans?", node.text)
    return bool(count and count[2].isdigit() and int(count[1]) < int(count[2]))


def _reopened(row: Node, documents: Three[Node]) -> str:
    statuses = (status_of(one) for side in documents.sides for one in rows(side) if one.id == row.id)
    open_status = next((status for status in statuses if plain(status) == "in progress"), "In Progress")

    def reopened(column: str, cell: str) -> str:
        if column in STATUS:
            return f" {open_status} "
        return re.sub(DATE, "-", cell) if says_complete(column) else cell

    old = cells_of(row.text)
    names = [*(row.columns or ()), *[""] * len(old.cells)]
    return old._replace(cells=list(map(reopened, names, old.cells))).text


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
