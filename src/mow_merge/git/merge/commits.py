"""Merge the state of three commits. No work tree is needed."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

from mow_merge.config import Policy
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.project_policy import is_state
from mow_merge.core.project.draft import Held, History
from mow_merge.core.project.merge import MergedProject, merge_project
from mow_merge.core.project.tree import Changes, Tree, differing
from mow_merge.core.text.markers import Style
from mow_merge.git.ask.committed import states_of
from mow_merge.git.ask.operation import Operation
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import conflict_style
from mow_merge.git.merge.criss_cross import joined_bases
from mow_merge.git.merge.true_base import held_texts, later_bases, past_of, texts_since_landings
from mow_merge.git.store.successors import landings

# This line of a commit's message marks a merge that `refresh` made. Later releases must know it too.
REFRESH_MARK = "Settled-by: mow-merge refresh"


def is_refresh_commit(repository: Repository, commit: str) -> bool:
    """Whether `refresh` made this merge. Ours is its second parent, so a replay would swap the sides."""
    lines = repository.object(commit).text.split("\n")
    return REFRESH_MARK in lines and bool(repository.commit_of(f"{commit}^2"))


def merge_commits(repository: Repository, operation: Operation, policy: Policy) -> MergedProject:
    state_at = states_of(repository, policy).at
    trees = operation.commits.map(state_at)
    home = operation.own if operation.takes_in_target(repository) else None
    target = operation.commits.of(home.other if home else Side.OURS)
    joined = None if operation.is_pick else joined_bases(repository, policy, operation.commits.sides, target)
    trees = trees._replace(base=joined.tree) if joined else trees
    history = _history(repository, operation, policy, state_at)._replace(home=home)
    history = history._replace(rearranged=joined.rearranged) if joined else history
    return merge_project(trees, history, policy, Style(name=conflict_style()))


def _history(
    repository: Repository, operation: Operation, policy: Policy, state_at: Callable[[str], Tree]
) -> History:
    """Most merges never ask what the sides have held, so that is read on demand."""
    tips, span = dict(zip(Side, operation.tips, strict=True)), whole_branch(repository, operation)

    def later_texts(of: Operation) -> Changes:
        paths = sorted(differing(*(state_at(commit).texts for commit in of.commits.sides)))
        later = later_bases(repository, of, paths) if paths else {}
        texts = repository.blobs(filter(None, later.values())) if later else {}
        return {path: id_ and texts[id_] for path, id_ in later.items()}

    def up_to(side: Side, *commits: str) -> Held:
        return held_texts(repository, commits, tips[side.other], partial(is_state, policy))

    def landed(side: Side) -> Held:
        return up_to(side, *sorted(set(landings(repository, tips[side], tips[side.other]))))

    def since_landed(side: Side) -> Held:
        return texts_since_landings(repository, tips[side.other], tips[side], list(held(side.other)))

    held = cache(lambda side: up_to(side, tips[side]))
    return History(
        later_bases=later_texts(operation),
        held=held,
        span=span and span.map(state_at),
        span_bases=later_texts(operation._replace(commits=span)) if span else {},
        landed=cache(landed),
        since_landed=cache(since_landed),
        replayed=cache(lambda: up_to(Side.THEIRS, operation.commits.theirs)),
        subjects=cache(lambda side: "\n".join(subjects(repository, tips[side.other], tips[side]))),
        past=cache(partial(past_of, repository, operation)),
    )


def subjects(repository: Repository, start: str, end: str) -> list[str]:
    options = ("--reverse", "--encoding=UTF-8", "--format=:%s")
    listing = repository.about_commits("rev-list", *options, *repository.pinned(end, f"^{start}"))
    return [line[1:] for line in listing.split("\n") if line.startswith(":")]


def whole_branch(repository: Repository, operation: Operation) -> Three[str] | None:
    """For one of several picks: where their branch forked, the upstream, and the branch's tip."""
    if not operation.is_pick or operation.tips == operation.commits.sides:
        return None
    is_rebase = operation.tips[0] != "HEAD"
    fork = repository.ask("merge-base", *operation.tips) if is_rebase else operation.commits.base
    return Three(fork, *operation.tips) if fork else None
