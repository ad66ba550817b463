"""Find what git settled without stopping, although the merge of the whole project settles it otherwise."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from mow_merge.api import merge
from mow_merge.config import Policy, is_state
from mow_merge.core.model.report import ACROSS_FILES
from mow_merge.core.project.files import Finding, Severity
from mow_merge.core.project.merge import MergedFile
from mow_merge.files import decoded, read_if_present
from mow_merge.git.committed import committed_texts
from mow_merge.git.operation import Operation, finished
from mow_merge.git.project import is_settled, merge_commits
from mow_merge.git.repository import Repository
from mow_merge.git.run import REPLAY, run_git
from mow_merge.git.worktree import checked_out


class Amendment(NamedTuple):
    """These changes hold together, so either all of them are made or none."""

    changes: dict[str, str | None]
    files: dict[str, MergedFile]

    def findings(self) -> Iterator[Finding]:
        reasons = [
            (path, one.reason)
            for path, file in self.files.items()
            for one in file.decisions
            if one.action in ACROSS_FILES
        ]
        default = "git merged it over an older base than the last version that both sides held"
        for path, reason in reasons or [(path, default) for path in self.changes]:
            yield Finding(path, Severity.WARNING, "project", reason)


def amendment(repository: Repository, policy: Policy) -> Amendment | None:
    """What the merge or rebase that made HEAD still needs."""
    operation = finished(repository)
    if operation is None or not operation.commits.base or is_settled(repository, "HEAD"):
        return None
    merged = merge_commits(repository, operation, policy).files
    files = {path: file for path, file in merged.items() if file.is_rearranged}
    if not files or any(file.conflicts for file in files.values()):
        return None
    replay = _replayed(repository, operation, policy)
    if replay is None:
        return None
    changes = {}
    for path, file in files.items():
        old, new = (
            text and checked_out(repository, path, text) for text in (replay.texts.get(path), file.text)
        )
        present = read_if_present(os.path.join(repository.root, path))
        if present == new:
            continue
        if path in replay.conflicted:
            return None  # Somebody settled this file in another way, and the rest must not contradict that.
        if old == new:
            continue
        if present != old:
            if old is None or new is None or present is None:
                return None
            both = merge(old, present, new, path, policy)
            if not both.is_clean:
                return None
            new = both.text
        if new != present:
            changes[path] = new
    return Amendment(changes, files) if changes else None


class _Replay(NamedTuple):
    texts: dict[str, str]
    conflicted: list[str]


def _replayed(repository: Repository, operation: Operation, policy: Policy) -> _Replay | None:
    """The state that git's own merge gives, or None if git is older than 2.38."""
    arguments = ("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", *operation.commits.sides)
    done = run_git(*arguments, cwd=repository.root, env=os.environ | {REPLAY: "1"})
    if done.returncode not in (0, 1):
        return None
    tree, *conflicted = decoded(done.stdout).split("\0")
    return _Replay(committed_texts(repository, tree, partial(is_state, policy)), conflicted)
