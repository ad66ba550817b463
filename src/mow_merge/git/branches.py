"""Which branch work lands on, and what a branch has done since it left that."""

from __future__ import annotations

from mow_merge.git.repository import Repository


def current_branch(repository: Repository) -> str | None:
    return repository.ask("symbolic-ref", "--quiet", "--short", "HEAD")


def default_branch(repository: Repository) -> str | None:
    """Worktrunk's setting goes first, then the remote's default, then the usual names."""
    remote = repository.ask("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD") or ""
    names = (
        repository.ask("config", "worktrunk.default-branch"),
        remote.partition("/")[2],
        "main",
        "master",
        repository.ask("config", "init.defaultBranch"),
    )
    return next((name for name in names if name and repository.commit_of(f"refs/heads/{name}")), None)


def before_last_work(repository: Repository) -> str | None:
    """The commit to compare HEAD with, to see what a landing brings: where it left the default branch.

    On that branch itself, it is the commit before the last merge, rebase or commit.
    """
    head, target = repository.commit_of("HEAD"), default_branch(repository)
    is_branch = target and target != current_branch(repository)
    fork = repository.ask("merge-base", f"refs/heads/{target}" if is_branch else "ORIG_HEAD", "HEAD")
    return fork if fork and (is_branch or fork != head) else repository.commit_of("HEAD^")
