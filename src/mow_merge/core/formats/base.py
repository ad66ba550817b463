"""What the engine needs from a format."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from mow_merge.core.decisions import Ledger
from mow_merge.core.markers import Piece, line_merge, settled
from mow_merge.core.policy import FilePolicy
from mow_merge.core.scope import Scope
from mow_merge.core.tree import Clash, Entry, Kind, Node, Three


class Format:
    """As it stands, this is the format of unknown files: one block, merged by line as git would."""

    # Whether each hunk may be cut into smaller ones, with every choice still leaving a valid file.
    splits_hunks = True
    has_sections = False

    def __init__(self, policy: FilePolicy) -> None:
        self.policy = policy

    def harmonise(self, texts: Three[str]) -> Three[str]:
        """Bring the versions to one layout, where a mix of two would look broken."""
        return texts

    def read(self, text: str) -> Node:
        """Raises Unmergeable if the text is not of this format."""
        return self.with_content(Node(Kind.BLOCK), text)

    def write(self, root: Node) -> list[Piece]:
        if isinstance(root, Clash):
            return line_merge(root.versions.map(lambda nodes: "".join(node.text for node in nodes)))
        return [root.text]

    def source(self, nodes: Sequence[Node]) -> str:
        """Some nodes as text, for a decision or a conflict."""
        return "\n".join(settled(self.write(node), lambda hunk: hunk.ours).strip("\n") for node in nodes)

    def warnings(self, root: Node) -> Iterator[str]:
        return iter(())

    def split(self, entry: Entry) -> Entry | None:
        """Each version of a node's own text as a container of parts, if it has parts."""
        return None

    def join(self, node: Node, merged: Node) -> Node:
        """The node, with its own text made of the merged parts."""
        raise NotImplementedError

    def with_content(self, node: Node, content: str) -> Node:
        """A part or a scalar, with another value."""
        return node.replace(text=content, value=content, content=content)

    def tidy(self, container: Node, scope: Scope, ledger: Ledger) -> Node:
        """Fit children that came from two sides to each other. Only their layout may change."""
        return container

    def polish(self, text: str) -> str | None:
        """The last step of a clean merge, after the self-check. None if it would lose something."""
        return text
