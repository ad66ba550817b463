"""Settle two different changes to one value: without a loser if possible, else by the rule."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mow_merge.core.decisions import Action, Verdict
from mow_merge.core.markers import split_lines
from mow_merge.core.names import Names, plain
from mow_merge.core.newer import Referee
from mow_merge.core.policy import FilePolicy, Rule
from mow_merge.core.progress import (
    Progress,
    later_date,
    with_larger_counts,
    with_merged_total,
    without_numbers,
)
from mow_merge.core.scope import Scope
from mow_merge.core.sequence import merge_sequences
from mow_merge.core.stamps import parse_stamp
from mow_merge.core.tree import Entry, Kind, Node, Side, Three, children_of, sample

_STATUS_KEYS = Names(["status", "state"])


class Settlement(NamedTuple):
    verdict: Verdict
    content: str | None = None  # a new value; without one, the winner's node stands
    action: Action = Action.OVERRODE


class _Case(NamedTuple):
    node: Node
    contents: Three[str]
    scope: Scope


class Arbiter:
    def __init__(self, policy: FilePolicy, referee: Referee, progress: Progress) -> None:
        self._policy = policy
        self._referee = referee
        self._progress = progress

    def settle(self, entry: Entry, scope: Scope) -> Settlement:
        assert entry.ours
        assert entry.theirs
        case = _Case(sample(entry), entry.map(lambda node: node.content if node else ""), scope)
        steps: Sequence[Callable[[_Case], Settlement | None]] = ()
        if entry.ours.kind is entry.theirs.kind is Kind.SCALAR:
            steps = (self._identity, self._rivals, self._stamp, self._status, self._by_line)
        elif entry.ours.kind is Kind.BLOCK:
            steps = (self._by_line,)
        elif entry.ours.kind is Kind.BOX:
            steps = (self._tick,)
        elif entry.ours.kind in (Kind.CELL, Kind.PROSE):
            steps = (self._rivals, self._same_words, self._stamp, self._stub, self._count, self._set)
            steps += (self._by_line, self._extension, self._further)
        for step in steps:
            if settlement := step(case):
                return settlement
        return Settlement(self.by_rule(case.node, scope))

    def by_rule(self, node: Node, scope: Scope) -> Verdict:
        if scope.rule is Rule.APPEND_UNION and node.kind not in (Kind.PROSE, Kind.HEADER):
            return self._referee.newer(scope.enclosing)
        if scope.rule is Rule.LAST_WRITE_WINS:
            return self._referee.newer(scope.enclosing)
        if scope.newer_wins and self._referee.both_stamped(scope.enclosing[1:]):
            return self._referee.by_stamps(scope.enclosing[1:]) or self._referee.on_tie()
        return Verdict(None, "both sides changed it")

    def later_row(self, cells: Entry, scope: Scope) -> Verdict | None:
        """A row with a date column is one report, so the later one stands whole."""
        parts = [part for version in children_of(cells) for part in version]
        if scope.rule is Rule.APPEND_UNION and all(part.kind is Kind.CELL for part in parts):
            return self._referee.by_stamps([cells])
        return None

    def _identity(self, case: _Case) -> Settlement | None:
        if case.node.name in self._policy.id_keys:
            return Settlement(Verdict(None, "the sides gave it different ids"))
        return None

    def _rivals(self, case: _Case) -> Settlement | None:
        outcomes = {plain(case.contents.ours), plain(case.contents.theirs)}
        if len(outcomes) < 2 or not any(outcomes <= set(map(plain, group)) for group in self._policy.rivals):
            return None
        return Settlement(Verdict(None, f"{' against '.join(sorted(outcomes))} is for a person to decide"))

    def _same_words(self, case: _Case) -> Settlement | None:
        _, ours, theirs = case.contents.map(
            lambda text: [word.casefold().strip("()*_,.:;") for word in text.split()]
        )
        if ours != theirs:
            return None
        return _combined(max(case.contents[1:]), "both sides wrote the same words")

    def _stamp(self, case: _Case) -> Settlement | None:
        if self._referee.is_stamp(case.node) and all(map(parse_stamp, case.contents[1:])):
            return Settlement(self._referee.newer(case.scope.enclosing))
        return None

    def _status(self, case: _Case) -> Settlement | None:
        if not (self._policy.progress and case.node.name in _STATUS_KEYS) or case.scope.is_own:
            return None
        _, ours, theirs = case.contents.map(self._progress.rank)
        if ours is None or theirs is None or ours == theirs:
            return None
        return Settlement(Verdict(Side.OURS if ours > theirs else Side.THEIRS, "its status is further along"))

    def _tick(self, case: _Case) -> Settlement:
        marks = case.contents.map(lambda box: ("", "[ ]", "[x]").index(box.lower().strip()))
        return Settlement(
            Verdict(Side.OURS if marks.ours > marks.theirs else Side.THEIRS, "it has the box ticked")
        )

    def _stub(self, case: _Case) -> Settlement | None:
        stubs = case.contents.map(lambda text: not plain(text) or text in self._policy.placeholders)
        is_progress_cell = self._policy.progress and case.node.key.isdigit()
        if (stubs.base or is_progress_cell) and stubs.ours != stubs.theirs:
            return Settlement(
                Verdict(Side.THEIRS if stubs.ours else Side.OURS, "the other side has only a stub")
            )
        return None

    def _count(self, case: _Case) -> Settlement | None:
        """Counts of finished work only grow, so the larger is right or, at worst, too low."""
        _, ours, theirs = case.contents
        milestones = self._referee.milestones
        is_counter = case.node.name in self._policy.counters
        if not (is_counter or case.scope.rule is Rule.APPEND_UNION) or milestones.ours != milestones.theirs:
            return None
        if without_numbers(ours) != without_numbers(theirs) or case.node.kind is not Kind.CELL:
            return None
        if side := self._progress.larger_count(case.contents):
            return Settlement(Verdict(side, "its count is larger"), with_merged_total(case.contents, side))
        if is_counter and (content := with_larger_counts(case.contents)):
            side = next((side for side in Side if case.contents.of(side) == content), None)
            return Settlement(Verdict(side, "the larger count stands"), content)
        return None

    def _set(self, case: _Case) -> Settlement | None:
        """A field that lists ids, as in `Requirements: A-1, A-2`."""
        lists = case.contents.map(lambda text: re.fullmatch(r"(\[?)((?:[\w.-]+(?:, *[\w.-]+)*)?)(\]?)", text))
        if case.node.name not in self._policy.sets or not (lists.ours and lists.theirs):
            return None
        base, ours, theirs = lists.map(lambda found: re.split(r", *", found[2]) if found else [])
        if not lists.base and case.contents.base not in self._policy.placeholders:
            return None
        kept = [
            id_ for id_ in dict.fromkeys(ours + theirs) if id_ not in base or (id_ in ours and id_ in theirs)
        ]
        return _combined(lists.ours[1] + ", ".join(filter(None, kept)) + lists.ours[3], "it is a set")

    def _by_line(self, case: _Case) -> Settlement | None:
        if "\n" not in case.contents.base:
            return None
        merged = merge_sequences(case.contents.map(lambda text: split_lines(f"{text}\n")))
        return None if merged is None else _combined("".join(merged)[:-1], "the sides edited different lines")

    def _extension(self, case: _Case) -> Settlement | None:
        """One side made the other's edit and then wrote on."""
        if case.scope.rule is Rule.APPEND_UNION and case.node.kind is Kind.CELL:
            return None  # "Ready" is no earlier stage of "Ready to plan"
        tokens = case.contents.map(lambda text: [token.rstrip(".,;") for token in text.split()])
        for side in Side:
            short = tokens.of(side.other)
            if short and tokens.of(side)[: len(short)] == short != tokens.base[: len(short)]:
                return Settlement(Verdict(side, "its text contains the other's"), action=Action.COMBINED)
        return None

    def _further(self, case: _Case) -> Settlement | None:
        if not self._policy.progress:
            return None
        if found := self._progress.further(case.contents):
            return Settlement(Verdict(found[0], "it is further along"), found[1])
        are_dates = all(re.fullmatch(r"\d{4}-\d\d-\d\d", text) for text in case.contents[1:])
        if are_dates and self._progress.is_finished(case.node.name):
            return Settlement(Verdict(later_date(case.contents), "it finished later"))
        merged = self._progress.combine(case.contents) if case.contents.base else None
        return (
            None if merged is None else _combined(merged, "one side recorded progress, the other reworded it")
        )


def _combined(content: str, reason: str) -> Settlement:
    return Settlement(Verdict(None, reason), content, Action.COMBINED)
