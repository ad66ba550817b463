"""Tell progress (ticks, counts, statuses and their dates) from wording, and compare it."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property

from mow_merge.core.likeness import words
from mow_merge.core.names import plain
from mow_merge.core.policy import FilePolicy
from mow_merge.core.sequence import merge_sequences
from mow_merge.core.tree import Side, Three

# Finished out of total, but not a part of a date or a path.
FRACTION = r"(?<![\w/.-])(\d{1,6}) ?/ ?(\d{1,6}|\?|TBD|tbd|N|n)(?![\w/])"
_DATE = r"\d{4}-\d\d-\d\d(?:[Tt ]\d\d:\d\d[\d:.]*[Zz]?)?"
_COUNTS = rf"^\[[ x]\]|{FRACTION}|\b\d+(?= plans?\b)|\bplans?\b|\btbd\b|(?<!\d)\d+%"
_NEGATIONS = frozenset(("not", "no", "never", "partially", "partly", "almost", "nearly"))


class Progress:
    def __init__(self, policy: FilePolicy) -> None:
        self._policy = policy
        self._ranks = {
            _spaced(status): rank for rank, group in enumerate(policy.status_order) for status in group
        }

    def rank(self, status: str) -> int | None:
        return self._ranks.get(_spaced(status).strip())

    def is_finished(self, text: str) -> bool:
        return self._rank_within(text) == len(self._policy.status_order) - 1

    def wording(self, text: str) -> list[str]:
        """The words that are left without the progress. Beside a status, a date is progress too."""
        text, statuses = self._statuses.subn(" ", re.sub(_COUNTS, " ", _spaced(text)))
        return words(re.sub(_DATE, " ", text) if statuses else text)

    def further(self, texts: Three[str]) -> tuple[Side, str] | None:
        """The side that got further and its text, unless that would drop words of the other's."""
        fractions = texts.map(lambda text: re.search(FRACTION, text))
        side = self.larger_count(texts) or self._higher_status(texts)
        if side is None and bool(fractions.ours) != bool(fractions.theirs):
            side = Side.OURS if fractions.ours else Side.THEIRS
        if side is None and self.is_finished(texts.ours) and self.is_finished(texts.theirs):
            side = later_date(texts)
        side = side or self._more_definite(texts)
        wordings = texts.map(self.wording)
        if side is None or wordings.of(side.other) not in (wordings.base, wordings.of(side)):
            return None
        return side, with_merged_total(texts, side)

    def combine(self, texts: Three[str]) -> str | None:
        """Both edits, where one side only recorded progress and the other reworded elsewhere."""
        wordings = texts.map(self.wording)
        if (wordings.ours == wordings.base) == (wordings.theirs == wordings.base):
            return None
        merged = merge_sequences(texts.map(lambda text: re.findall(r"\s*\S+|\s+", text)))
        return None if merged is None else "".join(merged)

    @staticmethod
    def larger_count(texts: Three[str]) -> Side | None:
        _, ours, theirs = texts.map(lambda text: re.search(FRACTION, text))
        if not (ours and theirs):
            return None
        # With as many finished, the side that knows of more work to do is ahead.
        own, other = (
            [int(number) if number.isdigit() else -1 for number in found.groups()] for found in (ours, theirs)
        )
        return None if own == other else Side.OURS if own > other else Side.THEIRS

    def _more_definite(self, texts: Three[str]) -> Side | None:
        """Of two reports of the same progress, the one that gives every figure of the other's, and more."""
        _, ours, theirs = texts.map(self._rank_within)
        if ours is not None and theirs is not None and ours != theirs:
            return None
        figures = texts.map(lambda text: Counter(re.findall(r"\d+", text)))
        sides = [side for side in Side if figures.of(side) >= figures.of(side.other)]
        return max(sides, key=lambda side: (len(texts.of(side)), texts.of(side)), default=None)

    def _higher_status(self, texts: Three[str]) -> Side | None:
        _, ours, theirs = texts.map(self._rank_within)
        if ours is None or theirs is None or ours == theirs:
            return None
        return Side.OURS if ours > theirs else Side.THEIRS

    def _rank_within(self, text: str) -> int | None:
        """The rank of the first status that the text names; None if it is hedged."""
        text = _spaced(text)
        found = self._statuses.search(text)
        if not found or _NEGATIONS & set(words(text[: found.start()])[-2:]):
            return None
        return self._ranks[found[0]]

    @cached_property
    def _statuses(self) -> re.Pattern[str]:
        longest_first = sorted(self._ranks, key=len, reverse=True)
        choices = [
            rf"\b{re.escape(status)}\b" if plain(status) else re.escape(status) for status in longest_first
        ]
        return re.compile("|".join(choices) or r"(?!)")


def later_date(texts: Three[str]) -> Side | None:
    _, ours, theirs = texts.map(lambda text: re.findall(_DATE, text))
    return None if ours == theirs else Side.OURS if ours > theirs else Side.THEIRS


def with_merged_total(texts: Three[str], side: Side) -> str:
    """One side's text, with the M of its N/M taken from the other if only that one changed it."""
    text = texts.of(side)
    base, own, other = (re.search(FRACTION, version) for version in (texts.base, text, texts.of(side.other)))
    if base and own and other and own[2] == base[2] and other[2].isdigit() and int(other[2]) >= int(own[1]):
        return text[: own.start(2)] + other[2] + text[own.end(2) :]
    return text


def with_larger_counts(texts: Three[str]) -> str | None:
    """For texts that differ in whole numbers alone: each number by the three-way rule, else the larger."""
    base, ours, theirs = texts.map(lambda text: re.split(r"(?<![\w.-])(\d{1,9})(?![\w%-]|\.\d)", text))
    if ours[::2] != theirs[::2]:
        return None
    parts = (
        Three(*part)
        for part in zip(base if base[::2] == ours[::2] else [""] * len(ours), ours, theirs, strict=True)
    )
    return "".join(part.of(side) if (side := part.prevailing()) else max(part[1:], key=int) for part in parts)


def without_numbers(text: str) -> str:
    return re.sub(r"\d+", "0", " ".join(text.split()))


def _spaced(text: str) -> str:
    return text.casefold().replace("_", " ").replace("in-progress", "in progress")
