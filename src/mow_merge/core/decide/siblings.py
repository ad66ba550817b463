"""Put the choices for a node's children in order, and settle what only shows between neighbours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from mow_merge.core.decide import placeholders, rivals
from mow_merge.core.decide.context import Context
from mow_merge.core.decide.holders import Choices, Holders, revised_for_holders
from mow_merge.core.decide.order import Stretch, interleaved, is_reordered_twice, stretches
from mow_merge.core.match.entry import Entry
from mow_merge.core.model.choice import Choice, Dispute
from mow_merge.core.model.node import sample
from mow_merge.core.model.report import Action, Rule
from mow_merge.core.model.three import Side, Three


def with_children(
    parent: Entry, line: Choice, choices: Choices, context: Context, order_of: Side | None
) -> Choice:
    assert parent.lineup
    holders = Holders(parent.lineup, choices)
    if order_of is None and (reason := _why_no_order(parent, holders)):
        return (
            line.taking(context.by_rule(parent.scope)._replace(reason=reason))
            if _newer_side_wins(parent, context)
            else line.disputed(reason)
        )
    siblings = _Siblings(parent, holders, revised_for_holders(choices, holders, context), context, order_of)
    children = tuple(siblings.under(None))
    if len(children) < len(choices):
        return line.disputed("each side put one of its parts beneath the other")
    return line._replace(children=children, remarks=tuple(_remarks(children, context)))


def _newer_side_wins(parent: Entry, context: Context) -> bool:
    return parent.scope.newer_wins and context.by_rule(parent.scope).side is not None


class _Siblings:
    def __init__(
        self, parent: Entry, holders: Holders, choices: Choices, context: Context, order_of: Side | None
    ) -> None:
        self._parent = parent
        self._holders = holders
        self._choices = choices
        self._context = context
        self._order_of = order_of

    def under(self, holder: Entry | None) -> Iterator[Choice]:
        if holder not in self._holders.groups:
            return
        self._choices.update(list(placeholders.displaced(self._holders.members(holder), self._choices)))
        for stretch in stretches(self._holders.groups[holder], self._order_of):
            for entry in [*self._between(stretch), *filter(None, [stretch.following])]:
                yield self._choices[entry]
                yield from self.under(entry)

    def _between(self, stretch: Stretch) -> list[Entry]:
        runs = stretch.runs
        if not any(runs):
            return []
        contested = dict(rivals.choices_for(self._parent, stretch, self._choices, self._context))
        self._choices.update(contested)
        ours, theirs = ([entry for entry in run if self._choices[entry].kept] for run in runs.sides)
        removed = [entry for run in runs for entry in run if not self._choices[entry].kept]
        if (
            contested
            and any(entry in contested for entry in ours)
            and any(entry in contested for entry in theirs)
        ):
            kept = self._around_dispute(ours, theirs, contested, stretch)
        elif first := self._first_by_position(runs, ours, theirs):
            kept = [*ours, *theirs] if first is Side.OURS else [*theirs, *ours]
        else:
            kept = interleaved(ours, theirs, stretch)
        return list(dict.fromkeys([*removed, *kept]))

    def _first_by_position(
        self, runs: Three[Sequence[Entry]], ours: list[Entry], theirs: list[Entry]
    ) -> Side | None:
        """What one side wrote in place of something keeps that place, before or after the other side's
        insertion.
        """
        nodes = [sample(entry.versions) for entry in ours + theirs]
        are_labels = all(
            node.depth == 0 and node.kind.is_rewordable and not node.kind.is_section for node in nodes
        )
        inserter = runs.only(lambda run: any(entry.versions.base for entry in run))
        if inserter is None or not (are_labels or _is_sequence(self._parent)):
            return None
        return inserter.other if runs.of(inserter)[0].versions.base else inserter

    def _around_dispute(
        self, ours: list[Entry], theirs: list[Entry], contested: Choices, stretch: Stretch
    ) -> list[Entry]:
        """The rivals stand side by side, with whatever lies between them, so that they make one conflict."""
        spans = []
        for run in (ours, theirs):
            indexes = [index for index, entry in enumerate(run) if entry in contested]
            spans.append((run[: indexes[0]], run[indexes[0] : indexes[-1] + 1], run[indexes[-1] + 1 :]))
        (our_start, ours, our_end), (their_start, theirs, their_end) = spans
        if isinstance(outcome := contested[ours[0]].outcome, Dispute):
            self._choices.update(
                {entry: self._choices[entry].disputed(outcome.reason) for entry in ours + theirs}
            )
        return [
            *interleaved(our_start, their_start, stretch),
            *ours,
            *theirs,
            *interleaved(our_end, their_end, stretch),
        ]


def _is_sequence(parent: Entry) -> bool:
    return sample(parent.versions).kind.is_sequence and not parent.scope.is_set


def _why_no_order(parent: Entry, holders: Holders) -> str | None:
    kind = sample(parent.versions).kind
    is_named_set = parent.scope.is_set and parent.scope.rule is not Rule.APPEND_UNION
    if kind.has_keys or is_named_set or (kind.is_sequence and parent.scope.is_set):
        return None
    for group in holders.groups.values():
        if is_reordered_twice(group):
            return "the sides put it in two different orders"
        if kind.is_sequence and _are_runs_entangled(parent, group):
            return "the sides changed runs of values that overlap"
    return None


def _are_runs_entangled(parent: Entry, group: Three[list[Entry]]) -> bool:
    """In a sequence a value means something only beside its neighbours, as an option does beside its
    argument.
    """
    values = group.map(lambda entries: [one for one in entries if not sample(one.versions).kind.has_keys])
    have_own = all(
        any(not one.versions.base and not all(one.versions.sides) for one in side) for side in values.sides
    )
    if have_own and not parent.versions.base:
        return True
    if any(not one.versions.base and one.versions.theirs for one in values.ours):
        ours, theirs = (
            [one for one in side if one.versions.base or all(one.versions.sides)] for side in values.sides
        )
        return have_own or ours != theirs
    return any(
        any(not any(one.versions.sides) for one in runs.base)
        and any(not one.versions.base for one in (*runs.ours, *runs.theirs))
        for _, runs, _ in stretches(values)
    )


def _remarks(children: tuple[Choice, ...], context: Context) -> Iterator[tuple[Action, str]]:
    new = [
        one for one in children if one.kept and not one.versions.base and not isinstance(one.outcome, Dispute)
    ]
    ours, theirs = ([one.kept[0] for one in new if not one.versions.of(side.other)] for side in Side)
    if ours and theirs:
        yield Action.UNITED, f"kept {len(ours)} new from ours and {len(theirs)} from theirs"
    taken = {node.id for node in ours if node.id and node.id.series not in context.policy.reference_keys}
    for name in dict.fromkeys(node.name for node in theirs if node.id in taken):
        yield Action.WARNED, f"each side gave the number {name} to an entry of its own; both stay"
