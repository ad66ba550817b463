"""A finished merge: its text in pieces, and its record."""

from collections.abc import Callable
from typing import NamedTuple

from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Conflict, Decision
from mow_merge.core.model.three import Side, Three
from mow_merge.core.text.markers import Piece, Style, joined_text, line_merge, marked
from mow_merge.core.text.saved_form import SavedForm, opened


class Outcome(NamedTuple):
    pieces: list[Piece]
    decisions: list[Decision]
    conflicts: list[Conflict]
    saved_form: SavedForm
    splits_hunks: bool = False
    is_whole: bool = False  # The sides' documents are rivals, of which no parts may be blended.
    joint_reasons: frozenset[str] = frozenset()  # The conflicts that share one of these take one answer.

    @property
    def is_notable(self) -> bool:
        return any(decision.is_notable for decision in self.decisions)

    def text_for(self, side: Side) -> str:
        return self.saved_form.around(joined_text(self.pieces, lambda hunk: hunk.of(side)))

    def marked(self, style: Style) -> str:
        """The merged text, with markers around any conflicts."""
        ends_in_hunk = bool(self.pieces) and not isinstance(self.pieces[-1], str)
        saved_form = self.saved_form._replace(has_final_newline=True) if ends_in_hunk else self.saved_form
        return saved_form.around(marked(self.pieces, style, split=self.splits_hunks))


def refused(texts: Three[str], reason: str, is_readable: Callable[[str], bool]) -> Outcome:
    """The outcome for versions that cannot be merged by structure.

    They are merged by line if either choice then leaves a readable file. Otherwise one must stand whole.
    """
    conflicts, plain = [Conflict(WHOLE_FILE, reason, *texts)], texts.map(opened)
    if all(map(is_readable, texts.sides)):
        pieces = line_merge(plain)
        if all(isinstance(piece, str) for piece in pieces):
            # A conflicted file without markers looks finished, so they go around what theirs would change.
            merged = "".join(map(str, pieces))
            pieces = [plain if merged == plain.ours else plain._replace(theirs=merged)]
        by_line = Outcome(pieces, [], conflicts, SavedForm.merged(texts), splits_hunks=True)
        if all(is_readable(by_line.text_for(side)) for side in Side):
            return by_line
    return Outcome([plain], [], conflicts, SavedForm.merged(texts), is_whole=True)
