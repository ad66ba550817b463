"""What a profile's functions say about a document."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from mow_merge.core.model.choice import Verdict
from mow_merge.core.model.node import Node
from mow_merge.core.model.three import Three


class Figure(NamedTuple):
    """A line that follows from the rest of its document, beside the text that it should have."""

    key: Hashable  # This is the same in every version.
    node: Node
    text: str | None  # None means that the line is derived, but that its right text cannot be worked out.
    source: str  # This says, for people, what it is derived from.
    doubt: str = ""  # This is a warning, for a line that may be stale but cannot be worked out.
    objection: str = ""  # This is the reason for a conflict, for a line that is false and cannot be mended.
    is_proven: bool = False  # It is corrected even if the sides' own lines did not follow this formula.

    @property
    def is_stale(self) -> bool:
        return self.text not in (None, self.node.text)


class Contradiction(NamedTuple):
    key: Hashable  # This is the same in every version.
    nodes: tuple[Node, ...]
    problem: str


# It is given one document, and the three inputs of the merge, from which it may learn a formula.
Derivation = Callable[[Node, Three[Node]], Iterable[Figure]]
ConsistencyRule = Callable[[Node], Iterable[Contradiction]]


class Assessment(NamedTuple):
    """What the work done on both sides shows about the merge of one file."""

    newer: Verdict | None = None  # This side counts as the newer one, whatever the stamps say.
    position: Verdict | None = None  # This side's snapshots stand. With no side, a person must choose.
    era: Verdict | None = None  # Both sides work in one era, and this side has its right name.
    derivations: tuple[Derivation, ...] = ()  # These run before the policy's own.
    chosen: Verdict | None = None  # A person's answer outranks all else.
    matches_files: Callable[[Node], bool] = lambda _: False  # Whether the files confirm a line's count.
