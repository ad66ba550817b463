"""What a past merge dropped: records that a side added, and the committed result lacks."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from mow_merge.core.envelope import opened
from mow_merge.core.formats import format_for
from mow_merge.core.likeness import features, overlap
from mow_merge.core.policy import FilePolicy, Rule
from mow_merge.core.recount.roadmap import is_task, is_ticked
from mow_merge.core.scope import FRONT_MATTER, Scope
from mow_merge.core.tree import Identity, Kind, Node, Side, Three

# Higher than the merge's own bar: two decisions of one phase share many words, yet are two.
_REWORDED = 0.7


class LossKind(StrEnum):
    ITEM = "item"
    ROW = "row"
    TICK = "tick"
    RECORD = "record"


_KINDS = {Kind.ITEM: LossKind.ITEM, Kind.ROW: LossKind.ROW}


class Loss(NamedTuple):
    where: str
    kind: LossKind
    side: Side
    text: str


class Contents:
    """What one version of a file holds, for asking whether it has a record in any wording."""

    def __init__(self, text: str, path: str, policy: FilePolicy) -> None:
        """Raises Unmergeable."""
        self.root = format_for(path, policy).read(opened(text))
        nodes = [node for node in self.root.walk() if node.kind is not Kind.SECTION]
        self.digests = {node.digest for node in self.root.walk()}
        self.unticked = {node.key for node in nodes if is_task(node) and not is_ticked(node)}
        self._values = {node.value for node in nodes if node.kind in (Kind.ITEM, Kind.ROW)}
        self._ids = {(node.kind, node.key) for node in nodes if _has_id(node)}
        self._prose = [node for node in nodes if node.kind in (Kind.ITEM, Kind.ROW, Kind.TEXT, Kind.FIELD)]
        self._words: dict[Node, set[Hashable]] = {}

    def has_same(self, node: Node) -> bool:
        return node.digest in self.digests or node.value in self._values or (node.kind, node.key) in self._ids

    def has(self, node: Node, unlike: Contents | None = None) -> bool:
        """Nodes that `unlike` has too are other records, however alike they look."""
        if self.has_same(node):
            return True
        if _has_id(node) or node.kind not in (Kind.ITEM, Kind.ROW):
            return False
        wanted = set(features(node))
        others = (other for other in self._prose if not (unlike and unlike.has_same(other)))
        return any(overlap(wanted, self._words_of(other)) >= _REWORDED for other in others)

    def _words_of(self, node: Node) -> set[Hashable]:
        return self._words.get(node) or self._words.setdefault(node, set(features(node)))


def dropped(
    versions: Three[Contents], later: Sequence[Contents], path: str, policy: FilePolicy
) -> Iterator[tuple[Node, Loss]]:
    """The sides' new records and ticks that none of the later versions has."""
    source = format_for(path, policy).source
    seen: set[int] = set()
    for side in Side:
        own = versions.of(side)
        for node, scope in _new_records(own.root, Scope.of_file(policy), versions.base, policy):
            if is_task(node) and is_ticked(node) and all(node.key in one.unticked for one in later):
                kind, text = LossKind.TICK, source([node.bare()])
                is_lost = node.key in versions.base.unticked
            else:
                kind, text = _KINDS.get(node.kind, LossKind.RECORD), source([node])
                is_lost = not any(one.has(node, unlike=own) for one in (*later, versions.base))
            if is_lost and node.digest not in seen:
                seen.update(inner.digest for inner in node.walk())
                yield node, Loss(scope.where, kind, side, text)


def _new_records(
    parent: Node, scope: Scope, base: Contents, policy: FilePolicy
) -> Iterator[tuple[Node, Scope]]:
    for node in parent.children:
        if node.digest in base.digests or node.is_placeholder or node.name == FRONT_MATTER:
            continue
        inner = scope.enter(Three(None, node, None), policy)
        is_record = node.kind in (Kind.ITEM, Kind.ROW, Kind.RECORD) or parent.kind is Kind.ARRAY
        # A position is meant to be overwritten, and so is a field's old value.
        is_snapshot = inner.rule is Rule.LAST_WRITE_WINS or inner.rule.keeps or node.name in policy.fields
        if is_record and not is_snapshot:
            yield node, scope
        yield from _new_records(node, inner, base, policy)


def _has_id(node: Node) -> bool:
    """A JSON member's name is none: every object of its kind has it."""
    return node.identity is Identity.ID and not (node.kind in (Kind.OBJECT, Kind.SCALAR) and node.name)
