"""An entry belongs to the heading, label or table that it was written under: its holder."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from mow_merge.core.decide import sameness
from mow_merge.core.decide.context import Context
from mow_merge.core.match.entry import Entry
from mow_merge.core.model.choice import Choice, Dispute, Ground, Ruling, Take, Verdict, Write
from mow_merge.core.model.node import digests, sample
from mow_merge.core.model.report import Action, Rule
from mow_merge.core.model.three import Side, Three

Choices = dict[Entry, Choice]

# These are the positions of the versions in a `Three`.
_BASE, _OURS, _THEIRS = range(3)


class Holders:
    """The siblings of one parent, grouped by their holder. None stands for the parent itself."""

    def __init__(self, lineup: Three[list[Entry]], choices: Choices) -> None:
        entry_of = {
            node: entry
            for index, entries in enumerate(lineup)
            for entry in entries
            if (node := entry.versions[index])
        }
        self._written_under: dict[Entry, dict[int, Entry | None]] = defaultdict(dict)
        for index, entries in enumerate(lineup):
            for entry in entries:
                node = entry.versions[index]
                self._written_under[entry][index] = entry_of.get(node.lead) if node and node.lead else None
        self.of = {
            entry: _merged_holder(holders, choices[entry]) for entry, holders in self._written_under.items()
        }
        self._as_written = {entry: dict(holders) for entry, holders in self._written_under.items()}
        self._rehome_members_of_removed_holders()
        self.groups: dict[Entry | None, Three[list[Entry]]] = defaultdict(lambda: Three([], [], []))
        for index, entries in enumerate(lineup):
            for entry in entries:
                if self._written_under[entry][index] is self.of[entry]:
                    self.groups[self.of[entry]][index].append(entry)

    def members(self, holder: Entry | None) -> list[Entry]:
        group = self.groups.get(holder)
        return list(dict.fromkeys([*group.ours, *group.theirs, *group.base])) if group else []

    def chain(self, entry: Entry) -> list[Entry]:
        """Its holder, that one's holder, and so on. Two moves may have made a circle of them."""
        chain: list[Entry] = []
        while (holder := self.of[entry]) and holder not in chain:
            chain.append(entry := holder)
        return chain

    def chain_in_base(self, entry: Entry) -> list[Entry]:
        holder = self._as_written[entry].get(_BASE)
        return [holder, *self.chain_in_base(holder)] if holder else []

    def left_by(self, entry: Entry) -> list[Entry]:
        """The holders that it has on a side, but not in the result."""
        holders = (holder for index, holder in self._written_under[entry].items() if index != _BASE)
        return [holder for holder in holders if holder and holder is not self.of[entry]]

    def is_moved(self, entry: Entry, side: Side) -> bool:
        """Whether that side has it under another holder than the other versions do."""
        holders = self._as_written[entry]
        own, other = (_OURS, _THEIRS) if side is Side.OURS else (_THEIRS, _OURS)
        return own in holders and holders[own] is not holders.get(_BASE, holders.get(other, holders[own]))

    def _rehome_members_of_removed_holders(self) -> None:
        """If one side removed a label but kept its list, the other side's additions stay in that list."""
        heirs: dict[Entry | None, Entry | None] = {}
        for entry, holders in self._written_under.items():
            old = holders.get(_BASE)
            if old and len(holders) == 3 and not all(old.versions.sides) and self.of[entry] is self.of[old]:
                heirs[old] = self.of[old]
        for entry, holders in self._written_under.items():
            holder = self.of[entry]
            # Tools append a tagged entry at the end of its section, under whichever label happens to be last.
            if (
                holder
                and holder.versions.base
                and not all(holder.versions.sides)
                and sample(entry.versions).tag
            ):
                self.of[entry] = self.of[holder]
                holders.update({index: self.of[holder] for index in holders if holders[index] is holder})
            self.of[entry] = heirs.get(self.of[entry], self.of[entry])
            holders.update({index: heirs[old] for index, old in holders.items() if old in heirs})


