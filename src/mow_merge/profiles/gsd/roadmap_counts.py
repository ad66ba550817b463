"""The two counts of a phase that GSD keeps in a roadmap: its `Plans:` field and its progress row."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mow_merge.core.formats.markdown.table import cell_under, cells_of
from mow_merge.core.model.ids import Number
from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Figure
from mow_merge.core.text.names import Names
from mow_merge.profiles.gsd.milestone import PHASE_ID
from mow_merge.profiles.gsd.phases import Phase, phase_number
from mow_merge.profiles.lines import is_row, places, says_complete, status_of, with_groups

_HEADING = re.compile(rf"(?i)#{{2,4}} *Phase +({PHASE_ID})[: ]")
_LABEL = r"(?i)(?:[-*] +)?(?:\*\*Plans\*\*:|\*\*Plans:\*\*|Plans:)"
_FIELD = re.compile(rf"{_LABEL} *(?:(\d{{1,6}}) */ *)?(\d{{1,6}}) +plans?\b(?: +(complete)\b)?")
_UNSTARTED = re.compile(r"(?i)^(\s*)(?:not started|planned)(\s*)$")
_PHASE_COLUMN = Names(["phase"])
_COUNT_COLUMN = Names(["plans complete"])


class _PhaseLine(NamedTuple):
    phase: Number
    node: Node


def roadmap_figures(root: Node, phases: Mapping[Number, Phase], source: str) -> Iterator[Figure]:
    live = _after_shipped_work(root)
    rows = list(_rows(live))
    complete = {row.phase for row in rows if says_complete(status_of(row.node))}
    for lines, recounted in ((list(_fields(live)), _recounted_field), (rows, _recounted_row)):
        # Where two milestones each have a phase 1, the folder is that of only one.
        claims = Counter(line.phase for line in lines)
        for number, node in lines:
            phase = phases.get(number)
            if phase and claims[number] == 1 and _is_countable(phase, number in complete):
                yield Figure((number, node.kind), node, recounted(node, phase), source)


def _is_countable(phase: Phase, is_called_complete: bool) -> bool:
    """GSD's commands disagree about a blocked plan, and a closed phase may have dropped some on purpose."""
    is_in_doubt = phase.folders[1:] or phase.has_blocked_plans or (is_called_complete and phase.open_plans)
    return phase.plans > 0 and not is_in_doubt


def _after_shipped_work(root: Node) -> list[tuple[Node, Node]]:
    """GSD writes nothing before the end of the last <details> block."""
    nodes = list(places(root))
    ends = [index for index, (_, node) in enumerate(nodes) if "</details>" in node.text]
    if not ends:
        return nodes
    return [
        (section, node)
        for section, node in nodes[ends[-1] + 1 :]
        if section is not nodes[ends[-1]][0] or is_row(node)
    ]


def _fields(live: list[tuple[Node, Node]]) -> Iterator[_PhaseLine]:
    labelled: dict[Node, Node] = {}
    for section, node in live:
        if re.match(_LABEL, node.text):
            labelled.setdefault(section, node)
    for section, node in labelled.items():
        if heading := _HEADING.match(section.text):
            yield _PhaseLine(phase_number(heading[1]), node)


def _rows(live: list[tuple[Node, Node]]) -> Iterator[_PhaseLine]:
    progress = [(section, node) for section, node in live if re.match(r"(?i)## +Progress\b", section.text)]
    for _, node in progress or live:
        is_counted = is_row(node) and any(column in _COUNT_COLUMN for column in node.columns or ())
        if is_counted and (found := re.match(rf"({PHASE_ID})\.?(?:\s|$)", cell_under(node, _PHASE_COLUMN))):
            yield _PhaseLine(phase_number(found[1]), node)


def _recounted_field(node: Node, phase: Phase) -> str | None:
    found = _FIELD.match(node.text)
    wording = {3: "executed"} if found and found[1] and phase.open_plans else {}
    return found and with_groups(found, {1: phase.summarised, 2: phase.plans, **wording})


def _recounted_row(node: Node, phase: Phase) -> str:
    def recounted(column: str, cell: str) -> str:
        found = re.fullmatch(r"\s*(\d{1,6}) ?/ ?(\d{1,6})\s*", cell) if column in _COUNT_COLUMN else None
        return with_groups(found, {1: phase.summarised, 2: phase.plans}) if found else cell

    old = cells_of(node.text)
    columns = [*(node.columns or ()), *[""] * len(old.cells)]
    cells = list(map(recounted, columns, old.cells))
    # A count that rises must not leave "2/4, Not started". Only GSD can call a phase complete.
    if cells != list(old.cells) and phase.summarised and (phase.open_plans or not phase.is_verified):
        cells = [_UNSTARTED.sub(r"\1In Progress\2", cell) for cell in cells]
    return old._replace(cells=cells).text
