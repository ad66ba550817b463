"""`mow-merge check`"""

from __future__ import annotations

import click

from mow_merge.commands.checking import run_check
from mow_merge.commands.cli import json_option


@click.command(short_help="Find what a file-by-file merge cannot see.")
@click.option("--fix", is_flag=True, help="Repair what can be derived: counts, statuses and jit's graph.")
@click.option("--commit", is_flag=True, help="Repair, and commit the repairs alone.")
@click.option("--staged", is_flag=True, help="For a commit hook: check only the staged files' syntax.")
@click.option(
    "--after-merge", is_flag=True, help="For a merge hook: check only what is new, and sum up overrides."
)
@click.option("--since", metavar="COMMIT", help="For CI: leave out what was already wrong at this commit.")
@json_option
def check(
    fix: bool, commit: bool, staged: bool, after_merge: bool, since: str | None, wants_json: bool
) -> int:
    """Check the state files for damage, and for counts that disagree with the plans on disk.

    Exits 1 if a finding remains; with --staged or --after-merge, only if new damage does.

    \b
    Examples:
      mow-merge check
      mow-merge check --fix --commit
      mow-merge check --since origin/main
    """
    return run_check(
        fix=fix, commit=commit, staged=staged, after_merge=after_merge, since=since, wants_json=wants_json
    )
