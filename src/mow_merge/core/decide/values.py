"""Settle two different changes to one part of a line: without a loser if possible, else on evidence."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from mow_merge.core.decide import counts, progress
from mow_merge.core.decide.context import Context
from mow_merge.core.formats.base import Part, Role
from mow_merge.core.model.choice import Ground, Verdict
from mow_merge.core.model.node import children_of, sample
from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.progress import DATE, FRACTION
from mow_merge.core.policy.scope import Scope
from mow_merge.core.text.likeness import goes_on
from mow_merge.core.text.markers import split_lines
from mow_merge.core.text.names import plain
from mow_merge.core.text.patterns import regex
from mow_merge.core.text.sequence import chunks
from mow_merge.core.text.stamps import is_day_of, parse_stamp

_COMMIT = regex(r"[\"'`]?[0-9a-f]{7,64}[\"'`]?")


class Case(NamedTuple):
    part: Part
    texts: Three[str]  # These are without their padding.
    scope: Scope
    is_literal: bool  # It is a program's value, with no wording to look into.


class MergedValue(NamedTuple):
    """With a winner, the other side's value is lost. With only a content, both edits are in it."""

    verdict: Verdict
    content: str | None = None


def merge_value(case: Case, context: Context) -> MergedValue | None:
    """None means that only the rule can settle it."""
    if case.part.role is Role.TICK:
        side = case.texts.only(lambda box: "x" in box.lower()) or case.texts.only(bool)
        return MergedValue(Verdict(side, "it has the box ticked", Ground.FURTHER))
    steps = (
        _rivals,
        _stamp,
        _stub,
        _count,
        _set,
        _by_line,
        _status if case.is_literal else _progress,
        _grown,
    )
    return next(filter(None, (step(case, context) for step in steps)), None)


def _rivals(case: Case, context: Context) -> MergedValue | None:
    if case.is_literal and case.part.name in context.policy.id_names:
        return MergedValue(Verdict(None, "the sides gave it different ids"))
    outcomes = set(map(plain, case.texts.sides))
    if len(outcomes) == 2 and any(outcomes <= set(map(plain, group)) for group in context.policy.rivals):
        return MergedValue(Verdict(None, f"{' against '.join(sorted(outcomes))} is for a person to decide"))
    return None


def _stamp(case: Case, context: Context) -> MergedValue | None:
    if case.part.name not in context.policy.stamps:
        return None
    if all(map(_COMMIT.fullmatch, case.texts.sides)):
        # Nothing orders two commit ids, so only a time beside them can decide.
        verdict = context.recency.newer(case.scope.enclosing)
        return MergedValue(verdict) if verdict.ground is not Ground.RULE else None
    is_stamp = all(map(parse_stamp, case.texts.sides))
    is_in_row = case.scope.enclosing[0].ours and case.scope.enclosing[0].ours.columns is not None
    if not is_stamp or (is_in_row and case.scope.rule is Rule.APPEND_UNION):
        return None
    for side in Side:
        if _is_of_an_old_copy(case, side, context):
            return MergedValue(Verdict(side, "it dates the status, which is from an older copy", Ground.UNIT))
        if is_day_of(case.texts.of(side.other), case.texts.of(side)):
            return MergedValue(Verdict(side, "it has a time on the same day", Ground.NEWER))
    return MergedValue(context.recency.newer(case.scope.enclosing))


def _is_of_an_old_copy(case: Case, side: Side, context: Context) -> bool:
    """Whether this side alone changed the record's status, with a stamp older than the base's.

    That is a stale export. Its old stamp must stay, or the change of status would look recent and intended.
    """
    old, own = parse_stamp(case.texts.base), parse_stamp(case.texts.of(side))
    records = case.scope.enclosing[1:2]
    if not (old and own and old.is_after(own) and records and sample(records[0]).is_keyed_record):
        return False
    names = context.policy.status_keys
    statuses = children_of(records[0]).map(lambda keys: [one.value for one in keys if one.name in names])
    return statuses.of(side.other) == statuses.base != statuses.of(side)


def _stub(case: Case, context: Context) -> MergedValue | None:
    def is_stub(text: str) -> bool:
        return not text.strip("-–—") or text in context.policy.placeholders

    side = case.texts.only(lambda text: not is_stub(text))
    if side and not case.is_literal and is_stub(case.texts.base):
        return MergedValue(Verdict(side, "the other side has only a stub", Ground.PLACEHOLDER))
    return None


def _count(case: Case, context: Context) -> MergedValue | None:
    if (
        case.part.name not in context.policy.counters
        or context.recency.eras.ours != context.recency.eras.theirs
    ):
        return None
    content = counts.with_larger_counts(case.texts, context.policy.counters)
    side = case.texts.only(lambda text: text == content) or Side.OURS
    return MergedValue(Verdict(side, "the larger count stands", Ground.FURTHER), content) if content else None


