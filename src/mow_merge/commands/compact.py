"""`mow-merge compact`"""

from __future__ import annotations

from collections import Counter

import click

from mow_merge.commands.cli import json_option
from mow_merge.commands.messages import counted
from mow_merge.commands.terminal import show, show_json
from mow_merge.git.ask.repository import Repository
from mow_merge.git.check.compaction import compact_state
from mow_merge.profiles.gsd.compaction import Compaction


@click.command(short_help="Move finished work from STATE.md to its archive.")
@click.option("--dry-run", is_flag=True, help="List the entries that would move, and change nothing.")
@json_option
def compact(dry_run: bool, wants_json: bool) -> int:
    """Move the oldest entries of finished phases to STATE-ARCHIVE.md, until STATE.md is within max-lines.

    Open blockers, todos and the entries of unfinished phases never move. Exits 1 if the file is
    still too long without all that may move.

    \b
    Examples:
      mow-merge compact --dry-run
      mow-merge compact
    """
    compactions = compact_state(Repository.worktree(), dry_run=dry_run)
    if wants_json:
        show_json(files=compactions)
    elif not compactions:
        show("Nothing to compact: there is no STATE.md.")
    else:
        for compaction in compactions:
            _show_compaction(compaction, dry_run)
    return int(not all(one.is_within_budget for one in compactions))


def _show_compaction(one: Compaction, dry_run: bool) -> None:
    budget = f"its budget is {one.max_lines}" if one.max_lines else "it has no budget"
    outcome = f"{'would go' if dry_run else 'went'} from {one.lines_before} to" if one.moved else "stays at"
    show((one.path, "bold"), f" {outcome} {counted(one.lines_after, 'line')}; {budget}.")
    for section, count in Counter(entry.section for entry in one.moved).items():
        show(f"{section}: {count}", indent=2)
        for entry in one.moved if dry_run else ():
            if entry.section == section:
                show((entry.text, "dim"), indent=4, hang=2)
    if one.moved and not dry_run:
        show(f"The entries are in {one.archive}. Commit the two files together.")
    if not one.is_within_budget:
        show(("Nothing else is known to be finished. Shorten it by hand, or raise max-lines.", "yellow"))
