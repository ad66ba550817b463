"""What an edit by hand decided, as entries for the log."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Action, Decision, Rule
from mow_merge.core.model.three import Side, Three
from mow_merge.core.questions.clashes import Clash, Extent, last_heading
from mow_merge.core.questions.open_file import OpenFile
from mow_merge.core.text.markers import split_lines
from mow_merge.core.text.saved_form import opened
from mow_merge.core.text.sequence import chunks

_BY_HAND = "it was edited by hand"


def lines_of(text: str) -> list[str]:
    """A line is the same whatever its spacing, and whether or not a comma ends it."""
    return [bare for line in text.split("\n") if (bare := " ".join(line.split()).removesuffix(","))]


class Excerpts:
    """Some texts, for asking whether they quote another."""

    def __init__(self, texts: Iterable[str], *, is_data: bool = False) -> None:
        self._lines = {line for text in texts for line in lines_of(text)}
        self._joined = "\n".join(self._lines) if is_data else ""  # A line of data may hold many values.

    def __contains__(self, text: str) -> bool:
        return all(line in self._lines or self._is_within_a_line(line) for line in lines_of(text))

    def _is_within_a_line(self, value: str) -> bool:
        pattern = rf"(?:^|[,{{\[]) ?{re.escape(value)} ?(?:[,}}\]]|$)"
        return value in self._joined and bool(re.search(pattern, self._joined, re.MULTILINE))


def texts_for_each_side(file: OpenFile) -> tuple[str, str]:
    """The tool's merge with every clash settled for ours, and for theirs."""
    outcome, whole = file.merged.outcome, [one for one in file.clashes if one.extent is not Extent.PASSAGE]
    ours, theirs = (
        whole[0].texts.of(side) if whole else outcome.text_for(side) if outcome else file.merged.text
        for side in Side
    )
    return opened(ours or ""), opened(theirs or "")


def hand_decisions(file: OpenFile, logged: Iterable[str]) -> list[Decision]:
    """One for each clash that was settled, and each other passage that is gone, unless it is logged."""
    known, present = Excerpts(logged), Excerpts([file.text or ""])
    texts = Three(opened(file.text or ""), *texts_for_each_side(file))
    whole = [one for one in file.clashes if one.extent is not Extent.PASSAGE]
    stretches = [(WHOLE_FILE, texts)] if whole else _stretches(texts)
    found = []
    for heading, stretch in stretches:
        written, ours, theirs = stretch.map(lines_of)
        unknown = [line for line in {*ours, *theirs} if line not in known]
        lost = [line for text in stretch.sides for line in split_lines(text) if line not in present]
        where = _where(unknown, file.clashes) or heading
        if ours != theirs and unknown:
            side = stretch.only(lambda text: lines_of(text) == written)  # noqa: B023
            new = [line for line in lost if line not in known]
            gone = stretch.of(side.other) if side else "".join(dict.fromkeys(new))
            action = Action.OVERRODE if side or gone else Action.UNITED
            # A later commit of a rebase may change what an answer kept. The loser is in the log by then.
            if new or not (side and lost):
                found.append(Decision(where, Rule.MANUAL, action, _BY_HAND, side, stretch.base, gone))
        elif gone := "".join(line for line in split_lines(stretch.ours) if _is_gone(line, written, known)):
            found.append(Decision(where, Rule.MANUAL, Action.OVERRODE, _BY_HAND, None, stretch.base, gone))
    return found


def _stretches(texts: Three[str]) -> Iterator[tuple[str, Three[str]]]:
    """The resolution takes the base's place, so each stretch shows what stands for the two versions.

    Each comes with the heading above it.
    """
    heading = WHOLE_FILE
    for chunk in chunks(Three[Sequence[str]](*map(split_lines, texts))):
        stretch = chunk.map("".join)
        if len(set(stretch)) > 1:
            yield heading, stretch
        heading = last_heading(stretch.base) or heading


def _is_gone(line: str, written: list[str], known: Excerpts) -> bool:
    return line not in known and lines_of(line)[0] not in written


def _where(lines: list[str], clashes: list[Clash]) -> str:
    held = ((one, Excerpts(filter(None, one.texts.sides))) for one in clashes)
    return next((one.where for one, own in held if any(line in own for line in lines)), "")
