"""What a file's past says about two entries: whether they were once one, and which wording is the later."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from mow_merge.core.decide.wordings import FEWEST_WORDS
from mow_merge.core.formats.base import Format
from mow_merge.core.model.choice import Ground, Verdict
from mow_merge.core.model.node import Node
from mow_merge.core.model.setting import Past
from mow_merge.core.model.three import Side, Three
from mow_merge.core.text.likeness import text_likeness, words
from mow_merge.core.text.lineage import Lineage


class EntryHistory:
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
        shared = set(our_past).intersection([*their_past, *ahead])
        if is_ours_old or is_theirs_old or not shared:
            return None
        is_ours_later = not set(our_past).isdisjoint(ahead)
        if is_ours_later == (our_past[0] in their_past and our_past[0] not in ahead):
            is_one = any(self._lives_on(" ".join(one), ours, theirs) for one in shared)
            return Verdict(None, "") if is_one else None
        side = Side.OURS if is_ours_later else Side.THEIRS
        return Verdict(side, "history shows that its version is the later", Ground.NEWER)

    def _lives_on(self, shared: str, *entries: Node) -> bool:
        """Whether both entries keep a word of the text that they once shared. A mere "WIP" does not count."""
        is_telling = len(words(shared)) >= FEWEST_WORDS and shared not in self._format.policy.placeholders
        return is_telling and all(text_likeness(shared, one.value) for one in entries)

    @cached_property
    def _lineages(self) -> list[Lineage] | None:
        """Ours and theirs, each back to where the sides parted, and theirs through a rebase's later picks."""
        past = self._past()
        if not (past.ours or past.theirs):
            return None
        ours, theirs = map(self._format.text_of, self._documents.sides)
        texts = ([ours, *past.ours, past.start], [theirs, *past.theirs, past.start], [theirs, *past.ahead])
        return list(map(Lineage, texts))
