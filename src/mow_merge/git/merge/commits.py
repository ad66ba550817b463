"""Merge the state of three commits. No work tree is needed."""

from __future__ import annotations

from functools import cache, partial

from mow_merge.config import Policy
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.project_policy import is_state
from mow_merge.core.project.draft import Held, History
from mow_merge.core.project.merge import MergedProject, merge_project
from mow_merge.core.text.markers import Style
from mow_merge.git.ask.committed import States
from mow_merge.git.ask.operation import Operation
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import conflict_style
from mow_merge.git.merge.criss_cross import joined_bases
from mow_merge.git.merge.true_base import held_texts, later_bases, texts_since_landings
from mow_merge.git.store.successors import landed_through_successors

# This line of a commit's message marks a merge that `refresh` made. Later releases must know it too.
SETTLED = "Settled-by: mow-merge refresh"


def is_settled(repository: Repository, commit: str) -> bool:
    """Merging such a commit's parents again would swap the sides, and renumber the target's work too."""
    lines = repository.git("cat-file", "commit", commit).split("\n")
    return SETTLED in lines and bool(repository.commit_of(f"{commit}^2"))


def merge_commits(repository: Repository, operation: Operation, policy: Policy) -> MergedProject:
    states = States(repository, policy)
    trees = operation.commits.map(states.at)
    home = operation.own if operation.takes_in_target(repository) else None
    target = operation.commits.of(home.other if home else Side.OURS)
    joined = None if operation.is_pick else joined_bases(repository, policy, operation.commits.sides, target)
    trees = trees._replace(base=joined.tree) if joined else trees
    ours, theirs = (tree.texts for tree in trees.sides)
    differing = sorted(path for path in {*ours, *theirs} if ours.get(path) != theirs.get(path))
    later = later_bases(repository, operation, differing) if differing else {}
    texts = repository.blobs(filter(None, later.values())) if later else {}
    span = whole_branch(repository, operation)

    @cache
    def held(side: Side) -> Held:
        tip, other = operation.tips if side is Side.OURS else operation.tips[::-1]
        return held_texts(repository, [tip], other, partial(is_state, policy))

    @cache
    def landed(side: Side) -> Held:
        tip, other = operation.tips if side is Side.OURS else operation.tips[::-1]
        commits = sorted(landed_through_successors(repository, tip, other))
        return held_texts(repository, commits, other, partial(is_state, policy))

    @cache
    def since_landed(side: Side) -> Held:
        tip, other = operation.tips if side is Side.OURS else operation.tips[::-1]
        return texts_since_landings(repository, other, tip, list(held(side.other)))

    history = History(
        {path: id_ and texts[id_] for path, id_ in later.items()},
        home,
        held,
        span and span.map(states.at),
        landed,
        since_landed,
        cache(
            lambda: held_texts(
                repository, [operation.commits.theirs], operation.tips[0], partial(is_state, policy)
            )
        ),
    )
    project = merge_project(trees, history, policy, Style(name=conflict_style()))
    for path in joined.rearranged & project.files.keys() if joined else ():
        project.files[path] = project.files[path]._replace(is_rearranged=True)
    return project


def whole_branch(repository: Repository, operation: Operation) -> Three[str] | None:
    """For one of several picks: where their branch forked, the upstream, and the branch's tip."""
    if not operation.is_pick or operation.tips == operation.commits.sides:
        return None
    is_rebase = operation.tips[0] != "HEAD"
    fork = repository.ask("merge-base", *operation.tips) if is_rebase else operation.commits.base
    return Three(fork, *operation.tips) if fork else None
