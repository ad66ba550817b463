"""`mow-merge preview`"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import click

from mow_merge.commands.cli import json_option
from mow_merge.commands.messages import counted
from mow_merge.commands.terminal import show, show_decisions, show_json
from mow_merge.core.model.report import Conflict, Decision
from mow_merge.core.model.three import Side
from mow_merge.core.project.merge import whole
from mow_merge.errors import MowMergeError
from mow_merge.git.ask.branches import current_branch
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.operation import Operation, side_names
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import ask_git
from mow_merge.git.ask.scratch_merge import trial_merge
from mow_merge.git.merge.plan import Plan


class Forecast(NamedTuple):
    path: str
    decisions: list[Decision]
    conflicts: list[Conflict]


def _complete_branch(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    names = ask_git("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes") or ""
    return [name for name in names.split() if name.startswith(start)]


@click.command(short_help="Show what merging a branch would decide.")
@click.argument("branch", shell_complete=_complete_branch)
@json_option
def preview(branch: str, wants_json: bool) -> int:
    """Show what `git merge BRANCH` would decide, and what would still conflict. Changes nothing.

    \b
    Example:
      mow-merge preview feature/exports
    """
    repository = Repository.worktree()
    operation = _operation(repository, branch)
    trial = partial(trial_merge, repository, *operation.commits.sides)
    plan = Plan(repository, operation, read_policy(repository.root), trial)
    forecasts = list(_forecasts(plan))
    conflicted = sum(bool(one.conflicts) for one in forecasts)
    if wants_json:
        show_json(files=forecasts)
        return int(conflicted > 0)
    branches = side_names(repository, operation) | {Side.THEIRS: branch}
    for one in forecasts:
        show(
            (one.path, "bold"), ": ", ("would conflict", "red") if one.conflicts else ("would merge", "green")
        )
        show_decisions(one.decisions, one.conflicts, branches, in_full=False)
        show()
    if any(file.is_rearranged for file in plan.files.values()):
        show("Git cannot do all of this: run `mow-merge resolve` if it stops, or else `check --fix`.")
    if conflicted:
        show(f"{counted(conflicted, 'file')} would conflict.")
    else:
        show("Nothing would conflict." if forecasts else "No state file was changed on both sides.")
    return int(conflicted > 0)


def _operation(repository: Repository, branch: str) -> Operation:
    theirs, ours = repository.commit_of(branch), repository.commit_of("HEAD")
    if not theirs:
        raise MowMergeError(f"there is no branch or commit {branch!r}")
    operation = Operation.merge(repository, ours, theirs, current_branch(repository)) if ours else None
    if not (operation and operation.commits.base):
        raise MowMergeError(f"{branch} and HEAD share no history")
    return operation


def _forecasts(plan: Plan) -> Iterator[Forecast]:
    for path, file in plan.project.files.items():
        if path in plan.files and (file.decisions or file.conflicts or not file.versions.prevailing()):
            yield Forecast(path, file.decisions, file.conflicts)
        elif path not in plan.obstacles and not file.versions.prevailing():
            yield Forecast(path, [], [])  # Git merges this one without the driver.
    yield from (Forecast(path, [], [whole(reason)]) for path, reason in plan.obstacles.items())
