"""The immutable tree that every format reads into and writes out of."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum, auto
from typing import NamedTuple, TypeVar

from mow_merge.core.model.address import Address, Segment
from mow_merge.core.model.ids import Id
from mow_merge.core.model.three import Side, Three

MAX_NESTING = 100

Record = TypeVar("Record")


class Kind(NamedTuple):
    """Each format names its own kinds of node. The rest of the core asks only for these traits."""

    name: str
    family: str  # An edit can turn a node into another kind of its family, and into no other.
    is_document: bool = False
    has_one_value: bool = False  # Its only child is the same node in every version.
    is_section: bool = False  # The config can give it a rule by its name.
    has_keys: bool = False  # Its children are keys, whose order means nothing.
    is_sequence: bool = False  # The position of its children is part of their meaning.
    is_scalar: bool = False  # It is one value, without words to compare.
    is_entry: bool = False  # It is one member of a list, a table or a log.
    is_record: bool = False  # It is an entry that stands alone even among snapshot values.
    is_prose: bool = False
    is_attachment: bool = False  # It belongs to the text above it, as a code block does.
    is_divider: bool = False  # It is a `---` or a closing tag. Such lines look alike but for their place.
    is_frame: bool = False  # It means nothing without the nodes that it leads, as a table's header.
    is_rewordable: bool = False  # It can still be recognised by its words after an edit.
    precedence: int = 0  # Of two additions in one place, the one with more goes first.


DOCUMENT = Kind("document", "document", is_document=True)
SINGLE_VALUE = DOCUMENT._replace(has_one_value=True)
CONFLICT = Kind("conflict", "conflict")


class Identity(IntEnum):
    """How far a node's key can be trusted."""

    NONE = auto()
    LABEL = auto()  # The key links an edited node to the base's, but two new nodes may share it by chance.
    ID = auto()  # One key stands for one node.
    CLAIM = auto()  # An id that one claimant alone may have, as a worktree claims a phase. `title` has who.


class Bullet(NamedTuple):
    """A list item's marker, and how it relates to that of the item before it in its own version."""

    indent: str
    mark: str  # This is "-", "*" or "+", or the "." or ")" after a number.
    number: int | None
    step: int | None = None  # This is the rise from the previous number, if there is one.
    start: int | None = None  # This is the first number of its list.
    is_in_line: bool = True  # Its indent and mark are those of the previous item.


def by_identity(record: type[Record]) -> type[Record]:
    """Make a named tuple equal only to itself, so that it can key a dictionary at no cost."""
    for name in ("__hash__", "__eq__", "__ne__"):
        setattr(record, name, getattr(object, name))
    return record


