"""Put decisions in the order in which they matter, for a summary or a commit's message."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from mow_merge.core.model.report import Action, Decision, Rule
from mow_merge.core.text.patterns import regex

T = TypeVar("T")

_STAMP = regex(
    r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+(?:Z|[+-]\d\d:?\d\d)?)?|\d\d:\d\d(?::\d\d)?|(?<=commit: )\W?[0-9a-f]{7,}"
)
_BY_WEIGHT = (Action.RENUMBERED, Action.MOVED, Action.OVERRODE, Action.WARNED, Action.RECOUNTED)


def by_weight(items: Iterable[T], decision_of: Callable[[T], Decision]) -> tuple[list[T], int]:
    """The notable ones that a reader should see, the weightiest first, and how many more are routine."""
    notable = [item for item in items if decision_of(item).is_notable]
    weighty = [item for item in notable if not _is_routine(decision_of(item))]
    return sorted(weighty, key=lambda item: _rank(decision_of(item))), len(notable) - len(weighty)


def routine_note(count: int) -> str:
    return f"{count} stamp{'s' * (count != 1)} or other routine value{'s' * (count != 1)} replaced"


def _rank(decision: Decision) -> tuple[int, bool, bool, bool]:
    """Agents act on numbers, paths and the position, so changes to those come first."""
    is_position = "position" in decision.where.lower()
    is_answer, is_snapshot = (decision.rule is rule for rule in (Rule.MANUAL, Rule.LAST_WRITE_WINS))
    return _BY_WEIGHT.index(decision.action), not is_position, not is_answer, not is_snapshot


def _is_routine(decision: Decision) -> bool:
    """Whether only a stamp was replaced, or the rule always keeps one side, as for a lock file."""
    is_stamp = bool(decision.lost) and _STAMP.sub("", decision.kept) == _STAMP.sub("", decision.lost)
    return decision.action is Action.OVERRODE and (is_stamp or decision.rule.keeps is not None)
