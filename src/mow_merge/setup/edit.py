"""A reversible change to one of the user's files."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

BEGIN = "# >>> mow-merge >>>"
END = "# <<< mow-merge <<<"

_BLOCK = re.compile(rf"{BEGIN}.*\n(?:(?!{BEGIN}).*\n)*?{END}[ \t\r]*\n?")


class Edit(NamedTuple):
    path: Path
    apply: Callable[[str], str]  # It takes the present text, which is empty if there is no file.
    is_executable: bool = False
    sets_aside: bool = False  # The present file is renamed first, and `apply` gets an empty text.


def block_of(text: str) -> str:
    found = _BLOCK.search(text)
    return found[0] if found else ""


def without_block(text: str) -> str:
    return _BLOCK.sub("", text)


def ended(text: str) -> str:
    return text if text.endswith("\n") or not text else text + with_line_ends_of(text, "\n")


def with_line_ends_of(model: str, text: str) -> str:
    """Git refuses to add a file with both kinds of line end, under `core.safecrlf`."""
    return re.sub(r"\r?\n", "\r\n", text) if "\r\n" in model else text


def aside(path: Path) -> Path:
    return path.with_name(f"{path.stem}.before-mow-merge")
