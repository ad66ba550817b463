"""Plain lines for stderr. The driver uses these, so they need no library."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping

from mow_merge.core.model.three import Side

RESTORE, ACCEPT = "mow-merge resolve --restore", "mow-merge resolve --accept"

# Control codes, direction overrides, and bytes that were not UTF-8.
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """A file's text must not be able to steer the terminal."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def say(*parts: str) -> None:
    print(printable(": ".join(("mow-merge", *parts))).replace("\n", " "), file=sys.stderr)


def named(sentence: str, branches: Mapping[Side, str]) -> str:
    """The tool's own sentence, with each side called by its branch. What it quotes from a file stays."""

    def name(found: re.Match[str]) -> str:
        return branches.get(Side(found[1]), found[1]) if found[1] else found[0]

    return re.sub(r'"[^"]*"|(?<!on-tie is )(?<![\w/.-])(ours|theirs)(?![\w/-]|\.\w)', name, sentence)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
