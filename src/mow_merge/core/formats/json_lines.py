"""JSON Lines: a list of records, each opened as JSON only if both sides edited it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from mow_merge.core.formats.base import Format
from mow_merge.core.formats.json_document import Json, parse
from mow_merge.core.markers import Piece
from mow_merge.core.policy import FilePolicy
from mow_merge.core.stamps import parse_stamp
from mow_merge.core.tree import Clash, Entry, Identity, Kind, Node
from mow_merge.errors import Unmergeable

_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False)


class _Line(NamedTuple):
    kind: Kind  # SCALAR if it is torn
    text: str
    value: str
    key: str = ""
    rank: tuple[str, tuple[int, ...]] | None = None


class JsonLines(Format):
    splits_hunks = False

    def __init__(self, policy: FilePolicy) -> None:
        super().__init__(policy)
        self._json = Json(policy)
        # Nearly every line stands in all three versions and in the result.
        self._seen: dict[str, _Line] = {}

    def read(self, text: str) -> Node:
        root = Node(Kind.DOCUMENT)
        root.children = children = []
        gap = ""
        for line in text.split("\n")[:-1]:
            if line.strip():
                children.append(self._record(line, gap))
                gap = ""
            else:
                gap += f"{line}\n"
        root.tail = gap
        return root.seal()

    def _record(self, line: str, gap: str = "") -> Node:
        known = self._seen.get(line) or self._seen.setdefault(line, self._understand(line))
        node = Node(known.kind, known.text, known.value)
        node.key, node.rank = known.key, known.rank
        node.identity = Identity.ID if known.key else Identity.NONE
        node.gaps = ((None, gap),) if gap else ()
        return node.seal()

    def _understand(self, line: str) -> _Line:
        try:
            record = parse(line)
            value = _CANONICAL.encode(record)
        except (Unmergeable, RecursionError):
            return _Line(Kind.SCALAR, line, line.strip())
        members: dict[str, Any] = record if isinstance(record, dict) else {}
        ids = (f"{name} {members[name]}" for name in self.policy.id_keys if members.get(name) is not None)
        stamps = (parse_stamp(str(members[name])) for name in members if name in self.policy.stamps)
        stamp = next(filter(None, stamps), None)
        return _Line(Kind.RECORD, line, value, next(ids, ""), ("time", (stamp.start,)) if stamp else None)

    def write(self, root: Node) -> list[Piece]:
        return [
            *(
                node.versions.map(_lines) if isinstance(node, Clash) else _lines([node])
                for node in (root.children if root.kind is Kind.DOCUMENT else [root])
            ),
            root.tail,
        ]

    def source(self, nodes: Sequence[Node]) -> str:
        return "\n".join(
            self.source(node.children) if node.kind is Kind.DOCUMENT else self._json.source([node])
            for node in nodes
        )

    def warnings(self, root: Node) -> Iterator[str]:
        for node in root.children:
            if node.kind is Kind.SCALAR:
                yield f"a torn line is kept as it is: {node.value[:60]}"

    def split(self, entry: Entry) -> Entry | None:
        if any(node and node.kind is not Kind.RECORD for node in entry):
            return None
        return entry.map(lambda node: node and self._json.read(node.text))

    def join(self, node: Node, merged: Node) -> Node:
        return self._record(self._json.source([merged])).replace(gaps=node.gaps)

    def with_content(self, node: Node, content: str) -> Node:
        return self._json.with_content(node, content)


class PlainLines(JsonLines):
    """A log of no known format. Every line is what a JSON log calls torn, and none is a fault."""

    def warnings(self, root: Node) -> Iterator[str]:
        return iter(())


def _lines(nodes: Sequence[Node]) -> str:
    return "".join(
        _lines(node.children) if node.kind is Kind.DOCUMENT else f"{node.gap_after(None) or ''}{node.text}\n"
        for node in nodes
    )
