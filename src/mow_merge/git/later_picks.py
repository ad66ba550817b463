"""After a renumbering, the commits that a rebase has yet to replay must use the new numbers too."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from functools import partial

from mow_merge.config import Policy, is_state
from mow_merge.core.model.three import Side
from mow_merge.core.project.draft import Renumbering, Texts
from mow_merge.files import read_if_present
from mow_merge.git.committed import committed_texts
from mow_merge.git.operation import PICK, Operation
from mow_merge.git.repository import Repository
from mow_merge.git.trees import tree_with


def renumber_later_picks(
    repository: Repository, operation: Operation, renumberings: Sequence[Renumbering], policy: Policy
) -> Mapping[str, str]:
    """The rebase's list of work, with a renumbered copy in place of each commit."""
    todo = os.path.join(repository.worktree_dir, "rebase-merge", "git-rebase-todo")
    text = read_if_present(todo)
    if not (text and renumberings and operation.own is Side.THEIRS):
        return {}
    state_of = partial(committed_texts, repository, is_wanted=partial(is_state, policy))
    base = state_of(operation.commits.base) if operation.commits.base else {}

    def copy(commit: str, parent: str | None) -> str:
        old: Texts = state_of(commit)
        new = old
        for renumbering in renumberings:
            new = renumbering.of(new, base)
        changes = {path: new.get(path) for path in {*old, *new} if old.get(path) != new.get(path)}
        return _recommitted(repository, commit, tree_with(repository, commit, changes), parent)

    return {todo: re.sub(PICK, lambda pick: pick[1] + copy(pick[2], copy(f"{pick[2]}^", None)), text)}


def _recommitted(repository: Repository, commit: str, tree: str, parent: str | None) -> str:
    """The commit with its author and message, but another tree and parent, and so without its signature."""
    headers, _, message = repository.git("cat-file", "commit", commit).partition("\n\n")
    kept = (line for line in headers.split("\n") if line.startswith(("author ", "committer ", "encoding ")))
    lines = [f"tree {tree}", *([f"parent {parent}"] if parent else []), *kept, "", message]
    return repository.git("hash-object", "-w", "-t", "commit", "--stdin", stdin="\n".join(lines)).strip()
