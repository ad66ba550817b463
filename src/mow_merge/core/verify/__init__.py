"""Verify: the self-check. It sees only the three inputs, the merged text and what was decided.

It shares no matching with the merge. It reads the result back and counts, and it accepts a difference
from the three-way rule only where a ruling or a correction covers that very node.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from mow_merge.core.formats.base import Format
from mow_merge.core.model.choice import Choice, Correction
from mow_merge.core.model.node import Node
from mow_merge.core.model.three import Side, Three
from mow_merge.core.text.markers import Piece, joined_text
from mow_merge.core.verify.accounts import Accounts
from mow_merge.core.verify.rulings import unfounded_corrections, unfounded_rulings
from mow_merge.errors import Unmergeable


def verify(
    documents: Three[Node],
    pieces: Sequence[Piece],
    choices: Choice,
    corrections: Sequence[Correction],
    format: Format,
) -> None:
    """Raises Unmergeable. A result with conflicts is checked twice, once settled for each side."""
    is_clean = all(isinstance(piece, str) for piece in pieces)
    for side in [Side.OURS] if is_clean else Side:
        try:
            result = format.read(joined_text(pieces, lambda hunk: hunk.of(side)))  # noqa: B023
        except Unmergeable as error:
            raise Unmergeable(f"the self-check failed: the result {error}") from None
        accounts = Accounts(documents, result, choices, corrections, side)
        problems = chain(
            unfounded_corrections(corrections, result, documents, format.policy),
            accounts.miscounted(),
            accounts.misordered(),
            unfounded_rulings(choices),
        )
        for problem in problems:
            raise Unmergeable(f"the self-check failed: {problem}")
