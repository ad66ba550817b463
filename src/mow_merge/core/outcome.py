"""A finished merge: its text in pieces, and its record."""

from collections.abc import Callable
from typing import NamedTuple

from mow_merge.core.answers import Answer, answered, recorded
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Conflict, Decision
from mow_merge.core.model.three import Three
from mow_merge.core.text.markers import Hunk, Piece, Style, marked, trimmed
from mow_merge.core.text.saved_form import SavedForm, opened


class Outcome(NamedTuple):
    pieces: list[Piece]
    decisions: list[Decision]
    conflicts: list[Conflict]
    saved_form: SavedForm
    splits_hunks: bool

    @property
    def is_notable(self) -> bool:
        return any(decision.is_notable for decision in self.decisions)

    @property
    def hunks(self) -> dict[int, Hunk]:
        """The open hunks, by their place among the pieces."""
        return {index: piece for index, piece in enumerate(self.pieces) if not isinstance(piece, str)}

    def conflict_at(self, index: int) -> Conflict:
        piece = self.hunks[index]
        unnamed = Conflict(WHOLE_FILE, "both sides changed it", *piece)
        return next((one for one in self.conflicts if _is_within(one, piece)), unnamed)

    def chosen(self, choose: Callable[[Hunk], Answer | None]) -> "Outcome":
        """With each hunk settled by the answer to it, if there is one."""
        outcome = self
        for index, piece in self.hunks.items():
            if answer := choose(trimmed(piece)[1]):
                outcome = outcome.with_answer(index, answer)
        return outcome

    def with_answer(self, index: int, answer: Answer) -> "Outcome":
        """With one hunk settled. What loses goes on record."""
        others = self.hunks
        piece = others.pop(index)
        decision = recorded(self.conflict_at(index).where, trimmed(piece)[1], answer)
        conflicts = [one for one in self.conflicts if not _is_within(one, piece)] or self.conflicts
        return self._replace(
            pieces=[*self.pieces[:index], answered(piece, answer), *self.pieces[index + 1 :]],
            decisions=[*self.decisions, decision],
            conflicts=conflicts if others else [],
        )

    def with_remark(self, index: int, remark: str) -> "Outcome":
        """With more said about why a hunk stays open."""
        old = self.conflict_at(index)
        new = old._replace(reason=f"{old.reason}; {remark}")
        return self._replace(conflicts=[new if one == old else one for one in self.conflicts])

    def marked(self, style: Style) -> str:
        """The merged text, with markers around any conflicts."""
        ends_in_hunk = bool(self.pieces) and not isinstance(self.pieces[-1], str)
        saved_form = self.saved_form._replace(has_final_newline=True) if ends_in_hunk else self.saved_form
        return saved_form.around(marked(self.pieces, style, split=self.splits_hunks))


def refused(texts: Three[str], reason: str) -> Outcome:
    """The outcome for versions that cannot be merged by structure: all that differs is one conflict."""
    conflict = Conflict(WHOLE_FILE, reason, *texts)
    return Outcome([texts.map(opened)], [], [conflict], SavedForm.merged(texts), splits_hunks=True)


def _is_within(conflict: Conflict, hunk: Hunk) -> bool:
    return conflict.ours in hunk.ours and conflict.theirs in hunk.theirs
