"""`mow-merge resolve`"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import click

from mow_merge.commands.messages import counted
from mow_merge.commands.questions import Dialogue
from mow_merge.commands.terminal import json_option, show, show_decisions, show_json
from mow_merge.core import answers
from mow_merge.core.model.three import Side
from mow_merge.errors import MowMergeError
from mow_merge.git.ask.index import unmerged
from mow_merge.git.ask.repository import Repository
from mow_merge.git.resolve.resolution import Clash, Resolution, Resolver
from mow_merge.git.resolve.stop import continuation
from mow_merge.git.store import journal


@click.command(short_help="Merge conflicted state files, and stage them.")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path())
@click.option("--ours", is_flag=True, help="Settle the remaining clashes for ours.")
@click.option("--theirs", is_flag=True, help="Settle the remaining clashes for theirs.")
@click.option("--both", is_flag=True, help="Keep ours and then theirs, where the file stays valid.")
@click.option("--interactive", is_flag=True, help="Ask about each remaining clash.")
@click.option("--dry-run", is_flag=True, help="Show the outcome, and change nothing.")
@json_option
def resolve(
    paths: Sequence[str],
    ours: bool,
    theirs: bool,
    both: bool,
    interactive: bool,
    dry_run: bool,
    wants_json: bool,
) -> int:
    """Merge the state files that are in conflict, and stage those that come out clean.

    Ours is the branch being merged into or rebased onto: under `git rebase main` and
    `wt merge`, that is main. Each file is backed up before it is overwritten.

    \b
    Examples:
      mow-merge resolve
      mow-merge resolve --interactive
      mow-merge resolve --theirs .planning/ROADMAP.md
    """
    if ours + theirs + both + interactive > 1 or (interactive and wants_json):
        raise MowMergeError(
            "choose one of --ours, --theirs, --both and --interactive; the last cannot print JSON"
        )
    side = Side.OURS if ours else Side.THEIRS if theirs else None

    def by_flag(clash: Clash) -> answers.Answer | None:
        return clash.earlier or (answers.both(clash.hunk) if both else side)

    repository = Repository.worktree()
    resolutions = []
    with nullcontext() if dry_run else journal.turn(repository):
        resolver = Resolver(repository, Dialogue(repository).ask if interactive else by_flag, dry_run=dry_run)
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
        staging = "" if _is_jujutsu(repository) else " and `git add`"
        show(f"{counted(remaining, 'file')} left: edit{staging}, or use --interactive, --ours or --theirs.")
    if not (wants_json or dry_run):
        _show_next_step(repository, is_settled=bool(resolutions) and not remaining)
    return int(remaining > 0)


def _show_next_step(repository: Repository, *, is_settled: bool) -> None:
    command, left = continuation(repository), unmerged(repository)
    if is_settled and left:
        show(f"Git still has {counted(len(left), 'other file')} in conflict.")
    if command:
        show(f"{'Then go' if left else 'Go'} on with `{command}`.")
    elif is_settled and _is_jujutsu(repository):
        show("Go on with `jj status`, which records the result.")
    elif is_settled and not left:
        show("No merge or rebase is waiting, so commit the result when you are ready.")


def _is_jujutsu(repository: Repository) -> bool:
    return Path(repository.root, ".jj").is_dir()


def _show_resolution(resolution: Resolution, dry_run: bool) -> None:
    if resolution.conflicts:
        status = ("would still conflict" if dry_run else "still in conflict", "red")
    else:
        status = ("would be resolved" if dry_run else "resolved", "green")
    show((resolution.path, "bold"), ": ", status)
    show_decisions(resolution.decisions, resolution.conflicts, in_full=False)
    if resolution.backup:
        show((f"backup: {resolution.backup}", "dim"), indent=2, wraps=False)
