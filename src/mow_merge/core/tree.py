"""The tree of keyed nodes that every format reads into and writes out of.

Records throughout the core are named tuples: importing `dataclasses` would add a fifth to the
time of a JSON merge.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum, StrEnum, auto
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")
U = TypeVar("U")

MAX_NESTING = 100
ROOT_KEY = "$"  # of a JSON text's one value


class Side(StrEnum):
    """Ours is the branch being merged into or rebased onto."""

    OURS = "ours"
    THEIRS = "theirs"

    @property
    def other(self) -> Side:
        return Side.THEIRS if self is Side.OURS else Side.OURS


class Three(NamedTuple, Generic[T]):
    base: T
    ours: T
    theirs: T

    def of(self, side: Side) -> T:
        return self.ours if side is Side.OURS else self.theirs

    def map(self, function: Callable[[T], U]) -> Three[U]:
        return Three(function(self.base), function(self.ours), function(self.theirs))

    def prevailing(self) -> Side | None:
        """The three-way rule: the side that holds every change, or None if the changes clash."""
        if self.theirs in (self.base, self.ours):
            return Side.OURS
        return Side.THEIRS if self.ours == self.base else None

    def merged(self) -> T:
        """The prevailing version, or ours: for layout, where a clash does not matter."""
        return self.of(self.prevailing() or Side.OURS)


class Kind(IntEnum):
    DOCUMENT = auto()
    CONFLICT = auto()
    # Markdown
    SECTION = auto()
    MAPPING = auto()  # a front-matter key with nested keys or items
    FIELD = auto()
    ITEM = auto()
    HEADER = auto()  # of a table
    ROW = auto()
    TEXT = auto()
    BLOCK = auto()  # fenced, indented or HTML; also a whole file of no known format
    # The parts of a Markdown node that both sides edited
    BOX = auto()
    CELL = auto()  # holds one value, so one side's may win
    PROSE = auto()
    # JSON
    OBJECT = auto()
    ARRAY = auto()
    SCALAR = auto()
    RECORD = auto()  # a log's line


JSON_KINDS = (Kind.OBJECT, Kind.ARRAY, Kind.SCALAR)


class Identity(IntEnum):
    """How far a node's key can be trusted."""

    NONE = auto()
    LABEL = auto()  # finds a base node again, but two new nodes may well share it
    ID = auto()  # one key, one node
    CLAIM = auto()  # an id that only one holder, the node's title, may have


class Node:
    """A piece of a file: its source, what it says, and what it is known by."""

    name = ""  # as people and the config call it
    content = ""  # what follows the name: a field's value, a decoded JSON string
    key = ""
    identity = Identity.NONE
    title = ""  # the name that goes with a number: "exports" in "Phase 4: Exports"
    rank: tuple[str, tuple[int, ...]] | None = None  # a series and the place in it
    depth = 0  # a deeper node belongs with what precedes it
    lead: Node | None = None  # the sibling that introduces it: a parent heading, a table's header
    place = 0  # a hash of the chain of leads
    is_placeholder = False
    is_atomic = False  # its children do not merge one by one
    children: Sequence[Node] = ()
    tail = ""  # source that follows the children
    gaps: tuple[tuple[Kind | None, str], ...] = ()  # the space before it, by what precedes it
    layout: Any = None  # the format's own notes
    digest = 0  # a hash of the meaning, children included
    form = 0  # a hash of the bytes, children included

    def __init__(self, kind: Kind, text: str = "", value: str = "") -> None:
        self.kind = kind
        self.text = text  # its own source, without its children's
        self.value = value  # `text` with all that is mere layout normalised away

    def seal(self) -> Node:
        """Compute the hashes. Call it after any change to the node or its children."""
        if self.children:
            digests = [child.digest for child in self.children]
            if self.kind is Kind.OBJECT:
                digests.sort()
            self.digest = hash((self.kind, self.value, *digests))
            self.form = hash((self.text, self.tail, *((child.gaps, child.form) for child in self.children)))
        else:
            self.digest = hash((self.kind, self.value))
            self.form = hash((self.text, self.tail))
        return self

    def replace(self, **changes: Any) -> Node:
        node = Node(self.kind)
        node.__dict__.update(self.__dict__, **changes)
        return node.seal()

    def bare(self) -> Node:
        """Its own text alone. A JSON container has none to speak of."""
        return self.replace(children=()) if self.children and self.kind not in JSON_KINDS else self

    def follow(self, lead: Node | None) -> None:
        if lead:
            self.lead = lead
            self.place = hash((lead.place, lead.key or lead.value))

    def gap_after(self, previous: Node | None) -> str | None:
        kind = previous.kind if previous else None
        for after, gap in self.gaps:
            if after is kind:
                return gap
        return None

    def walk(self) -> Iterator[Node]:
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if node.children:
                stack.extend(reversed(node.children))


# One node in its three versions. None: that version does not have it.
Entry = Three[Node | None]


class Clash(Node):
    """A conflict, as a value in the merged tree."""

    def __init__(self, versions: Three[list[Node]], where: str, reason: str) -> None:
        super().__init__(Kind.CONFLICT)
        # One conflict cannot hold another: within a side, that side's choice stands.
        self.versions = Three(versions.base, *(choose(versions.of(side), side) for side in Side))
        self.where = where
        self.reason = reason
        self.children = [*self.versions.ours, *self.versions.theirs]
        self.depth = self.children[0].depth if self.children else 0
        self.seal()

    def replace(self, **changes: Any) -> Node:
        return self

    def map(self, function: Callable[[list[Node]], list[Node]]) -> Clash:
        return Clash(self.versions.map(function), self.where, self.reason)


def listed(node: Node | None) -> list[Node]:
    return [node] if node else []


def digests(entry: Entry) -> Three[int | None]:
    return entry.map(lambda node: node.digest if node else None)


def sample(entry: Entry) -> Node:
    """Any version of the node, for what all versions have in common."""
    node = entry.ours or entry.theirs or entry.base
    assert node
    return node


def children_of(entry: Entry) -> Three[Sequence[Node]]:
    return entry.map(lambda node: node.children if node else ())


def choose(nodes: Iterable[Node], side: Side) -> list[Node]:
    """The nodes with every conflict, at any depth, settled for one side."""
    chosen = []
    for node in nodes:
        if isinstance(node, Clash):
            chosen += choose(node.versions.of(side), side)
        elif any(clashes(node.children)):
            chosen.append(node.replace(children=choose(node.children, side)))
        else:
            chosen.append(node)
    return chosen


def clashes(nodes: Iterable[Node]) -> Iterator[Clash]:
    """The outermost conflicts."""
    for node in nodes:
        if isinstance(node, Clash):
            yield node
        elif node.children:
            yield from clashes(node.children)
