"""Renumbered copies of commits, for a rebase to replay in their place."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from mow_merge.config import Policy
from mow_merge.core.project.renumbering import Renumbering
from mow_merge.core.project.tree import Changes, Tree, differing
from mow_merge.git.ask.committed import states_of
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.trees import message_of, recommitted, tree_with


def renumbered_commits(
    repository: Repository,
    policy: Policy,
    base: str,
    tip: str,
    renumberings: Sequence[Renumbering],
    landed: Changes,
    left_out: Collection[str] = (),
) -> dict[str, str]:
    """Map each commit after the base to its renumbered copy. Only a shift renumbers the base's own items.

    The copies start from the versions that have landed, so that they do not bring those a second time.
    Commits that are left out keep their own versions, which explain why the target has held those.
    """
    if not renumberings:
        return {}
    listing = repository.git("rev-list", "--reverse", "--topo-order", "--parents", tip, f"^{base}")
    parents = {commit: others for commit, *others in map(str.split, listing.splitlines())}
    states = states_of(repository, policy)
    start, old = states.at(base), {commit: states.at(commit) for commit in parents}
    new = {commit: _renumbered(tree, start, renumberings) for commit, tree in old.items()}
    copies = {}
    new_start = _renumbered(start, start, renumberings).changed(landed)
    if landed or differing(new_start.texts, start.texts):
        copies[base] = recommitted(
            repository, base, tree_with(repository, base, start, new_start), [base], "Landed already\n"
        )
        reached: set[str] = set()
        for commit in (one for one in reversed(parents) if one not in left_out):
            reached |= {path for path in landed if new[commit].texts.get(path) == landed[path]}
            new[commit] = new[commit].changed({path: landed[path] for path in reached})
    for commit, above in parents.items():
        before = old.get(above[0], start).texts if above else {}
        changed = differing(before, old[commit].texts)
        message = renumbered_message(message_of(repository, commit), renumberings, changed)
        tree = tree_with(repository, commit, old[commit], new[commit])
        copies[commit] = recommitted(
            repository, commit, tree, [copies.get(one, one) for one in above], message
        )
    return copies


def is_emptied(repository: Repository, commit: str, copy: str) -> bool:
    """Whether the copy is empty though the commit was not. A rebase would keep such an empty copy."""
    trees = [repository.object(f"{one}{up}^{{tree}}").id for one in (commit, copy) for up in ("^", "")]
    return trees[0] != trees[1] and trees[2] == trees[3]


def renumbered_message(
    message: str, renumberings: Sequence[Renumbering], changed: Collection[str] = ()
) -> str:
    """Renumber a message, unless the commit changed only the state of another workstream."""
    for renumbering in renumberings:
        if not changed or any(map(renumbering.concerns, changed)):
            message = renumbering.of_message(message)
    return message


def about_stale_scopes(subjects: Iterable[str], renumberings: Sequence[Renumbering]) -> str | None:
    stale = [one for one in subjects if renumbered_message(one, renumberings) != one]
    if not stale:
        return None
    commits = f'"{stale[0]}" and {len(stale) - 1} more keep' if stale[1:] else f'"{stale[0]}" keeps'
    return f"the commit {commits} the old number as a scope, which now credits the other side's work"


def _renumbered(tree: Tree, start: Tree, renumberings: Sequence[Renumbering]) -> Tree:
    for renumbering in renumberings:
        tree, start = (renumbering.of(one, start.texts) for one in (tree, start))
    return tree
