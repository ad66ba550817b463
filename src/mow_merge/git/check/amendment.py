"""Write a plan to the worktree, after a merge that git finished without stopping."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from mow_merge.config import Policy
from mow_merge.core.merge import merge_file
from mow_merge.core.model.three import Three
from mow_merge.core.project.files import Finding, Severity
from mow_merge.core.project.merge import MergedFile, is_across_files
from mow_merge.git.ask.committed import States
from mow_merge.git.ask.merge_tree import OldGit, replayed_merge
from mow_merge.git.ask.operation import Operation, finished
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import GitError
from mow_merge.git.ask.worktree import checked_out
from mow_merge.git.merge.commits import is_settled
from mow_merge.git.merge.plan import Plan
from mow_merge.git.store.journal import present_texts


class Amendment(NamedTuple):
    """These changes hold together, so either all of them are made or none."""

    changes: dict[str, str | None]
    before: dict[str, str | None]
    files: dict[str, MergedFile]

    def findings(self) -> Iterator[Finding]:
        reasons = [
            (path, one.reason)
            for path, file in self.files.items()
            for one in file.decisions
            if is_across_files(one)
        ]
        default = "git merged it over an older base than the last version that both sides held"
        for path, reason in reasons or [(path, default) for path in self.changes]:
            yield Finding(path, Severity.WARNING, "project", reason)


def amendment(repository: Repository, policy: Policy, merged: Operation | None = None) -> Amendment | None:
    """What a merge or rebase still needs. Unless one is given, it is the one that made HEAD."""
    operation = merged or finished(repository)
    if operation is None or not operation.commits.base or is_settled(repository, "HEAD"):
        return None
    plan = Plan(repository, operation, policy, partial(replayed_merge, repository, *operation.commits.sides))
    rearranged = [file for file in plan.project.files.values() if file.is_rearranged]
    if not rearranged or any(file.conflicts for file in rearranged):
        return None
    try:
        by_git = States(repository, policy).at(plan.by_git.tree)
    except (OldGit, GitError):
        return None
    stayed, removed = _whereabouts(repository, plan)
    by_git = by_git.moved(stayed)
    files = {
        path: file for path, file in plan.files.items() if file.is_rearranged and path in plan.project.files
    }
    before, changes = present_texts(repository, files), {}
    for path, file in files.items():
        old, new = (
            text and checked_out(repository, path, text, mode)
            for text, mode in ((by_git.texts.get(path), by_git.mode(path)), (file.text, file.mode))
        )
        if (present := before[path]) == new:
            continue
        if path in plan.by_git.conflicted and path not in stayed:
            return None  # Somebody settled this file in another way, and the rest must not contradict that.
        if old == new or (old is None and present is None and path in removed):
            continue
        if present != old:
            if old is None or new is None or present is None:
                return None
            both = merge_file(Three(old, present, new), path, policy)
            if not both.is_clean:
                return None
            new = both.text
        if new != present:
            changes[path] = new
    return Amendment(changes, before, files) if changes else None


def _whereabouts(repository: Repository, plan: Plan) -> tuple[dict[str, str], set[str]]:
    """The files to be moved that stayed behind, though git's replay moves them, and those that are gone."""
    stayed, removed = {}, set()
    for path, origin in plan.project.origins.items():
        # Git may put a new file in its folder's new place, but under its old name.
        places = [origin, posixpath.join(posixpath.dirname(path), posixpath.basename(origin))]
        place = next((one for one in places if one in plan.by_git.paths), None)
        present = [one for one in places if os.path.lexists(os.path.join(repository.root, one))]
        if place and not present:
            removed.add(path)
        elif place and place != origin and present == [origin]:
            stayed[place] = origin
    return stayed, removed
