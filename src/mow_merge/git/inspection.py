"""Run the checks on a worktree or its index, and leave out what is older than a given commit."""

from __future__ import annotations

import os
from functools import cache

from mow_merge.config import Policy
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.core.project.novelty import new_findings
from mow_merge.core.project.syntax import syntax_findings
from mow_merge.git.branches import current_branch, default_branch
from mow_merge.git.repository import Repository
from mow_merge.git.trees import blob_ids, committed_texts
from mow_merge.git.worktree import changed_paths, staged_texts, state_texts
from mow_merge.profiles import find_all

_LEFT_OUT = "its changes are being left out of this commit"


def all_findings(repository: Repository, policy: Policy) -> list[Finding]:
    return list(find_all(_project(repository, policy, state_texts(repository, policy))))


def findings_since(repository: Repository, policy: Policy, commit: str) -> list[Finding]:
    """Files that git ignores count in both versions, as they do for the frameworks, but are never blamed."""
    texts = state_texts(repository, policy)
    ignored = set(repository.ignored(texts))
    earlier = committed_texts(repository, commit, policy.covers) | {path: texts[path] for path in ignored}
    if earlier == texts:
        return []
    now, then = _project(repository, policy, texts), _project(repository, policy, earlier)
    found = [one for one in find_all(now) if one.path not in ignored]
    return new_findings(now, found, then, find_all(then)) if found else []


def staged_findings(repository: Repository, policy: Policy) -> list[Finding]:
    now = Project(staged_texts(repository, policy), policy)
    found = list(syntax_findings(now))
    if found and repository.commit_of("HEAD"):
        then = Project(committed_texts(repository, "HEAD", {one.path for one in found}.__contains__), policy)
        found = new_findings(now, found, then, syntax_findings(then))
    unstaged = (path for path, status in changed_paths(repository).items() if status[1] != " ")
    return [
        *found,
        *(
            Finding(path, Severity.WARNING, "uncommitted", _LEFT_OUT)
            for path in unstaged
            if policy.covers(path)
        ),
    ]


def _project(repository: Repository, policy: Policy, texts: dict[str, str]) -> Project:
    @cache
    def on_default_branch() -> dict[str, str]:
        branch = default_branch(repository)
        is_other = branch and branch != current_branch(repository)
        return blob_ids(repository, f"refs/heads/{branch}", policy.covers) if is_other else {}

    def is_elsewhere(path: str) -> bool:
        main_worktree = os.path.dirname(repository.common_dir)
        is_linked = repository.worktree_dir != repository.common_dir
        return path in on_default_branch() or (
            is_linked and os.path.isfile(os.path.join(main_worktree, path))
        )

    return Project(texts, policy, is_elsewhere)
