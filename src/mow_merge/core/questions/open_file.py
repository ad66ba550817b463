"""A file at a stop: the tool's merge of it, what a person has made of that so far, and what is still open."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from mow_merge.core.merge import outcome_of
from mow_merge.core.model.report import Action, Decision, Rule
from mow_merge.core.model.three import Side, Three, or_empty
from mow_merge.core.policy.project_policy import ProjectPolicy, policy_for
from mow_merge.core.project.merge import MergedFile
from mow_merge.core.questions.clashes import Clash, Extent, clashes_in, hunks_of
from mow_merge.core.text.markers import (
    Hunk,
    Piece,
    Style,
    as_shown,
    joined_text,
    marked,
    narrowed,
    split_lines,
    unmarked,
    with_markers,
)
from mow_merge.core.text.patterns import regex
from mow_merge.core.text.saved_form import SavedForm, opened
from mow_merge.core.text.sequence import chunks, merge_sequences

_OPENER = regex(r"(?m)^(<{7,})(?: (.*))?\n")
_BLOCK = regex(r"(?ms)<(<{6,})(?: [^\n]*)?\n(?:(?!^<\1).)*?^>{7,}(?: [^\n]*)?\n")


class Option(StrEnum):
    OURS = "ours"
    THEIRS = "theirs"
    BOTH = "both"

    @property
    def side(self) -> Side:
        """Where only one version can stand in a place, `both` leaves ours there."""
        return Side.THEIRS if self is Option.THEIRS else Side.OURS


class Written(NamedTuple):
    """A text that stands in place of both sides."""

    text: str


Answer = Option | Written


class Part(NamedTuple):
    """What is still open of a clash: one pair of markers, or the whole file."""

    clash: Clash
    texts: Three[str]
    line: int | None = None
    span: tuple[int, int] | None = None  # These are the markers' place in the text, if it has any.


class OpenFile(NamedTuple):
    path: str
    merged: MergedFile
    text: str | None
    style: Style
    is_edited: bool  # The text is not simply what git or the tool left.
    clashes: list[Clash]  # All of the merge's, answered or not, so that an answer changes no other's id.
    parts: list[Part]
    rejected: str = ""  # An earlier answer turned down this document of theirs, and kept ours whole.

    @classmethod
    def untouched(cls, path: str, merged: MergedFile, policy: ProjectPolicy, style: Style) -> OpenFile:
        clashes = clashes_in(path, merged, policy)
        if clashes and clashes[0].extent is Extent.FILE:
            part = Part(clashes[0], _at_issue(clashes[0], merged))
            return cls(path, merged, merged.text, style, False, clashes, [part])
        text = merged.outcome.marked(style) if merged.outcome and clashes else merged.text
        return cls(path, merged, None, style, False, clashes, []).holding(text)

    @classmethod
    def finished(cls, path: str, merged: MergedFile, text: str | None, policy: ProjectPolicy) -> OpenFile:
        """A resolution that is to be judged as it is."""
        return cls(path, merged, text, Style(), True, clashes_in(path, merged, policy), [])

    @classmethod
    def edited(
        cls, path: str, merged: MergedFile, text: str | None, policy: ProjectPolicy, style: Style
    ) -> OpenFile:
        file = cls.finished(path, merged, text, policy)._replace(style=style).holding(text)
        labels = {found[2] for found in _OPENER.finditer(opened(text or ""))}
        is_own = "ours" in labels and any(part.clash in file.clashes for part in file.parts)
        sides = unmarked(text) if text and file.parts and not is_own else None
        if sides is None:
            return file
        # These are git's markers, so the tool has yet to see what they hold. The edits are in both sides.
        again = outcome_of(sides._replace(base=merged.versions.base or ""), path, policy_for(policy, path))
        return file.holding(again.marked(style))

    @property
    def is_renumbered(self) -> bool:
        return any(one.action is Action.RENUMBERED for one in self.merged.decisions)

    def holding(self, text: str | None) -> OpenFile:
        return self._replace(text=text, parts=list(self._parts_in(opened(text or ""), self.style)))

    def answered(self, answers: Mapping[Part, Answer]) -> tuple[OpenFile, list[Decision]]:
        """Only the markers are replaced, so an edit beside them stays."""
        own = [(part, answers[part]) for part in self.parts if part in answers]
        decisions = [_recorded(part, answer, self.is_edited) for part, answer in own]
        text = opened(self.text or "")
        for part, answer in reversed(own):
            is_exact = part.clash.extent is Extent.DOCUMENT and not self.is_edited
            stays = isinstance(answer, Option) and part.clash.texts.of(answer.side) is not None
            if part.clash.rival and (stays or answer is Option.BOTH):
                return self._replace(parts=[]), decisions
            if isinstance(answer, Option) and (is_exact or part.span is None):
                return self._replace(text=part.clash.texts.of(answer.side), parts=[]), decisions
            start, end = part.span or (0, len(text))
            text = text[:start] + _text_of(part, answer) + text[end:]
        saved_form = SavedForm.of(self.text or "")
        if self.merged.outcome and not self.is_edited:
            saved_form = self.merged.outcome.saved_form  # The last marker needed a line end.
        return self.holding(saved_form.around(text)) if own else self, decisions

    def _parts_in(self, text: str, style: Style) -> Iterator[Part]:
        waiting, end = list(self._blocks(style)), 0
        # A document may quote markers, or have kept those of an earlier merge.
        inherited = opened(
            self.merged.outcome.text_for(Side.OURS) if self.merged.outcome else self.merged.text or ""
        )
        for opener in _OPENER.finditer(text):
            start = opener.start()
            if start < end:
                continue
            known = next(
                (one for one in waiting if text.startswith(with_markers(one[1], style), start)), None
            )
            found = _BLOCK.match(text, start)
            if known:
                hunk, end = known[1], start + len(with_markers(known[1], style))
            elif found and found[0] not in inherited and (edited := unmarked(found[0])):
                hunk, end = edited, found.end()
                known = next((one for one in waiting if _share_a_side(one[1], edited)), None)
            else:
                continue
            line = text.count("\n", 0, start) + 1
            if known:
                waiting.remove(known)
            clash = known[0] if known else self._own_clash(hunk, line)
            yield Part(clash, hunk, line, (start, end))

    def _blocks(self, style: Style) -> Iterator[tuple[Clash, Hunk]]:
        """What each pair of markers holds in the tool's own text."""
        outcome, marked = self.merged.outcome, [one for one in self.clashes if one.extent is not Extent.FILE]
        for clash, hunk in zip(marked, hunks_of(outcome) if outcome else (), strict=False):
            parts = as_shown(hunk, style, split=bool(outcome and outcome.splits_hunks))
            yield from ((clash, part) for part in parts if not isinstance(part, str))

    def _own_clash(self, hunk: Hunk, line: int) -> Clash:
        return Clash(self.path, f"line {line}", "both sides changed it", Extent.PASSAGE, Three(*hunk))


