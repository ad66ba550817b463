"""`mow-merge resolve`"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext

import click

from mow_merge.commands.messages import counted
from mow_merge.commands.terminal import json_option, show, show_decisions, show_excerpt, show_json
from mow_merge.core.model.three import Side
from mow_merge.core.text.markers import Hunk
from mow_merge.errors import MowMergeError
from mow_merge.git import journal
from mow_merge.git.repository import Repository
from mow_merge.git.resolution import Resolution, Resolver
from mow_merge.git.versions import unmerged

_GO_ON = "Go on with `git commit` or `git rebase --continue`."


@click.command(short_help="Merge conflicted state files, and stage them.")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path())
@click.option("--ours", is_flag=True, help="Settle the remaining clashes for ours.")
@click.option("--theirs", is_flag=True, help="Settle the remaining clashes for theirs.")
@click.option("--interactive", is_flag=True, help="Ask about each remaining clash.")
@click.option("--dry-run", is_flag=True, help="Show the outcome, and change nothing.")
@json_option
def resolve(
    paths: Sequence[str], ours: bool, theirs: bool, interactive: bool, dry_run: bool, wants_json: bool
) -> int:
    """Merge the state files that are in conflict, and stage those that come out clean.

    Ours is the branch being merged into or rebased onto: under `git rebase main` and
    `wt merge`, that is main. Each file is backed up before it is overwritten.

    \b
    Examples:
      mow-merge resolve
      mow-merge resolve --theirs .planning/ROADMAP.md
    """
    if ours + theirs + interactive > 1 or (interactive and wants_json):
        raise MowMergeError("choose one of --ours, --theirs and --interactive; the last cannot print JSON")
    side = Side.OURS if ours else Side.THEIRS if theirs else None
    repository = Repository.worktree()
    resolutions = []
    with nullcontext() if dry_run else journal.turn(repository):
        resolver = Resolver(repository, _ask if interactive else lambda _path, _hunk: side, dry_run=dry_run)
        for resolution in resolver.resolve_all([repository.relative(path) for path in paths]):
            resolutions.append(resolution)
            if not wants_json:
                _show_resolution(resolution, dry_run)
    remaining = sum(bool(one.conflicts) for one in resolutions)
    if wants_json:
        show_json(files=resolutions)
    elif not resolutions:
        show("Nothing to resolve: no state file is in conflict.")
    elif remaining:
        show(f"{counted(remaining, 'file')} left: edit and `git add`, or use --ours or --theirs.")
    elif not dry_run:
        others = unmerged(repository)
        show(f"Git still has {counted(len(others), 'other file')} in conflict." if others else _GO_ON)
    return int(remaining > 0)


def _ask(path: str, hunk: Hunk) -> Side | None:
    show((path, "bold"))
    for label, text, style in zip(hunk._fields, hunk, ("dim", "cyan", "magenta"), strict=True):
        show_excerpt(label, text or "(nothing)", style, in_full=True)
    answers = {"o": Side.OURS, "t": Side.THEIRS, "s": None}
    choices = click.Choice(list(answers), case_sensitive=False)
    return answers[click.prompt("Keep ours, keep theirs, or skip", type=choices, default="s")]


def _show_resolution(resolution: Resolution, dry_run: bool) -> None:
    if resolution.conflicts:
        status = ("would still conflict" if dry_run else "still in conflict", "red")
    else:
        status = ("would be resolved" if dry_run else "resolved", "green")
    show((resolution.path, "bold"), ": ", status)
    show_decisions(resolution.decisions, resolution.conflicts, in_full=False)
    if resolution.backup:
        show((f"backup: {resolution.backup}", "dim"), indent=2, wraps=False)
