"""Follow some lines through a file's versions, as `git log -L` does."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from mow_merge.core.text.likeness import text_likeness
from mow_merge.core.text.sequence import align

Lines = tuple[str, ...]

# Comparing all pairs is quadratic, and a longer hunk is a rewrite in any case.
_LONGEST_HUNK = 40


class Lineage:
    def __init__(self, texts: Sequence[str]) -> None:
        self._versions = list(map(_lines, texts))
        self.wordings = cache(self._wordings)
        self._successors = cache(lambda step: _successors(*self._versions[step : step + 2]))

    def _wordings(self, source: str) -> tuple[list[Lines], bool]:
        """What the first text's lines read in each version that has them, and whether the last one does.

        Lines that stand twice in the first text cannot be followed.
        """
        own, first = _lines(source), self._versions[0]
        starts = [at for at, line in enumerate(first) if line in own[:1] and first[at : at + len(own)] == own]
        if len(starts) != 1:
            return [], False
        found, places = [own], range(starts[0], starts[0] + len(own))
        for step, version in enumerate(self._versions[1:]):
            successors = self._successors(step)
            if not (kept := [successors[place] for place in places if place in successors]):
                return found, False
            places = range(kept[0], kept[-1] + 1)
            found.append(version[places.start : places.stop])
        return found, True


def _successors(one: Lines, other: Lines) -> dict[int, int]:
    """Where each line went. One that was replaced goes to the line that took its place."""
    same = align(one, other)
    found = dict(same)
    for (i, j), (i_end, j_end) in pairwise([(-1, -1), *same, (len(one), len(other))]):
        gone, new = range(i + 1, i_end), range(j + 1, j_end)
        if len(gone) == len(new) == 1:
            found[gone[0]] = new[0]
        elif max(len(gone), len(new)) <= _LONGEST_HUNK:
            scores = sorted(
                ((text_likeness(one[a], other[b]), a, b) for a in gone for b in new), reverse=True
            )
            taken = set[int]()
            for score, a, b in scores:
                if score and a not in found and b not in taken:
                    found[a] = b
                    taken.add(b)
    return found


def _lines(text: str) -> Lines:
    """Indents, brackets and the commas between records depend on the neighbours, so they are left out."""
    return tuple(line for raw in text.split("\n") if (line := raw.strip("\ufeff \t\r,{}")) not in ("", "]"))
