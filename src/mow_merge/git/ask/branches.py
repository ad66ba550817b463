"""Which branch is checked out, and which one work lands on."""

from __future__ import annotations

import re

from mow_merge.git.ask.repository import Repository

_USUAL_NAMES = ("main", "master", "trunk", "develop")


def current_branch(repository: Repository) -> str | None:
    name = repository.ask("symbolic-ref", "--quiet", "HEAD")
    return name and name.removeprefix("refs/heads/")


def default_branch(repository: Repository) -> str | None:
    """Worktrunk's setting goes first, then the remote's default, then the usual names."""
    remote = repository.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD") or ""
    chosen = (
        repository.ask("config", "worktrunk.default-branch"),
        remote.removeprefix("refs/remotes/origin/"),
    )
    branches = repository.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split("\n")
    return next((name for name in (*chosen, *_USUAL_NAMES) if name and name in branches), None)


def before_last_work(repository: Repository) -> str | None:
    """The commit to compare HEAD with, to see what a landing brings: the latest that a shared branch has.

    On a shared branch itself, it is where that stood before its last change.
    """
    branch = current_branch(repository)
    shared = {default_branch(repository), *_USUAL_NAMES}
    refs = [
        f"refs/{place}/{name}" for name in shared - {branch, None} for place in ("heads", "remotes/origin")
    ]
    if branch in shared - {None}:
        refs = [f"{branch}@{{1}}" if repository.commit_of(f"{branch}@{{1}}") else "HEAD^"]
    candidates = filter(None, map(repository.commit_of, [*refs, *filter(None, [rebased_onto(repository)])]))
    return repository.ask("merge-base", "HEAD", *candidates)


def rebased_onto(repository: Repository) -> str | None:
    """The upstream, if the last change to the current branch was a rebase."""
    branch = current_branch(repository)
    last = repository.ask("reflog", "-1", "--format=%gs", f"refs/heads/{branch}") if branch else None
    found = re.search(r"\(finish\): \S+ onto ([0-9a-f]{40,})$", last or "")
    return found[1] if found else None
