"""How alike two texts are, and which texts resemble each other, without comparing all pairs."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence, Set
from itertools import pairwise

from mow_merge.core.text.patterns import regex

ALIKE = 0.5

_WORD = regex(r"[^\W_]+")
# A feature that more nodes share than this says nothing about which of them is meant.
_COMMON = 12
_CANDIDATES = 4


def words(text: str) -> list[str]:
    text = text.casefold()
    if text.isascii():
        return _WORD.findall(text)
    # Scripts that are written without spaces count by the character.
    return re.findall(r"[^\W_\u0e00-\u0eff\u3040-\u9fff]+|[^\W_]", text)


def overlap(one: Set[Hashable], other: Set[Hashable]) -> float:
    """From 0 to 1. A text that was only extended still scores as alike."""
    shared, smaller = len(one & other), min(len(one), len(other))
    if not shared:
        return 0.0
    return max(dice(one, other), ALIKE if smaller >= 3 and shared >= 0.8 * smaller else 0.0)


def dice(one: Set[Hashable], other: Set[Hashable]) -> float:
    """The share of both that they have in common."""
    return 2 * len(one & other) / (len(one) + len(other))


def text_likeness(one: str, other: str) -> float:
    return overlap(set(words(one)), set(words(other)))


def are_alike(titles: Iterable[str], others: Iterable[str]) -> bool:
    """Similar titles may well name the same thing, and without a title nothing shows that they do not."""
    pairs = [
        (set(words(one)), set(words(other)), text_likeness(one, other)) for one in titles for other in others
    ]
    return not pairs or any(a <= b or b <= a or likeness >= ALIKE for a, b, likeness in pairs)


def goes_on(shorter: str, longer: str) -> bool:
    """Whether a text is the other with more lines or sentences. More words could change what it says."""
    rest = longer.removeprefix(shorter)
    if not (longer.startswith(shorter) and rest):
        return False
    has_ended = not shorter or shorter.endswith("\n") or (shorter[-1] in ".!?" and rest[0] == " ")
    return has_ended or rest.startswith(("\n", ". "))


def candidates(old: Sequence[list[Hashable]], new: Sequence[list[Hashable]]) -> Iterator[tuple[int, int]]:
    """For each new list of features, the few old ones that share the most rare ones with it."""
    index: dict[Hashable, list[int]] = defaultdict(list)
    for number, found in enumerate(old):
        for shingle in _shingles(found):
            index[shingle].append(number)
    for number, found in enumerate(new):
        votes: Counter[int] = Counter()
        for shingle in _shingles(found):
            if len(holders := index.get(shingle, ())) <= _COMMON:
                votes.update(holders)
        yield from ((other, number) for other, _ in votes.most_common(_CANDIDATES))


def _shingles(found: list[Hashable]) -> dict[Hashable, None]:
    # Hashes keep the index small, and a dict keeps the order the same on every run.
    return dict.fromkeys(map(hash, [*found, *pairwise(found)]))
