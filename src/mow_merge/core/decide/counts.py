"""Compare two counts of finished work. They only grow, so the larger is right or, at worst, too low."""

from __future__ import annotations

import re

from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.progress import FRACTION
from mow_merge.core.text.names import Names

_WHOLE_NUMBER = r"(?<![\w.-])\d{1,9}(?![\w%-]|\.\d)"


def is_lowered(texts: Three[str]) -> bool:
    base, ours, theirs = texts.map(_numbers)
    return any(len(side) == len(base) and not _covers(side, base) for side in (ours, theirs))


def with_larger_counts(texts: Three[str], counters: Names) -> str | None:
    """For two texts that differ in whole numbers alone, the text with the larger of each."""
    pieces = texts.map(lambda text: re.split(f"({_WHOLE_NUMBER})", text))
    base, ours, theirs = pieces
    if ours[::2] != theirs[::2]:
        return None
    if base[::2] == ours[::2] and all(label.strip(" |,;*_:") in counters for label in base[2:-1:2]):
        # Each number is a counter of its own, so one that a single side changed is no clash.
        columns = list(map(Three, *pieces))
        if any(not one.prevailing() and is_lowered(one) for one in columns):
            return None
        return "".join(one.merged() if one.prevailing() else max(one.sides, key=int) for one in columns)
    if is_lowered(texts):
        return None
    return "".join(
        own if own == other else max(own, other, key=int) for own, other in zip(ours, theirs, strict=True)
    )


def larger_fraction(texts: Three[str]) -> Side | None:
    """The side with the larger N/M: 3/5 beats 2/5, and 2/6 beats 2/5. None if a side lowered the base's N."""
    base, ours, theirs = texts.map(_fraction)
    if not (ours and theirs) or ours == theirs or (base and min(ours[0], theirs[0]) < base[0]):
        return None
    return Side.OURS if ours > theirs else Side.THEIRS


def with_merged_total(texts: Three[str], side: Side) -> str:
    """One side's text, with the M of its N/M taken from the other if only that one raised it."""
    text = texts.of(side)
    base, own, other = (re.search(FRACTION, version) for version in (texts.base, text, texts.of(side.other)))
    if base and own and other and own[2] == base[2] and other[2].isdigit() and int(other[2]) >= int(own[1]):
        return text[: own.start(2)] + other[2] + text[own.end(2) :]
    return text


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(_WHOLE_NUMBER, text)]


def _covers(numbers: list[int], others: list[int]) -> bool:
    return all(map(int.__ge__, numbers, others))


def _fraction(text: str) -> tuple[int, int] | None:
    found = re.search(FRACTION, text)
    return (int(found[1]), int(found[2]) if found[2].isdigit() else -1) if found else None
