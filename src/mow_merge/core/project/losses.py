"""What a past merge dropped: records that a side added, and the committed result lacks."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from mow_merge.core.decide.unrelated import why_unrelated
from mow_merge.core.formats import format_for
from mow_merge.core.match.pairing import features
from mow_merge.core.model.address import shown
from mow_merge.core.model.node import Identity, Node
from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.policy.scope import Scope
from mow_merge.core.text.likeness import overlap
from mow_merge.core.text.patterns import regex
from mow_merge.core.text.saved_form import opened

# This is higher than the merge's own bar, since two decisions of one phase share many words.
_REWORDED = 0.7
_NUMBER = regex(r"\d+")


class LossKind(StrEnum):
    ITEM = "item"
    ROW = "row"
    TICK = "tick"
    RECORD = "record"


class Loss(NamedTuple):
    where: str
    kind: LossKind
    side: Side
    text: str


class _Wording(NamedTuple):
    words: set[Hashable]
    numbers: list[str]

    @classmethod
    def of(cls, node: Node) -> _Wording:
        return cls(set(features(node)), [number.lstrip("0") for number in _NUMBER.findall(node.value)])

    def has_numbers_of(self, other: _Wording) -> bool:
        """A rewording may add numbers or leave some out, but "Plan 2 is done" is not "Plan 3 is done"."""
        fewer, more = sorted((self.numbers, other.numbers), key=len)
        remaining = iter(more)
        return all(number in remaining for number in fewer)


class Contents:
    """What one version of a file holds, for asking whether it has a record."""

    def __init__(self, text: str, path: str, policy: FilePolicy) -> None:
        """Raises Unmergeable."""
        self.root = format_for(path, policy).read(opened(text))
        self._nodes = list(self.root.walk())
        self.digests = {node.digest for node in self._nodes}
        self.unticked = {node.key for node in self._nodes if node.id and node.tick is False}
        self._known = set(map(_identity, self._nodes))

    def has_same(self, node: Node) -> bool:
        return _identity(node) in self._known

    def has(self, node: Node, origin: Contents) -> bool:
        """In any wording that keeps its numbers."""
        return self.has_same(node) or any(
            other.has_numbers_of(_Wording.of(node)) for other in self._alike(node, origin)
        )

    def has_forerunner(self, node: Node, origin: Contents) -> bool:
        """Whether the node is an edit of one here. Such an edit may well change a number."""
        return self.has_same(node) or bool(self._alike(node, origin))

    def _alike(self, node: Node, origin: Contents) -> list[_Wording]:
        """What the node's own version has too is another record, however alike."""
        if node.identity is Identity.ID or not _is_worded(node):
            return []
        wanted = set(features(node))
        others = (self._wordings[other] for other in self._wordings.keys() - origin._known)
        return [other for other in others if overlap(wanted, other.words) >= _REWORDED]

    @cached_property
    def _wordings(self) -> dict[Hashable, _Wording]:
        return {_identity(node): _Wording.of(node) for node in self._nodes if _is_worded(node)}


def dropped(
    versions: Three[Contents], later: Sequence[Contents], path: str, policy: FilePolicy
) -> Iterator[tuple[Node, Loss]]:
    """The sides' new records and ticks that none of the later versions has."""
    format, seen = format_for(path, policy), set[int]()
    if format.has_sections and why_unrelated(versions.map(lambda version: version.root), policy):
        return  # Of two documents at one path, only one can stay.
    for side in Side:
        own = versions.of(side)
        for node, scope in _new_records(own.root, Scope.of_file(policy), versions.base, policy):
            if node.id and node.tick and all(node.key in one.unticked for one in later):
                kind, lost, is_lost = LossKind.TICK, node.holding(()), node.key in versions.base.unticked
            else:
                kind, lost = _loss_kind(node), node
                is_kept = any(one.has(node, own) for one in later)
                is_lost = not (is_kept or versions.base.has_forerunner(node, own))
            if is_lost and node.digest not in seen:
                seen.update(inner.digest for inner in lost.walk())
                yield node, Loss(shown(scope.address), kind, side, format.source([lost]))


def _new_records(
    parent: Node, scope: Scope, base: Contents, policy: FilePolicy
) -> Iterator[tuple[Node, Scope]]:
    for node in parent.children:
        if (
            node.digest in base.digests
            or _is_placeholder(node, policy)
            or (node.kind.is_section and node.kind.has_keys)
        ):
            continue
        inner = scope.around(node)
        is_record = node.kind.is_entry or parent.kind.is_sequence
        # A position is meant to be overwritten, and so is a field's old value.
        is_snapshot = inner.rule is Rule.LAST_WRITE_WINS or inner.rule.keeps or node.name in policy.fields
        if is_record and not is_snapshot:
            yield node, scope
        yield from _new_records(node, inner, base, policy)


def _is_placeholder(node: Node, policy: FilePolicy) -> bool:
    """A numbered slot may be as empty as any, as in "03-01: TBD"."""
    slot = re.fullmatch(r"\S*\d\S*?(?::| [-–—]+) (.+)", node.value)
    is_empty_slot = bool(slot and not node.tick and slot[1] in policy.placeholders)
    return node.is_placeholder or (not node.children and (is_empty_slot or node.value in policy.placeholders))


def _identity(node: Node) -> Hashable:
    if node.identity is Identity.ID:
        return node.kind, node.key
    return node.said if node.kind.is_rewordable else node.digest


def _is_worded(node: Node) -> bool:
    kind = node.kind
    return kind.is_rewordable and not (kind.is_section or kind.is_frame or kind.is_attachment)


def _loss_kind(node: Node) -> LossKind:
    return LossKind.ITEM if node.bullet else LossKind.RECORD if node.columns is None else LossKind.ROW
