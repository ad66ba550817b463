"""The figures of a STATE.md: finished plans, the percentage and its bar."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache

from mow_merge.core.formats.markdown.table import cell_under
from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Contradiction, Figure
from mow_merge.core.model.three import Side, Three
from mow_merge.core.text.names import Names, plain
from mow_merge.profiles.gsd.prose import Mention
from mow_merge.profiles.gsd.roadmap import phase_of
from mow_merge.profiles.lines import front_matter, front_value, places, rows, with_groups

Counts = Mapping[str, int]
Formula = Callable[[Counts], int | None]

_PLANS = Names(["plans"])
_NUMBER = r":[*_\"' \t]*(\d{1,6})\b"
# Its groups are the filled cells, the empty cells and the percentage. Plain signs need brackets.
_BAR = r"((?<=\[)[█▓■#=]*+|[█▓■]*)((?<=[\[█▓■#=])[░▒□·._ -]++(?=\])|[░▒□]*)\]?`? *(?<![\d.])(\d{1,3})%"
_COUNT = r"(?<![\w/.-])(\d{1,6})(?: ?/ ?| of )(\d{1,6}) (plans|phases)"
_COUNTERS: dict[Hashable, str] = dict.fromkeys(
    ("completed_plans", "total plans completed", "plans completed"), _NUMBER
)


def finished_plans(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    """A count of finished plans is the base's, plus one for each plan that has a new metrics row."""
    if len(set(documents.map(lambda document: front_value(document, "milestone")))) > 1:
        return
    counts, old_plans = documents.map(_plan_counts), _measured_plans(documents.base)
    for node, found in _plan_counters(root):
        if (key := (node.key, node.place)) in counts.base and node.key != "progress":
            # A side that did not raise the count may have measured a plan that it has not finished.
            raisers = (documents.of(side) for side in Side if counts.of(side).get(key, 0) > counts.base[key])
            finished = _measured_plans(root) & set().union(*map(_measured_plans, raisers)) - old_plans
            count = _within_total(counts.base[key] + len(finished), node, root)
            # The summaries may have shown more plans than the table does.
            count = count if root in documents else max(count, int(found[1]))
            yield Figure(key, node, with_groups(found, {1: count}), "the plans in the metrics table")


def raised_by(
    root: Node, documents: Three[Node], finished: Callable[[Side], set[Mention]]
) -> Iterator[Figure]:
    """If each side finished a different plan and raised the count from 3 to 4, the merged count is 5."""
    counts, source = documents.map(_plan_counts), "the plans that the sides finished"
    for node, found in _plan_counters(root):
        key = (node.key, node.place)
        if not all(key in version for version in counts):
            continue
        writers = [side for side in Side if counts.of(side)[key] != counts.base[key]]
        # Two sides that both counted anew, as in a new milestone, need only agree on where they started.
        starts = {counts.of(side)[key] - len(finished(side)) for side in writers}
        if len(starts) == 1 and min(starts) >= 0 and (writers[1:] or counts.base[key] in starts):
            count = min(starts) + len(finished(Side.OURS) | finished(Side.THEIRS))
            count = max(_within_total(count, node, root), int(found[1]))
            if node.key != "progress":
                yield Figure(key, node, with_groups(found, {1: count}), source, is_proven=True)
            elif _agrees_with_itself(node.text):
                stated = {"completed_plans": count, "total_plans": int(found[2])}
                bars = progress_figures(root, stated, share(stated, "plans") or 0, source)
                yield from (one._replace(is_proven=True) for one in bars if one.node is node)


def _within_total(count: int, node: Node, root: Node) -> int:
    """GSD never lowers a count, so one that is too high would stay."""
    total = front_counts(root).get("total_plans")
    return min(count, total) if total and node.key == "completed_plans" else count


