"""What a file's past says about two entries: whether they were once one, and which wording is the later."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from mow_merge.core.formats.base import Format
from mow_merge.core.model.choice import Ground, Verdict
from mow_merge.core.model.node import Node
from mow_merge.core.model.past import Past
from mow_merge.core.model.three import Side, Three
from mow_merge.core.text.lineage import Lineage


class History:
    def __init__(self, documents: Three[Node], format: Format, past: Callable[[], Past]) -> None:
        self._documents, self._format, self._past = documents, format, past

    def verdict(self, ours: Node, theirs: Node) -> Verdict | None:
        """None if they never shared a wording. Nobody wins if each side went on from the shared one."""
        if self._lineages is None:
            return None
        (our_past, is_ours_old), (their_past, is_theirs_old), (ahead, _) = (
            lineage.wordings(self._format.source([node]))
            for lineage, node in zip(self._lineages, (ours, theirs, theirs), strict=True)
        )
        # An old entry may go through the same wordings on both sides by chance, as a status does.
        if is_ours_old or is_theirs_old or set(our_past).isdisjoint([*their_past, *ahead]):
            return None
        is_ours_later = not set(our_past).isdisjoint(ahead)
        if is_ours_later == (our_past[0] in their_past and our_past[0] not in ahead):
            return Verdict(None, "")
        side = Side.OURS if is_ours_later else Side.THEIRS
        return Verdict(side, "history shows that its version is the later", Ground.NEWER)

    @cached_property
    def _lineages(self) -> list[Lineage] | None:
        """Those of ours and of theirs go back to where the sides parted, and the third goes forward."""
        past = self._past()
        if not (past.ours or past.theirs):
            return None
        ours, theirs = map(self._format.text_of, self._documents.sides)
        texts = ([ours, *past.ours, past.start], [theirs, *past.theirs, past.start], [theirs, *past.ahead])
        return list(map(Lineage, texts))
