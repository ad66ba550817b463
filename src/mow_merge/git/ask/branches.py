"""Which branch is checked out, and which one work lands on."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import NamedTuple

from mow_merge.files import read_if_present, read_text
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import setting

_USUAL_NAMES = ("main", "master", "trunk", "develop")


def current_branch(repository: Repository) -> str | None:
    name = _plain_head(repository) or repository.ask("symbolic-ref", "--quiet", "HEAD")
    return name and name.removeprefix("refs/heads/")


def _plain_head(repository: Repository) -> str | None:
    """What HEAD's file names, if that is a branch with a file of its own. This saves starting git."""
    with suppress(OSError):
        found = re.fullmatch(r"ref: (refs/heads/.+)\n", read_text(f"{repository.worktree_dir}/HEAD"))
        if found and not read_text(f"{repository.common_dir}/{found[1]}").startswith("ref:"):
            return found[1]
    return None


class Ref(NamedTuple):
    commit: str
    target: str  # A symbolic ref is another name for this one.


def branch_refs(repository: Repository) -> dict[str, Ref]:
    """The local and the remote-tracking branches, by their full names."""
    query = ("--format=%(refname) %(objectname) %(symref)", "refs/heads", "refs/remotes")
    rows = (line.split(" ") for line in repository.git("for-each-ref", *query).split("\n")[:-1])
    return {name: Ref(commit, target) for name, commit, target in rows}


def default_branch(repository: Repository) -> str | None:
    """Worktrunk's setting goes first, then the remote's default, then the usual names."""
    refs = branch_refs(repository)
    remote = refs.get("refs/remotes/origin/HEAD", Ref("", "")).target.removeprefix("refs/remotes/origin/")
    names = (setting("worktrunk.default-branch", repository.root), remote, *_USUAL_NAMES)
    return next((name for name in names if name and f"refs/heads/{name}" in refs), None)


def before_last_work(repository: Repository) -> str | None:
    """Find where this branch's own work starts: its merge base with a shared branch, such as main.

    On main itself, HEAD is compared with where main stood before its last change, `main@{1}`.
    """
    branch = current_branch(repository)
    shared = {default_branch(repository), *_USUAL_NAMES}
    if branch in shared - {None}:
        starts = [repository.commit_of(f"{branch}@{{1}}") or repository.commit_of("HEAD^")]
    else:
        refs = branch_refs(repository)
        names = (f"refs/{place}/{name}" for name in shared - {None} for place in ("heads", "remotes/origin"))
        starts = [refs[name].commit for name in sorted(names) if name in refs]
    onto = rebased_onto(repository)
    candidates = list(dict.fromkeys(filter(None, [*starts, onto and repository.commit_of(onto)])))
    if len(candidates) == 1 and candidates[0] in repository.parents("HEAD"):
        return candidates[0]
    return repository.ask("merge-base", "HEAD", *candidates)


def rebased_onto(repository: Repository) -> str | None:
    """The upstream, if the last change to the current branch was a rebase."""
    branch = current_branch(repository)
    last = repository.ask("reflog", "-1", "--format=%gs", f"refs/heads/{branch}") if branch else None
    found = re.search(r"\(finish\): \S+ onto ([0-9a-f]{40,})$", last or "")
    return found[1] if found else None


def steps_of_head(repository: Repository) -> list[str]:
    """The reflog's words for each move of HEAD in this worktree, the latest first."""
    # Git would read every commit of the reflog. A repository with reftables lacks this file.
    if text := read_if_present(f"{repository.worktree_dir}/logs/HEAD"):
        return [line.partition("\t")[2] for line in text.removesuffix("\n").split("\n")][::-1]
    return (repository.ask("reflog", "--no-show-signature", "--format=%gs", "HEAD", "--") or "").split("\n")
