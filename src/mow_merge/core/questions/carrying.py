"""Carry an edit by hand over to a file that the project's merge has since renumbered or moved."""

from __future__ import annotations

from collections.abc import Sequence

from mow_merge.core.model.three import Side, Three
from mow_merge.core.project.merge import MergedFile
from mow_merge.core.text.markers import Piece, Style, marked, split_lines, unmarked
from mow_merge.core.text.saved_form import SavedForm, opened
from mow_merge.core.text.sequence import chunks, merge_sequences


def carried(old: str, edit: str, planned: MergedFile) -> str:
    """`edit` was made from `old`. Where it does not fit the planned text, it stands as it is."""
    before, edited = unmarked(opened(old)), unmarked(opened(edit))
    # Whoever has settled every clash has settled the numbers too, in a way of their own.
    if edit in planned.originals or (before and not edited):
        return edit
    sides = []
    for side in Side:
        due = planned.outcome.settled_for(side) if planned.outcome else planned.text or ""
        texts = (before.of(side) if before else old, edited.of(side) if edited else edit, due)
        lines = merge_sequences(Three[Sequence[str]](*(split_lines(opened(text)) for text in texts)))
        if lines is None:
            return edit
        sides.append(lines)
    stretches = (chunk.map("".join) for chunk in chunks(Three[Sequence[str]](sides[0], *sides)))
    pieces: list[Piece] = [one.ours if one.ours == one.theirs else one._replace(base="") for one in stretches]
    return SavedForm.of(edit).around(marked(pieces, Style()))
