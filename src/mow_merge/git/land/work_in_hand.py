"""Uncommitted work on the branch. Worktrunk commits it as `wt merge` would, or else the user must."""

from __future__ import annotations

from pathlib import Path

from mow_merge.errors import MowMergeError
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import changed_paths
from mow_merge.git.land.rebasing import refuse_open_merge
from mow_merge.git.land.worktrunk import Worktrunk


def commit_work_in_hand(repository: Repository, worktrunk: Worktrunk | None) -> None:
    refuse_open_merge(repository)
    changes = changed_paths(repository)
    behind = {path for path, status in changes.items() if status == " M" and _is_behind(repository, path)}
    stage = worktrunk.stage if worktrunk and worktrunk.commits else None
    if worktrunk and any(_is_staged_by(stage, changes[path]) for path in changes.keys() - behind):
        if behind and stage != "none":
            raise MowMergeError(
                f"committing now would set back the submodule {min(behind)}; run `git submodule update`"
            )
        worktrunk.commit()
        changes = changed_paths(repository)
    policy = read_policy(repository.root)
    for path in sorted(changes.keys() - behind):
        # An untracked file may stay, unless Worktrunk would refuse it or it looks like forgotten state.
        is_left = not policy.covers(path) if worktrunk is None else stage is not None
        if not (changes[path] == "??" and is_left):
            raise MowMergeError(f"{path} has uncommitted changes; commit them first")


def _is_staged_by(stage: str | None, status: str) -> bool:
    if stage == "none":
        return status[0] not in " ?"
    return stage == "all" or (stage == "tracked" and status != "??")


def _is_behind(repository: Repository, path: str) -> bool:
    """Whether this is a submodule that lacks the recorded commit, as it does after a rebase over a bump."""
    folder = Path(repository.root, path)
    recorded = repository.ask("rev-parse", f":0:{path}") if (folder / ".git").exists() else None
    return bool(recorded) and not repository._replace(root=str(folder)).is_ancestor(recorded or "", "HEAD")
