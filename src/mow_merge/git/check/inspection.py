"""Run the checks on a worktree or its index, and leave out what is older than a given commit."""

from __future__ import annotations

import os
from collections.abc import Callable, Container
from functools import cache

from mow_merge.config import Policy
from mow_merge.core.model.three import Three
from mow_merge.core.project.files import Finder, Finding, Project, Severity, find_all, new_findings
from mow_merge.core.project.syntax import syntax_findings
from mow_merge.core.project.tree import Texts, differing, with_changes
from mow_merge.git.ask.branches import current_branch, default_branch
from mow_merge.git.ask.committed import committed_texts, projects_at, states_of
from mow_merge.git.ask.operation import Operation, finished, stopped
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import changed_paths, committed_state, ignored_state, staged_texts

_LEFT_OUT = "its changes are being left out of this commit"


def finder(
    repository: Repository, policy: Policy, since: str | None, merged: Operation | None = None
) -> Finder:
    """A function that checks the state files. With a commit, it finds only what is new since."""
    is_elsewhere = _elsewhere(repository, policy)

    @cache
    def merged_from() -> Three[Project] | None:
        operation = merged or finished(repository)
        return operation and projects_at(states_of(repository, policy), operation.commits, policy)

    def find(texts: Texts) -> list[Finding]:
        if since is None:
            return list(find_all(Project(texts, policy, is_elsewhere, merged_from)))
        # Ignored files count in both versions, as they do for the frameworks, but are never blamed.
        ignored = {path: texts[path] for path in ignored_state(repository, policy, texts) if path in texts}
        then = with_changes(committed_state(repository, policy, since), ignored)
        return _new_findings(
            Project(texts, policy, is_elsewhere, merged_from), Project(then, policy, is_elsewhere), ignored
        )

    return find


def commit_finder(repository: Repository, policy: Policy, since: str, merged: Three[str]) -> Finder:
    """Like `finder`, for the merge of some commits. What is checked out or ignored plays no part."""
    merged_from = cache(lambda: projects_at(states_of(repository, policy), merged, policy))
    then = committed_state(repository, policy, since)
    return lambda texts: _new_findings(Project(texts, policy, merged_from=merged_from), Project(then, policy))


def _new_findings(now: Project, then: Project, ignored: Container[str] = ()) -> list[Finding]:
    now.changed = then.changed = differing(now.texts, then.texts)
    found = [one for one in find_all(now) if one.path not in ignored] if now.changed else []
    return new_findings(now, found, then, find_all(then)) if found else []


def staged_findings(repository: Repository, policy: Policy) -> list[Finding]:
    now = Project(staged_texts(repository, policy), policy)
    found = list(syntax_findings(now))
    for parent in filter(None, map(repository.commit_of, ("HEAD", "MERGE_HEAD") if found else ())):
        # The old version is at the same path, or at one that the commit takes away.
        changed = repository.records("diff", "--cached", "--name-only", "--no-renames", parent)
        paths = {*now.texts, *filter(policy.covers, changed)}
        then = Project(committed_texts(repository, parent, paths.__contains__), policy)
        found = new_findings(now, found, then, syntax_findings(then))
    if operation := stopped(repository):
        from mow_merge.git.check.losses import staged_losses  # Most commits finish no merge.

        found += staged_losses(repository, policy, operation)
    unstaged = (path for path, status in changed_paths(repository).items() if status[1] != " ")
    return [
        *found,
        *(
            Finding(path, Severity.WARNING, "uncommitted", _LEFT_OUT)
            for path in unstaged
            if policy.covers(path)
        ),
    ]


def _elsewhere(repository: Repository, policy: Policy) -> Callable[[str], bool]:
    @cache
    def on_default_branch() -> Texts:
        branch = default_branch(repository)
        is_other = branch and branch != current_branch(repository)
        return committed_state(repository, policy, f"refs/heads/{branch}") if is_other else {}

    def is_elsewhere(path: str) -> bool:
        main_worktree = os.path.dirname(repository.common_dir)
        is_linked = repository.worktree_dir != repository.common_dir
        return path in on_default_branch() or (
            is_linked and os.path.isfile(os.path.join(main_worktree, path))
        )

    return is_elsewhere
