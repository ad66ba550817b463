"""Which phase the work goes on in, once the position's phase is over."""

from __future__ import annotations

from mow_merge.core.model.ids import Number
from mow_merge.profiles.gsd.evidence import Evidence, Work
from mow_merge.profiles.gsd.pointers import Position
from mow_merge.profiles.gsd.prose import Mention, Stage

_BACKLOG = (999, "")  # GSD parks ideas in the phases 999.1, 999.2 and so on.


def next_phase(position: Position, at_hand: list[Number], evidence: Evidence) -> tuple[Number, Work] | None:
    """`at_hand` has the phases that the sides are in. After a whole milestone, only those can follow."""
    found = _phase_after(position.phase or (), position, at_hand, evidence)
    while found and has_gone_on(*found, position, evidence):
        further = _phase_after(found[0], position, at_hand, evidence)
        if further is None:
            break
        found = further
    return found


def has_gone_on(number: Number, work: Work, position: Position, evidence: Evidence) -> bool:
    """Whether its plans have all run, and a line such as "Stopped at" names a later phase that has begun."""
    return work.stage is Stage.VERIFY and any(
        one > number and evidence.refutes(Mention(one, None, Stage.PLAN)) for one in position.places
    )


def _phase_after(
    finished: Number, position: Position, at_hand: list[Number], evidence: Evidence
) -> tuple[Number, Work] | None:
    for number in at_hand:
        # An old branch may still point to a phase that is long closed, or archived.
        is_old = number < finished and (_is_closed(number, evidence) or not _is_listed(number, evidence))
        work = None if is_old else evidence.of(number)
        if work and work.has_begun and work.open_plans and not work.is_verified:
            return number, work
    listed = set() if position.ends_milestone else current_phases(evidence)
    # If the milestone is unclear, try any phase with a heading, unless the status is "Phase complete".
    listed = listed or (set() if position.stage is Stage.NONE else _described_phases(evidence))
    candidates = {*listed, *(number for number in at_hand if number > finished)} - {finished}
    for number in sorted(candidates, key=lambda one: (one < finished, one)):
        # The roadmap alone rules out most phases, so that their files need not be read.
        if _is_closed(number, evidence) or (number not in at_hand and _is_shelved(number, evidence)):
            continue
        work = evidence.of(number)
        if work and not (work.is_closed or work.is_verified):
            is_open = number > finished or work.stage < Stage.VERIFY
            if is_open and (number in listed or work.has_begun):
                return number, work
    return None


def skipped_phase(reached: Number, evidence: Evidence) -> tuple[Number, Work] | None:
    """One side moved on to a phase, while the other put new work before it: a phase or a plan."""
    history = evidence.history()
    start = history and history.base.position.phase
    mover = history and history.only(lambda side: side.position.phase == reached)
    if not (history and start and mover and start < reached):
        return None
    own, other = (history.of(side).roadmap.titles for side in (mover, mover.other))
    # A side whose roadmap has lost the phase that it came from is in another milestone.
    for number in sorted(one for one in other if start in own and start <= one < reached):
        work, known = evidence.of(number), Evidence.alone(history.of(mover)).of(number)
        if work and known and not _is_shelved(number, evidence):
            is_inserted = not (number in history.base.titles or known.titles) and work.stage < Stage.VERIFY
            if is_inserted or (work.open_plans and known.plans and not known.open_plans):
                return number, work
    return None


def current_phases(evidence: Evidence) -> set[Number]:
    return {
        number for version in evidence.versions if version.milestone for number in version.milestone.phases
    }


def _described_phases(evidence: Evidence) -> set[Number]:
    """Where the milestone is in doubt, these are the phases with a heading outside any fold or backlog."""
    listings = (pair for version in evidence.versions for pair in version.roadmap.phases.items())
    return {
        number for number, one in listings if one.headings and not one.is_folded and number[0] != _BACKLOG
    }


def _is_closed(number: Number, evidence: Evidence) -> bool:
    return any(version.roadmap.of(number).is_closed for version in evidence.versions)


def _is_listed(number: Number, evidence: Evidence) -> bool:
    return all(number in version.roadmap.titles for version in evidence.versions)


def _is_shelved(number: Number, evidence: Evidence) -> bool:
    lists = (one for version in evidence.versions for one in (version.roadmap, version.active_phases))
    return any(one.of(number).is_shelved for one in lists) or is_removed(number, evidence)


def is_removed(number: Number, evidence: Evidence) -> bool:
    is_listed = [number in version.roadmap.titles for version in evidence.versions]
    history = evidence.history() if any(is_listed) and not all(is_listed) else None
    return bool(history and number in history.base.roadmap.titles)
