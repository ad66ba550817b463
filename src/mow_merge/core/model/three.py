"""Three versions of anything, and the three-way rule.

Records throughout the core are named tuples, because importing `dataclasses` would add a fifth to
the time of a JSON merge.
"""

from collections.abc import Callable
from enum import StrEnum
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
U = TypeVar("U")


class Side(StrEnum):
    """Ours is the branch being merged into or rebased onto."""

    OURS = "ours"
    THEIRS = "theirs"

    @property
    def other(self) -> "Side":
        return Side.THEIRS if self is Side.OURS else Side.OURS


class Three(NamedTuple, Generic[T]):
    base: T
    ours: T
    theirs: T

    @property
    def sides(self) -> tuple[T, T]:
        return self.ours, self.theirs

    def of(self, side: Side) -> T:
        return self.ours if side is Side.OURS else self.theirs

    def map(self, function: Callable[[T], U]) -> "Three[U]":
        return Three(function(self.base), function(self.ours), function(self.theirs))

    def prevailing(self) -> Side | None:
        """The three-way rule: the side that holds every change, or None if the changes clash."""
        if self.theirs in (self.base, self.ours):
            return Side.OURS
        return Side.THEIRS if self.ours == self.base else None

    def merged(self) -> T:
        """The prevailing version, or ours. This is for layout, where a clash does not matter."""
        return self.of(self.prevailing() or Side.OURS)

    def only(self, test: Callable[[T], object]) -> Side | None:
        """The side that passes the test, if the other does not."""
        ours, theirs = bool(test(self.ours)), bool(test(self.theirs))
        return None if ours == theirs else Side.OURS if ours else Side.THEIRS


def or_empty(texts: Three[str | None]) -> Three[str]:
    """The merge of a file takes a version that lacks the file for an empty one."""
    return texts.map(lambda text: text or "")
