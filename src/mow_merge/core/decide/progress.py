"""Settle two reports of progress, in a file whose policy lets the further one stand."""

from __future__ import annotations

import re
from collections import Counter

from mow_merge.core.decide.counts import larger_fraction, with_merged_total
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.progress import DATE, FRACTION, Progress
from mow_merge.core.text.sequence import merge_sequences


def further(texts: Three[str], progress: Progress) -> tuple[Side, str] | None:
    """The side that got further and its text, unless that would drop words of the other's."""
    side = (
        larger_fraction(texts)
        or higher_status(texts, progress)
        or texts.only(lambda text: re.search(FRACTION, text))
        or (later_date(texts) if all(map(progress.is_finished, texts.sides)) else None)
        or _more_definite(texts, progress)
    )
    if side is None:
        return None
    wordings, text = texts.map(progress.wording), with_merged_total(texts, side)
    if wordings.of(side.other) not in (wordings.base, wordings.of(side), []):
        remark = re.fullmatch(r"(.*?)( \([^()]*\))", texts.of(side.other))
        if not remark or progress.wording(remark[1]) not in (wordings.of(side), []):
            return None
        # A remark in words is kept. One that only names the work, as in "Pending (07-01)", is overtaken.
        text += remark[2] if any(map(str.isalpha, remark[2])) else ""
    # A percentage beside the count would not follow a new total.
    return None if "%" in text and not text.startswith(texts.of(side)) else (side, text)


def combined(texts: Three[str], progress: Progress) -> str | None:
    """Both edits, where one side only recorded progress and the other reworded elsewhere."""
    if not texts.only(lambda text: progress.wording(text) == progress.wording(texts.base)):
        return None
    merged = merge_sequences(texts.map(lambda text: re.findall(r"\s*\S+|\s+", text)))
    return None if merged is None else "".join(merged)


def higher_status(texts: Three[str], progress: Progress) -> Side | None:
    _, ours, theirs = texts.map(progress.rank_within)
    if ours is None or theirs is None or ours == theirs:
        return None
    return Side.OURS if ours > theirs else Side.THEIRS


def later_date(texts: Three[str]) -> Side | None:
    _, ours, theirs = texts.map(lambda text: re.findall(DATE, text))
    return None if ours == theirs else Side.OURS if ours > theirs else Side.THEIRS


def went_back(texts: Three[str], progress: Progress) -> bool:
    """Whether a side undid progress: it lowered the N of N/M or, without counts, reopened finished work."""
    is_reopened = progress.is_finished(texts.base) and not all(map(progress.is_finished, texts.sides))
    base, ours, theirs = texts.map(lambda text: re.search(FRACTION, text))
    if base and ours and theirs:
        return min(int(ours[1]), int(theirs[1])) < int(base[1])
    return is_reopened


def _more_definite(texts: Three[str], progress: Progress) -> Side | None:
    """Of two reports of the same progress, the one that gives every figure of the other's."""
    figures = texts.map(lambda text: Counter(re.findall(r"\d+", text)))
    if not any(figures.sides) and len(set(map(progress.rank_within, texts.sides))) > 1:
        return None
    sides = [side for side in Side if figures.of(side) >= figures.of(side.other)]
    return max(sides, key=lambda side: (len(texts.of(side)), texts.of(side)), default=None)
