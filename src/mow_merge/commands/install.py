"""`mow-merge install`"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click

from mow_merge import shell
from mow_merge.commands.cli import json_option
from mow_merge.commands.messages import say
from mow_merge.commands.terminal import show, show_json, show_notes
from mow_merge.errors import MowMergeError
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.repository import Repository
from mow_merge.git.land.wt_program import typed_name
from mow_merge.setup import installation, user_config
from mow_merge.setup.driver_config import is_auto_fixing, own_program
from mow_merge.setup.edit import Edit
from mow_merge.setup.frameworks import profile_advice
from mow_merge.setup.hooks import (
    AUTO_FIX_HOOKS,
    HOOKS,
    WORKTRUNK_HOOK,
    HookLeftOut,
    hook_edit,
    hook_file,
    lacking_run_bit,
)
from mow_merge.setup.patterns import pattern_edits
from mow_merge.setup.worktrunk import worktrunk_edit
from mow_merge.system import relative_path, with_slashes

_APPROVAL = (
    "Approve the hook with `{wt} config approvals add`, or run `{wt} merge --yes`: "
    "without a terminal, an unapproved hook fails the merge."
)


@click.command(short_help="Register the driver and the hooks in this clone.")
@click.option("--worktrunk", is_flag=True, help="Also add a pre-merge hook to .config/wt.toml.")
@click.option("--no-hooks", is_flag=True, help="Leave git's hooks alone.")
@click.option("--auto-fix", is_flag=True, help="Have git's hooks commit the repairs after a merge or rebase.")
@click.option("--global", "is_global", is_flag=True, help="Register only the driver, for all your clones.")
@click.option("--dry-run", is_flag=True, help="Only list the files that would change.")
@json_option
def install(
    worktrunk: bool, no_hooks: bool, auto_fix: bool, is_global: bool, dry_run: bool, wants_json: bool
) -> None:
    """Register the merge driver and the hooks, for every worktree of this clone.

    Run it again after adding a file pattern to .mow-merge.toml.

    \b
    Examples:
      mow-merge install
      mow-merge install --worktrunk
      mow-merge install --global
    """
    if is_global and (worktrunk or auto_fix):
        raise MowMergeError("--global registers only the driver; use --worktrunk and --auto-fix in a clone")
    if auto_fix and no_hooks:
        raise MowMergeError("--auto-fix works through git's hooks; leave out --no-hooks")
    if is_global:
        _install_globally(dry_run=dry_run, wants_json=wants_json)
        return
    repository = Repository.worktree()
    with installation.exclusively(repository, say_waiting):
        hooks: tuple[str, ...] = (
            () if no_hooks else AUTO_FIX_HOOKS if auto_fix or is_auto_fixing(repository) else HOOKS
        )
        hooks = (*hooks, WORKTRUNK_HOOK) if worktrunk and hooks else hooks
        edits, notes = _plan(repository, hooks, worktrunk=worktrunk)
        changed = installation.install(repository, own_program(), edits, auto_fix=auto_fix, dry_run=dry_run)
    if wants_json:
        show_json(changed=[str(path) for path in changed], notes=notes)
        return
    show_changed("Would write" if dry_run else "Wrote", changed)
    if not dry_run:
        show("mow-merge is installed." if changed else "mow-merge is installed already.")
        if shared := list(filter(repository.in_worktree, changed)):
            show(f"Commit {', '.join(map(relative_path, shared))}. Other clones need their own install.")
    show_notes(notes)


def _install_globally(*, dry_run: bool, wants_json: bool) -> None:
    changed = user_config.register(own_program(), say_waiting, dry_run=dry_run)
    if wants_json:
        show_json(changed=[str(path) for path in changed], notes=[])
        return
    show_changed("Would write" if dry_run else "Wrote", changed)
    if not dry_run:
        show("The driver is registered for every clone whose .gitattributes names it.")
        show("For the hooks, or in a project without those lines, run `mow-merge install` there.")


def _plan(repository: Repository, hooks: Sequence[str], *, worktrunk: bool) -> tuple[list[Edit], list[str]]:
    """The edits to make, and the notes for the user."""
    policy = read_policy(repository.root)
    edits, notes = list[Edit](), list(filter(None, [profile_advice(repository, policy)]))
    for name in hooks:
        try:
            edits.append(hook_edit(repository, hook_file(repository, name)))
        except HookLeftOut as cause:
            notes.append(f"The {name} hook is left out, since {cause}.")
    if paths := lacking_run_bit(repository, edits):
        command = shell.join(["git", "-C", repository.root, "add", "--chmod=+x", "--", *paths])
        notes.append(f"Files have no run bit here. If you track these hooks, add them with `{command}`.")
    edits = [*pattern_edits(repository, policy, edits), *edits]
    if worktrunk:
        edits.append(worktrunk_edit(repository))
        notes.append(_APPROVAL.format(wt=typed_name()))
    return edits, notes


def say_waiting() -> None:
    say("waiting for another install or uninstall to finish")


def show_changed(verb: str, paths: Sequence[Path]) -> None:
    for path in paths:
        show((f"{verb} ", "dim"), min(with_slashes(str(path)), relative_path(path), key=len), wraps=False)
