"""`mow-merge audit`"""

from __future__ import annotations

from itertools import groupby

import click
from rich.console import Console
from rich.progress import track

from mow_merge.commands.cli import json_option
from mow_merge.commands.messages import counted
from mow_merge.commands.terminal import show, show_json
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.repository import Repository
from mow_merge.git.audit.replay import Audit


@click.command(short_help="List what past merges dropped.")
@click.option("--all", "all_branches", is_flag=True, help="Read every local and remote branch too.")
@json_option
def audit(all_branches: bool, wants_json: bool) -> int:
    """Replay this branch's merge commits, and list what they dropped that is still missing.

    It needs no install, and changes nothing. A rebase or a squash leaves no merge commit to replay.

    \b
    Examples:
      mow-merge audit
      mow-merge audit --all
    """
    repository = Repository.around()
    run = Audit(repository, read_policy(repository.root), all_branches=all_branches)
    errors = Console(stderr=True)
    for merge in track(
        run.merges, "Replaying merges", console=errors, transient=True, disable=not errors.is_terminal
    ):
        run.replay(merge)
    if wants_json:
        show_json(
            commits=run.commits,
            merges=len(run.merges),
            conflicts=run.conflicts,
            settled=run.settled,
            losses=run.losses,
        )
        return int(bool(run.losses))
    if not run.merges:
        show(f"Read {counted(run.commits, 'commit')} and found no merges, so nothing was audited.")
        show("A rebase or a squash, as in `wt merge`, leaves no merge commit to replay.")
        if not all_branches:
            show("`mow-merge audit --all` reads the other branches too.")
        return 0
    for (id_, date, subject), of_commit in groupby(
        run.losses, lambda loss: (loss.commit, loss.date, loss.subject)
    ):
        show((id_[:10], "yellow"), (f"  {date}  ", "dim"), subject, hang=2)
        for (path, where), losses in groupby(of_commit, lambda loss: (loss.path, loss.where)):
            show((path, "bold"), f": {where}", indent=2)
            for loss in losses:
                show(loss.text, wraps=False)  # It has no indent, so it can be pasted back.
        show()
    show(f"Read {counted(run.commits, 'commit')}, with {counted(len(run.merges), 'merge')}.")
    show(f"Conflicts in state files: {run.conflicts:,}. mow-merge would have settled {run.settled:,}.")
    show(f"Dropped and still missing: {counted(len(run.losses), 'item')}.")
    return int(bool(run.losses))
