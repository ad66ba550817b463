"""Find a repository's `.mow-merge.toml`: the worktree's or, in a bare repository, the committed one."""

from __future__ import annotations

import os
from functools import cache

from mow_merge.config import CONFIG_NAME, Policy
from mow_merge.files import read_if_present


def read_policy(root: str) -> Policy:
    text = _committed_config(root) if _is_git_dir(root) else read_if_present(os.path.join(root, CONFIG_NAME))
    return _policy(text or "")


@cache  # Whatever was read or parsed under a policy is kept with it, for the command's later steps.
def _policy(config: str) -> Policy:
    return Policy(config)


def current_root() -> str:
    """The worktree's root, a bare repository's git directory or, outside both, the current folder."""
    # Git calls the driver in a worktree's root, which saves asking it, unless `--git-dir` points elsewhere.
    if os.path.isfile(".git") or (os.path.isdir(".git") and "GIT_DIR" not in os.environ):
        return os.getcwd()
    from mow_merge.git.ask.repository import Repository

    repository = Repository.find()
    return repository.root if repository else os.getcwd()


def _is_git_dir(folder: str) -> bool:
    names = ("HEAD", "objects", "refs")
    has_layout = all(os.path.exists(os.path.join(folder, name)) for name in names)
    return has_layout and not os.path.exists(os.path.join(folder, ".git"))


def _committed_config(git_dir: str) -> str | None:
    """Read the config of OURS under `git merge-tree OURS THEIRS`, since HEAD may be unrelated to it."""
    from mow_merge.git.ask.caller import calling_git
    from mow_merge.git.ask.run import ask_git

    caller, location = calling_git(), f"--git-dir={git_dir}"
    ours = caller.operands[-2:-1] if caller.subcommand == "merge-tree" else ()
    for name in (*ours, "HEAD"):
        if tree := ask_git(location, "rev-parse", "--verify", "--quiet", f"{name}^{{tree}}"):
            return ask_git(location, "cat-file", "blob", f"{tree}:{CONFIG_NAME}")
    return None
