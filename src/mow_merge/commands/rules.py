"""`mow-merge rules`"""

from __future__ import annotations

import click
from rich.text import Text

from mow_merge.commands.cli import json_option
from mow_merge.commands.messages import printable
from mow_merge.commands.terminal import show, show_json
from mow_merge.config import CONFIG_NAME
from mow_merge.core.formats import format_for
from mow_merge.core.policy.file_policy import BUILT_IN
from mow_merge.core.policy.outline import OutlineRow, outline, unmatched
from mow_merge.core.policy.project_policy import policy_for
from mow_merge.core.text.saved_form import opened
from mow_merge.errors import MowMergeError, Unmergeable
from mow_merge.files import read_text
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.spelling import typed_paths
from mow_merge.system import relative_path

_NAME_WIDTH = 32


@click.command(short_help="Show each section's rule, and its source.")
@click.argument("path", type=click.Path())
@json_option
def rules(path: str, wants_json: bool) -> None:
    """Show the rule of each section or key of a file, and where that rule comes from.

    \b
    Example:
      mow-merge rules .planning/STATE.md
    """
    text, repository = read_text(path), Repository.find()
    path = typed_paths(repository, [path])[0] if repository else relative_path(path)
    policy = read_policy(repository.root if repository else ".")
    file_policy = policy_for(policy, path)
    try:
        root = format_for(path, file_policy).read(opened(text))
    except Unmergeable as error:
        raise MowMergeError(f"{path} {error}") from None
    warnings = [
        f'"{name}" in {CONFIG_NAME} matches nothing in this file' for name in unmatched(root, file_policy)
    ]
    if not policy.covers(path):
        warnings.append(f"this is no state file, so git merges it by line; name it in {CONFIG_NAME}")
    rows = outline(root, file_policy)
    if wants_json:
        show_json(path=path, rules=rows, warnings=warnings)
        return
    for row in rows:
        _show_row(row)
    for warning in warnings:
        show(("warning: ", "yellow"), warning)


def _show_row(row: OutlineRow) -> None:
    name = Text("  " * row.depth + printable(row.where))
    name.truncate(_NAME_WIDTH, overflow="ellipsis", pad=True)
    source = (f'{row.source} "{row.pattern}"', "dim" if row.source == BUILT_IN else "yellow")
    show(name.plain, (f" {row.rule:<16}", "cyan"), source, wraps=False)
