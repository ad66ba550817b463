"""A rebase drops merge commits, and with them whatever was settled in them. Those are squashed first."""

from __future__ import annotations

from typing import NamedTuple

from mow_merge.git.ask.merge_tree import OldGit, replayed_merge
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import GitError
from mow_merge.git.ask.trees import message_of, recommitted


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


def without_merges(repository: Repository, base: str, tip: str) -> tuple[str, int]:
    """A copy of the branch in which all up to its last merge is one commit, and how many went into that."""
    merge = repository.git("rev-list", "--merges", "--first-parent", "--max-count=1", tip, f"^{base}").strip()
    if not merge:
        return tip, 0
    fields = "%x00".join(("%H", "%P", "%an <%ae>", "%B", "%(trailers:only)"))
    options = ("--reverse", "--topo-order", "--no-show-signature", "--encoding=UTF-8", f"--format={fields}")
    listed = iter(repository.records("log", *options, merge, f"^{base}"))
    commits = list(map(_Commit, *[listed] * len(_Commit._fields)))
    # "Merge branch 'main'" says nothing that is still true afterwards.
    told = [one for one in commits if " " not in one.parents or "\n" in one.message.strip()] or commits
    copy = recommitted(repository, told[0].id, _tree(repository, merge), [base], _message(told))
    for commit in repository.git("rev-list", "--reverse", tip, f"^{merge}").split():
        copy = recommitted(
            repository, commit, _tree(repository, commit), [copy], message_of(repository, commit)
        )
    return copy, len(commits)


def _message(commits: list[_Commit]) -> str:
    """Every message in full, then all their trailers, and one for each further author."""
    first, *others = (one.message.strip().removesuffix(one.trailers.strip()).strip() for one in commits)
    trailers = [line for one in commits for line in one.trailers.replace("\n ", " ").splitlines()]
    trailers += (f"Co-authored-by: {one.author}" for one in commits if one.author != commits[0].author)
    parts = (first, *(f"* {text}" for text in others), "\n".join(dict.fromkeys(trailers)))
    return "\n\n".join(filter(None, parts)) + "\n"


def _tree(repository: Repository, commit: str) -> str:
    return repository.git("rev-parse", f"{commit}^{{tree}}").strip()
