"""What a person may answer to a clash."""

from collections.abc import Iterable
from typing import NamedTuple

from mow_merge.core.model.report import Action, Decision, Rule
from mow_merge.core.model.three import Side
from mow_merge.core.text.markers import Hunk, narrowed, settled, trimmed


class Written(NamedTuple):
    """A text that stands in place of both sides."""

    text: str


Answer = Side | Written


def both(hunk: Hunk) -> Written:
    """Ours and then theirs, with the lines that they start and end with only once."""
    return Written(settled(narrowed(hunk, split=False), lambda part: part.ours + part.theirs))


def answered(piece: Hunk, answer: Answer) -> str:
    """An answer is about the hunk as it is shown, without the lines that no side changed."""
    before, hunk, after = trimmed(piece)
    return before + (answer.text if isinstance(answer, Written) else hunk.of(answer)) + after


def recorded(where: str, hunk: Hunk, answer: Answer) -> Decision:
    if isinstance(answer, Side):
        texts = hunk.of(answer), hunk.of(answer.other)
        return Decision(where, Rule.MANUAL, Action.OVERRODE, "it was chosen", answer, *texts)
    if answer == both(hunk):
        return Decision(where, Rule.MANUAL, Action.UNITED, "both were chosen", None, answer.text)
    lost = hunk.ours + hunk.theirs
    return Decision(where, Rule.MANUAL, Action.OVERRODE, "it was edited by hand", None, answer.text, lost)


def recalled(hunk: Hunk, decisions: Iterable[Decision]) -> Answer | None:
    """The answer to this hunk that one of the decisions records."""
    answers = ((one, one.winner or Written(one.kept)) for one in decisions)
    return next((answer for one, answer in answers if recorded(one.where, hunk, answer) == one), None)
