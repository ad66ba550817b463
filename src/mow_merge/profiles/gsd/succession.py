"""Which phase the work goes on in, once the position's phase is over."""

from __future__ import annotations

from mow_merge.core.model.ids import Number
from mow_merge.profiles.gsd.evidence import Evidence, Work
from mow_merge.profiles.gsd.prose import Stage


def next_phase(
    finished: Number, at_hand: list[Number], evidence: Evidence, *, ends_milestone: bool
) -> tuple[Number, Work] | None:
    """`at_hand` has the phases that the sides are in. After a whole milestone, only those can follow."""
    for number in at_hand:
        work = evidence.of(number)
        if work and work.has_begun and work.open_plans and not work.is_verified:
            return number, work
    listed = set() if ends_milestone else current_phases(evidence)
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


def current_phases(evidence: Evidence) -> set[Number]:
    return {
        number for version in evidence.versions if version.milestone for number in version.milestone.phases
    }


def _is_closed(number: Number, evidence: Evidence) -> bool:
    return any(version.roadmap.of(number).is_closed for version in evidence.versions)


def _is_shelved(number: Number, evidence: Evidence) -> bool:
    lists = (one for version in evidence.versions for one in (version.roadmap, version.active_phases))
    return any(one.of(number).is_shelved for one in lists)
