"""`mow-merge land`"""

from __future__ import annotations

import shlex
from collections.abc import Sequence

import click

from mow_merge.commands.check import show_overrides, show_reports
from mow_merge.commands.messages import say
from mow_merge.commands.terminal import json_option, show, show_json
from mow_merge.errors import MowMergeError
from mow_merge.git.ask.places import USUAL_REMOTE
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import forget_whereabouts
from mow_merge.git.land.landing import Landing, Means
from mow_merge.git.land.local_target import LocalTarget
from mow_merge.git.land.remote_target import RemoteTarget
from mow_merge.git.land.stops import Obstacle, Stopped
from mow_merge.setup.driver_config import DRIVER, own_program, settings

_ADVICE = {
    Obstacle.CONFLICT: "The rebase is open. Run `mow-merge resolve --interactive`, or edit these files and "
    "`git add` them. Then run `{again}`. `git rebase --abort` gives up.",
    Obstacle.PROJECT: "Settle just that on this branch and commit, and leave all other numbers to `land`. "
    "Or run `git rebase {target}` and settle it there. Then run `{again}`.",
    Obstacle.LANDED: "This branch has landed already, so run `git reset --keep {target}`. Only if its work "
    "is wanted a second time, run `git rebase {target}` instead. Then run `{again}`.",
    Obstacle.DAMAGE: "Repair these files and commit. Then run `{again}`.",
    Obstacle.TARGET_EDITS: "These files have uncommitted edits in the worktree of {target}, which clash with "
    "this branch. Commit them there. Then run `{again}`.",
    Obstacle.WORKTRUNK: "Worktrunk stopped, for the reason above. Put that right, and run `{again}`.",
}
_ADVICE_IF_REBASED = (
    "The branch is rebased. Correct these files and commit, with `--allow-empty` if they are right as they "
    "are. Then run `{again}`."
)


@click.command(short_help="Queue, rebase, settle the state, and land this branch.")
@click.argument("words", metavar="[TARGET] [-- WT_OPTION...]", nargs=-1)
@click.option("--push", is_flag=True, help="Land on the remote's target: fetch it, and push without force.")
@click.option("--remote", metavar="NAME", help="The remote for --push, if not origin.")
@json_option
def land(words: Sequence[str], push: bool, remote: str | None, wants_json: bool) -> int:
    """Land the current branch on TARGET, or on the default branch.

    It waits for other landings, rebases, settles the state, repairs derived values, and fast-forwards
    the target. Where Worktrunk is set up, its hooks, squash and clean-up run too. After a stop, run it again.

    \b
    Examples:
      mow-merge land
      mow-merge land --push
      mow-merge land develop -- --yes --no-squash
    """
    forget_whereabouts()
    repository = Repository.worktree()
    target, options = (None, words) if not words or words[0].startswith("-") else (words[0], words[1:])
    if options and not options[0].startswith("-"):
        raise MowMergeError("name one target; options for `wt merge` go after `--`")
    if remote is not None and not push:
        raise MowMergeError("--remote goes with --push")
    remote = USUAL_REMOTE if push and remote is None else remote
    onto = (
        LocalTarget(repository, target, say) if remote is None else RemoteTarget(repository, target, remote)
    )
    landing = Landing(repository, onto, Means(_driver_options(repository), options, say))
    commit, stop = None, None
    try:
        commit = landing.carry_out()
    except Stopped as stopped:
        stop = stopped
    if wants_json:
        show_json(
            branch=landing.branch,
            target=landing.target.name,
            remote=remote,
            commit=commit,
            obstacle=stop and stop.obstacle,
            files=[{"path": path, "reason": reason} for path, reason in (stop.files if stop else {}).items()],
            findings=landing.reports,
        )
    elif stop:
        own = [
            *filter(None, [target]),
            *["--push"] * push,
            *[f"--remote={remote}"] * (remote not in (None, USUAL_REMOTE)),
        ]
        again = shlex.join(["mow-merge", "land", *own, *["--"] * bool(options), *options])
        _show_stop(landing, stop, again)
    else:
        show_overrides(landing.merges)
        show_reports(landing.reports, None, is_hook=True)
        show(("Landed", "green"), f" {landing.branch} on {landing.target.shown}, as {str(commit)[:10]}.")
    return int(stop is not None)


def _driver_options(repository: Repository) -> list[str]:
    """In a clone where `install` never ran, these give git the driver for this landing alone."""
    missing = {} if repository.ask("config", DRIVER) else settings(own_program())
    return [word for key, value in missing.items() for word in ("-c", f"{key}={value}")]


def _show_stop(landing: Landing, stop: Stopped, again: str) -> None:
    show(("Stopped", "red"), f" while landing {landing.branch} on {landing.target.shown}.")
    for path, reason in stop.files.items():
        show((path, "bold"), f": {reason}", indent=2, hang=2)
    advice = _ADVICE_IF_REBASED if stop.is_after_rebase else _ADVICE[stop.obstacle]
    show(advice.format(again=again, target=shlex.quote(landing.target.shown)))
