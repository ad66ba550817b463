"""The figures of a STATE.md: finished plans, the percentage and its bar."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from mow_merge.core.names import plain
from mow_merge.core.progress import FRACTION
from mow_merge.core.recount.figure import Figure, Finder, places
from mow_merge.core.scope import FRONT_MATTER
from mow_merge.core.tree import Kind, Node, Three

Counts = Mapping[str, int]
Formula = Callable[[Counts], int | None]

_NUMBER = r":[*_\"' \t]*(\d{1,6})\b"
_BAR = r"([█▓]*)(░*)(\]?`? *)(?<![\d.])(\d{1,3})%"


def finished_plans(base: Node) -> Finder:
    """A count of finished plans is the base's, plus one for each plan that has a new metrics row."""
    old_plans = _measured_plans(base)
    old_counts = {node.key: int(found[1]) for _, node, found in _plan_counters(base)}

    def find(root: Node) -> Iterator[Figure]:
        rise = len(_measured_plans(root) - old_plans)
        total = front_counts(root).get("total_plans")
        for section, node, found in _plan_counters(root):
            if node.key in old_counts:
                count = old_counts[node.key] + rise
                # GSD never lowers a count, so one that is too high would stay.
                count = min(count, total) if total and section.name == FRONT_MATTER else count
                yield Figure.at(found, 1, node.key, (section, node), count, "the plans in the metrics table")

    return find


def percent(documents: Three[Node]) -> Finder:
    """The percentage follows its counts, by the formula that the sides themselves used."""
    sides = [counts for counts in map(front_counts, documents[1:]) if "percent" in counts]
    formula = explaining_formula(sides)

    def find(root: Node) -> Iterator[Figure]:
        counts = front_counts(root)
        same = [side["percent"] for side in sides if {**side, "percent": 0} == {**counts, "percent": 0}]
        if counts.get("percent") not in same:
            actual = same[0] if same else formula(counts) if formula else None
            yield from front_figures(root, {} if actual is None else {"percent": actual}, "its counts")

    return find


def progress_line(root: Node) -> Iterator[Figure]:
    """The body's `Progress: [████░░░░░░] 40% (4/10 plans)` repeats the front matter."""
    counts = front_counts(root)
    return progress_figures(root, counts, counts.get("percent", lowest_share(counts)), "the front matter")


def progress_figures(root: Node, counts: Counts, percent: int | None, source: str) -> Iterator[Figure]:
    for section, node in places(root):
        if section.name == FRONT_MATTER or plain(node.name) != "progress":
            continue
        if percent is not None and (bar := re.search(_BAR, node.text)):
            text = f"{_bar(percent, len(bar[1] + bar[2]), bar[1][:1] or '█')}{bar[3]}{percent}%"
            yield Figure((section.key, "bar"), section, node, bar.span(), bar[4], str(percent), source, text)
        if found := re.search(rf"{FRACTION} plans", node.text):
            for group, name in enumerate(("completed_plans", "total_plans"), 1):
                if name in counts:
                    yield Figure.at(found, group, section.key, (section, node), counts[name], source)


def front_counts(root: Node) -> Counts:
    return {node.key: int(node.content) for _, node in _front_matter(root) if _is_count(node)}


def front_figures(root: Node, counts: Counts, source: str) -> Iterator[Figure]:
    for section, node in _front_matter(root):
        if node.key in counts and _is_count(node) and (found := re.search(_NUMBER, node.text)):
            yield Figure.at(found, 1, node.key, (section, node), counts[node.key], source)


def explaining_formula(sides: Sequence[Counts]) -> Formula | None:
    """The formula that gives the most of these percentages, if any gives one."""

    def hits(formula: Formula) -> int:
        return sum("percent" in counts and formula(counts) == counts["percent"] for counts in sides)

    best = max(FORMULAS, key=hits)
    return best if hits(best) else None


def lowest_share(counts: Counts) -> int | None:
    """GSD's percentage: of the plans or of the phases, whichever is lower."""
    shares = (share(counts, "plans"), share(counts, "phases"))
    return min((one for one in shares if one is not None), default=None)


def share(counts: Counts, unit: str) -> int | None:
    done, total = counts.get(f"completed_{unit}"), counts.get(f"total_{unit}")
    # Halves round up, as in JavaScript.
    return min((200 * done + total) // (2 * total), 100) if done is not None and total else None


FORMULAS: tuple[Formula, ...] = (
    lowest_share,
    lambda counts: share(counts, "plans"),
    lambda counts: share(counts, "phases"),
)


def _bar(percent: int, width: int, block: str) -> str:
    filled = min((percent * width + 50) // 100, width - (percent < 100))
    return block * filled + "░" * (width - filled) if width else ""


def _front_matter(root: Node) -> Iterator[tuple[Node, Node]]:
    sections = (section for section in root.children[:1] if section.name == FRONT_MATTER)
    return ((section, node) for section in sections for node in section.walk())


def _is_count(node: Node) -> bool:
    is_counter = node.key.startswith(("total_", "completed_")) or node.key == "percent"
    return is_counter and bool(re.fullmatch(r"[0-9]{1,6}", node.content))


def _plan_counters(root: Node) -> Iterator[tuple[Node, Node, re.Match[str]]]:
    for section, node in places(root):
        if node.key in ("completed_plans", "total plans completed") and (
            found := re.search(_NUMBER, node.text)
        ):
            yield section, node, found


def _measured_plans(root: Node) -> set[str]:
    rows = (node for _, node in places(root) if node.kind is Kind.ROW and not node.is_placeholder)
    return {
        row.key
        for row in rows
        if row.key.startswith("plan ") or list(map(plain, row.layout[:2])) == ["phase", "plan"]
    }
