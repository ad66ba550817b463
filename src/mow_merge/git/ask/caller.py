"""The git command that started the driver. Git does not say which it is, so the system is asked."""

import os
from functools import cache
from itertools import islice
from typing import NamedTuple

from mow_merge.system import parent_commands, program_name

_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--attr-source", "--config-env")
_COMMIT_WITHOUT_THE_INDEX = ("replay", "history")
_ANCESTORS = 8  # This allows for the shell that git starts, and for the launchers that Windows needs.


class Caller(NamedTuple):
    subcommand: str | None = None
    operands: tuple[str, ...] = ()


@cache
def calling_git() -> Caller:
    """The nearest git above this process. A sandbox may hide it."""
    for program, *arguments in islice(parent_commands(), _ANCESTORS):
        if program_name(program) == "git":
            return _parsed(arguments)
    return Caller()


def merge_heads() -> list[str]:
    """The commits that a running `git merge` takes in. Windows puts the names of variables in capitals."""
    return [name.removeprefix("GITHEAD_").lower() for name in os.environ if name.startswith("GITHEAD_")]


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
    # A real merge locks the index (`git replay` does not). But the lock may be another git command's.
    is_locked = os.path.exists(f"{index_file}.lock")
    if is_locked and merge_heads():
        return False
    subcommand = calling_git().subcommand
    return subcommand == "merge-tree" or not (is_locked or subcommand in _COMMIT_WITHOUT_THE_INDEX)


def may_be_hidden_simulation(index_file: str) -> bool:
    """Whether nothing but the index lock shows the merge to be real: no caller, no merge and no rebase."""
    rebase = os.path.join(os.path.dirname(index_file), "rebase-merge")
    is_rebasing = os.path.isdir(rebase) and not os.path.exists(os.path.join(rebase, "stopped-sha"))
    return not (merge_heads() or is_rebasing or calling_git().subcommand)
