"""After merges in both directions there are several merge bases. Their merge is the base, as in git."""

from __future__ import annotations

from typing import NamedTuple

from mow_merge.config import Policy
from mow_merge.core.model.three import Three
from mow_merge.core.project.draft import History
from mow_merge.core.project.merge import merge_project
from mow_merge.core.project.tree import Tree
from mow_merge.core.text.markers import Style
from mow_merge.git.ask.committed import states_of
from mow_merge.git.ask.repository import Repository


class JoinedBases(NamedTuple):
    tree: Tree
    rearranged: frozenset[str]  # Git's own merge of the bases differs here, so its result cannot be trusted.


def joined_bases(
    repository: Repository, policy: Policy, sides: tuple[str, str], target: str
) -> JoinedBases | None:
    """None unless there are several."""
    bases = repository.merge_bases(*sides)
    if not bases[1:]:
        return None
    # The base on the target's own line goes first, so that it keeps its numbers, as it did on both sides.
    own_line = repository.git("rev-list", "--first-parent", target, "--not", *(f"{one}^@" for one in bases))
    first, *others = sorted(bases, key=lambda one: one not in own_line)
    states = states_of(repository, policy)
    tree, done, rearranged = states.at(first), [first], set[str]()
    for other in others:
        inner = joined_bases(repository, policy, (done[-1], other), first)
        base = inner.tree if inner else states.at(repository.ask("merge-base", other, *done) or "")
        files = merge_project(Three(base, tree, states.at(other)), History(), policy, Style()).files
        # Where the bases clash, the result must favour neither: keep the markers, or else their own base.
        tree = tree.changed(
            {
                path: file.versions.base if file.conflicts and None in file.versions.sides else file.text
                for path, file in files.items()
            }
        )
        rearranged.update(path for path, file in files.items() if file.is_rearranged)
        done.append(other)
    return JoinedBases(tree, frozenset(rearranged))