def _at_issue(clash: Clash, merged: MergedFile) -> Hunk:
    """Where the file stays whatever the answer, these are the lines that the answers differ in."""
    texts = or_empty(clash.texts)
    if None in clash.texts.sides or clash.has_two_documents:
        return texts
    if texts.ours == texts.theirs:
        texts = or_empty(merged.versions)
    hunks = [one for one in narrowed(texts.map(opened), split=True) if not isinstance(one, str)]
    return Three("", *("".join(hunk.of(side) for hunk in hunks) for side in Side))


def _share_a_side(one: Hunk, other: Hunk) -> bool:
    return any(text and text == twin for text, twin in zip(one.sides, other.sides, strict=True))


def _text_of(part: Part, answer: Answer) -> str:
    if isinstance(answer, Written):
        return answer.text
    if answer is Option.BOTH:
        # The lines that both start and end with stand only once.
        return joined_text(narrowed(part.texts, split=False), lambda hunk: hunk.ours + hunk.theirs)
    return part.texts.of(answer.side)


def _recorded(part: Part, answer: Answer, is_edited: bool) -> Decision:
    where, kept = part.clash.where, _text_of(part, answer)
    if isinstance(answer, Written):
        lost = "".join(part.texts.sides)
        return Decision(where, Rule.MANUAL, Action.OVERRODE, "it was edited by hand", None, kept, lost)
    if answer is Option.BOTH:
        return Decision(where, Rule.MANUAL, Action.UNITED, "both were chosen", None, kept)
    texts = part.texts
    if part.clash.extent is Extent.DOCUMENT and not is_edited:
        texts = or_empty(part.clash.texts)
    elif part.span is None and part.clash.texts.ours == part.clash.texts.theirs:
        return Decision(where, Rule.MANUAL, Action.UNITED, "it was kept as merged")
    side = answer.side
    return Decision(
        where, Rule.MANUAL, Action.OVERRODE, "it was chosen", side, texts.of(side), texts.of(side.other)
    )


def carried(old: str, edit: str, planned: MergedFile) -> str:
    """`edit` was made from `old`. Where it does not fit the planned text, it stands as it is."""
    before, edited = unmarked(opened(old)), unmarked(opened(edit))
    # Whoever has settled every clash has settled the numbers too, in a way of their own.
    if edit in planned.originals or (before and not edited):
        return edit
    sides = []
    for side in Side:
        due = planned.outcome.text_for(side) if planned.outcome else planned.text or ""
        texts = (before.of(side) if before else old, edited.of(side) if edited else edit, due)
        lines = merge_sequences(Three[Sequence[str]](*(split_lines(opened(text)) for text in texts)))
        if lines is None:
            return edit
        sides.append(lines)
    stretches = (chunk.map("".join) for chunk in chunks(Three[Sequence[str]](sides[0], *sides)))
    pieces: list[Piece] = [one.ours if one.ours == one.theirs else one._replace(base="") for one in stretches]
    return SavedForm.of(edit).around(marked(pieces, Style()))