@by_identity
class Node(NamedTuple):
    """A piece of a file: its source, what it says, and what it is known by."""

    kind: Kind
    text: str = ""  # This is its own source, without its children's.
    value: str = ""  # This is the text without its tick and without all that is mere layout.
    tick: bool | None = None
    name: str = ""  # This is what people and the config call it.
    content: str = ""  # This follows the name, as a field's value or a decoded JSON string does.

    key: str | Id = ""
    identity: Identity = Identity.NONE
    id: Id | None = None
    title: str = ""  # These words go with an id, as "exports" does in "Sprint 4: Exports".
    time: int | None = None  # A log's record was written at this time.

    lead: "Node | None" = None  # This sibling introduces it: a parent heading, a label or a table's header.
    depth: int = 0  # A deeper node belongs with what precedes it.
    is_placeholder: bool = False
    is_atomic: bool = False  # Its children cannot be merged one by one.

    columns: tuple[str, ...] | None = None  # This is None outside a table, and empty without a header.
    bullet: Bullet | None = None
    prefix: str = ""  # This is the source of a key, up to its value.
    gaps: tuple[tuple[str, str], ...] = ()  # The space before it, by the kind of node that it follows.
    tail: str = ""  # This source follows the children.
    clash: "Three[tuple[Node, ...]] | None" = None  # In a merged tree, these are a conflict's versions.

    # Only `holding` sets these three.
    children: "tuple[Node, ...]" = ()
    children_digest: int = 0
    children_form: int = 0

    def __repr__(self) -> str:
        return f"<{self.kind.name} {self.said!r}>"

    @property
    def said(self) -> str:
        """All that its own text says."""
        return self.value if self.tick is None else f"[{' x'[self.tick]}] {self.value}"

    @property
    def digest(self) -> int:
        """A hash of its meaning, children included."""
        return hash((self.kind.name, self.value, self.tick, self.children_digest))

    @property
    def form(self) -> int:
        """A hash of its bytes, children included."""
        return hash((self.text, self.tail, self.children_form))

    @property
    def place(self) -> int:
        """A hash of what it stands under: its `lead`, such as a label or a heading, that one's, and so on."""
        return hash((self.lead.place, self.lead.key or self.lead.value)) if self.lead else 0

    @property
    def is_keyed_record(self) -> bool:
        """Whether it is an object that its list knows by an id."""
        return (self.kind.has_keys or self.kind.is_record) and bool(self.key) and not self.name

    @property
    def segment(self) -> Segment:
        if self.is_keyed_record:
            return Segment(self.key, str(self.key))
        is_worded = self.kind.is_rewordable and not self.kind.is_section
        return Segment(self.key or self.value, self.name or (self.value if is_worded else ""))

    def holding(self, children: Sequence["Node"]) -> "Node":
        if not children:
            return self._replace(children=(), children_digest=0, children_form=0) if self.children else self
        digests = [child.digest for child in children]
        return self._replace(
            children=tuple(children),
            children_digest=hash(tuple(sorted(digests) if self.kind.has_keys else digests)),
            children_form=hash(tuple([(child.gaps, child.form) for child in children])),
        )

    @property
    def tag(self) -> str:
        """A tag in brackets, as in "[Sprint 4]: use cents", says what an entry is about."""
        found = re.match(r"\[[^\]]{1,40}\]:? ", self.value)
        return found[0] if found else ""

    @property
    def continues_paragraph(self) -> bool:
        """Whether it goes on with the paragraph above it."""
        is_line = not (self.kind.is_entry or self.kind.is_section or self.kind.is_frame)
        return is_line and any(after and not gap for after, gap in self.gaps)

    def gap_after(self, previous: "Node | None") -> str | None:
        wanted = previous.kind.name if previous else ""
        return next((gap for after, gap in self.gaps if after == wanted), None)

    def walk(self) -> "Iterator[Node]":
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if node.children:
                stack.extend(reversed(node.children))


# One node in its three versions. None means that a version does not have it.
Versions = Three[Node | None]
# Each version's list of siblings, in its own order.
Lineup = Three[list[Versions]]


def conflict(versions: Three[tuple[Node, ...]]) -> Node:
    return Node(CONFLICT, clash=versions)


def listed(node: Node | None) -> tuple[Node, ...]:
    return (node,) if node else ()


def digests(versions: Versions) -> Three[int | None]:
    return versions.map(lambda node: node.digest if node else None)


def sample(versions: Versions) -> Node:
    """Any version of the node, for what all versions have in common."""
    node = versions.ours or versions.theirs or versions.base
    assert node
    return node


def children_of(versions: Versions) -> Three[Sequence[Node]]:
    return versions.map(lambda node: node.children if node else ())


def located(root: Node, address: Address = ()) -> Iterator[tuple[Address, Node]]:
    """Every node beneath the root, with its address."""
    for node in root.children:
        own = (*address, node.segment)
        yield own, node
        if node.children:
            yield from located(node, own)


def mapped(root: Node, replace: Callable[[Node], Iterable[Node] | None]) -> Node:
    """The tree with some nodes replaced. Whatever holds none of them stays the same object."""
    children: list[Node] = []
    for node in root.children:
        new = replace(node)
        children += [mapped(node, replace) if node.children else node] if new is None else new
    return root if tuple(children) == root.children else root.holding(children)


def with_side(root: Node, side: Side) -> Node:
    """The tree with every conflict beneath the root settled for one side."""
    return mapped(root, lambda node: node.clash.of(side) if node.clash else None)


def has_conflict(root: Node) -> bool:
    return any(node.clash for node in root.walk())
