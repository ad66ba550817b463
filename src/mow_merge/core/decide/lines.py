"""Merge a node's own text, part by part."""

from __future__ import annotations

from collections.abc import Sequence

from mow_merge.core.decide import counts, sameness
from mow_merge.core.decide.context import BOTH_CHANGED, Context, plainly
from mow_merge.core.decide.recency import Stamp, later
from mow_merge.core.decide.values import Case, MergedValue, merge_value
from mow_merge.core.formats.base import Part, Role
from mow_merge.core.match.entry import Entry
from mow_merge.core.model.choice import Choice, Dispute, Ground, Ruling, Take, Verdict, Write
from mow_merge.core.model.ids import version_in
from mow_merge.core.model.node import Versions, sample
from mow_merge.core.model.report import Action, Rule
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.progress import is_figure
from mow_merge.core.text.likeness import words

Column = Three[Part]  # One part, in its three versions.


def choose_line(entry: Entry, context: Context) -> Choice:
    choice = _by_its_text(entry, context)
    is_open = isinstance(choice.outcome, Dispute) and entry.scope.rule is not Rule.MANUAL
    verdict = _by_counting(entry, context) if is_open else None
    return plainly(entry).taking(verdict) if verdict else choice


def _by_counting(entry: Entry, context: Context) -> Verdict | None:
    """If the project's files confirm only one side's count, as in "3 plans", that side wins."""
    side = entry.versions.only(lambda node: node and context.matches_files(node))
    if side is None or not all(entry.versions.sides):
        return None
    said = entry.versions.map(
        lambda node: set(words(" ".join(context.progress.wording(node.value if node else ""))))
    )
    has_own_words = said.of(side.other) - said.of(side) - said.base
    return None if has_own_words else Verdict(side, "the files bear out its count", Ground.EVIDENCE)


def _by_its_text(entry: Entry, context: Context) -> Choice:
    versions = entry.versions
    said = versions.map(lambda node: node and (node.kind.family, node.said))
    if said.ours == said.theirs:
        return plainly(entry, versions.map(lambda node: node and node.text).prevailing() or Side.OURS)
    if side := said.prevailing():
        return plainly(entry, side)
    if verdict := _of_generated(entry, context) or _of_anchor_link(entry, context):
        return plainly(entry).taking(verdict)
    if sample(versions).kind.is_section and len({node and node.name for node in versions.sides}) == 1:
        # Of "## Notes" and "### Notes" the first wins, since the second would join the section above it.
        highest = min(node.depth for node in versions.sides if node)
        side = versions.only(lambda node: node and node.depth == highest)
        return plainly(entry).taking(Verdict(side, "the sides put it at different levels"), Action.COMBINED)
    if sameness.is_replaced_by_both(entry, context):
        versions = versions._replace(base=None)  # The base's tick was for other work.
    parts = context.format.split(versions)
    if parts is None or not (parts.ours and parts.theirs):
        is_value = not (sample(versions).kind.is_frame or sample(versions).kind.is_rewordable)
        return plainly(entry).taking(context.by_rule(entry.scope) if is_value else BOTH_CHANGED)
    base = parts.base or [part._replace(text="", value="") for part in parts.ours]
    return _Line(entry, versions, list(map(Three, base, parts.ours, parts.theirs)), context).choice()


def _of_generated(entry: Entry, context: Context) -> Verdict | None:
    """Nobody's words are lost with a paragraph that a program writes anew on each run."""
    names = dict(context.policy.generated)
    if not all(node.key in names for node in entry.versions if node):
        return None
    stamps = (node and Stamp.read(node.name, node.content) for node in entry.versions.sides)
    return later(*stamps) or context.recency.on_tie()


def _of_anchor_link(entry: Entry, context: Context) -> Verdict | None:
    """The link of "Unreleased" compares with the latest release."""
    _, ours, theirs = entry.versions
    if not (ours and theirs and ours.content and ours.name in context.policy.anchors):
        return None
    our_version, their_version = version_in(ours.content), version_in(theirs.content)
    if not (our_version and their_version) or our_version == their_version:
        return None
    return Verdict(
        Side.OURS if our_version > their_version else Side.THEIRS, "its release is later", Ground.FURTHER
    )


