"""A rebase drops merge commits, and with them whatever was settled in them. Those are squashed first."""

from __future__ import annotations

from typing import NamedTuple

from mow_merge.git.ask.merge_tree import OldGit, replayed_merge
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import GitError
from mow_merge.git.ask.trees import message_of, recommitted

_LANDED = "Landed already\n"


class StraightBranch(NamedTuple):
    tip: str
    landed: set[str]  # The target has the work of these commits.
    squashed: int  # This many commits became one.


class _Commit(NamedTuple):
    id: str
    parents: str
    author: str
    message: str
    trailers: str


def can_drop_merges(repository: Repository, base: str, tip: str) -> bool:
    """Whether each merge is just what git and the drivers make of its parents, and so settled nothing."""
    for line in repository.git("rev-list", "--merges", "--parents", tip, f"^{base}").splitlines():
        merge, ours, theirs, *others = line.split()
        try:
            again = replayed_merge(repository, ours, theirs)
        except (OldGit, GitError):
            return False
        if others or again.conflicted or again.tree != _tree(repository, merge):
            return False
    return True


def without_merges(repository: Repository, base: str, tip: str, landed: set[str]) -> StraightBranch:
    """A copy of the branch in which all up to its last merge is one commit. What has landed stays apart."""
    if not repository.git("rev-list", "--merges", "--max-count=1", tip, f"^{base}"):
        return StraightBranch(tip, landed, 0)
    start = _with_landed_work(repository, base, landed) if landed else None
    copy, below = start or base, [f"^{one}" for one in (base, *(landed if start else ()))]
    commits = []
    if merge := repository.git(
        "rev-list", "--merges", "--first-parent", "--max-count=1", tip, *below
    ).strip():
        commits, below = _commits(repository, merge, *below), [f"^{merge}"]
        # "Merge branch 'main'" says nothing that is still true afterwards.
        told = [one for one in commits if " " not in one.parents or "\n" in one.message.strip()] or commits
        copy = recommitted(repository, told[0].id, _tree(repository, merge), [copy], _message(told))
    for commit in repository.git("rev-list", "--reverse", tip, *below).split():
        copy = recommitted(
            repository, commit, _tree(repository, commit), [copy], message_of(repository, commit)
        )
    return StraightBranch(copy, {start} if start else set(), len(commits))


def _with_landed_work(repository: Repository, base: str, landed: set[str]) -> str | None:
    """One commit that adds it to the base. None if they clash, since only the branch's merge settled that."""
    merged = base
    for top in repository.git("merge-base", "--independent", *sorted(landed)).split():
        try:
            merge = replayed_merge(repository, top, merged)  # The sides are as in the branch's own merge.
        except OldGit:
            return None
        if merge.conflicted:
            return None
        merged = recommitted(repository, top, merge.tree, [top, merged], _LANDED)
    return recommitted(repository, merged, _tree(repository, merged), [base], _LANDED)


def _commits(repository: Repository, *revisions: str) -> list[_Commit]:
    fields = "%x00".join(("%H", "%P", "%an <%ae>", "%B", "%(trailers:only)"))
    options = ("--reverse", "--topo-order", "--no-show-signature", "--encoding=UTF-8", f"--format={fields}")
    listed = iter(repository.records("log", *options, *revisions))
    return list(map(_Commit, *[listed] * len(_Commit._fields)))


def _message(commits: list[_Commit]) -> str:
    """Every message in full, then all their trailers, and one for each further author."""
    first, *others = (one.message.strip().removesuffix(one.trailers.strip()).strip() for one in commits)
    trailers = [line for one in commits for line in one.trailers.replace("\n ", " ").splitlines()]
    trailers += (f"Co-authored-by: {one.author}" for one in commits if one.author != commits[0].author)
    parts = (first, *(f"* {text}" for text in others), "\n".join(dict.fromkeys(trailers)))
    return "\n\n".join(filter(None, parts)) + "\n"


def _tree(repository: Repository, commit: str) -> str:
    return repository.git("rev-parse", f"{commit}^{{tree}}").strip()
