"""Examine the worktree that branches land in. Uncommitted changes there can block `wt merge`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from mow_merge import shell
from mow_merge.config import CONFIG_NAME, Policy
from mow_merge.errors import ConfigError, MowMergeError
from mow_merge.git.ask.branches import default_branch
from mow_merge.git.ask.checkouts import worktree_at
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import ANY_LINE_ENDS
from mow_merge.git.ask.worktree import changed_paths
from mow_merge.git.resolve.stop import waiting
from mow_merge.setup.verdict import Diagnosis, Status

_STASH = "git stash push --include-untracked --message 'Set aside for a merge'"
_RESOLVE = "mow-merge resolve"
_UNMERGED = ("DD", "AU", "UD", "UA", "DU", "AA", "UU")
_INTENT_TO_ADD = " A"


def examine_target(repository: Repository, policy: Policy) -> Iterator[Diagnosis]:
    """No repair commits the changes there. A failed landing may have left them, and they would undo work."""
    try:
        folder, *others = _worktrees_from_target(repository)
    except MowMergeError as error:
        yield Diagnosis("target", Status.FAULT, str(error))
        return
    target = Repository.around(folder)
    changes = changed_paths(target)
    if folder != repository.root and CONFIG_NAME not in changes:
        yield from _committed_config(target)
    state = list(filter(policy.covers, changes))
    if not state or not target.commit_of("HEAD"):
        return
    message = f"{state[0]} has uncommitted changes in {folder}, so a merge into it would be refused"
    if not others:  # No other worktree waits to land, so the changes are most likely work in hand.
        yield Diagnosis("target", Status.NOTE, message)
        return
    advice, steps = _way_out(target, changes, state)
    if target.ask("config", "core.safecrlf") == "true":
        steps = [re.sub("^git (?=stash|add)", f"git {' '.join(ANY_LINE_ENDS)} ", step) for step in steps]
    repair = shell.in_folder(folder, steps)
    yield Diagnosis("target", Status.FAULT, f"{message}. {advice}", repair)


def _committed_config(target: Repository) -> Iterator[Diagnosis]:
    """A landing's rebase brings in the target's config, however sound the branch's own is."""
    try:
        read_policy(target.root)
    except ConfigError as error:
        message = f"{error}. It is committed in {target.root}, and stops every landing until one corrects it"
        yield Diagnosis("target config", Status.FAULT, message)


def _way_out(target: Repository, changes: dict[str, str], state: list[str]) -> tuple[str, list[str]]:
    stop = waiting(target)
    # A squash goes on with a plain `git commit`, which would commit whatever else is staged there.
    if stop and stop.verb != "commit":
        return f"A `git {stop.verb}` has stopped there; finish it", [_RESOLVE, stop.command]
    if any(status in _UNMERGED for status in changes.values()):
        return "Conflicts remain there; settle them, and `git stash pop` after landing", [_RESOLVE, _STASH]
    if any(status[0] not in " ?" or status == _INTENT_TO_ADD for status in changes.values()):
        # Git refuses to stash a file that was added with --intent-to-add.
        announced = [path for path, status in changes.items() if status == _INTENT_TO_ADD]
        advice = (
            "Staged changes may be left by a `wt merge` that lost a race, and would then undo landed work. "
            "Stash them, and pop the stash only if they are your own"
        )
        return advice, [f"git add -- {_pathspecs(announced)}"] * bool(announced) + [_STASH]
    advice = "`mow-merge land` merges them. Or stash them, and `git stash pop` after landing"
    return advice, [f"{_STASH} -- {_pathspecs(state)}"]


def _worktrees_from_target(repository: Repository) -> list[str]:
    """The folder of each worktree. That of the default branch comes first."""
    branch = f"branch refs/heads/{default_branch(repository)}"
    blocks = [block.split("\n") for block in repository.git("worktree", "list", "--porcelain").split("\n\n")]
    blocks = sorted(blocks[:-1], key=lambda lines: branch not in lines)
    folders = (lines[0].removeprefix("worktree ") for lines in blocks if "bare" not in lines)
    found = (worktree_at(repository, folder) for folder in folders if Path(folder).is_dir())
    return [worktree.root for worktree in found if worktree]


def _pathspecs(paths: list[str]) -> str:
    return shell.join(f":(literal){path}" for path in paths)
