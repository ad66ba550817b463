"""What a merge decided, as data. Applying it, checking it and reporting it all read this tree."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from mow_merge.core.model.address import Address
from mow_merge.core.model.node import Node, Versions
from mow_merge.core.model.report import Action, Rule
from mow_merge.core.model.three import Side


class Ground(StrEnum):
    """The kind of reason for which one version stands and another does not."""

    RULE = "rule"
    NEWER = "newer side"
    FURTHER = "further along"
    UNIT = "belongs together"
    REMOVAL = "removal stands"
    EDIT = "edit outlives removal"
    PLACEHOLDER = "placeholder gives way"
    EVIDENCE = "evidence"
    ANSWER = "follows an answer"


class Verdict(NamedTuple):
    side: Side | None  # None means that nobody wins.
    reason: str
    ground: Ground = Ground.RULE


class Take(NamedTuple):
    """These sides' versions stand. With no side, the node goes."""

    sides: tuple[Side, ...]


class Write(NamedTuple):
    """A line stands that is made of parts from both sides."""

    line: Node


class Dispute(NamedTuple):
    """A person has to decide."""

    reason: str
    is_joint: bool = False  # The file's disputes with this reason have one cause, and take one answer.


class Ruling(NamedTuple):
    """Why an outcome is not simply the three-way rule's. It is all that the self-check accepts."""

    action: Action
    verdict: Verdict
    is_shared: bool = False  # Its siblings with the same ruling are reported with it, as one block.


class Choice(NamedTuple):
    address: Address
    rule: Rule
    versions: Versions
    outcome: Take | Write | Dispute
    ruling: Ruling | None = None
    # With children, the outcome is for the node's own text alone, and these follow in their order.
    children: "tuple[Choice, ...] | None" = None
    remarks: tuple[tuple[Action, str], ...] = ()

    @property
    def kept(self) -> tuple[Node, ...]:
        """What stands in the result. Of a dispute, that is both versions."""
        if isinstance(self.outcome, Write):
            return (self.outcome.line,)
        sides = self.outcome.sides if isinstance(self.outcome, Take) else Side
        return tuple([node for side in sides if (node := self.versions.of(side))])

    def taking(
        self, verdict: Verdict, action: Action = Action.OVERRODE, *, is_joint: bool = False
    ) -> "Choice":
        """The winner's version, or a dispute if nobody wins."""
        if verdict.side is None:
            return self.disputed(verdict.reason, is_joint=is_joint)
        return self._replace(outcome=Take((verdict.side,)), ruling=Ruling(action, verdict))

    def disputed(self, reason: str, *, is_joint: bool = False) -> "Choice":
        """A dispute about the whole node, children included."""
        return Choice(self.address, self.rule, self.versions, Dispute(reason, is_joint))

    def walk(self) -> "Iterator[Choice]":
        yield self
        for child in self.children or ():
            yield from child.walk()


class Correction(NamedTuple):
    """A derived value of the merged file is worked out anew."""

    address: Address
    rule: Rule
    old: Node
    new: Node
    source: str  # This says, for people, what it is derived from.
