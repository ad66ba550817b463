"""Where GSD writes a phase's number, and how to give it another."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping

from mow_merge.core.formats.markdown.table import cells_of
from mow_merge.core.model.ids import NUMBER, Number, parse_number
from mow_merge.core.project.draft import Renumbering, Texts
from mow_merge.core.text.markers import split_lines
from mow_merge.core.text.names import plain

_ALONE = rf"(?<![\w.]){NUMBER}(?!\w|\.\d)"
# These are "Phase 3", "**Phase:** 3", "current_phase: 03" and "Phases 3, 4 and 5".
_LIST = rf"{_ALONE}(?:(?:,? and |,| ?[-–&] ?) ?{_ALONE})*"
_NAMED = rf"(?i)(?<![a-z])phase[*_\"':#= \t-]{{1,6}}{_ALONE}|\bphases +{_LIST}"
_WORKSTREAMS = "workstreams/"


def is_own(folder: str, path: str) -> bool:
    """Workstreams and archived milestones have numbers of their own."""
    return path.startswith(f"{folder}/") and not path.startswith(
        (f"{folder}/{_WORKSTREAMS}", f"{folder}/milestones/")
    )


def spelled(number: Number, like: str) -> str:
    """The number with as many leading zeros as another has."""
    width = len(re.split(r"\D", like)[0]) if like.startswith("0") else 0
    return ".".join(
        f"{digits:0{0 if level else width}}{letter}" for level, (digits, letter) in enumerate(number)
    )


def phase_renumbering(folder: str, moves: Mapping[Number, Number], texts: Texts) -> Renumbering:
    """`texts` show which plans and folders the phases have, so that "10-20 items" is not taken for a plan."""

    def moved(found: re.Match[str], *, is_padded: bool = False) -> str:
        number = moves.get(parse_number(found[0]))
        return spelled(number, "00" if is_padded else found[0]) if number else found[0]

    suffixes = "|".join(map(re.escape, sorted(set(_suffixes(folder, moves, texts)))))
    prefixes = rf"(?<![\w.-]){NUMBER}(?=-(?:[A-Z]{{3,}}[\w-]*\.md|(?:{suffixes or '(?!)'})(?![a-z\d])))"
    references = re.compile(rf"{_NAMED}|(?P<prefix>(?-i:{prefixes}))")

    def reference(found: re.Match[str]) -> str:
        if found["prefix"]:
            return moved(found, is_padded=len(found[0].partition(".")[0]) > 1)
        return re.sub(_ALONE, moved, found[0])

    def path(old: str) -> str:
        start, found = (
            f"{folder}/phases/",
            re.match(rf"{re.escape(folder)}/phases/(?:[A-Z]+-)?({NUMBER})\b", old),
        )
        if not found or parse_number(found[1]) not in moves:
            return old
        new = spelled(
            moves[parse_number(found[1])], found[1] if len(found[1].partition(".")[0]) == 1 else "00"
        )
        return start + re.sub(
            rf"(?:^|(?<=/))((?:[A-Z]+-)?){re.escape(found[1])}(?=[-/])",
            rf"\g<1>{new}",
            old.removeprefix(start),
        )

    def text(path: str, old: str) -> str:
        if not is_own(folder, path):
            return old
        new = references.sub(reference, old)
        if path.endswith("state.json"):
            return re.sub(r'(?<="number": ")[^"]+', moved, new)
        return with_cells(
            new,
            "phase",
            lambda cell: re.sub(
                rf"^[ *_]*{_ALONE}(?!-\d)", lambda start: re.sub(_ALONE, moved, start[0]), cell
            ),
        )

    return Renumbering(path, text)


def with_cells(text: str, column: str, change: Callable[[str], str]) -> str:
    """The text with each cell changed that stands under this column's name."""
    lines, index = split_lines(text), None
    for number, line in enumerate(lines):
        if not line.lstrip().startswith("|"):
            index = None
            continue
        row = cells_of(line)
        if number == 0 or not lines[number - 1].lstrip().startswith("|"):
            index = next((place for place, name in enumerate(row.cells) if plain(name) == column), None)
        elif index is not None and index < len(row.cells):
            row.cells[index] = change(row.cells[index])
            lines[number] = row.text
    return "".join(lines)


def _suffixes(folder: str, moves: Mapping[Number, Number], texts: Texts) -> Iterator[str]:
    """What follows a phase's number in the names of its folder and its plans."""
    names = [part for path in texts if path.startswith(f"{folder}/phases/") for part in path.split("/")[-2:]]
    listed = re.findall(r"(?m)^\W*(?:\[[ xX]\] \W*)?(\S+)", texts.get(f"{folder}/ROADMAP.md", ""))
    for name in (*names, *listed):
        found = re.match(rf"({NUMBER})-(\d\d\w?(?!\d)|[a-z][\w-]*$)", name)
        if found and parse_number(found[1]) in moves:
            yield found[2]
