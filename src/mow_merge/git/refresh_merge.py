"""Work out the tree that landing a branch on the target should give. No ref and no work tree is touched."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from mow_merge.config import Policy, is_state
from mow_merge.core.model.three import Three
from mow_merge.core.project.files import Finding, Severity, repaired
from mow_merge.core.project.merge import MergedFile
from mow_merge.git.committed import blob_ids, committed_texts, is_regular
from mow_merge.git.inspection import commit_finder
from mow_merge.git.operation import Operation
from mow_merge.git.project import merge_commits
from mow_merge.git.refresh_plain import PlainMerge, plain_merge
from mow_merge.git.repository import Repository
from mow_merge.git.trees import tree_with


class PathConflict(NamedTuple):
    path: str
    reason: str


class MergedBranch(NamedTuple):
    tree: str | None  # This is None if there are conflicts, or if git's own merge is right as it is.
    conflicts: list[PathConflict]
    files: dict[str, MergedFile]
    repairs: list[Finding]


def merge_branch(repository: Repository, policy: Policy, target: str, tip: str) -> MergedBranch:
    bases = repository.git("merge-base", "--all", target, tip).split()
    if target in bases or tip in bases:
        return MergedBranch(None, [], {}, [])
    plain = plain_merge(repository, target, tip)
    if conflicts := list(_outside_the_state(plain, policy)):
        return MergedBranch(None, conflicts, {}, [])
    # With no branch named, the target keeps its numbers and the position is decided as for a landing.
    operation = Operation.merge(repository, target, tip, None)
    first, *others = (
        _over_base(repository, policy, operation._replace(commits=Three(base, target, tip)), plain)
        for base in bases
    )
    if any(other.conflicts or other.tree != first.tree for other in others) and not first.conflicts:
        return MergedBranch(
            None, [PathConflict(".", "there are several merge bases, and they disagree")], {}, []
        )
    return first


def _outside_the_state(plain: PlainMerge, policy: Policy) -> Iterator[PathConflict]:
    for path, stages in plain.conflicted.items():
        if not (is_state(policy, path) and all(is_regular(stage.mode) for stage in stages)):
            yield PathConflict(path, "it is no state file")


def _over_base(
    repository: Repository, policy: Policy, operation: Operation, plain: PlainMerge
) -> MergedBranch:
    commits, in_state = operation.commits, partial(is_state, policy)
    ids = commits.map(lambda commit: blob_ids(repository, commit, in_state))
    by_git = committed_texts(repository, plain.tree, in_state)
    entered = _moved_into_the_state(repository, policy, commits, ids, plain)
    files = {
        path: file
        for path, file in merge_commits(repository, operation, policy).files.items()
        # Git has merged such a file as a script or a picture, and the driver would not be called for it.
        if policy.covers(path) or file.is_rearranged or path in plain.conflicted or path not in by_git
    }
    unsettled = {path for path in entered if path in plain.conflicted or _is_rearranged(files, path)}
    files = {path: file for path, file in files.items() if path not in entered}
    known = {path for tree in ids for path in tree}
    # Git may have put a file in a folder where no version has it. The project merge says where it belongs.
    kept = {path: text for path, text in by_git.items() if path in known}
    merged = kept | {path: file.text for path, file in files.items()}
    texts = {path: text for path, text in merged.items() if text is not None}
    conflicts = [
        *(PathConflict(path, "it was moved here from outside the state files") for path in sorted(unsettled)),
        *(
            PathConflict(path, f"{one.where}: {one.reason}")
            for path in files
            for one in files[path].conflicts
        ),
        *_files_in_place_of_folders(texts),
    ]
    repairs: list[Finding] = []
    # A merge can make a count stale only if both sides changed the state.
    if not conflicts and not ids.prevailing():
        texts, repairs, conflicts = _checked(repository, policy, commits, texts)
    changes = {path: texts.get(path) for path in {*texts, *by_git} if texts.get(path) != by_git.get(path)}
    is_needed = not conflicts and bool(changes or plain.conflicted)
    tree = tree_with(repository, plain.tree, changes) if is_needed else None
    return MergedBranch(tree, conflicts, files, repairs)


def _is_rearranged(files: Mapping[str, MergedFile], path: str) -> bool:
    return path in files and files[path].is_rearranged


def _moved_into_the_state(
    repository: Repository, policy: Policy, commits: Three[str], ids: Three[dict[str, str]], plain: PlainMerge
) -> set[str]:
    """The state files that one side moved in from elsewhere while the other edited them at the old path.

    Git follows such a move. The project merge reads only state files, so it would miss the edit.
    """
    known = {id_ for tree in ids for id_ in tree.values()}
    edited = set()
    for mover, other in (commits.sides, commits.sides[::-1]):
        changed = set(repository.records("diff-tree", "-r", "--name-only", commits.base, other))
        # Git's limit on the search for renames is higher in a merge than in a diff, so it is lifted here.
        renames = ("-r", "--name-status", "--find-renames", "-l0", "--diff-filter=R")
        fields = repository.records("diff-tree", *renames, commits.base, mover)
        for old, new in zip(fields[1::3], fields[2::3], strict=True):
            if old in changed and is_state(policy, new) and not is_state(policy, old):
                edited.add(new)
    return edited | {
        path
        for path, stages in plain.conflicted.items()
        if not any(path in tree for tree in ids) and any(stage.id not in known for stage in stages)
    }


def _files_in_place_of_folders(texts: Mapping[str, str]) -> Iterator[PathConflict]:
    folders = {str(folder) for path in texts for folder in PurePosixPath(path).parents}
    for path in sorted(folders & texts.keys()):
        yield PathConflict(path, "it is a file on one side and a folder on the other")


def _checked(
    repository: Repository, policy: Policy, commits: Three[str], texts: dict[str, str]
) -> tuple[dict[str, str], list[Finding], list[PathConflict]]:
    """The texts with derived values repaired, those repairs, and the damage that neither side had."""
    covered = {path: text for path, text in texts.items() if policy.covers(path)}
    changes, findings = repaired(covered, commit_finder(repository, policy, commits.ours, commits))
    damage = {(one.path, one.code) for one in findings if one.severity is Severity.DAMAGE and not one.repair}
    also_new_to_theirs = (
        commit_finder(repository, policy, commits.theirs, commits)(covered | changes) if damage else []
    )
    conflicts = [
        PathConflict(one.path, one.message) for one in also_new_to_theirs if (one.path, one.code) in damage
    ]
    return texts | changes, [one for one in findings if one.repair], conflicts
