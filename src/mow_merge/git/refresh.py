"""Merge the target into branches, so that git can land them with no driver."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from mow_merge.config import CONFIG_NAME, Policy
from mow_merge.errors import MowMergeError
from mow_merge.git.committed import committed_texts
from mow_merge.git.merge_log import MergeLog
from mow_merge.git.refresh_commit import merge_commit, message, notes
from mow_merge.git.refresh_merge import PathConflict, merge_branch
from mow_merge.git.refresh_places import HEADS, Local, Remote, deepen
from mow_merge.git.repository import Repository
from mow_merge.git.run import GitError

_USUAL_REMOTE = "origin"


class Status(StrEnum):
    REFRESHED = "refreshed"
    READY = "ready"  # The commit is made, but no push was asked for.
    CLEAN = "clean"
    UNRELATED = "unrelated"
    CONFLICT = "conflict"
    CHECKED_OUT = "checked-out"
    MOVED = "moved"
    FAILED = "failed"


class Result(NamedTuple):
    branch: str
    status: Status
    commit: str | None
    conflicts: list[PathConflict]
    notes: list[str]
    error: str | None

    @classmethod
    def untouched(cls, branch: str, status: Status, error: str | None = None) -> Result:
        return cls(branch, status, None, [], [], error)


class Refresh:
    def __init__(self, repository: Repository, remote: str | None, onto: str | None, *, pushes: bool) -> None:
        self._repository = repository
        self._remote = _USUAL_REMOTE if remote is None else remote
        is_local = remote is None and not pushes
        self._place = Local(repository) if is_local else Remote(repository, self._remote)
        self._advances = is_local or pushes
        self._tips, self._default = self._place.tips(), self._place.default()
        self.target, self._target_commit = self._find_target(self._default if onto is None else onto)

    def results(self, names: Sequence[str]) -> Iterator[Result]:
        """With no names, this takes every branch but the target and the default one."""
        branches = list(dict.fromkeys(name.removeprefix(HEADS) for name in names))
        for branch in branches:
            if branch not in self._tips:
                raise MowMergeError(f"there is no branch {branch!r} in {self._place.name}")
        branches = branches or [name for name in self._tips if name not in (self.target, self._default)]
        if isinstance(self._place, Remote):
            self._place.fetch({self._target_commit, *(self._tips[branch] for branch in branches)})
        config = committed_texts(self._repository, self._target_commit, CONFIG_NAME.__eq__)
        policy = Policy(config.get(CONFIG_NAME, ""), source=f"{self.target}:{CONFIG_NAME}")
        for branch in branches:
            try:
                yield self._refreshed(branch, policy)
            except GitError as error:
                yield Result.untouched(branch, Status.FAILED, str(error))

    def _find_target(self, name: str | None) -> tuple[str, str]:
        if name is None:
            raise MowMergeError(f"{self._place.name} has no default branch; name the target with --onto")
        for branch in (name, name.removeprefix(HEADS)):
            if branch in self._tips:
                return branch, self._tips[branch]
        if isinstance(self._place, Local) and (commit := self._repository.commit_of(name)):
            return name, commit
        raise MowMergeError(f"there is no target {name!r} in {self._place.name}")

    def _refreshed(self, branch: str, policy: Policy) -> Result:
        repository, target, tip = self._repository, self._target_commit, self._tips[branch]
        deepen(repository, self._remote, target, tip)
        if repository.ask("merge-base", target, tip) is None:
            return Result.untouched(branch, Status.UNRELATED)
        merged = merge_branch(repository, policy, target, tip)
        if merged.tree is None:
            status = Status.CONFLICT if merged.conflicts else Status.CLEAN
            return Result.untouched(branch, status)._replace(conflicts=merged.conflicts)
        lines = notes(merged)
        commit = merge_commit(repository, merged.tree, (tip, target), message(self.target, branch, lines))
        result = Result(branch, Status.READY, commit, [], lines, None)
        if not self._advances:
            return result
        MergeLog(repository).save_files(merged.files)
        if isinstance(self._place, Local) and self._place.is_in_use(branch):
            return result._replace(status=Status.CHECKED_OUT)
        try:
            self._place.advance(branch, tip, commit)
        except GitError:
            if self._place.tips().get(branch) == tip:
                raise
            return Result.untouched(branch, Status.MOVED)
        return result._replace(status=Status.REFRESHED)
