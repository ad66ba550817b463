"""Merge the target into branches, so that git can land them with no driver."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import NamedTuple

from mow_merge.config import CONFIG_NAME, Policy
from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Side
from mow_merge.core.policy.project_policy import is_state
from mow_merge.core.summary import by_weight, routine_note
from mow_merge.errors import MowMergeError
from mow_merge.git.ask.committed import committed_texts
from mow_merge.git.ask.differences import differences
from mow_merge.git.ask.places import HEADS, USUAL_REMOTE, Local, Remote, deepen
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import GitError
from mow_merge.git.ask.trees import merge_commit
from mow_merge.git.merge.commits import REFRESH_MARK
from mow_merge.git.refresh.merge import MergedBranch, PathConflict, merge_branch
from mow_merge.git.store.merge_log import MergeLog

# A merge queue makes these branches, and a push to one throws its pull request out of the queue.
_QUEUES = ("gh-readonly-queue/*", "mergify/merge-queue/*", "trunk-merge/*", "gtmq_*")


class Status(StrEnum):
    REFRESHED = "refreshed"
    READY = "ready"  # The commit is made, but no push was asked for.
    CLEAN = "clean"
    LANDED = "landed"  # Git would stop on it, but it has nothing that the target lacks.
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
        self._remote = USUAL_REMOTE if remote is None else remote
        is_local = remote is None and not pushes
        self._place = Local(repository) if is_local else Remote(repository, self._remote)
        self._advances = is_local or pushes
        self._tips, self._default = self._place.tips(), self._place.default()
        self.target, self._target_commit = self._find_target(self._default if onto is None else onto)

    def results(self, names: Sequence[str], excluded: Sequence[str]) -> Iterator[Result]:
        branches = [one for one in self._chosen(names or ["*"]) if not _matches(one, excluded)]
        if isinstance(self._place, Remote):
            self._place.fetch({self._target_commit, *(self._tips[branch] for branch in branches)})
        config = committed_texts(self._repository, self._target_commit, CONFIG_NAME.__eq__)
        policy = Policy(config.get(CONFIG_NAME, ""), source=f"{self.target}:{CONFIG_NAME}")
        for branch in branches:
            try:
                yield self._refreshed(branch, policy)
            except GitError as error:
                yield Result.untouched(branch, Status.FAILED, str(error))

    def _chosen(self, names: Sequence[str]) -> list[str]:
        """A pattern never takes the target, the default branch or a merge queue's."""
        passed_over = (self.target, self._default)
        others = [one for one in self._tips if one not in passed_over and not _matches(one, _QUEUES)]
        chosen = []
        for name in (name.removeprefix(HEADS) for name in names):
            if is_pattern(name):
                chosen += [one for one in others if _matches(one, [name])]
            elif name in self._tips:
                chosen.append(name)
            else:
                raise MowMergeError(f"there is no branch {name!r} in {self._place.name}")
        return list(dict.fromkeys(chosen))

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
        if (merged.tree or merged.conflicts) and _has_landed(repository, policy, merged, target, tip):
            return Result.untouched(branch, Status.LANDED)
        if merged.tree is None:
            status = Status.CONFLICT if merged.conflicts else Status.CLEAN
            return Result.untouched(branch, status)._replace(conflicts=merged.conflicts)
        lines = notes(merged)
        commit = merge_commit(repository, merged.tree, (tip, target), message(self.target, branch, lines))
        result = Result(branch, Status.READY, commit, [], lines, None)
        if not self._advances:
            return result
        MergeLog(repository, branches={Side.OURS: self.target, Side.THEIRS: branch}).save_files(merged.files)
        if isinstance(self._place, Local) and self._place.is_in_use(branch):
            return result._replace(status=Status.CHECKED_OUT)
        try:
            self._place.advance(branch, tip, commit)
        except GitError:
            if self._place.tips().get(branch) == tip:
                raise
            return Result.untouched(branch, Status.MOVED)
        return result._replace(status=Status.REFRESHED)


def is_pattern(name: str) -> bool:
    """Git allows none of these signs in a branch's name."""
    return any(sign in name for sign in "*?[")


def _matches(branch: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(branch, pattern.removeprefix(HEADS)) for pattern in patterns)


def _has_landed(repository: Repository, policy: Policy, merged: MergedBranch, target: str, tip: str) -> bool:
    """The target may have changed the state since it took the branch by a squash or a rebase."""
    if merged.adds_nothing:
        return True
    if merged.tree and not all(
        is_state(policy, path) for path in differences(repository, target, merged.tree)
    ):
        return False  # If it landed, that was reverted.
    tree = repository.object(f"{tip}^{{tree}}").id
    if tree in repository.git("rev-list", "--format=%T", target, f"^{tip}").split():
        return True
    return not repository.git(
        "rev-list", "--max-count=1", "--right-only", "--cherry-pick", f"{target}...{tip}"
    )


_LONGEST_QUOTE = 300


def notes(merged: MergedBranch) -> list[str]:
    """One line for each thing that was overridden, renumbered, moved or repaired. Stamps are counted."""
    lines = (" ".join(line.replace("\0", " ").split()) for line in _notes(merged))
    return list(dict.fromkeys(lines))


def _notes(merged: MergedBranch) -> Iterator[str]:
    decisions = ((path, one) for path, file in merged.files.items() for one in file.decisions)
    weighty, routine = by_weight(decisions, lambda found: found[1])
    for path, one in weighty:
        quote = one.lost.strip()[:_LONGEST_QUOTE] + "..." * (len(one.lost.strip()) > _LONGEST_QUOTE)
        lost = f"; lost: {quote}" if quote and one.action is Action.OVERRODE else ""
        yield f"{one.action} in {path}, {one.where}: {one.reason}{lost}"
    yield from (f"repaired in {one.path}: {one.message}" for one in merged.repairs)
    yield from [routine_note(routine)] * bool(routine)


def message(target: str, branch: str, lines: list[str]) -> str:
    about = f'The state files were merged with {target} as "ours" and {branch} as "theirs".\n'
    listed = "".join(f"- {line}\n" for line in lines)
    return "\n".join(filter(None, (f"Merge {target} into {branch}\n", about, listed, f"{REFRESH_MARK}\n")))
