"""Bring a branch to the target with nobody present: wait, rebase, repair and fast-forward."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from mow_merge.core.model.three import Side
from mow_merge.core.project.files import Severity
from mow_merge.core.project.merge import MergedFile, MergedProject, with_dispute
from mow_merge.errors import MowMergeError
from mow_merge.files import encoded, read_text
from mow_merge.git.ask.branches import current_branch, rebased_onto
from mow_merge.git.ask.children import wait_for_orphans
from mow_merge.git.ask.committed import differences
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.lock import held
from mow_merge.git.ask.operation import Operation, finished
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import LANDING
from mow_merge.git.check.amendment import amendment
from mow_merge.git.check.repair import Report, repair
from mow_merge.git.land.last_commit import name_replaced_commits
from mow_merge.git.land.local_target import LocalTarget
from mow_merge.git.land.rebasing import Rebase, rebased_branch
from mow_merge.git.land.remote_target import RemoteTarget, back_off
from mow_merge.git.land.stops import Obstacle, Stopped, stop_on
from mow_merge.git.land.unexamined import UnexaminedRebase
from mow_merge.git.land.work_in_hand import commit_work_in_hand, noting_leftovers
from mow_merge.git.land.worktrunk import Worktrunk, conclude_squash
from mow_merge.git.merge.commits import merge_commits
from mow_merge.git.store import journal
from mow_merge.git.store.merge_log import LogEntry, MergeLog
from mow_merge.git.store.successors import has_every_commit, has_landed, note_successor


class Means(NamedTuple):
    git_options: Sequence[str]
    wt_options: Sequence[str]
    tell: Callable[[str], object]


class Landing:
    def __init__(self, repository: Repository, target: LocalTarget | RemoteTarget, means: Means) -> None:
        self._repository, self._tell = repository, means.tell
        self.target = target
        self._local = target if isinstance(target, LocalTarget) else None
        self._rebase = Rebase(repository, means.git_options, means.tell)
        self._unexamined = UnexaminedRebase(repository)
        wait_for_orphans(repository)
        tip = target.tip()
        branch = rebased_branch(repository, tip) or current_branch(repository)
        if branch is None:
            raise MowMergeError("HEAD is detached; put the work on a branch with `git switch --create NAME`")
        if self._local and branch == target.name:
            raise MowMergeError(f"this is {branch} itself; run `land` on the branch that holds the work")
        self.branch = branch
        self._worktrunk = Worktrunk.if_set_up(repository, tip, means.wt_options)
        self._outdated: list[LogEntry] = []  # These merges belong to attempts that lost a race.
        self.merges: list[LogEntry] = []
        self.reports: list[Report] = []

    def carry_out(self) -> str:
        """Returns the target's new commit, or raises Stopped."""
        repository = self._repository
        with _as_landing():
            # The files of a repair that was killed are no work of the user's.
            with journal.turn(repository):
                pass
            conclude_squash(repository, was_killed=True)
            with noting_leftovers(repository):
                stop_on(Obstacle.CONFLICT, self._rebase.finish())
            rebase = self._last_rebase()
            if rebase and not self._unexamined.is_answered():
                self._examine(rebase)
            commit_work_in_hand(repository, self._worktrunk, self.target.name)
            if rebase:
                self._repair(rebase.commits.ours, rebase)
            with self._turn():
                if self._local:
                    self._local.recover()
                return self._land()

    def _land(self) -> str:
        """Whoever commits to the target without `land`, or pushes to it, does not queue. So it may move."""
        lost = 0
        while True:
            began, start, tip = time.monotonic(), self._repository.head(), self.target.tip()
            if not self._repository.is_ancestor(tip, start):
                with noting_leftovers(self._repository):
                    self._rebase_onto(tip)
            self._repair(tip)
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
            self._outdated += self.merges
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

    def _rebase_onto(self, tip: str) -> None:
        repository = self._repository
        whole = Operation.merge(repository, tip, repository.head(), self.branch)._replace(own=Side.THEIRS)
        if not whole.commits.base:
            raise MowMergeError(f"{self.branch} and {self.target.shown} have no commit in common")
        project = merge_commits(repository, whole, read_policy(repository.root))
        unsettled = {path: file.conflicts[0].reason for path, file in _unsettled(project)}
        is_repeat = has_landed(repository, whole.commits.theirs, tip)
        self._unexamined.begin(tip, whole.commits.theirs)
        try:
            conflicts = self._rebase.start(whole, project)
            if is_repeat and (changed := conflicts or differences(repository, tip, "HEAD")):
                raise Stopped(
                    Obstacle.LANDED, dict.fromkeys(changed, "it has changed since this branch landed")
                )
            if unsettled.keys() - conflicts.keys() - self._rebase.landed_paths:
                raise Stopped(Obstacle.PROJECT, unsettled)
        except (Stopped, MowMergeError):
            # Left rebased, even in part, the branch would pass the next attempt unexamined.
            self._rebase.undo(whole.commits.theirs)
            raise
        disputes = {path: file.dispute for path, file in project.files.items()}
        stop_on(
            Obstacle.CONFLICT,
            {path: with_dispute(why, disputes.get(path)) for path, why in conflicts.items()},
        )
        end = repository.head()
        note_successor(repository, whole.commits.theirs, end, is_made=end != tip)

    def _last_rebase(self) -> Operation | None:
        """A landing's own that is still to be examined, or else the user's if that made HEAD."""
        if found := self._unexamined.find():
            rebase, end = found
            if has_every_commit(self._repository, *rebase.tips, end):
                note_successor(
                    self._repository, rebase.commits.theirs, end, is_made=end != rebase.commits.ours
                )
            return rebase
        return finished(self._repository) if rebased_onto(self._repository) else None

    def _examine(self, rebase: Operation) -> None:
        """Git lets some disputes through unasked, and an answer may have left numbers that are wrong."""
        due = amendment(self._repository, read_policy(self._repository.root), rebase)
        if due and due.undecided:
            self._unexamined.hand_over(*rebase.tips)
            raise Stopped(Obstacle.PROJECT, due.undecided, is_after_rebase=True)

    def _repair(self, since: str, rebase: Operation | None = None) -> None:
        repository, known = self._repository, self._outdated + self.merges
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
        queue = Path(self._repository.own_dir, "queue")
        queue.parent.mkdir(exist_ok=True)
        with held(queue, lambda: self._tell(f"waiting for {read_text(queue) or 'another landing'}")):
            queue.write_bytes(
                encoded(f"{self.branch} to land on {self.target.shown} (process {os.getpid()})")
            )
            yield


def _unsettled(project: MergedProject) -> Iterator[tuple[str, MergedFile]]:
    """The conflicts that only the merge of the whole project shows."""
    return ((path, file) for path, file in project.files.items() if file.conflicts and file.is_rearranged)


@contextmanager
def _as_landing() -> Iterator[None]:
    os.environ[LANDING] = "1"
    try:
        yield
    finally:
        del os.environ[LANDING]
