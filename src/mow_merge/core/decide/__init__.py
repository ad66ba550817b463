"""Decide: say what stands for each entry, and why. Nothing is built here, and no input changes."""

from __future__ import annotations

from functools import cache

from mow_merge.core.decide import companions, removal, sameness, snapshot
from mow_merge.core.decide.context import Context, plainly
from mow_merge.core.decide.history import EntryHistory
from mow_merge.core.decide.holders import after_move
from mow_merge.core.decide.lines import choose_line
from mow_merge.core.decide.recency import Recency
from mow_merge.core.decide.revisions import revision_verdicts
from mow_merge.core.decide.siblings import with_children
from mow_merge.core.decide.units import imposed_verdicts
from mow_merge.core.decide.unrelated import why_unrelated
from mow_merge.core.derive import derived_lines
from mow_merge.core.formats.base import Format
from mow_merge.core.match.entry import Entry, Move
from mow_merge.core.model.choice import Choice, Dispute, Ground, Ruling, Take, Verdict
from mow_merge.core.model.node import Node, digests, sample
from mow_merge.core.model.report import Action, Rule
from mow_merge.core.model.statements import Assessment
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.progress import progress_of

_MOVERS = {Move.BY_OURS: Side.OURS, Move.BY_THEIRS: Side.THEIRS}


def decide(
    root: Entry,
    documents: Three[Node],
    format: Format,
    recency: Recency,
    assessment: Assessment,
    history: EntryHistory,
) -> Choice:
    derived = cache(lambda: derived_lines(documents, format.policy))
    context = Context(
        format, format.policy, progress_of(format.policy), recency, derived, assessment.matches_files
    )
    if (
        format.has_sections
        and not root.scope.rule.keeps
        and (reason := why_unrelated(documents, format.policy))
    ):
        return plainly(root).disputed(reason)
    return _Decider(context, root, history).choose(root)


