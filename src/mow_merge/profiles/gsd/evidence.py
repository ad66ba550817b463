"""What is known to be done. Any sign of finished work counts, and a missing file proves nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from mow_merge.core.model.ids import Number
from mow_merge.core.model.three import Three
from mow_merge.core.text.likeness import are_alike
from mow_merge.profiles.gsd.phases import NO_FOLDER
from mow_merge.profiles.gsd.project import Planning
from mow_merge.profiles.gsd.prose import Mention, Stage, plans_in
from mow_merge.profiles.gsd.roadmap import share_no_word
from mow_merge.profiles.lines import says_complete, status_of

Plans = frozenset[Number]


class Work(NamedTuple):
    """One phase. Its plans are known by their own number."""

    name: str
    titles: set[str]
    listed: Plans  # These have a file or a checkbox.
    named: Plans  # A summary, a tick or a statement says that these are finished.
    halted: Plans  # These have a summary, but it awaits a person.
    waiting: Plans  # These are open whatever a count says: halted, taken back, or added late.
    done: int  # This is the count of finished plans, such as the 2 of "2/3" in the roadmap.
    total: int  # This is the 3 of "2/3". It says which plans there are if none is listed.
    is_closed: bool  # The roadmap calls the phase complete.
    is_verified: bool
    has_failed_verification: bool

    @property
    def plans(self) -> list[Number]:
        unlisted = (((digits, ""),) for digits in range(1, self.total + 1))
        return sorted(self.listed or {*unlisted, *(self.named if self.total else ())})

    @property
    def open_plans(self) -> list[Number]:
        """The unfinished plans. If only a count such as "2/3" shows progress, the first two are done."""
        unnamed = [plan for plan in self.plans if plan not in self.named]
        counted = unnamed[: max(self.done - (len(self.plans) - len(unnamed)), 0)]
        if (self.is_closed or self.is_verified) and not 0 < self.total < len(self.plans):
            # In a complete phase, the plans before the last finished one count too, or all if none is named.
            counted += (plan for plan in unnamed if not self.named or plan < max(self.named))
        return [plan for plan in unnamed if plan not in counted or plan in self.waiting]

    @property
    def has_begun(self) -> bool:
        return bool(self.named or self.done or self.is_closed or self.is_verified)

    @property
    def stage(self) -> Stage:
        if self.open_plans or (self.named and not (self.plans or self.is_closed or self.is_verified)):
            return Stage.EXECUTE
        return Stage.NONE if self.is_verified else Stage.VERIFY if self.has_begun else Stage.PLAN

    def has_finished(self, plan: Number) -> bool:
        return plan in self.named or (plan in self.plans and plan not in self.open_plans)


class Evidence:
    """The work of some versions together: the two sides in a merge, or the merged files in a check."""

    def __init__(self, versions: Sequence[Planning], history: Callable[[], Three[Planning] | None]) -> None:
        self.versions = versions
        self.history = cache(history)
        self.of = cache(self._of)

    @classmethod
    def in_merge(cls, versions: Three[Planning]) -> Evidence:
        return cls(versions.sides, lambda: versions)

    @classmethod
    def after_merge(cls, planning: Planning) -> Evidence:
        def history() -> Three[Planning] | None:
            projects = planning.project.merged_from() if planning.project else None
            return projects and projects.map(lambda project: Planning(project, planning.folder))

        return cls([planning], history)

    @classmethod
    def alone(cls, planning: Planning) -> Evidence:
        return cls([planning], lambda: None)

    @property
    def has_files(self) -> bool:
        return all(version.project for version in self.versions)

    @property
    def is_of_two_sides(self) -> bool:
        return len(self.versions) > 1

    def refutes(self, target: Mention) -> bool:
        """Whether the work that something points to is finished."""
        work = self.of(target.phase)
        if work is None:
            return False
        if target.plan:
            return work.has_finished(target.plan)
        return work.has_begun if target.stage is Stage.PLAN else work.stage > target.stage

    def _of(self, number: Number) -> Work | None:
        """None if the number stands for more than one phase."""
        found = [work for version in self.versions if (work := work_in(version, number))]
        if len(found) < len(self.versions) or not are_alike(found[0].titles, found[-1].titles):
            return None
        named, listed = (_union(getattr(work, part) for work in found) for part in ("named", "listed"))
        named |= self._reported_before(number, found[0]) if self.is_of_two_sides else frozenset()
        listed -= self._dropped(number, found) - named
        undone = self._taken_back(number, named)
        # A side that called the phase complete did not mean a plan that it had not heard of.
        added = _union(listed - work.listed - named for work in found if work.listed and not work.open_plans)
        work = Work(
            next(filter(None, (work.name for work in found)), ""),
            set().union(*(work.titles for work in found)),
            listed,
            named - undone,
            _union(work.halted for work in found) - named,
            (_union(work.waiting for work in found) - named) | undone | added,
            max(*(work.done for work in found), len(self._counted(number, found, named))),
            max(work.total for work in found),
            any(work.is_closed for work in found),
            any(work.is_verified for work in found),
            any(work.has_failed_verification for work in found),
        )
        return self._unless_reopened(number, work) if self.is_of_two_sides else work

    def _in_base(self, number: Number) -> Work | None:
        history = self.history()
        return history and work_in(history.base, number)

    def _dropped(self, number: Number, sides: list[Work]) -> Plans:
        """The plans that a side took off its list. A side that lists none may only lack the files."""
        differing = sides[0].listed ^ sides[-1].listed if all(one.listed for one in sides) else frozenset()
        old = self._in_base(number) if differing else None
        return differing & old.listed if old else frozenset()

    def _counted(self, number: Number, sides: list[Work], named: Plans) -> Plans:
        """If ours ticked plan 2 and theirs only raised "0/3" to "1/3", plans 1 and 2 are both finished."""
        counters = [one for one in sides if self.is_of_two_sides and one.done > len(one.named)]
        old = self._in_base(number) if counters else None
        raisers = [one for one in counters if old and one.done > old.done]
        counted = _union(frozenset(filter(one.has_finished, one.plans)) for one in raisers)
        return counted and counted | named

    def _reported_before(self, number: Number, work: Work) -> Plans:
        """A new "Completed 04-02" takes the place of the base's "Completed 04-01", but does not undo it."""
        history = self.history()
        if not (history and history.base.position.phase == number):
            return frozenset()
        plans = {one.plan for one in history.base.position.finished if one.plan and one.phase == number}
        old = work_in(history.base, number) if plans - work.named else None
        return old.named & plans if old and are_alike(old.titles, work.titles) else frozenset()

    def _taken_back(self, number: Number, named: Plans) -> Plans:
        """The plans that were finished in the base, and that a side has plainly opened again."""
        is_undisputed = all(
            (work := work_in(version, number))
            and work.named >= named
            and all(box.tick for plan, box in version.roadmap.of(number).boxes.items() if plan in named)
            for version in self.versions
        )
        history = None if is_undisputed else self.history()
        old = history and work_in(history.base, number)
        if not (history and old):
            return frozenset()
        undone = set()
        for side in history.sides:
            boxes = side.roadmap.of(number).boxes
            undone |= {
                one for one in history.base.roadmap.of(number).ticked if one in boxes and not boxes[one].tick
            }
            if work := work_in(side, number):
                has_fallen = (side.roadmap.of(number).counts and work.done < old.done) or (
                    side.position.phase == number and side.position.is_behind(history.base.position)
                )
                undone |= old.named - work.named if has_fallen else old.named & work.waiting
        return frozenset(undone)

    def _unless_reopened(self, number: Number, work: Work) -> Work:
        history = self.history()
        if history is None or not (work.is_closed or work.is_verified or work.done):
            return work
        failed = history.map(lambda one: (one.folder_of(number) or NO_FOLDER).has_failed_verification)
        if any(failed.sides) and not failed.base:
            work = work._replace(is_closed=False, is_verified=False)
        base, *sides = (version.roadmap.of(number) for version in history)
        if base.is_closed and any(side.entries and not side.is_closed for side in sides):
            work = work._replace(is_closed=False, is_verified=False)
        lowered = [side.done for side in sides if side.counts and side.done < base.done]
        return work._replace(done=min(lowered)) if lowered else work


