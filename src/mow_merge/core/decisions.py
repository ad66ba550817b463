"""What a merge decided. The log, the preview and the self-check are all views of this."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from mow_merge.core.policy import Rule
from mow_merge.core.tree import Node, Side


class Action(StrEnum):
    UNITED = "united"  # both sides' additions or versions were kept
    COMBINED = "combined"  # two edits of one node were both applied
    OVERRODE = "overrode"  # something that one side wrote is not in the result
    RECOUNTED = "recounted"  # a figure was derived anew from the merged content
    WARNED = "warned"


class Decision(NamedTuple):
    """Read the fields by name: later releases may add more."""

    where: str
    rule: Rule
    action: Action
    reason: str
    winner: Side | None = None
    kept: str = ""
    lost: str = ""

    @property
    def is_notable(self) -> bool:
        """Whether a person may want to know: these merges go in the log."""
        return self.action not in (Action.UNITED, Action.COMBINED)


class Conflict(NamedTuple):
    """Read the fields by name: later releases may add more."""

    where: str
    reason: str
    base: str
    ours: str
    theirs: str


class Verdict(NamedTuple):
    side: Side | None  # None: nobody wins, so it is a conflict
    reason: str


class Ledger:
    """Collects decisions, and the values that they account for in the self-check."""

    def __init__(self, source: Callable[[Sequence[Node]], str]) -> None:
        self.decisions: list[Decision] = []
        self.explained: set[str] = set()
        self.doubled_keys: set[str] = set()  # kept in two versions on purpose
        self._source = source

    def record(
        self,
        where: str,
        rule: Rule,
        action: Action,
        verdict: Verdict,
        kept: Sequence[Node] = (),
        lost: Sequence[Node] = (),
    ) -> None:
        self.explain([*kept, *lost])
        texts = self._source(kept), self._source(lost)
        self.decisions.append(Decision(where, rule, action, verdict.reason, verdict.side, *texts))

    def note(self, where: str, rule: Rule, action: Action, reason: str) -> None:
        """Record a decision that excuses no value from the self-check."""
        self.decisions.append(Decision(where, rule, action, reason))

    def explain(self, nodes: Iterable[Node | None]) -> None:
        self.explained.update(inner.value for node in nodes if node for inner in node.walk())
