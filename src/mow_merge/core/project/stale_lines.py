"""A side that shifts numbers may leave old lines as they were, as GSD leaves its decisions and blockers.

Renumbered in the other versions, such a line would look like one that this side reworded, and so outlive its
removal. It keeps this side's spelling everywhere.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations

from mow_merge.core.model.three import Side
from mow_merge.core.project.draft import Draft
from mow_merge.core.project.renumbering import Renumbering, stripped_lines
from mow_merge.core.project.series import Label, Series
from mow_merge.core.text.patterns import regex

_DIGITS = regex(r"[0-9]{1,9}")


def as_shift(renumbering: Renumbering, series: Series, draft: Draft, mover: Side) -> Renumbering:
    stale_in = cache(lambda path: _stale_lines(renumbering, series, draft, mover, path))

    def text(path: str, old: str) -> str:
        has_landed, own = path in draft.history.landed(mover.other), Counter(stripped_lines(old))

        def choose(line: str, renumbered: str) -> str:
            if line == renumbered and not has_landed:
                return line
            (spellings, before), said = stale_in(path), line.strip()
            # A line that stands more often than it did is new work, at least once.
            is_stale = said in spellings and own[said] <= before[said]
            return line.replace(said, spellings[said]) if is_stale else renumbered

        return renumbering.line_by_line(path, old, choose)

    return renumbering._replace(text=text, is_shift=True)


def _stale_lines(
    renumbering: Renumbering, series: Series, draft: Draft, mover: Side, path: str
) -> tuple[dict[str, str], Counter[str]]:
    """Each old line that the mover left, with its spelling there, and how often each old line stood."""
    base = draft.trees.base.get(path, "")
    # The commits below a stacked branch are old too, both as they were written and as they landed.
    written = _first(draft.history.landed(mover.other).get(path, ()))
    arrived = _first(draft.history.since_landed(mover.other).get(path, ())[::-1]) if written else ""
    before, shifted = Counter[str](), dict[str, str]()
    for text in (base, written, arrived):
        before |= Counter(stripped_lines(text))
        pairs = zip(stripped_lines(text), stripped_lines(renumbering.text(path, text)), strict=True)
        shifted |= {old: new for old, new in pairs if old != new}
    moved = set(stripped_lines(draft.trees.of(mover).get(renumbering.path(path), "")))
    stale = {line: line for line in shifted if line in moved and shifted[line] not in moved}
    # A stale "Phase 4: needs research" does not show that the same note on phase 5 was shifted.
    while twins := {line: line for line in moved & shifted.keys() - stale.keys() if shifted[line] in stale}:
        stale |= twins
    own, landed = (
        set(stripped_lines(one)) - {*stripped_lines(base), *stripped_lines(other)}
        for one, other in permutations((written, arrived))
    )
    return stale | dict(_as_landed(series, path, own, landed & moved)), before


def _as_landed(series: Series, path: str, written: set[str], landed: set[str]) -> Iterator[tuple[str, str]]:
    """Each line that landed with another number of this series in it, and with no other change."""
    by_words = {_DIGITS.sub("", line): line for line in sorted(landed)}
    for line in written:
        twin = by_words.get(_DIGITS.sub("", line), line)
        numbers = zip(_DIGITS.findall(line), _DIGITS.findall(twin), strict=False)
        moves = {Label.of(old): Label.of(new) for old, new in numbers if old != new}
        if moves and series.renumbering(moves, []).text(path, line) == twin:
            yield line, twin


def _first(texts: Sequence[str | None]) -> str:
    return next(iter(texts), None) or ""
