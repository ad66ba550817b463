"""`mow-merge uninstall`"""

from __future__ import annotations

import click

from mow_merge.commands.cli import json_option
from mow_merge.commands.install import say_waiting, show_changed
from mow_merge.commands.terminal import show, show_json
from mow_merge.git.ask.repository import Repository
from mow_merge.setup import installation, user_config


@click.command(short_help="Put back what was there before install.")
@click.option("--global", "is_global", is_flag=True, help="Undo `install --global` instead.")
@json_option
def uninstall(is_global: bool, wants_json: bool) -> None:
    """Put back what was there before `install`. Your later edits stay, and so does the merge log.

    \b
    Examples:
      mow-merge uninstall
      mow-merge uninstall --global
    """
    if is_global:
        changed = user_config.unregister(say_waiting)
    else:
        repository = Repository.worktree()
        with installation.exclusively(repository, say_waiting):
            changed = installation.uninstall(repository)
    if wants_json:
        show_json(changed=[str(path) for path in changed])
    else:
        show_changed("Restored", changed)
        place = "globally" if is_global else "here"
        show("mow-merge is uninstalled." if changed else f"mow-merge is not installed {place}.")
