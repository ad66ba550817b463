"""`mow-merge refresh`"""

from __future__ import annotations

import click

from mow_merge.commands.cli import json_option
from mow_merge.commands.messages import say
from mow_merge.commands.terminal import show, show_json
from mow_merge.git.ask.repository import Repository
from mow_merge.git.refresh.branches import Refresh, Result, Status, is_pattern

_LINES = {
    Status.REFRESHED: "refreshed; {commit} merges {target} into it",
    Status.READY: "can be refreshed; run this again with --push",
    Status.CLEAN: "left alone, since git can merge it into {target} as it is",
    Status.LANDED: "left alone, since it has nothing left to bring to {target}",
    Status.UNRELATED: "left alone, since it shares no history with {target}",
    Status.CONFLICT: "left alone, since it conflicts with {target}",
    Status.CHECKED_OUT: "left alone, since a worktree is using it; there, run `git merge --ff-only {commit}`",
    Status.MOVED: "left alone, since it moved meanwhile; run this again",
}
_EXIT_CODES = {Status.CONFLICT: 1, Status.CHECKED_OUT: 1, Status.MOVED: 1, Status.FAILED: 2}


@click.command(short_help="Make branches mergeable without the driver.")
@click.argument("branches", metavar="[BRANCH]...", nargs=-1)
@click.option("--remote", metavar="NAME", help="Take the branches and the target from this remote.")
@click.option("--onto", metavar="TARGET", help="The branch that they will land on, if not the default one.")
@click.option(
    "--exclude", metavar="PATTERN", multiple=True, help="Leave these branches alone; may be repeated."
)
@click.option("--push", is_flag=True, help="Push the merge commits to the remote, by default origin.")
@json_option
def refresh(
    branches: tuple[str, ...],
    remote: str | None,
    onto: str | None,
    exclude: tuple[str, ...],
    push: bool,
    wants_json: bool,
) -> int:
    """Merge the target into each branch whose only conflicts are in state files, so that a hosting
    site's merge button works. A BRANCH may be a pattern, and the default is "*". It needs no work tree.

    \b
    Examples:
      mow-merge refresh feature/exports    a local branch
      mow-merge refresh --remote origin    see what origin's branches need
      mow-merge refresh --push             refresh them
      mow-merge refresh --push --exclude 'release/*'
    """
    run = Refresh(Repository.around(), remote, onto, pushes=push)
    results = []
    for result in run.results(branches, exclude):
        results.append(result)
        if result.error:
            say(f"{result.branch} was not refreshed", result.error)
        elif not wants_json:
            _show(result, run.target)
    if wants_json:
        show_json(target=run.target, branches=results)
    elif not results:
        show(f"There is no branch to merge {run.target} into. --remote NAME takes a remote's branches.")
    # A branch such as gh-pages is no trouble, unless it was asked for.
    codes = _EXIT_CODES | {Status.UNRELATED: int(not all(map(is_pattern, branches)))}
    return max((codes.get(result.status, 0) for result in results), default=0)


def _show(result: Result, target: str) -> None:
    line = _LINES[result.status].format(target=target, commit=(result.commit or "")[:12])
    show((result.branch, "bold"), ": ", line, wraps=False)
    for path, reason in result.conflicts:
        show(("conflict", "red"), f" in {path}: {reason}", indent=2, hang=2)
    for note in result.notes:
        show(note, indent=2, hang=2)
