"""Where GSD writes a phase's number, and how to give it another."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from mow_merge.core.formats.markdown.table import cells_of
from mow_merge.core.model.ids import NUMBER, Number, parse_number, spelled
from mow_merge.core.project.mentions import Territory
from mow_merge.core.project.renumbering import Renumbering
from mow_merge.core.project.tree import Texts
from mow_merge.core.text.markers import split_lines
from mow_merge.core.text.names import plain
from mow_merge.core.text.patterns import regex

# This is what follows the number in a file name such as "03-CONTEXT.md".
DOCUMENT_NAME = r"[A-Z]{3,}[\w-]*\.md"
LEDGER = "WINDOWS.md"
# A project's code may stand before the number in a folder's name, as in "INV-03-mail".
_CODE = r"(?:[A-Z][A-Z0-9_]*-)?"

_ALONE = regex(rf"(?<!\w)(?<!(?<!\.)\.){NUMBER}(?!\w|\.\d)")
_LABEL = regex(
    r"""(?ix)
    # "Phase 3", "**Phase:** 3", "current_phase: 03" and phase="03"
    (?<![a-z]) phase (?: - | =["']? | [*_"':\#\ \t]{1,6} ) \Z
    # These commands take a phase, as do all whose names end in the word.
    | gsd [:-] (?: verify-work | ship | add-tests | extract-learnings | (?: code | ui | eval )-review ) \ + \Z
    # "Phases 3, 4 and 5"
    | \b phases \ + (?: \d[\w.]* (?: ,?\ (?:and|to|through)\  | ,\ ? | \ ?[-–&]\ ? ) )* \Z
    """
)
# "Total Plans in Phase: 3" counts plans.
_COUNT_LABEL = regex(r"(?i)(?:plans|tasks)[ _](?:in|per)[ _](?:this |current )?phase[*_\"']*:\W*\Z")
_LONGEST_LABEL = 400
# This finds "Phases 1-3", "Phases 1 to 3" and "Phase 1 - Phase 3", but not "from Phase 1 to Phase 3".
_RANGE = regex(
    r"(?i)\b(?P<word>phase)(?P<plural>s)? +(?P<first>\d{1,4})"
    r"(?(plural)(?: ?[-–] ?| to | through )|(?: ?[-–] ?| through )phase )(?P<last>\d{1,4})(?![\w-]|\.\d)"
)
# A name starts a word, or follows a project's code. The "03" of "2026-03-01" starts none.
_BEFORE_NAME = regex(rf"(?:(?<![\w.-])|\.\.){_CODE}\Z")
# The rest of a name is a document's, a plan's number that no year follows, or a folder's words.
_REST_OF_NAME = regex(
    rf"-(?:(?P<document>{DOCUMENT_NAME})|(?P<plan>\d\d[a-z]?)(?![a-z\d]|-\d{{4}})|[a-z][\w-]*)"
)
# GSD may write these for any phase, so their names are meant even before the files exist.
_KINDS = regex(
    r"(?:(?:UI-|AI-)?(?:SPEC|REVIEWS?)|CONTEXT|RESEARCH|DISCUSSION-LOG|PATTERNS|VALIDATION|VERIFICATION|UAT"
    r"|SECURITY|USER-SETUP|REVIEW-FIX|LEARNINGS|STATUS|PLAN|SUMMARY)\.md"
)
# "phase-3-mail" and "phase-3.sql" are the names of other things, as is whatever follows the word "branch".
_GOES_ON = regex(r"-[a-z]|\.[a-z]|_")
# So are the "phase-3" of a tag, of a script and of an option, but not that of a link's anchor.
_WITHIN_NAME = regex(r"(?i)(?:\w[-:.]|\s--?[a-z-]+[ =])phase-\Z")
_OTHER_FILE = regex(r"\.(?!md\b)[a-z]")
_BRANCH = regex(r"(?i)\b(?:branch|worktree|checkout(?: -b)?|switch(?: -c)?)[*_`'\": ]{1,8}[\w-]*\Z")
# "03-01" is a date in "due 03-01" and "met on 03-01", but a plan in "depends on 03-01".
_BEFORE_DATE = regex(
    r"""(?imx) (?:
        \b (?: due | deadline | dated? | eta | last\ updated | scheduled\ for | [a-z]{3,6}day )
        (?: \ (?: is | on | by ) )?
        | \b (?! depend | buil[dt] | base | rel[iy] | block | wait | work | focus | start | current )
        [a-z]+ \ on
        | (?: ^ | [-.,(]\ ? ) on
        | \b (?: ship | deliver | finish | launch | release | ready | done ) \ (?: \w+\ )? by
    ) [*_:\ ]{1,6} \Z"""
)
_DATE = regex(r"(?<![\w.-])[0-3]\d-[0-3]\d(?![\w-])(?P<time>,? (?:at )?\d\d?:\d\d)?")
_DATE_COLUMNS = ("date", "due", "deadline", "day", "when")
_HYPHEN = "\ud800"  # No decoded text holds this character.
_IN_CODE = rf"[/$]?gsd[:-][\w-]+ +{NUMBER}|{NUMBER}-(?:\d\d[a-z]?-)?{DOCUMENT_NAME}"
_IN_DRAWING = rf"Phase[:* ]+{NUMBER}"


def is_own(folder: str, path: str) -> bool:
    """Workstreams and archived milestones have numbers of their own."""
    others = (f"{folder}/workstreams/", f"{folder}/milestones/")
    return path.startswith(f"{folder}/") and not path.startswith(others)


def phase_renumbering(folder: str, moves: Mapping[Number, Number], *trees: Texts) -> Renumbering:
    """The trees show which plans and folders there are, so that "10-20 items" is not taken for a plan."""
    mover = _PhaseMover(folder, moves, {name for tree in trees for name in _names(folder, tree)})
    return Renumbering(mover.path, mover.text, mover.scope, mover.doubts, partial(is_own, folder))


def with_cells(
    text: str, column_in: Callable[[Sequence[str]], int | None], change: Callable[[str], str]
) -> str:
    """The text with one column changed in each table. `column_in` picks it from the names in the header."""
    lines, column, is_in_table = split_lines(text), None, False
    for index, line in enumerate(lines):
        was_in_table, is_in_table = is_in_table, line.lstrip().startswith("|")
        if not is_in_table:
            continue
        row = cells_of(line)
        if not was_in_table:
            column = column_in(list(map(plain, row.cells)))
        elif column is not None and column < len(row.cells):
            row.cells[column] = change(row.cells[column])
            lines[index] = row.text
    return "".join(lines)


class _PhaseMover:
    def __init__(self, folder: str, moves: Mapping[Number, Number], names: set[tuple[str, str]]) -> None:
        self._folder = folder
        self._moves = moves
        self._names = names
        self._spellings = {number for number, _ in names}
        self._territory = Territory((f"{folder}/phases",), _IN_CODE, _IN_DRAWING)
        self._known = {(parse_number(number), rest) for number, rest in names}

    def path(self, old: str) -> str:
        start = f"{self._folder}/phases/"
        found = re.match(rf"{re.escape(start)}{_CODE}({NUMBER})[-/]", old)
        if not found or parse_number(found[1]) not in self._moves:
            return old

        def renamed(name: re.Match[str]) -> str:
            is_same = parse_number(name[2]) == parse_number(found[1])
            return name[1] + self._moved(name[2], is_name=True) if is_same else name[0]

        return start + re.sub(rf"(?<![^/])({_CODE})({NUMBER})(?=[-/])", renamed, old.removeprefix(start))

    def text(self, path: str, old: str) -> str:
        if not is_own(self._folder, path):
            return old
        # The fence in the ledger repeats its table, and GSD refuses the file unless the two agree.
        has_code = not path.endswith(f"/{LEDGER}")
        return self._territory.rewritten(path, old, partial(self._mentions, path), has_code=has_code)

    def scope(self, old: str) -> str:
        """GSD's scopes are "03", "03-01", "03-mail" and "phase-03"."""
        return re.sub(
            rf"(^|, ?)(phase[- ])?({NUMBER})(?=$|[-,])",
            lambda one: one[1] + (one[2] or "") + self._moved(one[3]),
            old,
        )

    def doubts(self, text: str) -> Iterator[str]:
        for found in _DATE.finditer(text):
            number, dash, plan = found[0][:5].partition("-")
            if (
                parse_number(number) in self._moves
                and (number, dash + plan) in self._names
                and _is_date(found)
            ):
                yield f"{found[0]} was taken for a date, and stays; if it means the plan, renumber it"

    def _mentions(self, path: str, old: str) -> str:
        # A date's hyphen is swapped for another character meanwhile, so that it looks like no plan.
        new = _DATE.sub(lambda found: found[0].replace("-", _HYPHEN) if _is_date(found) else found[0], old)
        new = with_cells(new, partial(_column, _DATE_COLUMNS), lambda cell: cell.replace("-", _HYPHEN))
        new = _ALONE.sub(
            partial(self._reference, is_quick="/quick/" in path), _RANGE.sub(self._range_as_list, new)
        )
        new = new.replace(_HYPHEN, "-")
        if path.endswith("state.json"):
            return re.sub(r'(?<="number": ")[^"]+', lambda found: self._moved(found[0]), new)
        return with_cells(new, partial(_column, ["phase"]), self._cell)

    def _range_as_list(self, found: re.Match[str]) -> str:
        """Spell out "Phases 2-3" as "Phases 2, 3" if the new numbers make no range, as when 3 becomes 5."""
        members = range(int(found["first"]), int(found["last"]) + 1)
        moved = [self._moves.get(((one, ""),), ((one, ""),))[0][0] for one in members]
        if not moved or set(moved) == set(range(moved[0], moved[-1] + 1)):
            return found[0]
        numbers = ", ".join(spelled(((one, ""),), found["first"]) for one in members)
        return f"{found['word']}{found['plural'] or 's'} {numbers}"

    def _moved(self, old: str, *, is_name: bool = False) -> str:
        new = self._moves.get(parse_number(old))
        # GSD pads the numbers in names, so the folder "10-mail" becomes "09-mail".
        is_padded = is_name and re.match(r"[1-9]\d", old)
        return spelled(new, "00" if is_padded else old) if new else old

    def _reference(self, found: re.Match[str], *, is_quick: bool) -> str:
        if parse_number(found[0]) not in self._moves:
            return found[0]
        before = found.string[max(found.start() - _LONGEST_LABEL, 0) : found.start()]
        is_labelled = bool(_LABEL.search(before)) and not _COUNT_LABEL.search(before)
        is_joined = is_labelled and before.endswith("-")
        is_longer = _GOES_ON.match(found.string, found.end()) and not before.endswith("#phase-")
        if is_joined and (is_longer or _WITHIN_NAME.search(before)):
            return found[0]
        if _BRANCH.search(before) and (is_joined or re.match("-[a-z]", found.string[found.end() :][:2])):
            return found[0]
        is_name = bool(is_labelled or _BEFORE_NAME.search(before)) and self._is_name(found, is_quick)
        is_name |= before.endswith("phases/") and found.string.startswith("-*", found.end())
        if not (is_labelled or is_name):
            return found[0]
        return self._moved(found[0], is_name=is_name)

    def _is_name(self, number: re.Match[str], is_quick: bool) -> bool:
        """Whether the number starts the name of one of its phase's documents, plans or folders."""
        rest = _REST_OF_NAME.match(number.string, number.end())
        if rest is None or (not rest["document"] and _OTHER_FILE.match(number.string, rest.end())):
            return False
        if rest["document"]:
            # A quick task's documents are named in the same way.
            is_spelled = number[0] in self._spellings or number[0].startswith("0")
            is_known = _KINDS.fullmatch(rest["document"]) or (number[0], rest[0]) in self._names
            return not is_quick and is_spelled and bool(is_known)
        if rest["plan"] and not rest["plan"].startswith("0"):
            return (number[0], rest[0]) in self._names  # "3-10" is a range, even beside a plan "03-10".
        return (parse_number(number[0]), rest[0]) in self._known

    def _cell(self, cell: str) -> str:
        """In the "Phase" column, a bare number such as the 3 of "3. Mail" is a phase's.

        A name such as "03-01" is left alone, since `_reference` has renumbered it already.
        """
        found = _ALONE.search(cell)
        if not found or cell[: found.start()].strip(" *_") or _REST_OF_NAME.match(cell, found.end()):
            return cell
        return cell[: found.start()] + self._moved(found[0]) + cell[found.end() :]


def _is_date(found: re.Match[str]) -> bool:
    return bool(
        found["time"] or _BEFORE_DATE.search(found.string[max(found.start() - 40, 0) : found.start()])
    )


def _column(wanted: Sequence[str], names: Sequence[str]) -> int | None:
    return next((index for index, name in enumerate(names) if name in wanted), None)


def _names(folder: str, texts: Texts) -> Iterator[tuple[str, str]]:
    """The number and the rest of each name that a phase's folder, a file or a line of the roadmap has."""
    names = [part for path in texts if path.startswith(f"{folder}/phases/") for part in path.split("/")[-2:]]
    first_words = re.findall(r"(?m)^\W*(?:\[[ xX]\] \W*)?(\S+)", texts.get(f"{folder}/ROADMAP.md", ""))
    for name in (*names, *first_words):
        number = re.match(rf"{_CODE}({NUMBER})", name)
        if number and (rest := _REST_OF_NAME.match(name, number.end())):
            yield number[1], rest[0]
