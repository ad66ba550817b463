"""Merge the state of three commits. No work tree is needed."""

from __future__ import annotations

from functools import partial

from mow_merge.config import Policy, is_state, project_steps
from mow_merge.core.model.three import Side, Three
from mow_merge.core.project.draft import Texts
from mow_merge.core.project.merge import History, MergedProject, merge_project
from mow_merge.core.text.markers import Style
from mow_merge.git.committed import blob_ids, committed_texts
from mow_merge.git.operation import Operation
from mow_merge.git.repository import Repository
from mow_merge.git.run import conflict_style
from mow_merge.git.true_base import later_bases

# This line of a commit's message marks a merge that `refresh` made. Later releases must know it too.
SETTLED = "Settled-by: mow-merge refresh"


def is_settled(repository: Repository, commit: str) -> bool:
    """Merging such a commit's parents again would swap the sides, and renumber the target's work too."""
    return SETTLED in repository.git("cat-file", "commit", commit).split("\n")


def merge_commits(repository: Repository, operation: Operation, policy: Policy) -> MergedProject:
    ids = operation.commits.map(
        lambda commit: blob_ids(repository, commit, partial(is_state, policy)) if commit else {}
    )
    differing = sorted(
        {path for tree in ids.sides for path in tree if ids.ours.get(path) != ids.theirs.get(path)}
    )
    later = later_bases(repository, operation, differing) if differing else {}
    texts = repository.blobs(filter(None, (id_ for tree in (*ids, later) for id_ in tree.values())))
    trees: Three[Texts] = ids.map(lambda tree: {path: texts[id_] for path, id_ in tree.items()})
    home = operation.own if operation.takes_in_target(repository) else None
    # The target's numbers are published, so it is the branch that gives way.
    incoming = home or Side.THEIRS
    bases = {path: id_ and texts[id_] for path, id_ in later.items()}
    tip = operation.tips[1]
    ahead = (
        committed_texts(repository, tip, partial(is_state, policy)) if tip != operation.commits.theirs else {}
    )
    history = History(bases, home, incoming, ahead)
    return merge_project(trees, history, policy, project_steps(policy), Style(name=conflict_style()))
