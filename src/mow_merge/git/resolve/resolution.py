"""Settle a merge or a rebase, at a stop or after its end."""

from __future__ import annotations

from functools import partial
from pathlib import Path, PurePath

from mow_merge.core.model.three import Side
from mow_merge.core.policy.project_policy import is_state
from mow_merge.errors import MowMergeError
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.index import unmerged
from mow_merge.git.ask.merge_tree import stopped_merge
from mow_merge.git.ask.operation import Operation, side_names, stopped
from mow_merge.git.ask.repository import Repository
from mow_merge.git.check.examination import finished_plan
from mow_merge.git.merge.plan import Plan
from mow_merge.git.resolve import scene
from mow_merge.git.resolve.rearrangement import Rearrangement
from mow_merge.git.resolve.settlement import Moment, Settlement
from mow_merge.git.resolve.standing import Request, Resolution, Standing


def at_stop(repository: Repository, request: Request) -> Standing:
    """First what concerns several files, and then each file that is in conflict or was edited."""
    policy, operation = read_policy(repository.root), stopped(repository)
    plan = operation and Plan(repository, operation, policy, partial(stopped_merge, repository))
    known = [*unmerged(repository), *(plan.project.files if plan else ())]
    for path in request.paths:
        if not (
            Path(repository.root, path).exists() or any(PurePath(one).is_relative_to(path) for one in known)
        ):
            raise MowMergeError(f"{path}: no such file in this repository")
    branches, rearrangement = names(repository, request, operation), Rearrangement(repository, policy, plan)
    is_wanted = not rearrangement.files or any(map(request.covers, rearrangement.files))
    moved = rearrangement.files if is_wanted else {}
    backups = rearrangement.carry_out(branches) if is_wanted and not request.dry_run else {}
    gather = partial(scene.at_stop, repository, policy, plan, request.paths, moved if request.dry_run else {})
    standing = Settlement(repository, policy, request, branches, Moment.AT_STOP).of(gather)
    files = {path: Resolution(path, file.decisions, [], backups.get(path)) for path, file in moved.items()}
    for one in standing.files:
        step = files.get(one.path, one)
        notes = [note for note in step.decisions if note not in one.decisions]
        files[one.path] = one._replace(decisions=notes + one.decisions, backup=step.backup or one.backup)
    left_out = (path for path in unmerged(repository) if is_state(policy, path) and not request.covers(path))
    is_partial = not is_wanted or (bool(request.paths) and any(left_out))
    elsewhere = {path for path, file in moved.items() if file.conflicts and not request.covers(path)}
    return standing._replace(
        files=[one for path, one in files.items() if path not in elsewhere], is_partial=is_partial
    )


def after_merge(
    repository: Repository,
    request: Request,
    merged: Operation | None,
    moment: Moment,
    since: str | None = None,
) -> Standing:
    """If `merged` is None, this handles only the losses that a hook logged in commits after `since`."""
    policy = read_policy(repository.root)
    plan = finished_plan(repository, policy, merged) if merged else None
    settlement = Settlement(repository, policy, request, names(repository, request, merged), moment)
    return settlement.of(partial(scene.after_merge, repository, policy, plan, since))


def names(repository: Repository, request: Request, operation: Operation | None) -> dict[Side, str]:
    """In a landing the target is ours, except in a merge that the branch made before."""
    is_ours = operation is None or operation.own is Side.THEIRS
    target = {Side.OURS: request.target} if request.target and is_ours else {}
    return side_names(repository, operation) | target
