"""`mow-merge install`"""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

import click

from mow_merge.commands.messages import say
from mow_merge.commands.terminal import json_option, show, show_json
from mow_merge.git.config_file import read_policy
from mow_merge.git.repository import Repository
from mow_merge.setup import installation
from mow_merge.setup.driver_config import own_program
from mow_merge.setup.edit import Edit
from mow_merge.setup.hooks import HOOKS, Untouchable, hook_edit, hook_file
from mow_merge.setup.patterns import pattern_edits
from mow_merge.setup.worktrunk import worktrunk_edit

_APPROVAL = (
    "Approve the hook with `wt config approvals add`, or run `wt merge --yes`: "
    "without a terminal, an unapproved hook fails the merge."
)


@click.command(short_help="Register the driver and the hooks in this clone.")
@click.option("--worktrunk", is_flag=True, help="Also add a pre-merge hook to .config/wt.toml.")
@click.option("--no-hooks", is_flag=True, help="Leave git's hooks alone.")
@click.option("--dry-run", is_flag=True, help="Only list the files that would change.")
@json_option
def install(worktrunk: bool, no_hooks: bool, dry_run: bool, wants_json: bool) -> None:
    """Register the merge driver and the hooks, for every worktree of this clone.

    Run it again after adding a file pattern to .mow-merge.toml.

    \b
    Examples:
      mow-merge install
      mow-merge install --worktrunk
    """
    repository = Repository.worktree()
    with installation.exclusively(repository, say_waiting):
        edits, notes = _plan(repository, worktrunk=worktrunk, no_hooks=no_hooks)
        changed = installation.install(repository, own_program(), edits, dry_run=dry_run)
    if wants_json:
        show_json(changed=[str(path) for path in changed], notes=notes)
        return
    show_changed("Would write" if dry_run else "Wrote", changed)
    if not dry_run:
        show("mow-merge is installed." if changed else "mow-merge is installed already.")
        root = Path(repository.root)
        shared = [
            path
            for path in changed
            if path.is_relative_to(root) and not path.is_relative_to(repository.common_dir)
        ]
        if shared:
            show(f"Commit {', '.join(map(os.path.relpath, shared))}. Other clones need their own install.")
    for note in notes:
        show((note, "yellow"))


def _plan(repository: Repository, *, worktrunk: bool, no_hooks: bool) -> tuple[list[Edit], list[str]]:
    """The edits to make, and the notes for the user."""
    edits, notes = pattern_edits(repository, read_policy(repository.root)), []
    for name in () if no_hooks else HOOKS:
        try:
            edits.append(hook_edit(hook_file(repository, name)))
        except Untouchable as cause:
            notes.append(f"The {name} hook is left out, since {cause}.")
    if worktrunk:
        edits.append(worktrunk_edit(repository))
        notes.append(_APPROVAL)
    return edits, notes


def say_waiting() -> None:
    say("waiting for another install or uninstall to finish")


def show_changed(verb: str, paths: Sequence[Path]) -> None:
    for path in paths:
        show((f"{verb} ", "dim"), min(str(path), os.path.relpath(path), key=len), wraps=False)
