"""Hold the position against the evidence. The next agent acts on it, so it must name work that is left.

The driver and `check` both call `reviewed`.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from mow_merge.core.model.address import shortened
from mow_merge.core.model.ids import NUMBER, Number, spelled
from mow_merge.core.model.statements import Figure
from mow_merge.core.text.patterns import regex
from mow_merge.profiles.gsd import wording
from mow_merge.profiles.gsd.evidence import Evidence, Work, work_in
from mow_merge.profiles.gsd.pointers import Pointer, Position, Role, phase_in
from mow_merge.profiles.gsd.project import Planning
from mow_merge.profiles.gsd.prose import Mention, Stage, progress_in, stage_of
from mow_merge.profiles.gsd.succession import (
    current_phases,
    has_gone_on,
    is_removed,
    next_phase,
    skipped_phase,
)
from mow_merge.profiles.lines import with_field_value

SOURCE = "the finished work"

_RUNNING = regex(r"(?i)[ ,|:–—-]+(?:executing|in progress)[^\w()]*$")
_BARE_PHASE = regex(rf"{NUMBER}(?: of \d+)?(?: \(.*\))?")


def reviewed(position: Position, evidence: Evidence, *, keeps_phase: bool = False) -> Iterator[Figure]:
    """Each pointer with the text that it should have, or with an objection if that cannot be worked out."""
    blocks = [(block, _Review(block, evidence, keeps_phase)) for block in position.blocks]
    reviews = {pointer.node: review for block, review in blocks for pointer in block.pointers}
    for place, pointer in enumerate(position.pointers):
        review = reviews[pointer.node]
        value = review.true_value(pointer)
        text = (
            pointer.node.text
            if value in (None, pointer.value)
            else with_field_value(pointer.node, value or "")
        )
        objection = review.objection(pointer) if value is None else ""
        yield Figure((pointer.role, place), pointer.node, text, SOURCE, objection=objection, is_proven=True)


class _Review:
    def __init__(self, position: Position, evidence: Evidence, keeps_phase: bool) -> None:
        self._position = position
        self._evidence = evidence
        self._keeps_phase = keeps_phase
        self._number = position.phase
        self._work = self._number and evidence.of(self._number)

    def true_value(self, pointer: Pointer) -> str | None:
        """None if the pointer is false, and only a person can say what is true."""
        if pointer.role is Role.STOP:
            return self._stop(pointer)
        if pointer.role is Role.RESUME_FILE:
            return "None" if self._refuted(pointer) and " " not in pointer.value else self._prose(pointer)
        if pointer.role in (Role.NEXT, Role.NOTE):
            return self._prose(pointer)
        if pointer.role in (Role.ACTIVITY, Role.PAUSE):
            return pointer.value
        if self._number is None or not self._work:
            return self._prose(pointer)
        if not self._evidence.has_files:
            # Plans run in parallel, so "Plan: 2 of 3" cannot be corrected without the project's files.
            is_false = (
                pointer.role is Role.STATUS and not pointer.is_key and self._is_past(self._position.stage)
            )
            return (
                None
                if is_false and not self._was_false_on_own_side(pointer, self._own_step)
                else pointer.value
            )
        if successor := self._skipped or self._successor:
            return wording.on_another_phase(pointer, *successor, self._last_phase)
        return self._within_the_phase(pointer, self._number, self._work)

    def objection(self, pointer: Pointer) -> str:
        target = next(iter(self._refuted(pointer)), self._own_step)
        name = (
            f"plan {spelled(target.phase, '00')}-{spelled(target.plan, '00')}"
            if target.plan
            else f"phase {spelled(target.phase)}"
        )
        return f'"{shortened(pointer.node.value)}" sends an agent to {name}, where that work is finished'

    def _within_the_phase(self, pointer: Pointer, number: Number, work: Work) -> str | None:
        if pointer.role is Role.STATUS:
            return self._status(pointer, work)
        if pointer.role is Role.PLAN:
            is_false = bool(self._refuted(pointer)) or self._is_reopened
            is_idle = (self._position.stage or Stage.PLAN) > Stage.EXECUTE and not is_false
            return (
                pointer.value
                if pointer.is_hold or is_idle
                else wording.counter(pointer, work, is_false=is_false)
            )
        if pointer.role is Role.TOTAL:
            return wording.total(pointer.value, work)
        named = phase_in(pointer.value)
        if pointer.role is Role.PHASE and named == number:
            return self._own_phase(pointer)
        is_outdated = self._is_rewritten and self._evidence.refutes(Mention(named or (), None))
        is_astray = named not in (None, number) and (is_outdated or self._comes_from_other_phase(pointer))
        if is_astray or (pointer.role is Role.NAME and self._comes_from_other_phase(pointer)):
            return wording.on_another_phase(pointer, number, work, self._last_phase)
        return self._prose(pointer)

    def _own_phase(self, pointer: Pointer) -> str | None:
        """The line may tell the status too, as in "04 (Exports) — EXECUTING"."""
        value = wording.within_total(pointer.value, self._last_phase)
        running = _RUNNING.search(value)
        if not running or self._position.holds or not self._is_past(Stage.EXECUTE):
            return value
        if not self._is_rewritten and self._was_false_on_own_side(pointer, Mention(self._number or (), None)):
            return value
        return value[: running.start()] if _BARE_PHASE.fullmatch(value, 0, running.start()) else None

    def _status(self, pointer: Pointer, work: Work) -> str | None:
        if self._position.holds or not (self._is_false(pointer) or (pointer.is_key and self._is_rewritten)):
            return pointer.value if self._position.holds else self._prose(pointer)
        return wording.status(pointer, work)

    def _is_false(self, status: Pointer) -> bool:
        stage = stage_of(status.value)
        is_too_early = self._is_reopened and bool(stage and stage > Stage.EXECUTE)
        targets = [] if status.is_key else self._refuted(status)
        # "Executing Phase 3" may have lagged behind phase 4 on its own side. That is for `check` to mend.
        is_old = self._evidence.is_of_two_sides and all(
            self._was_false_on_own_side(status, one) for one in targets
        )
        is_refuted = any(one.phase == self._number or (stage and not is_old) for one in targets)
        return self._is_past(stage) or is_too_early or is_refuted

    @cached_property
    def _is_rewritten(self) -> bool:
        """Whether the status in the body is worked out anew, so that the lines which repeat it follow."""
        statuses = (one for one in self._position.pointers if one.role is Role.STATUS and not one.is_key)
        return not self._position.holds and any(map(self._is_false, statuses))

    def _is_past(self, stage: Stage | None) -> bool:
        """Whether the phase is beyond this step."""
        return bool(stage and self._number and self._evidence.refutes(Mention(self._number, None, stage)))

    @property
    def _own_step(self) -> Mention:
        return Mention(self._number or (), None, self._position.stage or Stage.EXECUTE)

    @cached_property
    def _is_reopened(self) -> bool:
        """Whether the status calls the plans finished, and the other side added one or took one back."""
        stage, work = self._position.stage, self._work
        if not (self._number and work and work.open_plans and stage and stage > Stage.EXECUTE):
            return False
        claims = (
            work_in(side, self._number)
            for side in self._sides_with(Role.STATUS, self._position.first(Role.STATUS))
        )
        known = [set(one.open_plans) if one.plans else set(work.open_plans) for one in claims if one]
        return bool(known) and not any(set(work.open_plans) <= plans for plans in known)

    @cached_property
    def _successor(self) -> tuple[Number, Work] | None:
        """Where the work goes on, if this phase is over."""
        number, work, stage = self._number, self._work, self._position.stage
        statuses = (one for one in self._position.pointers if one.role is Role.STATUS)
        # A status in a person's own words may tell what the files cannot, unless it is false.
        is_understood = stage or any(map(self._refuted, statuses))
        if not (number and work and is_understood) or work.open_plans or self._position.holds:
            return None
        # Earlier versions of GSD tick a phase once its plans have run, so it may still await verification.
        at_hand = [
            one
            for side in self._sides
            for one in side.position.places
            if one != number and not self._has_left_the_roadmap(one, side)
        ]
        is_left = stage is Stage.NONE or any(one > number for one in at_hand)
        is_over = has_gone_on(number, work, self._position, self._evidence) or (work.is_closed and is_left)
        if not work.is_verified and (self._keeps_phase or not is_over):
            return None
        return next_phase(self._position, at_hand, self._evidence)

    def _has_left_the_roadmap(self, number: Number, side: Planning) -> bool:
        """An answer may have chosen the other side's roadmap over the one that lists this side's phase."""
        is_listed = any(number in version.roadmap.titles for version in self._evidence.versions)
        return number in side.roadmap.titles and not is_listed

    @cached_property
    def _skipped(self) -> tuple[Number, Work] | None:
        """If this phase has not begun, an earlier phase to which one side has added work."""
        is_ahead = (
            self._work and not self._work.has_begun and self._position.stage in (Stage.PLAN, Stage.EXECUTE)
        )
        if not (self._number and is_ahead) or self._keeps_phase or self._position.holds:
            return None
        return skipped_phase(self._number, self._evidence)

    @cached_property
    def _last_phase(self) -> int | None:
        """The total in "3 of 5". None unless the current milestone includes phase 1."""
        phases = current_phases(self._evidence)
        kept = (one[0][0] for one in phases if not is_removed(one, self._evidence))
        return max(kept, default=None) if any(one[0][0] == 1 for one in phases) else None

    def _stop(self, pointer: Pointer) -> str | None:
        """Of two stopping points, the further one stands if it is in the same phase, or in the position's."""
        stops = [side.position.first(Role.STOP) for side in self._sides if self._has_changed(side, Role.STOP)]
        own, moved = progress_in(pointer.value), self._work and (self._skipped or self._successor)
        phases = (own and own[0], moved[0] if moved else self._number)
        for stop in () if pointer.is_hold else stops:
            if own and (other := progress_in(stop)) and other[0] in phases and other > own:
                pointer = pointer._replace(value=stop)
        value = self._prose(pointer)
        if value is None and self._evidence.has_files:
            return wording.without_next_step(pointer.value)
        return value

    def _prose(self, pointer: Pointer) -> str | None:
        """A line that was false on its own side is not the merge's doing, so it stays."""
        new = [
            target for target in self._refuted(pointer) if not self._was_false_on_own_side(pointer, target)
        ]
        if not new:
            return pointer.value
        if (left := wording.remaining(pointer, self._position.phase, self._evidence.refutes)) is not None:
            return left
        for side in self._sides:
            twins = [
                one for one in side.position.pointers if one.node.key and one.node.key == pointer.node.key
            ]
            targets = [target for one in twins for target in side.position.targets(one)]
            if len(twins) == 1 and targets and not any(map(self._evidence.refutes, targets)):
                return twins[0].value
        return None

    def _refuted(self, pointer: Pointer) -> list[Mention]:
        return list(filter(self._is_done, self._position.targets(pointer)))

    def _is_done(self, target: Mention) -> bool:
        """Where one number may mean two phases, go by the position's own "Completed 04-02" alone."""
        if self._evidence.of(target.phase):
            return self._evidence.refutes(target)
        return any(target in (one, Mention(one.phase, None, Stage.PLAN)) for one in self._position.finished)

    def _was_false_on_own_side(self, pointer: Pointer, target: Mention) -> bool:
        sides = self._sides_with(pointer.role, pointer.value)
        if not sides:
            # If no side is known to have written it, only the first target of a "Next" line is tested.
            return pointer.role is not Role.NEXT or target != self._position.targets(pointer)[0]
        return any(_Review(side.position, Evidence.alone(side), False)._is_done(target) for side in sides)

    def _comes_from_other_phase(self, pointer: Pointer) -> bool:
        """Whether the line came from one side, and the phase that it goes with from the other."""
        sides = self._sides_with(pointer.role, pointer.value)
        return bool(sides) and all(side.position.phase != self._number for side in sides)

    @cached_property
    def _sides(self) -> tuple[Planning, ...]:
        history = self._evidence.history()
        return history.sides if history else ()

    def _sides_with(self, role: Role, value: str) -> list[Planning]:
        return [
            side
            for side in self._sides
            if any((one.role, one.value) == (role, value) for one in side.position.pointers)
        ]

    def _has_changed(self, side: Planning, role: Role) -> bool:
        history = self._evidence.history()
        return bool(history) and side.position.first(role) != (history and history.base.position.first(role))
