"""Beads keeps its issues in a database, and the tracked file is only an export of that."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

import yaml

from mow_merge.core.text.patterns import regex

_EXPORTING_HOOK = regex(r"(?m)^[^#\n]*\bbd (?:hooks? (?:run )?pre-commit|sync|export)\b")


def overwriting(read: Callable[[str], str], commit_hook: str) -> Iterator[str]:
    """Whether `export.auto` is on by default depends on the version, so only an explicit "false" is safe."""
    setting, is_hooked = _auto_export(read(".beads/config.yaml")), bool(_EXPORTING_HOOK.search(commit_hook))
    if setting == "true" or (is_hooked and setting != "false"):
        writer = "its pre-commit hook" if is_hooked else "any `bd` command"
        yield (
            f"with export.auto on in beads, {writer} can write the database over a merged issues.jsonl. "
            "After each merge, rebase or pull, run `bd import` before the next commit"
        )


def _auto_export(config: str) -> str:
    """`bd config set` writes the dotted key, and people write the nested one."""
    with suppress(yaml.YAMLError, AttributeError):
        table = yaml.load(config, yaml.BaseLoader)
        return str(table.get("export.auto") or table.get("export", {}).get("auto")).lower()
    return ""
