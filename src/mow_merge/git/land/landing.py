"""Bring a branch to the target with nobody present: wait, rebase, repair and fast-forward."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from mow_merge.core.model.three import Three
from mow_merge.core.policy.project_policy import reminders_for
from mow_merge.core.project.files import Severity
from mow_merge.core.project.merge import MergedFile, with_dispute
from mow_merge.errors import MowMergeError
from mow_merge.files import encoded, read_if_present
from mow_merge.git.ask.branches import current_branch, rebased_onto
from mow_merge.git.ask.children import wait_for_orphans
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.differences import differences
from mow_merge.git.ask.lock import held
from mow_merge.git.ask.objects import stop_reading
from mow_merge.git.ask.operation import Operation, finished, stopped
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import as_landing
from mow_merge.git.check.amendment import amendment
from mow_merge.git.check.examination import Report, finished_plan
from mow_merge.git.check.repair import repair
from mow_merge.git.land.answering import unanswered
from mow_merge.git.land.handover import Handover, file_of
from mow_merge.git.land.last_commit import name_replaced_commits
from mow_merge.git.land.local_target import LocalTarget
from mow_merge.git.land.rebasing import Rebase, rebased_branch
from mow_merge.git.land.remote_target import RemoteTarget, back_off
from mow_merge.git.land.stops import Obstacle, Stopped, stop_on
from mow_merge.git.land.unexamined import UnexaminedRebase
from mow_merge.git.land.work_in_hand import commit_work_in_hand, noting_leftovers
from mow_merge.git.land.worktrunk import Worktrunk, conclude_squash
from mow_merge.git.merge.commits import merge_commits
from mow_merge.git.resolve.resolution import after_merge
from mow_merge.git.resolve.settlement import Moment
from mow_merge.git.resolve.standing import Request
from mow_merge.git.store import journal
from mow_merge.git.store.merge_log import LogEntry, MergeLog
from mow_merge.git.store.successors import has_every_commit, has_landed, note_successor


class LandingOptions(NamedTuple):
    git_options: Sequence[str]
    wt_options: Sequence[str]
    tell: Callable[[str], object]
    # This gives the command that runs the landing again, with or without approval of Worktrunk's hooks.
    again: Callable[[bool], str]


class Landing:
    def __init__(
        self, repository: Repository, target: LocalTarget | RemoteTarget, means: LandingOptions
    ) -> None:
        self._repository, self._tell = repository, means.tell
        self.target = target
        self._local = target if isinstance(target, LocalTarget) else None
        self._unexamined = UnexaminedRebase(repository)
        wait_for_orphans(repository)
        self._first_tip = tip = target.tip()
        branch = rebased_branch(repository, tip) or current_branch(repository)
        if branch is None:
            raise MowMergeError("HEAD is detached; put the work on a branch with `git switch --create NAME`")
        if self._local and branch == target.name:
            raise MowMergeError(f"this is {branch} itself; run `land` on the branch that holds the work")
        self.branch = branch
        # Answers that were given for another branch, or another target, say nothing about this landing.
        found, self._handover_file = Handover.read(repository), file_of(repository)
        self._handover = found if found and (found.branch, found.target) == (branch, target.shown) else None
        self._request = Request(target=target.shown)
        if self._handover:
            self._request = self._request._replace(choose=self._handover.choose)
        self._rebase = Rebase(repository, means.git_options, means.tell, self._request)
        self._worktrunk = Worktrunk.if_set_up(repository, tip, means.wt_options)
        self.again = means.again(bool(self._worktrunk and self._worktrunk.may_ask_for_approval))
        self._undone: Operation | None = None  # A dispute made the landing undo this rebase.
        self.merges: list[LogEntry] = []
        self.reports: list[Report] = []
        self.reminders: list[str] = []

    def carry_out(self) -> str:
        """Returns the target's new commit, or raises Stopped."""
        try:
            commit = self._carry_out()
        except Stopped:
            self._hand_over()
            raise
        self._handover_file.unlink(missing_ok=True)
        return commit

    def _hand_over(self) -> None:
        operation = self._undone or stopped(self._repository)
        onto, tip = operation.tips if operation else ("", "")
        answers = self._handover.answers if self._handover else {}
        handover = Handover(
            self.branch, self.target.shown, self.again, onto, tip, bool(self._undone), answers
        )
        handover.write(self._repository)

    def _carry_out(self) -> str:
        repository = self._repository
        with as_landing():
            # The files of a repair that was killed are no work of the user's.
            with journal.turn(repository):
                pass
            conclude_squash(repository, was_killed=True)
            with noting_leftovers(repository):
                if stop := self._rebase.finish():
                    raise stop
            rebase = self._last_rebase()
            self._examine(rebase)
            commit_work_in_hand(repository, self._worktrunk, self.target.name)
            if rebase:
                self._repair(rebase.commits.ours, rebase)
            with self._turn():
                if self._local:
                    self._local.recover()
                self._note_reminders()
                return self._land()

    def _note_reminders(self) -> None:
        """This comes first, since Worktrunk removes the worktree afterwards."""
        repository = self._repository
        self.reminders = reminders_for(
            read_policy(repository.root), lambda: differences(repository, self._first_tip, "HEAD")
        )

    def _land(self) -> str:
        """Whoever commits to the target without `land`, or pushes to it, does not queue. So it may move."""
        lost = 0
        while True:
            began, start, tip = time.monotonic(), self._repository.head(), self.target.tip()
            rebase = None
            if not self._repository.is_ancestor(tip, start):
                with noting_leftovers(self._repository):
                    whole = self._rebase_onto(tip)
                if self._handover and self._handover.answers:
                    self._examine(rebase := whole)
            self._repair(tip, rebase)
            prepared = self._repository.head()
            try:
                if commit := self._move_target(tip):
                    return commit
            except MowMergeError:
                # A branch that cannot be pushed to the target goes into a pull request, as it was.
                if not self._local:
                    self._go_back(start, prepared)
                raise
            self._tell(f"{self.target.shown} has changed; rebasing again")
            self._go_back(start, prepared)
            if not self._local:
                lost += 1
                back_off(lost, time.monotonic() - began)

    def _go_back(self, start: str, prepared: str) -> None:
        """Each attempt starts from the branch's own commits, unless somebody has added work meanwhile."""
        if self._repository.head() != start and not differences(self._repository, prepared, "HEAD"):
            self._rebase.undo(start)
            self.merges, self.reports = [], []

    def _move_target(self, tip: str) -> str | None:
        """Returns its new commit, or None if the landing must be tried again."""
        repository, worktrunk, local = self._repository, self._worktrunk, self._local
        if local and local.tip() != tip:
            return None
        worktree = local.worktree() if local else None
        if worktrunk:
            worktrunk.squash(self.target.name, tip)
        name_replaced_commits(repository, tip)
        head = (
            worktrunk.prepare(self.branch, self.target.name, tip, worktree)
            if worktrunk
            else repository.head()
        )
        if not self.target.advance(tip, head):
            return None
        try:
            if worktrunk:
                worktrunk.clean_up(self.branch, self.target.name, head, worktree)
        except Stopped:
            self._tell("the work has landed, but Worktrunk did not finish its clean-up, for the reason above")
        return head

    def _rebase_onto(self, tip: str) -> Operation:
        repository = self._repository
        whole = Operation.rebase(repository, tip, repository.head(), self.branch)
        if not whole.commits.base:
            raise MowMergeError(f"{self.branch} and {self.target.shown} have no commit in common")
        project = merge_commits(repository, whole, read_policy(repository.root))
        disputed = unanswered(repository, project, whole, self._request, self._handover)
        is_repeat = has_landed(repository, whole.commits.theirs, tip)
        self._unexamined.begin(tip, whole.commits.theirs)
        try:
            stop = self._rebase.start(whole, project)
            conflicts = stop.files if stop else {}
            if is_repeat and (changed := conflicts or differences(repository, tip, "HEAD")):
                raise Stopped(
                    Obstacle.LANDED, dict.fromkeys(changed, "it has changed since this branch landed")
                )
            # Once the rebase has stopped, git may yet come to a clash in a file that both sides changed.
            later = {path for path, file in project.files.items() if stop and _is_plain_clash(file)}
            if disputed.reasons.keys() - conflicts.keys() - later - self._rebase.landed_paths:
                self._undone = whole
                raise Stopped(Obstacle.PROJECT, disputed.reasons, disputed)
        except (Stopped, MowMergeError):
            # Left rebased, even in part, the branch would pass the next attempt unexamined.
            self._rebase.undo(whole.commits.theirs)
            raise
        if stop:
            disputes = {path: file.dispute for path, file in project.files.items()}
            stop.files = {path: with_dispute(why, disputes.get(path)) for path, why in conflicts.items()}
            raise stop
        end = repository.head()
        note_successor(repository, whole.commits.theirs, end, is_made=end != tip)
        return whole

    def _last_rebase(self) -> Operation | None:
        """Find the rebase to check: one that an earlier `land` left unchecked, or the one that made HEAD."""
        if found := self._unexamined.find():
            rebase, end = found
            if has_every_commit(self._repository, *rebase.tips, end):
                note_successor(
                    self._repository, rebase.commits.theirs, end, is_made=end != rebase.commits.ours
                )
            return rebase
        return finished(self._repository) if rebased_onto(self._repository) else None

    def _last_merge(self) -> Operation | None:
        """The merge that made HEAD, unless the target has it already."""
        return None if self._repository.is_ancestor("HEAD", self._first_tip) else finished(self._repository)

    def _examine(self, rebase: Operation | None) -> None:
        """Git lets some disputes through unasked, and an answer may have left numbers that are wrong."""
        repository, policy = self._repository, read_policy(self._repository.root)
        is_answered = self._unexamined.is_answered()
        last = rebase or self._last_merge()
        # The answers that a landing keeps call the target ours, which the branch's own merge does not.
        request = self._request if rebase else Request(target=self._request.target)
        with journal.turn(repository):
            standing = after_merge(repository, request, last, Moment.IN_LANDING, self._first_tip)
        if standing.losses:
            if rebase:
                self._unexamined.begin(*rebase.tips)
            files = {one.path: standing.reasons[one.path] for one in standing.losses}
            raise Stopped(Obstacle.LOSS, files, standing._replace(questions=[]))
        if last is None or is_answered:
            return
        plan = finished_plan(repository, policy, last)
        due = plan and amendment(repository, policy, plan)
        if due and due.undecided:
            if rebase:
                self._unexamined.hand_over(*rebase.tips)
            raise Stopped(Obstacle.PROJECT, due.undecided, standing, is_joined=True)

    def _repair(self, since: str, rebase: Operation | None) -> None:
        repository, known = self._repository, self.merges
        self.merges += [one for one in MergeLog(repository).of_last_operation() if one not in known]
        reports, _ = repair(repository, read_policy(repository.root), since, commits=True, merged=rebase)
        self._unexamined.end()
        self.reports = [one for one in self.reports if one.fixed] + reports
        damage = {
            one.path: one.message for one in reports if one.severity is Severity.DAMAGE and not one.fixed
        }
        stop_on(Obstacle.DAMAGE, damage)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        # Windows lets nobody read a locked file, so the holder's name is in another.
        queue, holder = (Path(self._repository.own_dir, name) for name in ("queue", "queue-holder"))
        queue.parent.mkdir(exist_ok=True)
        stop_reading()
        with held(queue, lambda: self._tell(f"waiting for {read_if_present(holder) or 'another landing'}")):
            holder.write_bytes(
                encoded(f"{self.branch} to land on {self.target.shown} (process {os.getpid()})")
            )
            yield


def _is_plain_clash(file: MergedFile) -> bool:
    originals = Three(*file.originals)
    return not (file.dispute or originals.prevailing() or None in originals.sides)
