"""Beads keeps its issues in a database, and the tracked file is only an export of that."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

_EXPORTING_HOOK = re.compile(r"(?m)^[^#\n]*\bbd (?:hooks? (?:run )?pre-commit|sync|export)\b")
# `bd config set` writes the dotted key, and people write the nested one.
_AUTO_EXPORT = re.compile(
    r"(?mi)^export(?:\.|:[^\n]*\n(?:[ \t#][^\n]*\n|\r?\n)*?[ \t]+)auto: *[\"']?(true|false)"
)


def overwriting(read: Callable[[str], str], commit_hook: str) -> Iterator[str]:
    """Whether `export.auto` is on by default depends on the version, so only an explicit "false" is safe."""
    setting = _AUTO_EXPORT.search(read(".beads/config.yaml"))
    is_hooked = bool(_EXPORTING_HOOK.search(commit_hook))
    if setting[1].lower() == "true" if setting else is_hooked:
        writer = "its pre-commit hook" if is_hooked else "any `bd` command"
        yield (
            f"with export.auto on in beads, {writer} can write the database over a merged issues.jsonl. "
            "After each merge, rebase or pull, run `bd import` before the next commit"
        )
