"""`mow-merge land`"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import click

from mow_merge import shell
from mow_merge.commands.checking import overrides, show_overrides, show_reports
from mow_merge.commands.cli import json_option
from mow_merge.commands.messages import named, say
from mow_merge.commands.questions import as_fields, show_stop
from mow_merge.commands.terminal import show, show_json, show_notes
from mow_merge.core.model.three import Side
from mow_merge.errors import MowMergeError
from mow_merge.git.ask.places import USUAL_REMOTE
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import unset_git_dir_variables
from mow_merge.git.land.landing import Landing, LandingOptions
from mow_merge.git.land.local_target import LocalTarget
from mow_merge.git.land.remote_target import RemoteTarget
from mow_merge.git.land.stops import Obstacle, Stopped
from mow_merge.git.resolve.standing import Standing
from mow_merge.git.store.merge_log import as_json
from mow_merge.setup.driver_config import DRIVER, own_program, settings
from mow_merge.system import has_terminal

_ADVICE = {
    Obstacle.CONFLICT: "The rebase is open. You may also edit the files yourself. "
    "Then run `{again}`. `git rebase --abort` gives up.",
    Obstacle.LOSS: "Then run `{again}`.",
    Obstacle.PROJECT: "Settle just that on this branch and commit, and leave all other numbers to `land`. "
    "Or run `git rebase {target}` and settle it there. Then run `{again}`.",
    Obstacle.LANDED: "This branch has landed already, so run `git reset --keep {target}`. Only if its work "
    "is wanted a second time, run `git rebase {target}` instead. Then run `{again}`.",
    Obstacle.DAMAGE: "Repair these files and commit. Then run `{again}`.",
    Obstacle.TARGET_EDITS: "These files have uncommitted edits in the worktree of {target}, which clash with "
    "this branch. Commit them there. Then run `{again}`.",
    Obstacle.WORKTRUNK: "Worktrunk stopped, for the reason above. Put that right, and run `{again}`.",
}
_ADVICE_IF_JOINED = (
    "The branch has the target's work. Correct these files and commit, with `--allow-empty` if they are "
    "right as they are. Then run `{again}`."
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
    unset_git_dir_variables()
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
    own = [
        *filter(None, [target]),
        *["--push"] * push,
        *[f"--remote={remote}"] * (remote not in (None, USUAL_REMOTE)),
    ]
    landing = Landing(
        repository,
        onto,
        LandingOptions(_driver_options(repository), options, say, partial(_again, own, options)),
    )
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
            notes=[] if stop else landing.reminders,
            overridden=[
                {"log": entry.id, "path": entry.path, **as_json(one)}
                for entry, one in overrides(landing.merges)[0]
            ],
            **as_fields(stop.standing if stop else Standing(), landing.again if stop else None),
        )
    elif stop:
        _show_stop(landing, stop)
    else:
        show_overrides(landing.merges)
        show_reports(landing.reports, None, is_hook=True)
        show(("Landed", "green"), f" {landing.branch} on {landing.target.shown}, as {str(commit)[:10]}.")
        show_notes(landing.reminders)
    return int(stop is not None)


def _driver_options(repository: Repository) -> list[str]:
    """In a clone where `install` never ran, these give git the driver for this landing alone."""
    missing = {} if repository.ask("config", DRIVER) else settings(own_program())
    return [word for key, value in missing.items() for word in ("-c", f"{key}={value}")]


def _again(own: Sequence[str], options: Sequence[str], may_ask_for_approval: bool) -> str:
    """With no terminal, Worktrunk cannot ask whether to run the project's hooks, and fails instead."""
    options = [*options, *["--yes"] * (may_ask_for_approval and not has_terminal())]
    return shell.join(["mow-merge", "land", *own, *["--"] * bool(options), *options])


def _show_stop(landing: Landing, stop: Stopped) -> None:
    standing, target = stop.standing, landing.target.shown
    show(("Stopped", "red"), f" while landing {landing.branch} on {target}.")
    for path, reason in stop.files.items():
        said = named(reason, {Side.OURS: target, Side.THEIRS: landing.branch, **standing.branches})
        show((path, "bold"), f": {said}", indent=2, hang=2)
    show_stop(standing)
    advice = _ADVICE_IF_JOINED if stop.is_joined else _ADVICE[stop.obstacle]
    if standing.questions:
        is_all_asked = stop.obstacle is Obstacle.PROJECT and stop.files.keys() <= standing.reasons.keys()
        advice = f"Then run `{{again}}`.\nOr, by hand: {advice}" if is_all_asked else advice
    show(advice.format(again=landing.again, target=shell.quote(target)))