def work_in(planning: Planning, number: Number) -> Work | None:
    """What one version shows. None if it has two phases of that number."""
    listing, tracked = planning.roadmap.of(number), planning.active_phases.of(number)
    folder, position = planning.folder_of(number), planning.position
    is_reused = number in planning.roadmap.titles and number not in planning.roadmap.phases
    if is_reused or folder is None:
        return None
    is_current = position.phase == number
    titles = {*listing.titles, *folder.titles} or {position.name if is_current else ""} - {""}
    if is_current and listing.is_folded and share_no_word(titles, [position.name]):
        return None  # A new milestone uses the number again, and is not in the roadmap yet.
    rows = (row for row in planning.status_rows(folder) if says_complete(status_of(row)))
    reported = {*position.finished, *(one for row in rows for one in plans_in(row.name, number))}
    held = (
        one
        for hold in position.holds
        if "checkpoint" in hold.value.lower()
        for one in plans_in(hold.value, position.phase)
    )
    waiting = folder.waiting | {one.plan for one in held if one.plan and one.phase == number}
    named = (
        folder.finished | listing.ticked | {one.plan for one in reported if one.plan and one.phase == number}
    )
    return Work(
        listing.name or next(iter(sorted(titles)), ""),
        titles,
        frozenset((folder.planned | listing.boxes.keys()) - folder.superseded - listing.struck_out),
        frozenset(named - waiting),
        frozenset(folder.waiting),
        frozenset(waiting),
        max(listing.done, tracked.done),
        max(listing.total, tracked.total, position.total if is_current else 0),
        listing.is_closed or tracked.is_closed,
        folder.is_verified,
        folder.has_failed_verification,
    )


def newly_finished(base: Planning, side: Planning) -> set[Mention]:
    """Only the phases with a new summary or a new tick are read."""
    found = set()
    for number in {*side.phases, *side.roadmap.phases}:
        old, new = (
            (one.phases.get(number, NO_FOLDER).summaries, one.roadmap.of(number).ticked)
            for one in (base, side)
        )
        if old != new and (before := work_in(base, number)) and (after := work_in(side, number)):
            found |= {Mention(number, plan) for plan in after.named if not before.has_finished(plan)}
    return found


def _union(sets: Iterable[Plans]) -> Plans:
    return frozenset[Number]().union(*sets)
