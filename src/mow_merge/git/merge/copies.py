"""Renumbered copies of commits, for a rebase to replay in their place."""

from __future__ import annotations

from collections.abc import Sequence

from mow_merge.config import Policy
from mow_merge.core.project.renumbering import Renumbering
from mow_merge.git.ask.committed import States
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.trees import message_of, recommitted, tree_with


def renumbered_commits(
    repository: Repository, base: str, tip: str, renumberings: Sequence[Renumbering], policy: Policy
) -> dict[str, str]:
    """The copy of each commit after the base. What the base has keeps its numbers."""
    if not renumberings:
        return {}
    states, copies = States(repository, policy), dict[str, str]()
    start = states.at(base).texts
    for line in repository.git(
        "rev-list", "--reverse", "--topo-order", "--parents", tip, f"^{base}"
    ).splitlines():
        commit, *parents = line.split()
        old = new = states.at(commit)
        for renumbering in renumberings:
            new = renumbering.of(new, start)
        tree, message = tree_with(repository, commit, old, new), message_of(repository, commit)
        parents = [copies.get(parent, parent) for parent in parents]
        copies[commit] = recommitted(
            repository, commit, tree, parents, renumbered_message(message, renumberings)
        )
    return copies


def renumbered_message(message: str, renumberings: Sequence[Renumbering]) -> str:
    for renumbering in renumberings:
        message = renumbering.of_message(message)
    return message
