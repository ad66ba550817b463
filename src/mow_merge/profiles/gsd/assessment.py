"""What the evidence adds to the merge of STATE.md: whose position stands, and what it must then say."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cache

from mow_merge.core.decide.recency import Recency
from mow_merge.core.model.choice import Ground, Verdict
from mow_merge.core.model.ids import Number, parse_number, spelled
from mow_merge.core.model.node import Node
from mow_merge.core.model.setting import Setting
from mow_merge.core.model.statements import Assessment, Figure
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.file_policy import FilePolicy, Tie
from mow_merge.core.text.likeness import are_alike
from mow_merge.core.text.names import Names
from mow_merge.profiles.gsd.active_rows import row_figures
from mow_merge.profiles.gsd.evidence import Evidence, newly_finished
from mow_merge.profiles.gsd.pointers import Pointer, Position, Role, position_in
from mow_merge.profiles.gsd.position import SOURCE, reviewed
from mow_merge.profiles.gsd.project import Planning
from mow_merge.profiles.gsd.prose import Mention, Stage, phases_in
from mow_merge.profiles.gsd.state import raised_by
from mow_merge.profiles.lines import field_value, front_value, places, with_field_value

# GSD writes this label when it cannot find the milestone in the roadmap.
_DEFAULT_VERSION, _DEFAULT_NAME = "v1.0", "milestone"
_NAME, _LINE = Names(["milestone_name"]), Names(["milestone", "current milestone"])


def assess_state(documents: Three[Node], path: str, policy: FilePolicy, setting: Setting) -> Assessment:
    projects = setting.projects() or (None, None, None)
    versions = Three(
        *(
            Planning(project, posixpath.dirname(path)).with_state(document, policy)
            for project, document in zip(projects, documents, strict=True)
        )
    )
    merge = _Merge(versions, documents, policy, setting.home)
    shipper = merge.shipper()
    position = (
        merge.withdrawal() or merge.hold() or merge.own_phase_kept() or merge.unrefuted() or merge.under_way()
    )
    return Assessment(
        shipper, position, None if shipper else merge.milestone(), (merge.figures, merge.counts, merge.rows)
    )


class _Merge:
    def __init__(
        self, versions: Three[Planning], documents: Three[Node], policy: FilePolicy, home: Side | None
    ) -> None:
        self._versions = versions
        self._documents = documents
        self._policy = policy
        self._home = home
        self._evidence = Evidence.in_merge(versions)
        self._newly_finished = cache(lambda side: newly_finished(versions.base, versions.of(side)))
        self._positions = versions.map(lambda version: version.position)
        self._labels = documents.map(lambda root: front_value(root, "milestone"))
        self._names = documents.map(lambda root: front_value(root, "milestone_name"))

    def figures(self, root: Node, documents: Three[Node]) -> Iterator[Figure]:
        position = position_in(root, self._policy)
        yield from self._milestone_lines(root)
        keeps_phase = self._home is not None and position.phase == self._positions.of(self._home).phase
        figures = reviewed(position, self._evidence, keeps_phase=keeps_phase)
        if self._is_untouched_by_both():
            pairs = zip(position.pointers, figures, strict=True)
            figures = (figure for one, figure in pairs if not one.follows_phase)
        yield from figures
        yield from self._objections(position)

    def counts(self, root: Node, documents: Three[Node]) -> Iterator[Figure]:
        if self._evidence.has_files and len(set(self._labels)) == 1:
            yield from raised_by(root, documents, self._newly_finished)

    def rows(self, root: Node, documents: Three[Node]) -> Iterator[Figure]:
        return row_figures(root, self._versions, self._evidence)

    def shipper(self) -> Verdict | None:
        """The side that shipped a milestone counts as newer, even if the other worked in it later."""
        for side in Side:
            shipped = self._versions.of(side).shipped - self._versions.base.shipped
            shipped -= self._versions.of(side.other).shipped
            if shipped and self._labels.of(side.other) in (*shipped, ""):
                return Verdict(side, "it shipped the milestone", Ground.FURTHER)
        return None

    def milestone(self) -> Verdict | None:
        """A side's milestone is the one that its work belongs to, whatever its label says."""
        labels = self._labels
        if labels.ours == labels.theirs or not all(labels.sides):
            return None
        for side in Side:
            if self._fell_to_default(side.other) and not self._has_advanced(side):
                return Verdict(side, "the other side has only GSD's default milestone", Ground.UNIT)
        changer = labels.prevailing()
        named = self._names.only(lambda name: name != _DEFAULT_NAME)
        side = changer or named or max(Side, key=lambda one: parse_number(labels.of(one)))
        if self._works_in_new_milestone(side.other, side):
            return Verdict(side, "both sides work in the milestone that it names", Ground.UNIT)
        return None

    def withdrawal(self) -> Verdict | None:
        for side in Side:
            phase = self._positions.of(side).phase
            if phase and self._has_moved(side) and self._is_withdrawn(phase, side.other):
                return Verdict(None, f"{side} works in phase {spelled(phase)}, which {side.other} withdrew")
        return None

    def hold(self) -> Verdict | None:
        """A new "Status: Blocked" wins or conflicts. A later stamp on the other side never overrides it."""
        holders = [side for side in Side if self._new_holds(side)]
        if not holders:
            return None
        side, phase = holders[0], self._positions.of(holders[0]).phase
        if self._has_lifted_a_hold(side.other):
            return Verdict(None, f"{side.other} lifted a hold that {side} still has")
        if holders[1:] or phase != self._positions.of(side.other).phase or self._other_finished_phase(side):
            return Verdict(None, f"{side} put the work on hold, which {side.other} never saw")
        return Verdict(side, "it put the work on hold, which the other side never saw", Ground.EVIDENCE)

    def own_phase_kept(self) -> Verdict | None:
        """A branch that merges main into itself keeps its own phase, until that phase is verified."""
        home, positions = self._home, self._positions
        if (
            home is None
            or not (phase := positions.of(home).phase)
            or positions.of(home.other).phase in (None, phase)
        ):
            return None
        work = self._evidence.of(phase)
        if positions.of(home).stage is Stage.NONE or (work and work.stage is Stage.NONE):
            return None
        return Verdict(home, "this worktree's own phase is unfinished", Ground.UNIT)

    def unrefuted(self) -> Verdict | None:
        """The side whose pointers stand, if the evidence refutes the other's."""
        _, ours, theirs = self._positions
        # "Executing" on both sides counts as the same statement only if both are in the same phase.
        shared = {
            one for one in ours.said & theirs.said if one[0] is not Role.STATUS or ours.phase == theirs.phase
        }
        refuted = self._positions.map(lambda position: self._refuted(position, self._evidence) - shared)
        side = refuted.only(lambda found: not found)
        if side is None or not self._has_moved(side):
            return None
        has_status = self._positions.map(lambda position: bool(position.first(Role.STATUS, is_key=False)))
        if has_status.of(side) < has_status.of(side.other):
            return None  # A side must not win just because it has no status line to disprove.
        own, other = (self._positions.of(one).phase for one in (side, side.other))
        work, rival = (number and self._evidence.of(number) for number in (own, other))
        # Across phases, a side wins only if it has work left and the other's plans have all run.
        is_needed = work and rival and work.stage < Stage.VERIFY <= rival.stage
        if own != other and not is_needed:
            return None
        return Verdict(side, "the other side's position names work that is finished", Ground.EVIDENCE)

    def under_way(self) -> Verdict | None:
        """A status such as "Phase 2 shipped" is true, but the next agent is needed where plans are open."""
        for side in Side:
            own, other = (self._positions.of(one) for one in (side, side.other))
            work, rival = (one.phase and self._evidence.of(one.phase) for one in (own, other))
            is_open = work and work.has_begun and work.open_plans and self._has_moved(side)
            # A status that names other work may tell what the files cannot, as in "01-02 must wait".
            says_more = other.stage or other.holds or phases_in(other.first(Role.STATUS)) - {other.phase}
            if is_open and rival and rival.stage is Stage.NONE and not says_more:
                return Verdict(side, "its phase has open plans, and the other is verified", Ground.EVIDENCE)
        return None

    def _refuted(self, position: Position, evidence: Evidence) -> set[tuple[Role, str]]:
        figures = zip(position.pointers, reviewed(position, evidence), strict=True)
        return {(one.role, one.value) for one, figure in figures if figure.is_stale or figure.objection}

    def _is_untouched_by_both(self) -> bool:
        """Whether neither side moved the position or worked in its phase. Then it is for `check` to mend."""
        phase = self._positions.ours.phase
        if phase is None:
            return False
        places = self._positions.map(lambda one: list(map(one.first, (Role.PHASE, Role.PLAN, Role.STATUS))))
        works = [Evidence.alone(version).of(phase) for version in self._versions.sides]
        return (
            places.ours == places.theirs
            and len({one and (one.stage, *one.open_plans) for one in [*works, self._evidence.of(phase)]}) == 1
            and self._positions.ours.first(Role.FOCUS) == self._positions.theirs.first(Role.FOCUS)
        )

    def _objections(self, position: Position) -> Iterator[Figure]:
        """Object if the result has lost a side's new hold ("Blocked"), or is on a phase a side dropped."""
        kept = {one.value for one in position.holds}
        lost = [(side, hold) for side in Side for hold in self._new_holds(side) if hold.value not in kept]
        for side, hold in lost if not kept else ():
            reason = f"{side} put the work on hold, which {side.other} never saw"
            yield from _objecting([one for one in position.pointers if one.role is hold.role], reason)
        if (verdict := self.withdrawal()) and any(
            self._is_withdrawn(position.phase or (), side) for side in Side
        ):
            roles = (Role.PHASE, Role.PLAN, Role.STATUS)
            yield from _objecting([one for one in position.pointers if one.role in roles], verdict.reason)

    def _milestone_lines(self, root: Node) -> Iterator[Figure]:
        """The milestone's name, and its line in the body, come from the side whose label stands."""
        label = front_value(root, "milestone")
        owners = [self._documents.of(side) for side in Side if self._labels.of(side) == label]
        for node in _about_the_milestone(root):
            twins = [one for owner in owners for one in _about_the_milestone(owner) if one.key == node.key]
            values = [field_value(one) for one in twins if one.content != _DEFAULT_NAME]
            version = re.match(r"\W*(v[\d.]*\d)", node.content)
            is_alien = version and version[1] != label and field_value(node) not in values
            is_false = values and (is_alien or node.content == _DEFAULT_NAME)
            text = with_field_value(node, values[0]) if is_false else node.text
            yield Figure(node.key, node, text, "the milestone's label", is_proven=True)

    def _new_holds(self, side: Side) -> list[Pointer]:
        versions = (self._positions.base, self._positions.of(side.other))
        seen = {one.value for version in versions for one in version.holds}
        holds = [one for one in self._positions.of(side).holds if one.value not in seen]
        if holds and self._is_left_to_the_user():
            return []
        # A pause only says that work was broken off, so it ends when the other side finishes that work.
        return [one for one in holds if not (one.is_pause and self._other_finished_phase(side))]

    def _is_left_to_the_user(self) -> bool:
        """Whether the user changed `on-tie` to prefer ours, and nothing else decides."""
        recency = Recency(self._documents, self._policy, Assessment())
        return self._policy.on_tie is Tie.OURS and recency.owner(()) == recency.on_tie()

    def _has_lifted_a_hold(self, side: Side) -> bool:
        was_held = any(not one.is_pause for one in self._positions.base.holds)
        return was_held and not self._positions.of(side).holds

    def _other_finished_phase(self, side: Side) -> bool:
        """Whether the other side has run all the plans of the phase that this side is in."""
        phase, other = self._positions.of(side).phase, self._positions.of(side.other)
        if other.phase == phase and (other.stage or Stage.PLAN) > Stage.EXECUTE:
            return True
        step = Mention(phase or (), None)
        return self._evidence.refutes(step) and not Evidence.alone(self._versions.of(side)).refutes(step)

    def _has_moved(self, side: Side) -> bool:
        return self._positions.of(side).said != self._positions.base.said

    def _fell_to_default(self, side: Side) -> bool:
        is_default = (self._labels.of(side), self._names.of(side)) == (_DEFAULT_VERSION, _DEFAULT_NAME)
        lines = _about_the_milestone(self._documents.of(side))
        is_meant = self._has_advanced(side) or any(one.content.startswith(_DEFAULT_VERSION) for one in lines)
        return is_default and self._labels.base != _DEFAULT_VERSION and not is_meant

    def _works_in_new_milestone(self, side: Side, opener: Side) -> bool:
        """Whether a side's work is in a phase of the milestone that the other one opened."""
        base, own, other = self._positions.base, self._positions.of(side), self._positions.of(opener)
        phases = ({one.phase for one in own.finished - base.finished} | {own.phase}) - {base.phase, None}
        opened = {one.phase for one in other.finished - base.finished} | {other.phase}
        opened |= self._versions.of(opener).titles.keys() - self._versions.base.titles.keys()
        return any(number and self._evidence.of(number) for number in phases & opened)

    def _is_withdrawn(self, phase: Number, side: Side) -> bool:
        base, own, position = self._versions.base, self._versions.of(side), self._positions.of(side)
        if position.phase == phase or own.shipped - base.shipped:
            return False
        if own.roadmap.of(phase).is_shelved:
            return not base.roadmap.of(phase).is_shelved
        if titles := base.roadmap.titles.get(phase):
            is_named = any(are_alike(titles, one) for one in own.titles.values())
            # `phase remove` gives the number to the next phase.
            if not is_named and own.roadmap.titles.get(phase) in base.roadmap.titles.values():
                return True
            is_kept = phase in own.titles or is_named
            is_mentioned = re.search(
                rf"(?i)\bphases? [^\n]*\b0*{re.escape(spelled(phase))}\b", own.text(own.roadmap_path)
            )
            return bool(own.roadmap.titles) and not (is_kept or is_mentioned) and not self._has_advanced(side)
        old, new = (parse_number(label) for label in (self._labels.base, self._labels.of(side)))
        has_gone_back = () < new < old and not self._fell_to_default(side)
        return (
            has_gone_back
            and self._labels.of(side.other) == self._labels.base
            and (position.phase or ()) < (self._positions.base.phase or ())
        )

    def _has_advanced(self, side: Side) -> bool:
        return parse_number(self._labels.of(side)) > parse_number(self._labels.base) > ()


def _about_the_milestone(root: Node) -> list[Node]:
    return [
        node for _, node in places(root) if node.content and node.name in (_NAME if node.prefix else _LINE)
    ]


def _objecting(pointers: list[Pointer], reason: str) -> Iterator[Figure]:
    return (Figure((one.role, reason), one.node, None, SOURCE, objection=reason) for one in pointers)
