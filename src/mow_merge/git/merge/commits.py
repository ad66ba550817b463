"""Merge the state of three commits. No work tree is needed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, partial

from mow_merge.config import Policy
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.project_policy import is_state
from mow_merge.core.project.draft import History
from mow_merge.core.project.merge import MergedProject, merge_project
from mow_merge.core.project.tree import Tree
from mow_merge.core.text.markers import Style
from mow_merge.git.ask.committed import States
from mow_merge.git.ask.operation import Operation
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import conflict_style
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
    if not operation.is_pick:
        trees = trees._replace(base=_joined_bases(repository, operation, policy) or trees.base)
    ours, theirs = (tree.texts for tree in trees.sides)
    differing = sorted(path for path in {*ours, *theirs} if ours.get(path) != theirs.get(path))
    later = later_bases(repository, operation, differing) if differing else {}
    texts = repository.blobs(filter(None, later.values())) if later else {}
    span = whole_branch(repository, operation)

    @cache
    def held(side: Side) -> Mapping[str, Sequence[str]]:
        tip, other = operation.tips if side is Side.OURS else operation.tips[::-1]
        return held_texts(repository, [tip], other, partial(is_state, policy))

    @cache
    def landed(side: Side) -> Mapping[str, Sequence[str]]:
        tip, other = operation.tips if side is Side.OURS else operation.tips[::-1]
        commits = sorted(landed_through_successors(repository, tip, other))
        tops = repository.git("merge-base", "--independent", *commits).split() if commits else []
        kept = {path for top in tops for path in states.at(top).texts}
        texts = held_texts(repository, tops, other, partial(is_state, policy))
        return {path: texts[path] if path in kept else () for path in texts}

    @cache
    def since_landed(side: Side) -> Mapping[str, Sequence[str]]:
        tip, other = operation.tips if side is Side.OURS else operation.tips[::-1]
        return texts_since_landings(repository, other, tip, list(held(side.other)))

    history = History(
        {path: id_ and texts[id_] for path, id_ in later.items()},
        operation.own if operation.takes_in_target(repository) else None,
        held,
        span and span.map(states.at),
        landed,
        since_landed,
    )
    return merge_project(trees, history, policy, Style(name=conflict_style()))


def _joined_bases(repository: Repository, operation: Operation, policy: Policy) -> Tree | None:
    """After merges in both directions there are several merge bases. Their merge is the base, as in git."""
    first, *others = (repository.ask("merge-base", "--all", *operation.commits.sides) or "").split() or [""]
    if not others:
        return None
    states = States(repository, policy)
    joined, done = states.at(first), [first]
    for other in others:
        fork = repository.ask("merge-base", other, *done) or ""
        inner = Operation(Three(fork, done[-1], other), (done[-1], other), None, Side.OURS)
        base = _joined_bases(repository, inner, policy) or states.at(fork)
        files = merge_project(Three(base, joined, states.at(other)), History(), policy, Style()).files
        # A clash must equal neither side's answer. Markers see to that, or else the older version does.
        joined = joined.changed(
            {
                path: file.versions.base if file.conflicts and None in file.versions.sides else file.text
                for path, file in files.items()
            }
        )
        done.append(other)
    return joined


def whole_branch(repository: Repository, operation: Operation) -> Three[str] | None:
    """For one of several picks: where their branch forked, the upstream, and the branch's tip."""
    if not operation.is_pick or operation.tips == operation.commits.sides:
        return None
    is_rebase = operation.tips[0] != "HEAD"
    fork = repository.ask("merge-base", *operation.tips) if is_rebase else operation.commits.base
    return Three(fork, *operation.tips) if fork else None