def _merged_holder(holders: dict[int, Entry | None], choice: Choice) -> Entry | None:
    _, ours, theirs = choice.versions
    if ours and theirs and ours.depth != theirs.depth and choice.kept and {_OURS, _THEIRS} <= holders.keys():
        # A heading's level decides its parent, so the side whose level stands also gives the holder.
        return holders[_OURS if choice.kept[0].depth == ours.depth else _THEIRS]
    if len(holders) == 3:
        return Three(*holders.values()).merged()
    return next(holders[index] for index in (_OURS, _THEIRS, _BASE) if index in holders)


def revised_for_holders(choices: Choices, holders: Holders, context: Context) -> Choices:
    """Revise the choices where a holder affects its members, as when a removed heading gained an item."""
    settled = {entry: _after_move(entry, choice, holders, context) for entry, choice in choices.items()}
    for holder in sorted(filter(None, holders.groups), key=lambda one: -len(holders.chain(one))):
        members = [member for member in holders.members(holder) if settled[member].kept]
        settled.update(_choices_under(holder, members, settled, context))
    for entry in choices:
        settled.update(_rival_labels(entry, holders, settled))
    return settled


def _after_move(entry: Entry, choice: Choice, holders: Holders, context: Context) -> Choice:
    movers = [side for side in Side if holders.is_moved(entry, side)]
    if len(movers) != 1:
        return after_move(entry, choice, None) if movers else choice
    mover, versions = movers[0], digests(entry.versions)
    members = (digests(member.versions) for member in holders.members(entry))
    is_written_beneath = any(
        member.of(mover.other) not in (member.base, member.of(mover), None) for member in members
    )
    if versions.of(mover.other) == versions.base and not is_written_beneath:
        return choice
    old, new = holders.chain_in_base(entry), holders.chain(entry)
    gained = [holder for holder in new if holder not in old]
    if sample(entry.versions).kind.is_section:
        # A section means the same under another parent, unless the mover replaced its parent by a new one.
        is_displaced = any(not one.versions.of(mover) for one in old) and any(
            not one.versions.base for one in gained
        )
    else:
        is_displaced = bool(gained) and not set(old) <= set(new)
    is_harmless = not (
        is_displaced or any(sameness.is_closed(None, sample(one.versions), context) for one in gained)
    )
    if is_written_beneath and not (is_harmless or sample(entry.versions).id):
        return choice.disputed(f"{mover} moved what {mover.other} wrote beneath")
    return after_move(entry, choice, mover, is_harmless=is_harmless)


def _rival_labels(entry: Entry, holders: Holders, choices: Choices) -> Iterator[tuple[Entry, Choice]]:
    """Both sides wrote one list under different labels, so one of the labels would be left with nothing."""
    for label in holders.left_by(entry):
        is_emptied = not any(choices[member].kept for member in holders.members(label))
        node, holder = sample(label.versions), holders.of[entry]
        is_new = not (label.versions.base or node.kind.is_frame)
        is_rival = is_new and holder and sample(holder.versions).value != node.value
        if is_emptied and is_rival and choices[label].kept:
            reason = "the sides wrote it under different labels"
            yield from ((one, choices[one].disputed(reason, is_joint=True)) for one in (label, entry))


def _choices_under(
    holder: Entry, members: list[Entry], choices: Choices, context: Context
) -> Iterator[tuple[Entry, Choice]]:
    choice, node = choices[holder], sample(holder.versions)
    if isinstance(choice.outcome, Dispute):
        return
    if not members:
        # A new header means nothing without its rows, which the other side removed.
        if node.kind.is_frame and not holder.versions.base and not all(holder.versions.sides):
            verdict = Verdict(None, "its rows were removed")
            yield holder, choice._replace(outcome=Take(()), ruling=Ruling(Action.COMBINED, verdict))
    elif not choice.kept:
        yield from _orphans(holder, members, choices)
    elif node.kind.is_frame:
        yield from ((row, _under_header(choices[row], choice, context)) for row in members)
    else:
        yield from _dispute_if_holder_replaced(holder, members, choices, context)