class _Line:
    def __init__(self, entry: Entry, versions: Versions, columns: list[Column], context: Context) -> None:
        self._entry = entry
        self._versions = versions
        self._columns = columns
        self._context = context
        self._is_row = sample(versions).columns is not None and not sample(versions).content
        # The spaces around a JSON string's words are a part of its value. Those in a cell are padding.
        self._is_literal = sample(versions).kind.is_scalar and not context.format.has_sections

    def choice(self) -> Choice:
        clashing = [column for column in self._columns if _changer(column) is None]
        values = {column: self._merged_value(column) for column in clashing}
        open_ones = [column for column in clashing if values[column] is None]
        if any(column.ours.role is Role.PROSE for column in open_ones):
            return self._rewordings(open_ones)
        if open_ones:
            verdict = self._winner(open_ones)
            if verdict.side is None:
                return plainly(self._entry).disputed(verdict.reason)
            values |= dict.fromkeys(self._unit(open_ones), MergedValue(verdict))
        return self._joined({column: found for column, found in values.items() if found})

    def _merged_value(self, column: Column) -> MergedValue | None:
        case = Case(column.ours, column.map(self._content), self._entry.scope, self._is_literal)
        return merge_value(case, self._context)

    def _content(self, part: Part) -> str:
        return part.text if self._is_literal else part.text.strip()

    def _merged(self, column: Column, value: MergedValue | None) -> Part:
        if value is None:
            return column.of(_changer(column) or Side.OURS)
        part, content = column.of(value.verdict.side or Side.OURS), value.content
        if content is None:
            return part
        # A side's own part is taken whole, so that `true` does not become the string "true".
        if same := next((one for one in (part, *column.sides) if self._content(one) == content), None):
            return same
        return part._replace(text=content, value=content) if self._is_literal else part.holding(content)

    def _rewordings(self, columns: list[Column]) -> Choice:
        choice, scope = plainly(self._entry), self._entry.scope
        texts = columns[0].map(lambda part: part.value)
        is_entry = sample(self._versions).kind.is_entry and sample(self._versions).tick is None
        if scope.rule is Rule.APPEND_UNION and is_entry and sameness.may_both_stay(texts):
            verdict = Verdict(None, "each side worded it differently, so both versions stay")
            return choice._replace(outcome=Take(tuple(Side)), ruling=Ruling(Action.UNITED, verdict))
        verdict = self._context.by_rule(scope)
        # Under append-union, a provably later paragraph replaces the other, but two list entries conflict.
        is_superseded = not sample(self._versions).kind.is_entry and verdict.ground is not Ground.RULE
        return choice.taking(
            verdict if is_superseded or scope.rule is not Rule.APPEND_UNION else BOTH_CHANGED
        )

    def _winner(self, clashing: list[Column]) -> Verdict:
        context, scope = self._context, self._entry.scope
        if not (self._is_row and scope.rule is Rule.APPEND_UNION):
            return context.by_rule(scope)
        if not self._versions.base and any(map(self._is_worded_differently, clashing)):
            return Verdict(None, "the sides wrote different rows under one id")
        return self._further_row() or self._later_row() or context.by_rule(scope)

    def _is_worded_differently(self, column: Column) -> bool:
        policy, wording = self._context.policy, self._context.progress.wording
        if column.ours.name in policy.status_keys or column.ours.name in policy.stamps:
            return False
        ours, theirs = ([] if is_figure(part.value) else wording(part.value) for part in column.sides)
        return ours != theirs

    def _further_row(self) -> Verdict | None:
        """Finished work stays finished, however late the other side reported on it."""
        progress, eras = self._context.progress, self._context.recency.eras
        for column in self._columns if eras.ours == eras.theirs else ():
            texts = column.map(lambda part: part.value)
            is_status = column.ours.name in self._context.policy.status_keys and not progress.is_finished(
                texts.base
            )
            if side := counts.larger_fraction(texts) or (
                texts.only(progress.is_finished) if is_status else None
            ):
                return Verdict(side, "it is further along", Ground.FURTHER)
        return None

    def _later_row(self) -> Verdict | None:
        for column in self._columns:
            name = column.ours.name
            # In a row, a date says when it was written. As a field, it is as likely to be a deadline.
            is_dated = name in self._context.policy.stamps or name.casefold() == "date"
            if is_dated and (verdict := later(*(Stamp.read(name, part.value) for part in column.sides))):
                return verdict
        return None

    def _unit(self, clashing: list[Column]) -> list[Column]:
        """A row is one report, so its figures and statuses come from one side. Its notes are merged."""
        if not self._is_row:
            return clashing
        return [*clashing, *(one for one in self._columns if all(len(words(part.value)) < 4 for part in one))]

    def _joined(self, values: dict[Column, MergedValue]) -> Choice:
        choice = plainly(self._entry)
        for verdict, content in values.values():
            if verdict.side is None and content is None:
                return choice.disputed(verdict.reason)
        parts = [self._merged(column, values.get(column)) for column in self._columns]
        verdicts = [value.verdict for value in values.values()]
        verdicts.sort(key=lambda verdict: verdict.side is None)
        verdict = verdicts[0] if verdicts else Verdict(None, "the sides edited different parts of it")
        ruling = Ruling(Action.OVERRODE if verdict.side else Action.COMBINED, verdict)
        for side in Side:
            if self._are_those_of(side, parts):
                return choice._replace(outcome=Take((side,)), ruling=ruling)
        return choice._replace(outcome=Write(self._context.format.join(self._versions, parts)), ruling=ruling)

    def _are_those_of(self, side: Side, parts: Sequence[Part]) -> bool:
        return [column.of(side).value for column in self._columns] == [part.value for part in parts]


def _changer(column: Column) -> Side | None:
    if column.ours.value == column.theirs.value:
        return column.map(lambda part: part.text).prevailing() or Side.OURS
    return column.map(lambda part: part.value).prevailing()
