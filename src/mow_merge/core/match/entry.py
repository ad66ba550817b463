"""What matching found: a tree in which each entry is one node, in its three versions."""

from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

from mow_merge.core.model.node import Versions, by_identity
from mow_merge.core.model.three import Three
from mow_merge.core.policy.scope import Scope


class Move(Enum):
    """How an entry came into its section from another."""

    BY_OURS = auto()
    BY_THEIRS = auto()
    BY_BOTH = auto()
    DISPUTED = auto()  # The other side moved it to a third section.


@by_identity
class Entry(NamedTuple):
    versions: Versions
    scope: Scope
    # Each version's children, in its own order. None means that they are not merged one by one.
    lineup: "Three[list[Entry]] | None" = None
    move: Move | None = None

    @property
    def children(self) -> "list[Entry]":
        return list(dict.fromkeys(chain(*self.lineup))) if self.lineup else []