def _orphans(holder: Entry, members: list[Entry], choices: Choices) -> Iterator[tuple[Entry, Choice]]:
    choice, writer = choices[holder], holder.versions.only(bool)
    if writer is None or (choice.ruling and choice.ruling.is_shared):
        return
    kind, policy = sample(holder.versions).kind, holder.scope.policy
    is_structure = policy.progress and (kind.is_frame or kind.is_section) and not sample(holder.versions).id
    is_attached = sample(members[0].versions).kind.is_attachment
    if is_structure or (choices[members[0]].rule is Rule.APPEND_UNION and not is_attached):
        verdict = Verdict(writer, "it added beneath a heading that the other side removed", Ground.EDIT)
        yield holder, choice.taking(verdict)._replace(children=_removed_children(holder, choice))
    else:
        reason = f"{writer} wrote beneath something that {writer.other} removed"
        yield from ((entry, choices[entry].disputed(reason, is_joint=True)) for entry in (holder, *members))


def _removed_children(holder: Entry, choice: Choice) -> tuple[Choice, ...] | None:
    if choice.children is not None or not holder.lineup:
        return choice.children
    return tuple(Choice(one.scope.address, one.scope.rule, one.versions, Take(())) for one in holder.children)


def _under_header(row: Choice, header: Choice, context: Context) -> Choice:
    if isinstance(row.outcome, Dispute) or len(row.kept) != 1:
        return row
    fitted = context.format.under(row.kept[0], header.kept[0])
    if fitted is row.kept[0]:
        return row
    if fitted is None:
        return row.disputed("one side filled a column that the other removed")
    verdict = Verdict(None, "its cells moved under the other side's columns")
    return row._replace(outcome=Write(fitted), ruling=row.ruling or Ruling(Action.COMBINED, verdict))


def _is_added_to(entry: Entry, side: Side) -> bool:
    base, own = entry.versions.base, entry.versions.of(side)
    return bool(own) and (
        not entry.versions.of(side.other) if base is None else sameness.has_new_entries(base, own or base)
    )


def _has_written(entry: Entry, side: Side) -> bool:
    """Whether the side did more here than remove or move lines."""
    lines = entry.versions.map(lambda node: {one.said for one in node.walk()} if node else set[str]())
    return not lines.of(side) <= lines.base


def _dispute_if_holder_replaced(
    holder: Entry, members: list[Entry], choices: Choices, context: Context
) -> Iterator[tuple[Entry, Choice]]:
    """Dispute what one side wrote beneath a heading or a label that the other replaced or marked as done."""
    base, ruling = holder.versions.base, choices[holder].ruling
    for side in Side:
        own, other = holder.versions.of(side), holder.versions.of(side.other)
        if not (base and own and other) or own.value == other.value or (ruling and ruling.is_shared):
            continue
        changes = {one: digests(one.versions) for one in members}
        touched = [one for one, it in changes.items() if it.of(side.other) not in (it.base, it.of(side))]
        is_written_in = any(_has_written(one, side.other) for one in touched)
        is_added_to = any(_is_added_to(one, side.other) for one in touched)
        if (is_written_in and not sameness.is_same_work(base, own, context)) or (
            is_added_to and sameness.is_closed(base, own, context)
        ):
            reason = f"{side} put something else in the place of what {side.other} wrote beneath"
            yield from (
                (entry, choices[entry].disputed(reason, is_joint=True)) for entry in (holder, *touched)
            )


def after_move(entry: Entry, choice: Choice, mover: Side | None, *, is_harmless: bool = False) -> Choice:
    """The mover is None if both sides moved it. A harmless move does not change what the node is about."""
    base = entry.versions.base
    if isinstance(choice.outcome, Dispute) or (choice.ruling and choice.ruling.is_shared):
        return choice
    if base and mover:
        stayed = entry.versions.of(mover.other)
        if stayed is None and entry.scope.policy.anchors.patterns:
            return choice.disputed(f"{mover} put on record what {mover.other} withdrew")
        if stayed is None:
            verdict = Verdict(mover.other, "it removed what the other side moved", Ground.REMOVAL)
            return choice if choice.ruling or choice.kept else choice.taking(verdict)
        is_progress = stayed.tick != base.tick or stayed.children_digest != base.children_digest
        # Without an id, the same words in another place may well be other work.
        if is_progress and not (is_harmless or base.id or base.content):
            return choice.disputed(f"{mover} moved what {mover.other} worked on where it stood")
    verdict = Verdict(None, "the sides have it in different places")
    return choice._replace(ruling=choice.ruling or Ruling(Action.COMBINED, verdict))
