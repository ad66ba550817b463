"""Alignment and three-way merging of sequences, in near-linear time."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import TypeVar

from mow_merge.core.model.three import Three

T = TypeVar("T", bound=Hashable)

# Each round works on the stretches between the last round's anchors; real files need two or three.
_ROUNDS = 8


def longest_rising(numbers: Sequence[int]) -> list[int]:
    """The indexes of a longest increasing subsequence."""
    ends: list[int] = []
    end_indexes: list[int] = []
    before = []
    for index, number in enumerate(numbers):
        length = bisect_left(ends, number)
        before.append(end_indexes[length - 1] if length else -1)
        ends[length : length + 1] = [number]
        end_indexes[length : length + 1] = [index]
    chain = []
    index = end_indexes[-1] if end_indexes else -1
    while index >= 0:
        chain.append(index)
        index = before[index]
    return chain[::-1]


def align(old: Sequence[T], new: Sequence[T]) -> list[tuple[int, int]]:
    """Index pairs of equal elements, in order: a patience diff, since difflib is quadratic."""
    pairs = []
    stretches = [(0, len(old), 0, len(new), 0)]
    while stretches:
        i, i_end, j, j_end, round_ = stretches.pop()
        while i < i_end and j < j_end and old[i] == new[j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        while i < i_end and j < j_end and old[i_end - 1] == new[j_end - 1]:
            i_end, j_end = i_end - 1, j_end - 1
            pairs.append((i_end, j_end))
        if i == i_end or j == j_end or round_ == _ROUNDS:
            continue
        in_old, in_new = _unique(old, i, i_end), _unique(new, j, j_end)
        shared = [(index, in_new[element]) for element, index in in_old.items() if element in in_new]
        anchors = [shared[index] for index in longest_rising([pair[1] for pair in shared])]
        pairs += anchors
        for next_i, next_j in [*anchors, (i_end, j_end)] if anchors else []:
            if i < next_i and j < next_j:
                stretches.append((i, next_i, j, next_j, round_ + 1))
            i, j = next_i + 1, next_j + 1
    return sorted(pairs)


def _unique(elements: Sequence[T], start: int, end: int) -> dict[T, int]:
    counts = Counter(elements[start:end])
    return {elements[index]: index for index in range(start, end) if counts[elements[index]] == 1}


def chunks(versions: Three[Sequence[T]]) -> Iterator[Three[Sequence[T]]]:
    """Cut three versions into stretches that all three share and stretches where they differ."""
    base, ours, theirs = versions
    in_ours, in_theirs = dict(align(base, ours)), dict(align(base, theirs))
    b = o = t = 0
    for index in in_ours:
        if index in in_theirs:
            between = Three(base[b:index], ours[o : in_ours[index]], theirs[t : in_theirs[index]])
            if any(between):
                yield between
            b, o, t = index + 1, in_ours[index] + 1, in_theirs[index] + 1
            yield Three(base[index:b], ours[o - 1 : o], theirs[t - 1 : t])
    rest = Three(base[b:], ours[o:], theirs[t:])
    if any(rest):
        yield rest


def merge_sequences(versions: Three[Sequence[T]]) -> list[T] | None:
    """Merge as git does lines. None if the sides' edits touch."""
    merged: list[T] = []
    for chunk in chunks(versions):
        side = chunk.prevailing()
        if side is None:
            return None
        merged += chunk.of(side)
    return merged
