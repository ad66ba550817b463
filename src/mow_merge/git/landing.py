"""Bring a branch to the target with nobody present: wait, rebase, repair and fast-forward."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from mow_merge.core.project.files import Severity
from mow_merge.core.project.merge import MergedFile
from mow_merge.errors import MowMergeError
from mow_merge.files import encoded, read_text
from mow_merge.git import target_edits
from mow_merge.git.branches import current_branch, default_branch, rebased_onto
from mow_merge.git.children import run_to_its_end, run_while_alive, wait_for_orphans
from mow_merge.git.config_file import read_policy
from mow_merge.git.lock import held
from mow_merge.git.merge_log import LogEntry, MergeLog
from mow_merge.git.operation import Operation, finished
from mow_merge.git.project import merge_commits
from mow_merge.git.rebasing import Rebase, rebased_branch, refuse_open_merge
from mow_merge.git.repair import Report, repair
from mow_merge.git.repository import Repository
from mow_merge.git.run import LANDING
from mow_merge.git.worktree import changed_paths

# These options of `wt merge` also decide how `wt step commit` commits the work in hand.
_WT_COMMIT_OPTIONS = ("-y", "--yes", "--no-hooks", "--stage", "all", "tracked", "none")


class Obstacle(StrEnum):
    CONFLICT = "conflict"  # The rebase is open.
    PROJECT = "project"  # Git would merge it, but the files would contradict each other.
    DAMAGE = "damage"
    TARGET_EDITS = "target-edits"
    WORKTRUNK = "worktrunk"


class Stopped(Exception):
    def __init__(self, obstacle: Obstacle, files: dict[str, str]) -> None:
        self.obstacle = obstacle
        self.files = files  # Each has its reason.


class Means(NamedTuple):
    git_options: Sequence[str]
    wt_options: Sequence[str] | None  # None lands without Worktrunk.
    tell: Callable[[str], object]


class Landing:
    def __init__(self, repository: Repository, target: str, means: Means) -> None:
        self._repository, self._means = repository, means
        self._rebase = Rebase(repository, means.git_options)
        self.target = target
        self._ref = f"refs/heads/{self.target}"
        wait_for_orphans(repository)
        self.branch = _landable(
            rebased_branch(repository, self._ref) or current_branch(repository), self.target
        )
        self.merges: list[LogEntry] = []
        self.reports: list[Report] = []

    def carry_out(self) -> str:
        """Returns the target's new commit, or raises Stopped."""
        with _as_landing():
            self._commit_work_in_hand()
            with self._turn():
                self._put_back()
                self._stop_on(Obstacle.CONFLICT, self._rebase.finish())
                if onto := rebased_onto(self._repository):
                    self._stop_on(Obstacle.PROJECT, self._strays())
                    self._repair(onto)
                # Whoever commits to the target without `land` does not queue, so it may move again.
                while not self._land_on(self._tip()):
                    self._means.tell(f"{self.target} has moved; rebasing again")
                return self._tip()

    def _land_on(self, tip: str) -> bool:
        if self._repository.ask("merge-base", "--is-ancestor", tip, "HEAD") is None:
            self._rebase_onto(tip)
        self._repair(tip)
        if self._tip() != tip:
            return False
        head = self._repository.git("rev-parse", "HEAD").strip()
        worktree = target_edits.worktree_of(self._repository, self.target)
        try:
            if worktree:
                policy = read_policy(self._repository.root)
                self._stop_on(Obstacle.TARGET_EDITS, target_edits.set_aside(worktree, tip, head, policy))
            self._fast_forward(worktree, head)
        except (Stopped, MowMergeError):
            if self._tip() == tip or self._has_landed():
                raise
            return False
        finally:
            self._put_back()
        return True

    def _rebase_onto(self, tip: str) -> None:
        repository = self._repository
        before = Operation.merge(repository, tip, repository.git("rev-parse", "HEAD").strip(), self.branch)
        if not before.commits.base:
            raise MowMergeError(f"{self.branch} and {self.target} have no commit in common")
        unsettled = {path: file.conflicts[0].reason for path, file in self._unsettled(before)}
        try:
            conflicts = self._rebase.start(tip)
            if unsettled.keys() - conflicts.keys():
                raise Stopped(Obstacle.PROJECT, unsettled)
        except (Stopped, MowMergeError):
            # Left rebased, even in part, the branch would pass the next attempt unexamined.
            self._rebase.undo(before.commits.theirs)
            raise
        self._stop_on(Obstacle.CONFLICT, conflicts)

    def _strays(self) -> dict[str, str]:
        """After somebody else's rebase, these are the disputed new files that git let through unasked."""
        operation = finished(self._repository)
        return {
            path: file.conflicts[0].reason
            for path, file in (self._unsettled(operation) if operation and operation.commits.base else ())
            if file.versions.count(None) == 2 and Path(self._repository.root, path).exists()
        }

    def _unsettled(self, operation: Operation) -> Iterator[tuple[str, MergedFile]]:
        """The conflicts that only the merge of the whole project shows."""
        files = merge_commits(self._repository, operation, read_policy(self._repository.root)).files
        return ((path, file) for path, file in files.items() if file.conflicts and file.is_rearranged)

    def _repair(self, since: str) -> None:
        repository = self._repository
        self.merges += [one for one in MergeLog(repository).of_last_operation() if one not in self.merges]
        reports, _ = repair(repository, read_policy(repository.root), since, commits=True)
        self.reports = [one for one in self.reports if one.fixed] + reports
        damage = {
            one.path: one.message for one in reports if one.severity is Severity.DAMAGE and not one.fixed
        }
        self._stop_on(Obstacle.DAMAGE, damage)

    def _fast_forward(self, worktree: Repository | None, head: str) -> None:
        if self._means.wt_options is not None:
            self._worktrunk("merge", *self._means.wt_options, "--", self.target)
        elif worktree is None:
            self._repository.git("fetch", "--quiet", "--no-write-fetch-head", ".", f"{head}:{self._ref}")
        elif complaint := run_to_its_end(worktree, "merge", "--quiet", "--ff-only", "--no-squash", head):
            raise MowMergeError(f"{self.target} could not be fast-forwarded: {complaint}")

    def _commit_work_in_hand(self) -> None:
        """Worktrunk commits it, as `wt merge` would. Otherwise that is for the user to do."""
        repository, options = self._repository, self._means.wt_options
        if current_branch(repository) is None:
            return
        refuse_open_merge(repository)
        if options is not None and "--no-commit" not in options and changed_paths(repository):
            self._worktrunk(
                "step", "commit", *(one for one in options if one.split("=")[0] in _WT_COMMIT_OPTIONS)
            )
        policy = read_policy(repository.root)
        for path, status in changed_paths(repository).items():
            if status != "??" or policy.covers(path):
                raise MowMergeError(f"{path} has uncommitted changes; commit them first")

    def _worktrunk(self, *args: str) -> None:
        if not run_while_alive(self._repository, ["wt", *args]):
            raise Stopped(Obstacle.WORKTRUNK, {})

    @contextmanager
    def _turn(self) -> Iterator[None]:
        queue = Path(self._repository.own_dir, "queue")
        queue.parent.mkdir(exist_ok=True)
        with held(queue, lambda: self._means.tell(f"waiting for {read_text(queue) or 'another landing'}")):
            queue.write_bytes(encoded(f"{self.branch} to land on {self.target} (process {os.getpid()})"))
            yield

    def _put_back(self) -> None:
        for path in target_edits.put_back(self._repository):
            self._means.tell(
                f"{path} changed in the target's worktree meanwhile; run `mow-merge resolve` there"
            )

    def _tip(self) -> str:
        return self._shared().git("rev-parse", "--verify", self._ref).strip()

    def _has_landed(self) -> bool:
        """Worktrunk can fail in its clean-up, after the work has landed and the branch is gone."""
        shared, branch = self._shared(), f"refs/heads/{self.branch}"
        return (
            not shared.commit_of(branch)
            or shared.ask("merge-base", "--is-ancestor", branch, self._ref) is not None
        )

    def _shared(self) -> Repository:
        """Worktrunk removes the branch's worktree, so what follows a landing must not run there."""
        return self._repository._replace(root=self._repository.common_dir)

    @staticmethod
    def _stop_on(obstacle: Obstacle, files: dict[str, str]) -> None:
        if files:
            raise Stopped(obstacle, files)


def known_target(repository: Repository, name: str | None) -> str:
    name = name or default_branch(repository)
    if name is None:
        raise MowMergeError("no default branch is known; name the target, as in `mow-merge land main`")
    if repository.ask("show-ref", "--verify", f"refs/heads/{name}") is None:
        raise MowMergeError(f"there is no local branch {name!r} to land on")
    return name


def _landable(branch: str | None, target: str) -> str:
    if branch is None:
        raise MowMergeError("HEAD is detached; put the work on a branch with `git switch --create NAME`")
    if branch == target:
        raise MowMergeError(f"this is {target} itself; run `land` on the branch that holds the work")
    return branch


@contextmanager
def _as_landing() -> Iterator[None]:
    os.environ[LANDING] = "1"
    try:
        yield
    finally:
        del os.environ[LANDING]
