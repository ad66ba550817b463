"""`mow-merge doctor`"""

from __future__ import annotations

import click

from mow_merge.commands.cli import json_option
from mow_merge.commands.terminal import show, show_json
from mow_merge.git.ask.repository import Repository
from mow_merge.setup.diagnosis import diagnose
from mow_merge.setup.verdict import Status

_STYLES = {Status.OK: "green", Status.NOTE: "yellow", Status.FAULT: "bold red"}


@click.command(short_help="Prove the set-up with a trial merge.")
@json_option
def doctor(wants_json: bool) -> int:
    """Prove the set-up with a trial merge, and name the command that repairs each fault.

    \b
    Example:
      mow-merge doctor
    """
    diagnoses = list(diagnose(Repository.worktree()))
    if wants_json:
        show_json(checks=diagnoses)
    else:
        for one in diagnoses:
            show((f"{one.status:<6}", _STYLES[one.status]), (one.check, "bold"), f": {one.message}", hang=6)
            if one.repair:
                show("run: ", (one.repair, "cyan"), indent=6, wraps=False)
    return int(any(one.status is Status.FAULT for one in diagnoses))
