"""Commands for the user to paste, in the language of their shell: `sh` and its kin, or PowerShell."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Sequence

from mow_merge.system import IS_WINDOWS, is_in_powershell

# PowerShell splits an option with one dash at a dot, and reads a word such as 1e3 as a number.
_PLAIN_IN_POWERSHELL = re.compile(r"(?a)(?:--|[A-Za-z_])[\w./:=\\-]*")
_QUOTE_IN_POWERSHELL = re.compile("['\u2018-\u201b]")


def quote(word: str) -> str:
    if not is_in_powershell():
        return shlex.quote(word)
    is_plain = _PLAIN_IN_POWERSHELL.fullmatch(word)
    return word if is_plain else "'{}'".format(_QUOTE_IN_POWERSHELL.sub(r"\g<0>\g<0>", word))


def join(words: Iterable[str]) -> str:
    return " ".join(map(quote, words))


def in_turn(commands: Sequence[str]) -> str:
    """Each runs only if the one before it succeeded. The PowerShell that comes with Windows has no `&&`."""
    first, *rest = commands
    if not (rest and is_in_powershell()):
        return " && ".join(commands)
    return f"{first}; if ($?) {{ {in_turn(rest)} }}"


def in_folder(folder: str, commands: Sequence[str]) -> str:
    """The user's shell stays in the folder that it was in."""
    if is_in_powershell():
        inside = f"try {{ {in_turn(commands)} }} finally {{ Pop-Location }}"
        return in_turn([f"Push-Location -LiteralPath {quote(folder)}", inside])
    return f"({in_turn([f'cd {quote(folder)}', *commands])})"


def move(path: str, new_path: str) -> str:
    return f"{'Move-Item -LiteralPath' if is_in_powershell() else 'mv'} {join([path, new_path])}"


def edit(file: str, line: str = "") -> str:
    if is_in_powershell():
        return f"notepad {quote(file)}"
    return f"${{EDITOR:-vi}} {f'+{line} ' * bool(line)}{quote(file)}"


def make_writable(folder: str) -> str | None:
    """Windows keeps this in an access list, which no one command puts right."""
    return None if IS_WINDOWS else f"chmod u+rwx {quote(folder)}"