def velocity(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    """GSD's "Total plans completed" is the sum of the table of finished phases."""
    cells = [cell_under(row, _PLANS) for row in (*_phase_rows(root), *_archived_rows(root, documents))]
    for node, found in _plan_counters(root) if cells and all(map(str.isdecimal, cells)) else ():
        if node.key == "total plans completed":
            yield Figure(
                node.place, node, with_groups(found, {1: sum(map(int, cells))}), "the table of phases"
            )


def _phase_rows(root: Node) -> list[Node]:
    return list(filter(phase_of, rows(root)))


def _archived_rows(root: Node, documents: Three[Node]) -> list[Node]:
    """The base's rows that are gone, if a side took rows away and did not lower its total."""

    def gone(document: Node) -> list[Node]:
        left = set(map(phase_of, rows(document)))
        old = _phase_rows(documents.base)
        return [row for row in old if phase_of(row) not in left and cell_under(row, _PLANS).isdecimal()]

    def total(document: Node) -> int:
        counters = _plan_counters(document)
        return sum(int(found[1]) for node, found in counters if node.key == "total plans completed")

    has_archived = any(gone(side) and total(side) >= total(documents.base) for side in documents.sides)
    return gone(root) if has_archived else []


def percent(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    """The percentage follows its counts, by the formula that the sides themselves used."""
    counts = front_counts(root)
    actual = _percent_of(counts, documents.map(front_counts))
    if actual is None:
        doubt = "it may be stale, since the counts changed and no known formula gives it"
        stored = (node for node in front_matter(root) if node.key == "percent" and "percent" in counts)
        yield from (Figure(node.key, node, None, "its counts", doubt) for node in stored)
    else:
        yield from front_figures(root, {"percent": actual}, "its counts")
        yield from progress_figures(root, counts, actual, "the front matter")


def counts_past_totals(root: Node) -> Iterator[Contradiction]:
    counts = front_counts(root)
    for unit in ("plans", "phases"):
        names = (f"completed_{unit}", f"total_{unit}")
        done, total = map(counts.get, names)
        if done is not None and total is not None and done > total:
            nodes = tuple(node for node in front_matter(root) if node.key in names)
            yield Contradiction(unit, nodes, f"{done} of {total} {unit} would be complete")


def progress_figures(root: Node, counts: Counts, percent: int, source: str) -> Iterator[Figure]:
    """The body's `Progress: [████░░░░░░] 40% (4/10 plans)` repeats the front matter.

    It is rewritten whole.
    """
    for section, node in places(root):
        bar = re.search(_BAR, node.text) if plain(node.name) == "progress" else None
        if bar is None:
            continue
        text = node.text
        if int(bar[3]) != percent:
            cells = _bar(percent, bar[1], bar[2])
            text = with_groups(bar, {1: cells, 2: "", 3: percent})
        text = re.sub(_COUNT, lambda found: _recounted(found, counts), text)
        # Any other number or bar in the line may say that it measures something else.
        rest = re.sub(_COUNT, "", re.sub(_BAR, "", text, count=1))
        is_understood = not re.search(r"\d|[█▓░]|\[[^\w\s]", rest)
        yield Figure(
            (section.key, "bar"), node, text if is_understood and _agrees_with_itself(text) else None, source
        )


def front_counts(root: Node) -> Counts:
    return {node.name: int(node.content) for node in front_matter(root) if _is_count(node)}


def front_figures(root: Node, counts: Counts, source: str) -> Iterator[Figure]:
    for node in front_matter(root):
        if node.name in counts and _is_count(node) and (found := re.search(_NUMBER, node.text)):
            yield Figure(node.key, node, with_groups(found, {1: counts[node.name]}), source)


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


def _percent_of(counts: Counts, versions: Three[Counts]) -> int | None:
    if "percent" not in counts:
        return lowest_share(counts)
    # A side that left the percentage alone does not show how the other side came to its own.
    writers = [side for side in versions.sides if side.get("percent") != versions.base.get("percent")]
    sides = writers or versions.sides
    stated = [side["percent"] for side in sides if side == {**counts, "percent": side.get("percent")}]
    if stated:
        return counts["percent"] if counts["percent"] in stated else stated[0]
    formula = explaining_formula(sides)
    return formula(counts) if formula else None


def _agrees_with_itself(line: str) -> bool:
    counts = [(int(done), int(total)) for done, total, _ in re.findall(_COUNT, line)]
    percent = re.search(_BAR, line)
    is_share = not percent or all(
        abs(int(percent[3]) * total - 100 * done) <= total for done, total in counts[:1]
    )
    return is_share and all(done <= total for done, total in counts)


def _recounted(found: re.Match[str], counts: Counts) -> str:
    done, total = (
        counts.get(f"{name}_{found[3]}", found[group]) for group, name in ((1, "completed"), (2, "total"))
    )
    return f"{done}{found.string[found.end(1) : found.start(2)]}{total} {found[3]}"


def _bar(percent: int, full: str, empty: str) -> str:
    """A bar of the same width, drawn with the same signs."""
    width, is_plain = len(full + empty), (full + empty).isascii()
    filled = min((percent * width + 50) // 100, width - (percent < 100))
    block, space = full[:1] or ("=" if is_plain else "█"), empty[:1] or ("-" if is_plain else "░")
    return block * filled + space * (width - filled) if width else ""


def _is_count(node: Node) -> bool:
    is_counter = node.name.startswith(("total_", "completed_")) or node.name == "percent"
    return is_counter and bool(re.fullmatch(r"[0-9]{1,6}", node.content))


def _plan_counters(root: Node) -> Iterator[tuple[Node, re.Match[str]]]:
    # The count beside the bar follows the front matter, if there is one.
    patterns = _COUNTERS if front_counts(root) else {**_COUNTERS, "progress": _COUNT}
    for _, node in places(root):
        found = re.search(patterns[node.key], node.text) if node.key in patterns else None
        if found and not found[0].endswith("phases"):
            yield node, found


def _plan_counts(root: Node) -> dict[Hashable, int]:
    return {(node.key, node.place): int(found[1]) for node, found in _plan_counters(root)}


@lru_cache(maxsize=4)  # A merge asks again and again about its three versions and its result.
def _measured_plans(root: Node) -> frozenset[object]:
    return frozenset(
        row.key
        for row in rows(root)
        if (row.id and row.id.series == "plan")
        or list(map(plain, (row.columns or ())[:2])) == ["phase", "plan"]
    )
