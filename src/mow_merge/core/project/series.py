"""Things that are numbered by counting up, so that two branches give one number to two of them.

A profile describes each kind as a `Series`. What then happens is the same for all, and is in `collisions.py`.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from math import inf
from typing import NamedTuple

from mow_merge.core.model.ids import Number
from mow_merge.core.model.three import Three
from mow_merge.core.policy.project_policy import functions_for
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.core.project.renumbering import Renumbering
from mow_merge.core.project.tree import Texts


class Label(NamedTuple):
    """Each scope counts for itself. A further level of the number, as in 3.1, counts beneath its parent."""

    scope: tuple[str, ...]
    number: Number

    @classmethod
    def of(cls, *parts: str, within: str | None = None) -> Label:
        """The parts at the end that are digits make the number. Those before it extend the scope."""
        digits = list(takewhile(is_number, reversed(parts)))[::-1]
        scope = (*([] if within is None else [within]), *parts[: len(parts) - len(digits)])
        return cls(scope, tuple((int(one), "") for one in digits))

    @property
    def parts(self) -> tuple[str, ...]:
        return (*self.scope, *(f"{digits}{letter}" for digits, letter in self.number))

    def up_to(self, depth: int) -> Label:
        return Label(self.scope, self.number[:depth])


class Item(NamedTuple):
    """One place in which a numbered thing stands. A phase has several: a heading, a row and a folder."""

    label: Label
    path: str  # This file holds or lists the thing. Its rules apply, and it gets the note in the log.
    mark: Hashable  # This fingerprint finds the same thing under another number. None matches nothing.
    title: str = ""
    wording: str = ""  # This is all that it says. Where it is given, the mark alone proves nothing.


Things = dict[Label, list[Item]]
Moves = Mapping[Label, Label]


class Series(ABC):
    doubled: Severity | None = None  # `check` reports a label that stands twice, unless another check does.
    ceiling: float = inf  # Numbers from here up are counted apart.
    is_mentioned = True  # Other things refer to it by its number, and must follow a change of that.
    is_nested = True  # A child is stored under its parent, so a new number cannot take it to another parent.

    @abstractmethod
    def items(self, project: Project) -> Iterable[Item]:
        """Where the ids are."""

    @abstractmethod
    def name(self, label: Label) -> str:
        """What a message calls the thing, such as "phase 3"."""

    @abstractmethod
    def renumbering(self, moves: Moves, trees: Sequence[Texts]) -> Renumbering:
        """How an id is mentioned. The trees are the versions that are about to be rewritten."""

    def spelled(self, label: Label) -> str:
        """The id alone, such as "3"."""
        return self.name(label).rpartition(" ")[2]

    def may_be_one(self, own: Sequence[Item], rival: Sequence[Item], others: Iterable[Item]) -> bool:
        """Whether `own` may be the target's `rival` or one of its `others`. If so, it keeps its number."""
        return False

    def is_contested(self, projects: Three[Project]) -> bool:
        """False if the series is to be left alone in this merge."""
        return True

    def is_unchanged(self, base: Project, side: Project) -> bool:
        """True if it is plain that the side has just the base's things, which saves reading them all."""
        return False

    def retired(self, project: Project) -> Iterable[Label]:
        """Labels that collide with nothing, but are not given out again."""
        return ()

    def by_label(self, project: Project) -> Things:
        found = defaultdict(list)
        for item in self.items(project):
            found[item.label].append(item)
        return dict(found)


def children_along(moves: Moves, labels: Iterable[Label]) -> Iterator[tuple[Label, Label]]:
    """Each goes along with the nearest thing above it that moves."""
    for label in labels:
        for depth in range(1, len(label.number)):
            if parent := moves.get(label.up_to(depth)):
                yield label, Label(parent.scope, parent.number + label.number[depth:])


def say_the_same(one: Iterable[Item], other: Iterable[Item], renumbered: Iterable[Label]) -> bool:
    """Whether two things have a wording in common, these numbers apart, or one of them has none."""
    own, others = ({item.wording for item in items} - {""} for items in (one, other))
    if not own or not others or own & others:
        return True
    numbers = {digits for label in renumbered for digits, _ in label.number}
    return not unnumbered(own, numbers).isdisjoint(unnumbered(others, numbers))


def unnumbered(texts: Iterable[str | None], numbers: Iterable[int]) -> set[str]:
    pattern = re.compile(rf"(?<!\d)0*(?:{'|'.join(map(str, numbers))})(?!\d)")
    return {pattern.sub("", text) for text in texts if text is not None}


def series_in(project: Project) -> Iterator[Series]:
    for find in functions_for(project.config, "series"):
        yield from find(project)


def doubled_labels(project: Project) -> Iterator[Finding]:
    for series in series_in(project):
        if series.doubled is None:
            continue
        found = series.by_label(project)
        for label, (first, *others) in found.items():
            # The children of a doubled parent are doubled too, which need not be said.
            if others and not (label.number and found.get(label.up_to(-1), [])[1:]):
                also = f", as in {first.path}" if first.path != others[-1].path else ""
                message = f"{series.name(label)} stands {len(others) + 1} times{also}"
                yield Finding(others[-1].path, series.doubled, "doubled", message)


def is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 19
