"""Write a plan to a tree: the one that landing a branch should give. No ref and no work tree is touched."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from mow_merge.config import Policy
from mow_merge.core.model.three import Three
from mow_merge.core.policy.project_policy import is_state
from mow_merge.core.project.files import Finding, Severity, repaired
from mow_merge.core.project.merge import MergedFile
from mow_merge.core.project.tree import Texts, Tree, with_changes
from mow_merge.git.ask.committed import covered_texts, states_of
from mow_merge.git.ask.differences import differences
from mow_merge.git.ask.operation import Operation
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.scratch_merge import plain_merge
from mow_merge.git.ask.trees import tree_with
from mow_merge.git.check.inspection import commit_finder
from mow_merge.git.merge.plan import Plan


class PathConflict(NamedTuple):
    path: str
    reason: str


class MergedBranch(NamedTuple):
    tree: str | None  # This is None if there are conflicts, or if git's own merge is right as it is.
    conflicts: list[PathConflict]
    files: dict[str, MergedFile]
    repairs: list[Finding]
    adds_nothing: bool = False  # Before any repair, the merge is the target as it is.

    @classmethod
    def untouched(cls, *conflicts: PathConflict) -> MergedBranch:
        return cls(None, list(conflicts), {}, [])


def merge_branch(repository: Repository, policy: Policy, target: str, tip: str) -> MergedBranch:
    # With no branch named, the target keeps its numbers and the position is decided as for a landing.
    operation = Operation.merge(repository, target, tip, None)
    if operation.commits.base in (target, tip):
        return MergedBranch.untouched()
    plain = plain_merge(repository, target, tip)
    return _written(repository, policy, Plan(repository, operation, policy, lambda: plain, has_driver=False))


def _written(repository: Repository, policy: Policy, plan: Plan) -> MergedBranch:
    if plan.obstacles:
        return MergedBranch.untouched(*map(PathConflict._make, plan.obstacles.items()))
    commits, files, by_git = (
        plan.operation.commits,
        plan.files,
        states_of(repository, policy).at(plan.by_git.tree),
    )
    modes = {**by_git.modes, **{path: file.mode for path, file in files.items()}}
    state = by_git.changed({path: file.text for path, file in files.items()})._replace(modes=modes)
    conflicts = [
        PathConflict(path, f"{one.where}: {one.reason}") for path in files for one in files[path].conflicts
    ]
    if conflicts := [*conflicts, *_files_in_place_of_folders(state.texts)]:
        return MergedBranch.untouched(*conflicts)
    tree = tree_with(repository, plan.by_git.tree, by_git, state)
    adds_nothing, repairs = not differences(repository, commits.ours, tree), list[Finding]()
    # A merge can make a count stale only if both sides changed the state.
    pairs = ((commits.base, commits.ours), (commits.base, commits.theirs), commits.sides)
    if all(any(is_state(policy, path) for path in differences(repository, *pair)) for pair in pairs):
        changes, repairs, conflicts = _checked(repository, policy, commits, state)
        tree = tree_with(repository, tree, state, state.changed(changes))
    is_needed = not conflicts and bool(tree != plan.by_git.tree or plan.by_git.conflicted)
    return MergedBranch(tree if is_needed else None, conflicts, files, repairs, adds_nothing)


def _files_in_place_of_folders(texts: Texts) -> Iterator[PathConflict]:
    folders = {str(folder) for path in texts for folder in PurePosixPath(path).parents}
    for path in sorted(folders & texts.keys()):
        yield PathConflict(path, "it is a file on one side and a folder on the other")


def _checked(
    repository: Repository, policy: Policy, commits: Three[str], state: Tree
) -> tuple[dict[str, str], list[Finding], list[PathConflict]]:
    """The texts that repairs change, those repairs, and the damage that neither side had."""
    covered = covered_texts(state, policy)
    changes, findings = repaired(covered, commit_finder(repository, policy, commits.ours, commits))
    damage = {(one.path, one.code) for one in findings if one.severity is Severity.DAMAGE and not one.repair}
    also_new_to_theirs = (
        commit_finder(repository, policy, commits.theirs, commits)(with_changes(covered, changes))
        if damage
        else []
    )
    conflicts = [
        PathConflict(one.path, one.message) for one in also_new_to_theirs if (one.path, one.code) in damage
    ]
    return changes, [one for one in findings if one.repair], conflicts
