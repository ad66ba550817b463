"""Tell a real merge from one that `git merge-tree` only simulates. Git does not say which it is."""

from __future__ import annotations

import os

from mow_merge.files import read_text
from mow_merge.git.repository import Repository

_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_ANCESTORS = 4  # the driver line's shell, and any wrapper around the program


def is_simulation(repository: Repository) -> bool:
    # A real merge holds the index lock, but so may another command, running beside a simulation.
    return not os.path.exists(f"{repository.index_file}.lock") or _calling_command() == "merge-tree"


def _calling_command() -> str | None:
    """The subcommand of the nearest git above this process. Only Linux tells."""
    process = str(os.getppid())
    try:
        for _ in range(_ANCESTORS):
            program, *arguments = read_text(f"/proc/{process}/cmdline").split("\0")
            if os.path.basename(program) == "git":
                return _subcommand(arguments)
            process = read_text(f"/proc/{process}/stat").rpartition(")")[2].split()[1]
    except OSError:
        pass
    return None


def _subcommand(arguments: list[str]) -> str | None:
    words = iter(arguments)
    for word in words:
        if word in _OPTIONS_WITH_VALUE:
            next(words, None)
        elif not word.startswith("-"):
            return word
    return None
