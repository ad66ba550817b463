"""`mow-merge log`"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import click

from mow_merge.commands.cli import json_option
from mow_merge.commands.messages import say
from mow_merge.commands.terminal import show, show_decisions, show_json
from mow_merge.core.model.three import Three
from mow_merge.errors import MowMergeError
from mow_merge.files import write_atomically
from mow_merge.git.ask.repository import Repository
from mow_merge.git.store.merge_log import LogEntry, MergeLog


def _complete_id(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    repository = Repository.find()
    entries = islice(MergeLog(repository).entries(), 50) if repository else ()
    return [entry.id for entry in entries if entry.id.startswith(start)]


@click.command(short_help="Show what recent merges decided, and what lost.")
@click.argument("id_", metavar="[ID]", required=False, shell_complete=_complete_id)
@click.option(
    "-n", "--limit", type=click.IntRange(1), default=10, show_default=True, help="How many to list."
)
@click.option(
    "--inputs",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write that merge's base, ours and theirs into this folder.",
)
@json_option
def log(id_: str | None, limit: int, folder: Path | None, wants_json: bool) -> None:
    """Show the recent merges that overrode a value or warned, or one of them in full.

    \b
    Examples:
      mow-merge log
      mow-merge log 3fa9c1d2 --inputs recovered
    """
    if folder and not id_:
        raise MowMergeError("--inputs needs the ID of a merge")
    merge_log, written = MergeLog(Repository.around()), []
    if id_ is not None:
        entry, inputs = merge_log.open(id_)
        entries = [entry]
        written = _write_inputs(inputs, Path(entry.path).suffix, folder) if folder else []
    else:
        entries = list(islice(merge_log.entries(), limit))
    for file in merge_log.unreadable:
        say(f"passed over {file}, which is damaged or from a later version")
    if wants_json:
        show_json(merges=entries)
        return
    show_entries(entries, in_full=bool(id_))
    if not entries:
        show("No merge has overridden anything yet.")
    for path in written:
        show(f"Wrote {path}", wraps=False)


def show_entries(entries: Iterable[LogEntry], *, in_full: bool) -> None:
    for number, entry in enumerate(entries):
        if number:
            show()
        when = entry.time[:16].replace("T", " ")
        show((entry.id, "yellow"), (f"  {when} UTC  ", "dim"), (entry.path, "bold"), wraps=False)
        if entry.branches:
            sides = (f"{side} is {name}" for side, name in sorted(entry.branches.items()))
            show((", ".join(sides), "dim"), indent=2, wraps=False)
        if in_full:
            show(
                (f"in {entry.worktree}, onto {(entry.head or 'no commit')[:10]}", "dim"),
                indent=2,
                wraps=False,
            )
        show_decisions(entry.decisions, entry.conflicts, entry.branches, in_full=in_full)


def _write_inputs(inputs: Three[str], suffix: str, folder: Path) -> list[Path]:
    paths = [folder / f"{name}{suffix}" for name in inputs._fields]
    if taken := next(filter(Path.exists, paths), None):
        raise MowMergeError(f"{taken} exists already; name another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in zip(paths, inputs, strict=True):
        write_atomically(path, text)
    return paths
