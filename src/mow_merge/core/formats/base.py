"""What the stages of a merge need from a format."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from mow_merge.core.model.node import SINGLE_VALUE, Kind, Node, Versions, sample
from mow_merge.core.model.setting import Past
from mow_merge.core.model.statements import Contradiction
from mow_merge.core.model.three import Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.markers import Piece, joined_text, line_merge

_PLAIN_TEXT = Kind("plain text", "plain text")


class Role(Enum):
    TICK = auto()
    VALUE = auto()  # One side's version may replace the other's.
    PROSE = auto()  # It is free text, of which no word may be lost.


class Part(NamedTuple):
    """A piece of a node's own text that can be merged by itself, such as a cell or a checkbox."""

    role: Role
    text: str
    value: str  # This is the text without all that is mere layout.
    name: str = ""  # This is its column or its label.

    def holding(self, content: str) -> Part:
        """The part with other content, in the same padding."""
        old = self.text.strip()
        return self._replace(text=self.text.replace(old, content, 1) if old else content, value=content)


Parts = Three[Sequence[Part] | None]


class Limit(NamedTuple):
    """The most of something that one version may have, so that its merge fits in 1 GB of memory."""

    most: int
    unit: str
    count: Callable[[str], int]

    def with_emoji(self, most: int, characters: Limit) -> Limit:
        """A lower limit for a long text with an emoji, which makes each character take four bytes."""

        def count(text: str) -> int:
            return self.count(text) if len(text) > characters.most // 2 and max(text) > "\uffff" else 0

        return Limit(most, f"{self.unit}, and is a long text with emoji", count)


def most_characters(most: int) -> Limit:
    return Limit(most, "characters", len)


def most_lines(most: int) -> Limit:
    return Limit(most, "lines", lambda text: text.count("\n"))


class Format:
    """As it stands, this is the format of unknown files: one block, merged by line as git would."""

    # Whether each hunk may be cut into smaller ones, with every choice still leaving a valid file.
    splits_hunks = True
    has_sections = False
    is_data = False  # Programs read it, so a number in it is a reference and no mere mention.
    limits: tuple[Limit, ...] = (most_lines(500_000),)

    def __init__(self, policy: FilePolicy) -> None:
        self.policy = policy

    def with_policy(self, policy: FilePolicy) -> Format:
        return type(self)(policy)

    def harmonised(self, texts: Three[str]) -> Three[str]:
        """The versions in one layout, where a mix of two would look broken."""
        return texts

    def untouched_start(self, texts: Three[str]) -> int:
        """The length of a start that the versions share, and that has no bearing on the rest."""
        return 0

    def untouched_end(self, texts: Three[str]) -> str:
        """An end that the versions share, and that belongs to the file rather than to its last part."""
        return ""

    def focused_on(self, texts: Three[str]) -> Format:
        """A format that reads in depth only what these versions disagree about."""
        return self

    def later_base(self, texts: Three[str], past: Callable[[], Past]) -> str:
        """The base, with any records that both sides have since held in one version."""
        return texts.base

    def read(self, text: str) -> Node:
        """Raises Unmergeable if the text is not of this format."""
        return Node(SINGLE_VALUE).holding([Node(_PLAIN_TEXT, text, text)])

    def write(self, root: Node) -> list[Piece]:
        if root.clash:
            return line_merge(root.clash.map(lambda nodes: "".join(map(self.text_of, nodes))))
        return [root.text, *(piece for child in root.children for piece in self.write(child))]

    def is_left_to_lines(self, root: Node) -> bool:
        """Whether its conflict is that of a merge by line, in which no choice leaves a whole version."""
        clashes = (child.clash for child in root.children if child.clash)
        return bool(root.clash) or any(node.kind is _PLAIN_TEXT for one in clashes for node in one.ours)

    def source(self, nodes: Sequence[Node]) -> str:
        """Some nodes as text, for a decision or a conflict."""
        return "\n".join(self.text_of(node).strip("\n") for node in nodes)

    def text_of(self, root: Node) -> str:
        return joined_text(self.write(root), lambda hunk: hunk.ours)

    def warnings(self, root: Node) -> Iterator[str]:
        return iter(())

    def contradictions(self, root: Node) -> Iterator[Contradiction]:
        """What makes a document invalid, although it can be read."""
        return iter(())

    def split(self, versions: Versions) -> Parts | None:
        """Each version's own text as equally many parts, or None if they do not line up."""
        return versions.map(lambda node: node and [Part(Role.PROSE, node.text, node.text)])

    def join(self, versions: Versions, parts: Sequence[Part]) -> Node:
        """The node whose own text is made of the merged parts."""
        return self.with_text(sample(versions), parts[0].text)

    def with_text(self, node: Node, text: str) -> Node:
        """The node with another text of its own, in the same place and with the same children."""
        return node._replace(text=text, value=text)

    def under(self, node: Node, frame: Node) -> Node | None:
        """The node, fitted to a frame that the other side changed. None means that it would lose text."""
        return node

    def laid_out(self, container: Node) -> Node:
        """Fit children that came from two sides to each other. Only their layout may change."""
        return container

    def by_line(self, documents: Three[Node]) -> str | None:
        """A sound merge by line, for versions whose nodes could not all be told apart."""
        return None

    def polished(self, text: str) -> str | None:
        """The last step of a clean merge, after the self-check. None means that it would lose text."""
        return text
