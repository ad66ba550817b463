"""`mow-merge uninstall`"""

from __future__ import annotations

import click

from mow_merge.commands.install import say_waiting, show_changed
from mow_merge.commands.terminal import json_option, show, show_json
from mow_merge.git.repository import Repository
from mow_merge.setup import installation


@click.command(short_help="Put back what was there before install.")
@json_option
def uninstall(wants_json: bool) -> None:
    """Put back what was there before `install`. Your later edits stay, and so does the merge log.

    \b
    Example:
      mow-merge uninstall
    """
    repository = Repository.worktree()
    with installation.exclusively(repository, say_waiting):
        changed = installation.uninstall(repository)
    if wants_json:
        show_json(changed=[str(path) for path in changed])
    else:
        show_changed("Restored", changed)
        show("mow-merge is uninstalled." if changed else "mow-merge is not installed here.")
