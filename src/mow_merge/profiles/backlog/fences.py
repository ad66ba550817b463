"""The parts of a task between comments such as `AC:BEGIN` and `AC:END`. Backlog.md reads only these."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Contradiction, Figure
from mow_merge.core.model.three import Three
from mow_merge.core.text.patterns import regex
from mow_merge.profiles.lines import with_groups

_FENCE = regex(r"<!-- ([A-Z_:]+):(BEGIN|END) -->")
_CRITERION = regex(r"(?s)[-*] \[[ xX]\] #(\d{1,6}) (.*)")
_NUMBERING = "the numbering of its list, so it is renumbered"


def criteria_numbers(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    """Criteria count from 1. Where a side left gaps, only a number that stands twice changes."""
    for fence, criteria in _criteria(root).items():
        numbers = _numbers(criteria)
        sides = [_numbers(_criteria(side)[fence]) for side in documents.sides]
        is_counted = all(side == list(range(1, len(side) + 1)) for side in sides)
        given: list[int] = []
        for position, (node, found) in enumerate(criteria, 1):
            own = int(found[1])
            given.append(position if is_counted else max(numbers + given) + 1 if own in given else own)
            text = with_groups(found, {1: given[-1]})
            yield Figure((fence, found[2].strip()), node, text, _NUMBERING)


def broken_fences(root: Node) -> Iterator[Contradiction]:
    """List even what is harmless, such as each comment. The caller keeps only what neither side has."""
    yield from _doubles(root)
    inside = {node for fence, node in _fenced(root) if fence}
    for section in root.children:
        for node in section.children if not inside.isdisjoint(section.children) else ():
            if node not in inside and not _FENCE.fullmatch(node.value):
                yield Contradiction(("outside", node.value), (node,), "text would stand outside its fence")
    steps = tuple(node for fence, node in _fenced(root) if fence == "SECTION:PLAN" and node.bullet)
    # There is one finding for each step, so a new one appears only if the plan is longer than either side's.
    for count in range(len(steps)):
        yield Contradiction(("plan", count), steps, "two plans would be blended")
    for comment in _comments(root):
        words = tuple(word for node in comment for word in node.text.split())
        yield Contradiction(words, tuple(comment), "two comments would be blended")


def _doubles(root: Node) -> Iterator[Contradiction]:
    holders: dict[tuple[str, ...], list[Node]] = defaultdict(list)
    for node in root.walk():
        if _FENCE.fullmatch(node.value):
            holders["a fence", node.value].append(node)
    for fence, criteria in _criteria(root).items():
        for node, found in criteria:
            holders["a criterion", fence, found[2].strip()].append(node)
    for key, nodes in holders.items():
        for count in range(2, len(nodes) + 1):
            yield Contradiction((key, count), tuple(nodes), f"{key[0]} would stand twice")


def _comments(root: Node) -> Iterator[list[Node]]:
    """A comment is its author and date, a `---` line, its text, and another `---` line."""
    comment: list[Node] = []
    for node in (node for fence, node in _fenced(root) if fence == "COMMENTS"):
        comment.append(node)
        if "".join(one.text for one in comment).splitlines().count("---") >= 2:
            yield comment
            comment = []
    if comment:
        yield comment


def _fenced(root: Node) -> Iterator[tuple[str, Node]]:
    """Every heading and block, with the name of the fence around it. A fence may span headings."""
    fence = ""
    for node in (node for section in root.children for node in (section, *section.children)):
        if found := _FENCE.fullmatch(node.value):
            fence = found[1] if found[2] == "BEGIN" else ""
        else:
            yield fence, node


def _criteria(root: Node) -> dict[str, list[tuple[Node, re.Match[str]]]]:
    lists = defaultdict(list)
    heading = ""
    for fence, node in _fenced(root):
        heading = node.name if node.kind.is_section else heading
        # Older tasks have the heading without the fence.
        name = fence or ("AC" if heading == "Acceptance Criteria" else "")
        if name in ("AC", "DOD") and (found := _CRITERION.match(node.text)):
            lists[name].append((node, found))
    return lists


def _numbers(criteria: list[tuple[Node, re.Match[str]]]) -> list[int]:
    return [int(found[1]) for _, found in criteria]
