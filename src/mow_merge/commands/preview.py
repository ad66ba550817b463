"""`mow-merge preview`"""

from __future__ import annotations

from typing import NamedTuple

import click

from mow_merge.api import merge
from mow_merge.commands.messages import counted, say
from mow_merge.commands.terminal import json_option, show, show_decisions, show_json
from mow_merge.config import Policy
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Conflict, Decision
from mow_merge.core.model.three import Three
from mow_merge.errors import MowMergeError
from mow_merge.git.config_file import read_policy
from mow_merge.git.line_merge import merges_by_line
from mow_merge.git.repository import Repository
from mow_merge.git.run import ask_git
from mow_merge.git.versions import Blobs, changed_on_both_sides, removal_conflict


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
    policy = read_policy(repository.root)
    contested = changed_on_both_sides(repository, _commits(repository, branch))
    every = [_forecast(repository, policy, path, blobs) for path, blobs in contested.items()]
    forecasts = [one for one in every if one.conflicts or policy.covers(one.path)]
    conflicted = sum(bool(one.conflicts) for one in forecasts)
    if wants_json:
        show_json(files=forecasts)
        return int(conflicted > 0)
    for one in forecasts:
        show(
            (one.path, "bold"), ": ", ("would conflict", "red") if one.conflicts else ("would merge", "green")
        )
        show_decisions(one.decisions, one.conflicts, in_full=False)
        show()
    if conflicted:
        show(f"{counted(conflicted, 'file')} would conflict.")
    else:
        show("Nothing would conflict." if forecasts else "No state file was changed on both sides.")
    return int(conflicted > 0)


def _commits(repository: Repository, branch: str) -> Three[str]:
    theirs, ours = repository.commit_of(branch), repository.commit_of("HEAD")
    if not theirs:
        raise MowMergeError(f"there is no branch or commit {branch!r}")
    bases = (repository.ask("merge-base", "--all", ours, theirs) or "").split() if ours else []
    if not (ours and bases):
        raise MowMergeError(f"{branch} and HEAD share no history")
    if bases[1:]:
        say("the branches have several merge bases; this uses the latest, so the real merge may differ")
    return Three(bases[0], ours, theirs)


def _forecast(repository: Repository, policy: Policy, path: str, blobs: Blobs) -> Forecast:
    texts = blobs.map(repository.blob)
    if conflict := removal_conflict(blobs):
        return Forecast(path, [], [conflict])
    if policy.covers(path):
        result = merge(*texts, path, policy)
        return Forecast(path, result.decisions, result.conflicts)
    conflict = Conflict(WHOLE_FILE, "it is no state file, and its lines clash", "", "", "")
    return Forecast(path, [], [] if merges_by_line(texts) else [conflict])
