"""What git itself makes of two commits, before mow-merge has its say."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from functools import partial
from typing import NamedTuple

from mow_merge.core.model.three import Three
from mow_merge.errors import MowMergeError
from mow_merge.files import decoded
from mow_merge.git.ask.index import Stages, stages_in
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import REPLAY, GitError, git, run_git

_USAGE_ERROR = 129


class OldGit(MowMergeError):
    """This git has no `merge-tree --write-tree`."""


class GitMerge(NamedTuple):
    paths: Collection[str]  # The result has these.
    conflicted: dict[str, Stages]
    tree: str = ""  # This is empty if no tree of the result is kept.


def stopped_merge(repository: Repository, environment: Mapping[str, str] | None = None) -> GitMerge:
    """The merge that git has left in the index."""
    listing = partial(git, "ls-files", "-z", cwd=repository.root, env=environment)
    return GitMerge(set(listing().split("\0")[:-1]), stages_in(listing("--unmerged").split("\0")[:-1]))


def replayed_merge(repository: Repository, ours: str, theirs: str) -> GitMerge:
    """The merge with every driver, as `git merge` makes it."""
    return merge_tree(repository.root, os.environ | {REPLAY: "1"}, ours, theirs)


def merge_tree(
    folder: str, environment: Mapping[str, str], ours: str, theirs: str, *options: str
) -> GitMerge:
    command = ("merge-tree", "--write-tree", "-z", "--no-messages", ours, theirs)
    done = run_git(*options, *command, cwd=folder, env=environment)
    if done.returncode == _USAGE_ERROR:
        raise OldGit("this needs git 2.38 or later")
    if done.returncode not in (0, 1) or not done.stdout:
        raise GitError(" ".join(decoded(done.stderr).split()))
    head, *records = filter(None, decoded(done.stdout).split("\0"))
    tree = head.split()[-1]  # Another driver may have printed something first.
    paths = git("ls-tree", "-r", "-z", "--name-only", tree, cwd=folder, env=environment).split("\0")
    # Some conflicts, such as a folder that was split in two, belong to no file.
    conflicted = stages_in(records) or ({".": Three(None, None, None)} if done.returncode else {})
    return GitMerge(set(paths[:-1]), conflicted, tree)
