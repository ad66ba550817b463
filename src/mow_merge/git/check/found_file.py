"""One file after a merge that git finished: what a plan may still do to it, beside a person's changes."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from mow_merge.config import Policy
from mow_merge.core.merge import merge_file
from mow_merge.core.model.three import Three
from mow_merge.core.project.merge import MergedFile
from mow_merge.core.project.renumbering import stripped_lines
from mow_merge.core.text.markers import unmarked


class CannotApply(Exception):
    """The plan does not fit what a person has made of the file, or must still make of it."""


class FoundFile(NamedTuple):
    file: MergedFile
    old: str | None  # This is what git's merge gives.
    new: str | None  # This is what the plan gives.
    present: str | None
    was_asked: bool = False  # Git stopped on it.

    def is_unanswered(self) -> bool:
        is_untouched = self.present == self.old or (self.present is not None and self.present == self.new)
        return bool(self.file.conflicts) and is_untouched and not self.was_asked

    def is_stale(self) -> bool:
        """Whether it still has a line that the plan renumbers or moves away."""
        old, present, *planned = map(_lines, (self.old, self.present, self.new, *self.file.versions))
        return not self.was_asked and bool(set(old & present).difference(*planned))

    def amended(self, path: str, policy: Policy) -> str | None:
        file, old, new, present, was_asked = self
        answers = unmarked(new) if new and file.conflicts else None
        if present in (answers.sides if answers else [new]):
            return present
        if file.conflicts and is_new(file) and present is None:
            return None
        if was_asked or answers or (file.conflicts and None in file.versions.sides and not is_new(file)):
            raise CannotApply
        if present == old:
            return new
        if old is None or new is None or present is None:
            if old == new:
                return present
            raise CannotApply
        return _beside_edits(Three(old, present, new), path, policy)


def is_new(file: MergedFile) -> bool:
    return file.versions.count(None) == 2


def _beside_edits(texts: Three[str], path: str, policy: Policy) -> str:
    """The versions are git's text, the present one and the plan's."""
    both = merge_file(texts, path, policy)
    old, present, new, amended = map(_lines, (*texts, both.text))
    # A renumbered line looks like a new one, so it would come back even if somebody has deleted it.
    brings_back = bool(old - new - present) and (amended - present).total() > (present - amended).total()
    if not both.is_clean or brings_back:
        raise CannotApply
    return both.text


def _lines(text: str | None) -> Counter[str]:
    return Counter(filter(None, stripped_lines(text or "")))
