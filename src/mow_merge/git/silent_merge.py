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
from mow_merge.git.operation import Operation, finished
from mow_merge.git.project import merge_commits
from mow_merge.git.repository import Repository
from mow_merge.git.run import REPLAY, run_git
from mow_merge.git.trees import committed_texts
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
    """What the merge or rebase that made HEAD still needs. A merge that stopped was somebody's to settle."""
    operation = finished(repository)
    if operation is None or not operation.commits.base:
        return None
    files = {
        path: one
        for path, one in merge_commits(repository, operation, policy).files.items()
        if one.is_rearranged
    }
    as_git_has_it = _replayed(repository, operation, policy) if files else None
    if as_git_has_it is None or any(file.conflicts for file in files.values()):
        return None
    changes = {}
    for path, file in files.items():
        old, new = (
            text and checked_out(repository, path, text) for text in (as_git_has_it.get(path), file.text)
        )
        present = read_if_present(os.path.join(repository.root, path))
        if old == new or present == new:
            continue
        if present != old:
            if (
                old is None
                or new is None
                or present is None
                or not (both := merge(old, present, new, path, policy)).is_clean
            ):
                return None
            new = both.text
        if new != present:
            changes[path] = new
    return Amendment(changes, files) if changes else None


def _replayed(repository: Repository, operation: Operation, policy: Policy) -> dict[str, str] | None:
    """The state that git's own merge gives. None if that stops on state, or if git is older than 2.38."""
    arguments = ("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", *operation.commits.sides)
    done = run_git(*arguments, cwd=repository.root, env=os.environ | {REPLAY: "1"})
    tree, *conflicted = decoded(done.stdout).split("\0")
    if done.returncode not in (0, 1) or any(is_state(policy, path) for path in conflicted):
        return None
    return committed_texts(repository, tree, partial(is_state, policy))
