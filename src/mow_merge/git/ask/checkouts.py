"""Find the worktree in which a branch is checked out."""

from __future__ import annotations

import os
from glob import escape, glob
from pathlib import Path

from mow_merge.core.policy.project_policy import is_state
from mow_merge.errors import MowMergeError
from mow_merge.files import read_text
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.differences import differences
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import changed_paths


def worktree_of(repository: Repository, branch: str) -> Repository | None:
    line = repository.git("for-each-ref", "--count=1", "--format=%(worktreepath)", f"refs/heads/{branch}")
    folder = line.removesuffix("\n")
    if not folder:
        return None
    if not os.path.isdir(folder):
        raise MowMergeError(f"{folder}, the worktree of {branch}, is gone; run `git worktree prune`")
    return worktree_at(repository, folder)


def worktree_at(repository: Repository, folder: str) -> Repository | None:
    """Git may list the main worktree by its git directory. If that is bare, this returns None."""
    if os.path.realpath(folder) != os.path.realpath(repository.common_dir):
        return Repository.around(folder)
    return (
        None
        if repository.shared.ask("rev-parse", "--is-bare-repository") == "true"
        else _main_worktree(repository)
    )


def _main_worktree(repository: Repository) -> Repository:
    """With `--separate-git-dir` its path is not recorded, so nearby `.git` files are searched for it."""
    common = repository.common_dir
    if named := repository.ask("config", "--file", os.path.join(common, "config"), "core.worktree"):
        return Repository.around(os.path.join(common, named))
    above = (
        escape(folder) for start in (repository.root, common) for folder in map(str, Path(start).parents)
    )
    for link in (
        file for folder in above for name in (".git", "*/.git") for file in glob(os.path.join(folder, name))
    ):
        if os.path.isfile(link) and os.access(link, os.R_OK):
            git_dir = os.path.join(
                os.path.dirname(link), read_text(link).removeprefix("gitdir: ").rstrip("\r\n")
            )
            if os.path.realpath(git_dir) == os.path.realpath(common):
                return Repository.around(os.path.dirname(link))
    raise MowMergeError(
        f'git does not say where the worktree of {common} is; there, run `git config core.worktree "$PWD"`'
    )


def blocking_edits(repository: Repository, branch: str) -> list[str]:
    """The uncommitted state files for which git and Worktrunk would refuse to move the branch to HEAD."""
    try:
        target = worktree_of(repository, branch)
    except MowMergeError:
        return []  # A worktree that is gone holds no edits.
    policy, changed = read_policy(repository.root), changed_paths(target) if target else {}
    differing = differences(repository, f"refs/heads/{branch}", "HEAD")
    return [path for path in differing if path in changed and is_state(policy, path)]