def _set(case: Case, context: Context) -> MergedValue | None:
    """A field may list ids, as in `Requirements: A-1, A-2`."""
    if case.is_literal or case.part.name not in context.policy.sets:
        return None
    lists = case.texts.map(lambda text: re.fullmatch(r"(\[?)((?:[\w.-]+(?:, *[\w.-]+)*)?)(\]?)", text))
    if not (lists.ours and lists.theirs and (lists.base or case.texts.base in context.policy.placeholders)):
        return None
    base, ours, theirs = lists.map(lambda found: re.split(r", *", found[2]) if found else [])
    kept = [id_ for id_ in dict.fromkeys(ours + theirs) if id_ not in base or (id_ in ours and id_ in theirs)]
    return MergedValue(
        Verdict(None, "it is a set"), lists.ours[1] + ", ".join(filter(None, kept)) + lists.ours[3]
    )


def _by_line(case: Case, context: Context) -> MergedValue | None:
    """Where a collection's paragraph gained lines on both sides, each line is an entry."""
    unites = case.scope.rule is Rule.APPEND_UNION and case.part.role is Role.PROSE
    if "\n" not in case.texts.base and not (unites and all("\n" in text for text in case.texts.sides)):
        return None
    merged: list[str] = []
    for chunk in chunks(case.texts.map(lambda text: tuple(split_lines(f"{text}\n")))):
        if (side := chunk.prevailing()) or (
            side := chunk.only(partial(_goes_on_from_the_other, chunk, case.texts))
        ):
            merged += chunk.of(side)
        elif unites and merged and not chunk.base and set(chunk.ours).isdisjoint(chunk.theirs):
            merged += (*chunk.ours, *chunk.theirs)
        else:
            return None
    return MergedValue(Verdict(None, "the sides edited different lines"), "".join(merged)[:-1])


def _goes_on_from_the_other(chunk: Three[Sequence[str]], texts: Three[str], lines: Sequence[str]) -> bool:
    """Whether both sides reworded the same lines alike, and these only have more after them."""
    shorter = min(chunk.sides, key=len)
    # The other side may have added the same line in another place.
    is_elsewhere = any(all(line.strip() in text for text in texts.sides) for line in lines[len(shorter) :])
    return (
        len(lines) > len(shorter) == len(chunk.base) > 0
        and lines[: len(shorter)] == shorter
        and not is_elsewhere
    )


def _grown(case: Case, context: Context) -> MergedValue | None:
    """The longer text wins if it only adds lines or sentences: "A. B. C." beats "A. B." on a base of "A."."""
    shorter, longer = sorted(case.texts.sides, key=len)
    if not (shorter.startswith(case.texts.base) and goes_on(shorter, longer)):
        return None
    # An empty value may be a choice, unless a tracker wrote it for a field that nobody had filled in.
    is_text = bool(shorter) or (context.policy.progress and case.is_literal)
    return MergedValue(Verdict(None, "one side's text goes on from the other's"), longer) if is_text else None


def _status(case: Case, context: Context) -> MergedValue | None:
    if not (context.policy.progress and case.scope.is_among(context.policy.status_keys)) or case.scope.is_own:
        return None
    is_reopened = progress.went_back(case.texts, context.progress)
    side = None if is_reopened else progress.higher_status(case.texts, context.progress)
    return MergedValue(Verdict(side, "its status is further along", Ground.FURTHER)) if side else None


def _progress(case: Case, context: Context) -> MergedValue | None:
    is_whole_file = case.scope.keys is None and not context.format.has_sections
    if not context.policy.progress or is_whole_file:
        return None
    if all(re.fullmatch(DATE, text) for text in case.texts.sides):
        side = progress.later_date(case.texts) if context.progress.is_finished(case.part.name) else None
        return MergedValue(Verdict(side, "it finished later", Ground.NEWER)) if side else None
    texts = case.texts
    if progress.went_back(texts, context.progress):
        if not context.derived_lines().issuperset(case.scope.enclosing[0].sides):
            return None
        # Which count stands does not matter, since it is worked out anew.
        texts = texts._replace(base=re.sub(FRACTION, "", texts.base))
    if found := progress.further(texts, context.progress):
        return MergedValue(Verdict(found[0], "it is further along", Ground.FURTHER), found[1])
    merged = progress.combined(case.texts, context.progress) if case.texts.base else None
    reason = "one side recorded progress, the other reworded it"
    return None if merged is None else MergedValue(Verdict(None, reason), merged)
