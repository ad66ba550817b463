"""Find a worktree's `.mow-merge.toml`."""

from __future__ import annotations

import os

from mow_merge.config import CONFIG_NAME, Policy
from mow_merge.files import read_if_present


def read_policy(root: str) -> Policy:
    return Policy(read_if_present(os.path.join(root, CONFIG_NAME)) or "")


def current_root() -> str:
    """The worktree's root or, outside a repository, the current folder."""
    if os.path.exists(".git"):  # always so when git calls the driver, which saves asking it
        return os.getcwd()
    from mow_merge.git.repository import Repository

    repository = Repository.find()
    return repository.root if repository else os.getcwd()
