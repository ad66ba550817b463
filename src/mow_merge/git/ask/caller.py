"""The git command that started the driver. Git does not say which it is, and only Linux tells."""

import os
from typing import NamedTuple

from mow_merge.files import read_text

_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--attr-source", "--config-env")
_COMMIT_WITHOUT_THE_INDEX = ("replay", "history")
_ANCESTORS = 4  # This allows for the shell that git starts, and for wrappers around the program.


class Caller(NamedTuple):
    subcommand: str | None = None
    operands: tuple[str, ...] = ()


def calling_git() -> Caller:
    """The nearest git above this process."""
    process = str(os.getppid())
    try:
        for _ in range(_ANCESTORS):
            program, *arguments = read_text(f"/proc/{process}/cmdline").removesuffix("\0").split("\0")
            if os.path.basename(program) == "git":
                return _parsed(arguments)
            process = read_text(f"/proc/{process}/stat").rpartition(")")[2].split()[1]
    except OSError:
        pass
    return Caller()


def _parsed(arguments: list[str]) -> Caller:
    words = iter(arguments)
    for word in words:
        if word in _OPTIONS_WITH_VALUE:
            next(words, None)
        elif not word.startswith("-"):
            return Caller(word, tuple(later for later in words if not later.startswith("-")))
    return Caller()


def is_simulation(index_file: str) -> bool:
    """Whether the merge that runs the driver is one that `git merge-tree` only simulates."""
    subcommand = calling_git().subcommand
    if subcommand in _COMMIT_WITHOUT_THE_INDEX:
        return False
    # Any other real merge holds the index lock, but so may a command that runs beside a simulation.
    return subcommand == "merge-tree" or not os.path.exists(f"{index_file}.lock")
