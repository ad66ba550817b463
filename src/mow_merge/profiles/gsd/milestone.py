"""Which of a roadmap's phases belong to the milestone that STATE.md counts.

GSD cuts the roadmap by its lines and not by its outline, so this module reads the text too.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from mow_merge.core.formats.markdown.table import cells_of
from mow_merge.core.model.ids import Number
from mow_merge.core.text.patterns import regex
from mow_merge.profiles.gsd.phases import PHASE_ID, phase_number

_ANY_ID = r"(?P<id>(?=[\w.-]*\d)\w[\w.-]*)(?:\s*\([^)\n]*\))?"
_PHASE_HEADING = regex(rf"(?im)^#{{2,4}} *Phase +{_ANY_ID} *:")
_PHASE_ITEM = regex(rf"(?im)^ *[-*] +(?:\[[ x]\] +)?\*\*Phase +{_ANY_ID} *[—\u2013:-].+\*\*")
_STRUCK_PHASE = regex(rf"(?im)^ *(?:[-*+] *\[[ x]\]|#+ ).*?~~[ *_]*Phase +(?P<id>{PHASE_ID})[^~\n]*~~")
# These name a phase in a way that only some of GSD's readers follow.
_ODD_PHASE = regex(r"(?im)^(?:#{5,} *|[ >]+#{2,} *|#{2,} *\[[^\]\n]*\] *)Phase +[\w.-]*\d")
_HEADING = regex(r"(?im)^(#{1,3}) +(?!Phase +\S).*")
_VERSION = regex(r"(?i)v\d+\.\d+")
_MILESTONE_SIGN = regex(rf"{_VERSION.pattern}|[✅📋🚧]")
_CLOSED = regex(r"(?i)\b(?:shipped|closed|archived|abandoned|failed)\b|[✅🗄]")
_ACTIVE = regex(r"(?i)\b(?:active|started|wip)\b|in +progress|[🚧🔄]")
_FOLD = regex(r"(?is)<details\b.*?</details>")
_FENCE = regex(r"(?ms)^ *(```|~~~).*?^ *\1")
_TABLE = regex(r"(?m)(?:^ *\|.*\n?)+")
_PROGRESS_SECTION = regex(r"(?ims)^## +Progress\b.*?(?=^##? |\Z)")
_PROGRESS_COLUMNS = {"Phase", "Plans Complete", "Status", "Completed"}
_UNCOUNTED = (0, 999)  # GSD keeps groundwork and unplanned ideas under these numbers.


class Milestone(NamedTuple):
    phases: set[Number]
    headings: int  # This is the number of "Phase N:" headings, so a phase with only a bullet is left out.
    complete: list[Number | None]  # The progress table has these rows as complete.
    has_percent: bool  # GSD gives no percentage for a milestone without a heading.


def current_milestone(roadmap: str, state: str) -> Milestone | None:
    """None where the roadmap leaves it in doubt."""
    stated = re.search(r"(?m)^milestone: *(\S.*)", state)
    version = stated[1].strip() if stated else ""
    if any(_is_structure(fence[0]) for fence in _FENCE.finditer(roadmap)):
        return None
    headings = list(_HEADING.finditer(roadmap))
    if own := [one for one in headings if version and re.search(rf"(?i){re.escape(version)}\b", one[0])]:
        return _headed_milestone(roadmap, headings, own)
    is_sectioned = any(
        _MILESTONE_SIGN.search(one[0]) or re.search(r"(?i)\bmilestone\b", one[0]) for one in headings
    )
    is_folded = re.search(rf"(?i)<summary[^<]*{re.escape(version)}", roadmap) if version else "🚧" in roadmap
    if is_sectioned or is_folded:
        return None
    live = _FOLD.sub("", roadmap)
    return _milestone(live, live, has_percent=not version and not _VERSION.search(roadmap))


def phase_headings(roadmap: str) -> Iterator[tuple[str, Number, int]]:
    """Each phase that GSD would look up, and where the part of the roadmap that holds it starts.

    Every heading but a phase's starts a part, since milestones are named in many ways.
    """
    live = _FENCE.sub("", re.sub(r"(?s)<!--.*?-->", "", _FOLD.sub("\n# Shipped\n", roadmap)))
    starts = [0, *(heading.start() for heading in _HEADING.finditer(live))]
    for found in _PHASE_HEADING.finditer(live):
        if re.fullmatch(PHASE_ID, found["id"]):
            yield found["id"], phase_number(found["id"]), max(one for one in starts if one <= found.start())


def _headed_milestone(
    roadmap: str, headings: list[re.Match[str]], own: list[re.Match[str]]
) -> Milestone | None:
    heading = next((one for one in own if not _is_closed(one[0])), own[0])
    # GSD counts the phases under a second "(Phase Details)" heading but not their plans, so give up.
    if any("(phase details)" in one[0].lower() for one in own if one is not heading):
        return None
    milestones = [one for one in headings if _MILESTONE_SIGN.search(one[0])]
    later = (
        one.start() for one in milestones if one.start() > heading.start() and len(one[1]) <= len(heading[1])
    )
    section = roadmap[heading.start() : next(later, len(roadmap))]
    live = _FOLD.sub(lambda fold: "" if _is_shipped(fold[0]) else fold[0], section)
    opening = _FOLD.sub("", roadmap[: (milestones or own)[0].start()])
    if _PHASE_HEADING.search(live):
        opening = _PHASE_HEADING.sub("", opening)
    return _milestone(section, opening + live, has_percent=True)


def _milestone(section: str, live: str, has_percent: bool) -> Milestone | None:
    """Folders count if `section` names their phase. Headings and the table are read from `live`."""
    headed = [found["id"] for found in _PHASE_HEADING.finditer(live)]
    named = [found["id"] for pattern in (_PHASE_HEADING, _PHASE_ITEM) for found in pattern.finditer(section)]
    named += _tabled_phases(section)
    if _ODD_PHASE.search(live) or not all(re.fullmatch(PHASE_ID, id_) for id_ in (*headed, *named)):
        return None
    struck = {phase_number(found["id"]) for found in _STRUCK_PHASE.finditer(live)}

    def counted(ids: list[str]) -> list[Number]:
        return [one for one in map(phase_number, ids) if one[0][0] not in _UNCOUNTED and one not in struck]

    phases, headings = set(counted(named)), counted(headed)
    if not phases or len(set(headings)) < len(headings):
        return None
    return Milestone(phases, len(headings), _complete_rows(live), has_percent)


def _tabled_phases(section: str) -> Iterator[str]:
    for header, *rows in _tables(section):
        is_list = re.fullmatch(r"(?i)phase *(?:#|no\.?|number)?", header[0])
        if is_list and any(cell.lower() in ("name", "phase name") for cell in header):
            yield from (row[0] for row in rows if re.fullmatch(r"[A-Za-z]?\d[\w.-]*", row[0]))


def _complete_rows(live: str) -> list[Number | None]:
    progress = _PROGRESS_SECTION.search(live)
    for header, *rows in _tables(progress[0] if progress else live):
        if set(header) >= _PROGRESS_COLUMNS:
            # GSD refuses a table with a ragged row.
            records = [dict(zip(header, row, strict=True)) for row in rows if len(row) == len(header)]
            ids = [re.match(PHASE_ID, one["Phase"]) for one in records if one["Status"].lower() == "complete"]
            return [phase_number(id_[0]) if id_ else None for id_ in ids] if len(records) == len(rows) else []
    return []


def _tables(text: str) -> Iterator[list[list[str]]]:
    for table in _TABLE.finditer(text):
        yield [[cell.strip() for cell in cells_of(line).cells] or [""] for line in table[0].splitlines()]


def _is_structure(text: str) -> bool:
    headings = (heading[0] for heading in _HEADING.finditer(text))
    return bool(
        _PHASE_HEADING.search(text) or _PHASE_ITEM.search(text) or any(map(_MILESTONE_SIGN.search, headings))
    )


def _is_shipped(fold: str) -> bool:
    summary = re.search(r"(?i)<summary[^>]*>([^<]*)</summary>", fold)
    return bool(summary and _is_closed(summary[1]))


def _is_closed(title: str) -> bool:
    return bool(_CLOSED.search(title)) and not _ACTIVE.search(title)
