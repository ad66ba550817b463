"""Uncommitted work on the branch. Worktrunk commits it as `wt merge` would, or else the user must."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mow_merge.errors import MowMergeError
from mow_merge.files import read_if_present, write_atomically
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import changed_paths
from mow_merge.git.land.rebasing import refuse_open_merge
from mow_merge.git.land.worktrunk import Worktrunk


def commit_work_in_hand(repository: Repository, worktrunk: Worktrunk | None, target: str) -> None:
    refuse_open_merge(repository)
    changes = changed_paths(repository)
    noted, loose = _noted(repository), _untracked_and_submodules(repository)
    leftovers = {path for path in loose if loose[path] == noted.get(path) or _is_behind(repository, path)}
    stage = worktrunk.stage if worktrunk and worktrunk.commits else None
    staged = {path for path, status in changes.items() if _is_staged_by(stage, status)}
    if worktrunk and staged - leftovers:
        if both := staged & leftovers:
            raise MowMergeError(
                f"a rebase left {min(both)} as it was, and it must not be committed with your work; "
                "commit your own changes, or run `git submodule update` if it is a submodule"
            )
        worktrunk.commit(target)
        changes = changed_paths(repository)
    policy = read_policy(repository.root)
    for path in sorted(changes.keys() - leftovers):
        # An untracked file may stay, unless Worktrunk would refuse it or it looks like forgotten state.
        is_left = not policy.covers(path) if worktrunk is None else stage is not None
        if not (changes[path] == "??" and is_left):
            raise MowMergeError(f"{path} has uncommitted changes; commit them first")


@contextmanager
def noting_leftovers(repository: Repository) -> Iterator[None]:
    """A rebase leaves submodules as they are, and may stop ignoring a file. Neither is the user's change."""
    before = _untracked_and_submodules(repository)
    try:
        yield
    finally:
        noted = _noted(repository)
        found = {
            path: one
            for path, one in _untracked_and_submodules(repository).items()
            if path not in before or one == noted.get(path)
        }
        if found != noted:
            write_atomically(_file(repository), json.dumps(found))


def _untracked_and_submodules(repository: Repository) -> dict[str, str]:
    """The untracked files, and the submodules that are at another commit, each with that commit."""
    found = {}
    for path, status in changed_paths(repository).items():
        folder = Path(repository.root, path)
        is_submodule = (folder / ".git").exists()
        if status == "??" or (status == " M" and is_submodule):
            found[path] = (is_submodule and repository._replace(root=str(folder)).commit_of("HEAD")) or ""
    return found


def _noted(repository: Repository) -> dict[str, str]:
    try:
        return dict(json.loads(read_if_present(_file(repository)) or "{}"))
    except (ValueError, TypeError):
        raise MowMergeError(f"{_file(repository)} is damaged; delete it to go on") from None


def _file(repository: Repository) -> str:
    return os.path.join(repository.worktree_dir, "mow-merge-leftovers")


def _is_staged_by(stage: str | None, status: str) -> bool:
    if stage == "none":
        return status[0] not in " ?"
    return stage == "all" or (stage == "tracked" and status != "??")


def _is_behind(repository: Repository, path: str) -> bool:
    """Whether this is a submodule that lacks the recorded commit, as after the user's own rebase."""
    folder = Path(repository.root, path)
    recorded = repository.ask("rev-parse", f":0:{path}") if (folder / ".git").exists() else None
    return bool(recorded) and not repository._replace(root=str(folder)).is_ancestor(recorded or "", "HEAD")
