"""Which side is newer. Commit dates play no part: a squash or a rebase resets them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from mow_merge.core.decisions import Verdict
from mow_merge.core.names import Names
from mow_merge.core.policy import FilePolicy, Tie
from mow_merge.core.stamps import Span, is_ambiguous, parse_stamp
from mow_merge.core.tree import Entry, Kind, Node, Side, Three

_MILESTONE = Names(["milestone", "current milestone"])
PHASE = Names(["phase", "current phase"])
_PLAN = Names(["plan", "current plan"])
# A row's own date. Anywhere else, a field of this name is as likely to be a deadline.
_DATE_COLUMN = Names(["date"])


class Stamp(NamedTuple):
    span: Span
    name: str
    text: str


class Referee:
    """Climbs the ladder: milestone, stamps, position, and last the configured tie-break."""

    def __init__(self, documents: Three[Node], policy: FilePolicy) -> None:
        self._policy = policy
        # Read now, since later steps edit the trees.
        self._fields = documents.map(lambda document: [node for node in document.walk() if node.content])
        self._by_scope: dict[Entry, Three[list[Stamp]]] = {}

    def newer(self, enclosing: Sequence[Entry] = ()) -> Verdict:
        """The newer side for a node, given the entries around it, innermost first."""
        return (
            self.by_milestone
            or self.by_stamps(enclosing)
            or self._by_whole_file
            or self._by_position
            or self.on_tie()
        )

    def on_tie(self) -> Verdict:
        tie = self._policy.on_tie
        side = None if tie is Tie.CONFLICT else Side(tie)
        return Verdict(side, f"neither side is newer, and on-tie is {tie}")

    def by_stamps(self, enclosing: Sequence[Entry]) -> Verdict | None:
        """The later side in the innermost scope where both wrote a stamp, and they differ."""
        for entry in enclosing:
            if verdict := _later(*_written(self._stamps_in(entry))):
                return verdict
        return None

    def both_stamped(self, enclosing: Sequence[Entry]) -> bool:
        return any(all(_written(self._stamps_in(entry))) for entry in enclosing)

    @cached_property
    def milestones(self) -> Three[tuple[int, ...] | str | None]:
        """Each version's milestone: its number if it has one, else its name."""
        texts = self._first(_MILESTONE)
        return texts.map(lambda text: _version(text) or text.casefold().strip("\"' ") or None)

    @cached_property
    def by_milestone(self) -> Verdict | None:
        base = self.milestones.base
        advanced = [side for side in Side if _advanced(base, self.milestones.of(side))]
        if len(advanced) != 1 or self.milestones.of(advanced[0].other) is None:
            return None
        return Verdict(advanced[0], f"it advanced the milestone to {self._first(_MILESTONE).of(advanced[0])}")

    def warnings(self) -> Iterator[tuple[str, str]]:
        """Stamps that cannot be trusted, as (field name, problem)."""
        old = {(node.name, node.content) for node in self._fields.base}
        for side in Side:
            for node in self._fields.of(side):
                is_new = (node.name, node.content) not in old
                if is_new and node.name in self._policy.stamps and is_ambiguous(node.content):
                    problem = f"{node.content[:10]} may be day or month first, so it was ignored"
                    yield node.name, f"in {side}, {problem}; write YYYY-MM-DD"
            before, after = (
                _latest_by_name(self._file_stamps[index]) for index in (0, 1 + (side is Side.THEIRS))
            )
            for name, stamp in after.items():
                if name in before and before[name].span.is_after(stamp.span):
                    yield name, f"in {side}, it went back from {before[name].text} to {stamp.text}"

    @cached_property
    def _file_stamps(self) -> Three[list[Stamp]]:
        return self._fields.map(self._stamps)

    @cached_property
    def _by_whole_file(self) -> Verdict | None:
        stamps = self._file_stamps
        ours, theirs = _written(stamps)
        if not (ours and theirs):  # a side that wrote no stamp stands at the base's time
            ours, theirs = ours or max(stamps.ours, default=None), theirs or max(stamps.theirs, default=None)
        return _later(ours, theirs)

    @cached_property
    def _by_position(self) -> Verdict | None:
        for label, names in (("phase", PHASE), ("plan", _PLAN)):
            _, ours, theirs = self._first(names).map(
                lambda text: _version(text.rpartition("-")[2] if re.match(r"\d+-\d+\b", text) else text)
            )
            if ours != theirs and (label == "plan" or (ours and theirs)):
                return Verdict(
                    Side.OURS if ours > theirs else Side.THEIRS, f"it is further along, by {label}"
                )
        return None

    def _first(self, names: Names) -> Three[str]:
        return self._fields.map(
            lambda nodes: next((node.content for node in nodes if node.name in names), "")
        )

    def _stamps_in(self, entry: Entry) -> Three[list[Stamp]]:
        if entry not in self._by_scope:
            self._by_scope[entry] = entry.map(
                lambda node: self._stamps([node, *node.children] if node else [])
            )
        return self._by_scope[entry]

    def _stamps(self, nodes: Iterable[Node]) -> list[Stamp]:
        return [
            Stamp(span, node.name, " ".join(node.content.split())[:40].strip("\"'*_"))
            for node in nodes
            if node.content and self.is_stamp(node) and (span := parse_stamp(node.content))
        ]

    def is_stamp(self, node: Node) -> bool:
        is_column = node.kind is Kind.CELL and node.key.isdigit()
        return node.name in self._policy.stamps or (is_column and node.name in _DATE_COLUMN)


def _written(stamps: Three[list[Stamp]]) -> tuple[Stamp | None, Stamp | None]:
    """The latest stamp that each side wrote: one that the base lacks."""
    old = set(stamps.base)
    ours, theirs = (
        max((stamp for stamp in stamps.of(side) if stamp not in old), default=None) for side in Side
    )
    return ours, theirs


def _later(ours: Stamp | None, theirs: Stamp | None) -> Verdict | None:
    if ours and theirs:
        for side, late, early in ((Side.OURS, ours, theirs), (Side.THEIRS, theirs, ours)):
            if late.span.is_after(early.span):
                return Verdict(side, f"its {late.name} is later: {late.text} against {early.text}")
    return None


def _latest_by_name(stamps: list[Stamp]) -> dict[str, Stamp]:
    """Only names that stand once: a repeated one belongs to records, which come and go."""
    by_name: dict[str, list[Stamp]] = {}
    for stamp in stamps:
        by_name.setdefault(stamp.name, []).append(stamp)
    return {name: found[0] for name, found in by_name.items() if len(found) == 1}


def _version(text: str) -> tuple[int, ...]:
    found = re.search(r"\d{1,9}(?:\.\d{1,9})*", text[:80])
    numbers = [int(number) for number in found[0].split(".")] if found else []
    while len(numbers) > 1 and not numbers[-1]:
        numbers.pop()
    return tuple(numbers)


def _advanced(base: tuple[int, ...] | str | None, side: tuple[int, ...] | str | None) -> bool:
    if isinstance(base, tuple):
        return isinstance(side, tuple) and side > base
    return base is not None and side is not None and side != base
