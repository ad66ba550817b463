"""`mow-merge land`"""

from __future__ import annotations

import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

import click

from mow_merge.commands.check import show_overrides, show_reports
from mow_merge.commands.messages import say
from mow_merge.commands.terminal import json_option, show, show_json
from mow_merge.errors import MowMergeError
from mow_merge.git.landing import Landing, Means, Obstacle, Stopped, known_target
from mow_merge.git.repository import Repository
from mow_merge.setup.driver_config import DRIVER, own_program, settings
from mow_merge.setup.worktrunk import WT_CONFIG

_ADVICE = {
    Obstacle.CONFLICT: "The rebase is open. Run `mow-merge resolve --interactive`, or edit these files and "
    "`git add` them. Then run `{again}`. `git rebase --abort` gives up.",
    Obstacle.PROJECT: "Run `git rebase {target}`, correct these files and commit. Then run `{again}`.",
    Obstacle.DAMAGE: "Repair these files and commit. Then run `{again}`.",
    Obstacle.TARGET_EDITS: "These files have uncommitted edits in the worktree of {target}, which clash with "
    "this branch. Commit them there. Then run `{again}`.",
    Obstacle.WORKTRUNK: "Worktrunk stopped, for the reason above. Put that right, and run `{again}`.",
}


@click.command(short_help="Queue, rebase, settle the state, and land this branch.")
@click.argument("words", metavar="[TARGET] [-- WT_OPTION...]", nargs=-1)
@json_option
def land(words: Sequence[str], wants_json: bool) -> int:
    """Land the current branch on TARGET, or on the default branch.

    It waits for other landings, rebases, settles the state, repairs derived values, and fast-forwards
    the target. Where Worktrunk is set up, `wt merge` does the last step. After a stop, run it again.

    \b
    Examples:
      mow-merge land
      mow-merge land develop -- --yes --no-squash
    """
    repository = Repository.worktree()
    target, options = (None, words) if not words or words[0].startswith("-") else (words[0], words[1:])
    if options and not options[0].startswith("-"):
        raise MowMergeError("name one target; options for `wt merge` go after `--`")
    onto = known_target(repository, target)
    means = Means(_driver_options(repository), options if _has_worktrunk(repository, onto) else None, say)
    landing = Landing(repository, onto, means)
    commit, stop = None, None
    try:
        commit = landing.carry_out()
    except Stopped as stopped:
        stop = stopped
    if wants_json:
        show_json(
            branch=landing.branch,
            target=landing.target,
            commit=commit,
            obstacle=stop and stop.obstacle,
            files=[{"path": path, "reason": reason} for path, reason in (stop.files if stop else {}).items()],
            findings=landing.reports,
        )
    elif stop:
        again = shlex.join(["mow-merge", "land", *filter(None, [target]), *["--"] * bool(options), *options])
        _show_stop(landing, stop, again)
    else:
        show_overrides(landing.merges)
        show_reports(landing.reports, None, is_hook=True)
        show(("Landed", "green"), f" {landing.branch} on {landing.target}, as {str(commit)[:10]}.")
    return int(stop is not None)


def _has_worktrunk(repository: Repository, target: str) -> bool:
    is_on_target = repository.ask("cat-file", "-e", f"refs/heads/{target}:{WT_CONFIG}") is not None
    return (is_on_target or Path(repository.root, WT_CONFIG).is_file()) and bool(shutil.which("wt"))


def _driver_options(repository: Repository) -> list[str]:
    """In a clone where `install` never ran, these give git the driver for this landing alone."""
    missing = {} if repository.ask("config", DRIVER) else settings(own_program())
    return [word for key, value in missing.items() for word in ("-c", f"{key}={value}")]


def _show_stop(landing: Landing, stop: Stopped, again: str) -> None:
    show(("Stopped", "red"), f" while landing {landing.branch} on {landing.target}.")
    for path, reason in stop.files.items():
        show((path, "bold"), f": {reason}", indent=2, hang=2)
    show(_ADVICE[stop.obstacle].format(again=again, target=shlex.quote(landing.target)))
