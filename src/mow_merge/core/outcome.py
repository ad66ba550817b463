"""A finished merge: its text in pieces, and its record."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Action, Conflict, Decision, Rule
from mow_merge.core.model.three import Side, Three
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

    def chosen(self, choose: Callable[[Hunk], Side | None]) -> Outcome:
        """With each hunk settled for the side chosen, if one is. What loses goes on record."""
        pieces, decisions, conflicts = [], list(self.decisions), list(self.conflicts)
        for piece in self.pieces:
            if not isinstance(piece, str) and (side := choose(shown := trimmed(piece)[1])):
                own = [one for one in conflicts if _is_within(one, piece)]
                conflicts = [one for one in conflicts if one not in own]
                where, texts = own[0].where if own else WHOLE_FILE, (shown.of(side), shown.of(side.other))
                decisions.append(Decision(where, Rule.MANUAL, Action.OVERRODE, "it was chosen", side, *texts))
                piece = piece.of(side)
            pieces.append(piece)
        is_settled = all(isinstance(piece, str) for piece in pieces)
        conflicts = [] if is_settled else conflicts or self.conflicts
        return self._replace(pieces=pieces, decisions=decisions, conflicts=conflicts)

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