class _Decider:
    def __init__(self, context: Context, root: Entry, history: EntryHistory) -> None:
        self._context = context
        self._imposed = revision_verdicts(root, history) | imposed_verdicts(root, context)
        self._may_refuse = context.policy.keeps_a_side

    def choose(self, entry: Entry) -> Choice:
        if verdict := self._imposed.get(entry):
            return plainly(entry).taking(verdict, is_joint=True)
        if entry.move is Move.DISPUTED:
            return plainly(entry).disputed("the sides moved it to different sections")
        forms = entry.versions.map(lambda node: node and node.form)
        side = forms.prevailing()
        is_refusable = self._may_refuse and forms.ours != forms.theirs
        if side and not is_refusable and not self._has_move_or_imposed_verdict(entry):
            choice = plainly(entry, side)
        else:
            choice = self._by_rule(entry)
        return after_move(entry, choice, _MOVERS.get(entry.move)) if entry.move else choice

    def _has_move_or_imposed_verdict(self, entry: Entry) -> bool:
        """Whether something within it depends on another part of the file."""
        if entry.lineup is None:
            return False
        has_lost_one = entry.versions.base and len(entry.lineup.base) < len(entry.versions.base.children)
        return bool(has_lost_one) or any(
            child.move or child in self._imposed or self._has_move_or_imposed_verdict(child)
            for child in entry.children
        )

    def _by_rule(self, entry: Entry) -> Choice:
        versions, scope, context = entry.versions, entry.scope, self._context
        side = digests(versions).prevailing()
        is_as_a_whole = bool(scope.rule.keeps) or scope.rule is Rule.MANUAL
        is_refined = is_as_a_whole and entry.lineup and all(versions.sides) and scope.is_refined(versions)
        if keeper := scope.rule.keeps:
            kept = plainly(entry).taking(Verdict(keeper, f"the rule is {scope.rule}"))
            return self._with_children(entry, kept, order_of=keeper) if is_refined else kept
        if scope.rule is Rule.MANUAL and not side and not is_refined:
            return plainly(entry).disputed("both sides changed it, and it is manual")
        if not side and (changer := _winner_ignoring_id_quotes(entry)):
            return plainly(entry).taking(Verdict(changer, "an id is the same with or without quotes"))
        if not side and (filled := removal.against_empty_set(entry)):
            return filled
        if not all(versions.sides):
            if entry.lineup and (side or removal.is_by_child(entry)):
                return removal.of_section(entry, self._with_children(entry, plainly(entry)), context)
            return plainly(entry, side) if side else removal.against_edit(entry, context)
        if reason := sameness.why_not_one(entry, context):
            return plainly(entry).disputed(reason, is_joint=reason != sameness.TWO_RECORDS)
        if scope.rule is Rule.LAST_WRITE_WINS and snapshot.is_contested(entry, context):
            return self._last_write_wins(entry)
        if entry.lineup:
            choice = self._with_children(entry, choose_line(entry, context))
            return (
                _disputed_if_any_key_is(choice)
                if sample(versions).is_keyed_record and not versions.base
                else choice
            )
        if any(node and node.children for node in versions):
            return plainly(entry, side) if side else plainly(entry).taking(context.by_rule(scope))
        return choose_line(entry, context)

    def _last_write_wins(self, entry: Entry) -> Choice:
        verdict = self._context.by_rule(entry.scope)
        if verdict.side is None or not entry.lineup:
            # A profile's last-write-wins sections together say where the work is, so they take one answer.
            is_joint = entry.scope.given.is_built_in and sample(entry.versions).kind.is_section
            return plainly(entry).taking(verdict, is_joint=is_joint)
        context, block = self._context, {}
        edited = snapshot.only_edits(entry, verdict.side, context)
        for one in snapshot.block(entry):
            # A side that wins on the evidence of the files may be the older, so stamps are chosen apart.
            is_stamp = (
                verdict.ground is Ground.EVIDENCE and sample(one.versions).name in context.policy.stamps
            )
            own = context.recency.owner(entry.scope.enclosing) if is_stamp else verdict
            ruling = Ruling(Action.OVERRODE, own, is_shared=True)
            taken = plainly(one)._replace(outcome=Take((own.side or verdict.side,)), ruling=ruling)
            block[one] = plainly(one, verdict.side.other) if one in edited else taken
        return self._with_children(entry, choose_line(entry, context), block, verdict.side)

    def _with_children(
        self,
        entry: Entry,
        line: Choice,
        given: dict[Entry, Choice] | None = None,
        order_of: Side | None = None,
    ) -> Choice:
        if isinstance(line.outcome, Take) and len(line.outcome.sides) == 2:
            return line  # Each version of the line keeps its own children.
        choices = {}
        for child in entry.children:
            choices[child] = (given and given.get(child)) or self.choose(child)
        choices |= companions.following(entry, choices, self._context)
        return with_children(entry, line, choices, self._context, order_of)


def _disputed_if_any_key_is(record: Choice) -> Choice:
    """Two new records that share a title but clash elsewhere may be two, so no part of them is blended."""
    keys = [sample(one.versions).name for one in record.children or () if isinstance(one.outcome, Dispute)]
    return record.disputed(f"both sides added it, and they differ in {', '.join(keys)}") if keys else record


def _winner_ignoring_id_quotes(entry: Entry) -> Side | None:
    """The side that stands, if the other only turned an id from a number into a string, or back."""
    node, scope = sample(entry.versions), entry.scope
    if node.is_keyed_record and not all(entry.versions.sides):
        return entry.versions.map(lambda one: one and list(map(_unquoted, one.walk()))).prevailing()
    is_id = node.name in scope.policy.id_names if node.name else scope.is_set
    if not (is_id and node.kind.is_scalar and node.content.isdigit()):
        return None
    return entry.versions.map(lambda one: one and one.content).prevailing()


def _unquoted(node: Node) -> tuple[str, str, int]:
    is_number = node.kind.is_scalar and node.content.isdigit()
    return node.name, node.content if is_number else node.value, len(node.children)
