"""One side gave other numbers to things that both sides have. The other side's work follows the things.

GSD's `phase remove` does so to close a gap, and so does a merge in which those things gave way.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from mow_merge.core.merge import merge_file
from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Side, Three
from mow_merge.core.project.draft import Draft
from mow_merge.core.project.series import Label, Moves, Series, Things, series_in
from mow_merge.core.project.tree import Tree

# In its list a removed thing waits under this number, out of the way of the one that took its number.
_ASIDE = 90_000


def follow_shifts(draft: Draft) -> Draft:
    for series in series_in(draft.projects().base):
        things = draft.projects().map(series.by_label)
        moves = {side: shifts(series, things.base, things.of(side)) for side in Side}
        ours, theirs = ({*one, *one.values()} for one in moves.values())
        draft = draft._replace(has_shifted=draft.has_shifted or bool(moves[draft.incoming]))
        for mover in Side:
            if moves[mover] and ours.isdisjoint(theirs):
                draft = _followed(draft, series, mover, moves[mover], things)
    return draft


def shifts(series: Series, base: Things, side: Things) -> Moves:
    """The side's label for each thing of the base's that has another one there."""
    before, after = _holders(base), _holders(side)
    moves: dict[Label, Label] = {}
    for old in sorted(base):
        marks = {item.mark for item in base[old]} - {None}
        homes, namesakes = ({one for mark in marks for one in holders[mark]} for holders in (after, before))
        if len(homes) == len(namesakes) == 1 and homes != {old}:
            [new], parent = homes, old.up_to(-1)
            is_sibling = len(new.number) == len(old.number) and new.up_to(-1) == moves.get(parent, parent)
            if is_sibling or not series.is_nested:
                moves[old] = new
    return moves


def aside(removed: list[Label]) -> Moves:
    return {old: Label(old.scope, (*old.number[:-1], (new, ""))) for new, old in enumerate(removed, _ASIDE)}


def _holders(things: Things) -> dict[Hashable, set[Label]]:
    holders = defaultdict(set)
    for label, items in things.items():
        for item in items:
            holders[item.mark].add(label)
    return holders


def _followed(draft: Draft, series: Series, mover: Side, moves: Moves, things: Three[Things]) -> Draft:
    base, other = draft.trees.base, draft.trees.of(mover.other)
    taken = set(moves.values()) - moves.keys()
    # The other side's own new thing keeps its number here. The collision is settled first.
    if taken & (things.of(mover.other).keys() - things.base.keys()):
        return draft
    removed = aside(sorted(taken & things.base.keys()))
    lists = {things.base[label][0].path for label in removed}
    shift, setting_aside = (series.renumbering(one, [base, other]) for one in (moves, removed))
    changed = [path for path, text in other.items() if text != base.get(path)]
    for label in removed:
        moved = series.renumbering({label: removed[label]}, [base, other]).path
        for path in (one for one in changed if moved(one) != one):
            draft = draft.disputing(
                path, f"{mover} removed {series.name(label)}, and gave its number to another"
            )

    def renumbered(tree: Tree) -> Tree:
        tree = tree.changed(
            {one: setting_aside.text(one, tree.texts[one]) for one in lists & tree.texts.keys()}
        )
        # The removed thing's files give way where the next one's take their very names.
        replaced = {shift.path(path) for path in tree.texts if shift.path(path) != path}
        return shift.of(tree.changed({path: None for path in replaced if shift.path(path) == path}), {})

    followed = draft.with_version(None, renumbered).with_version(mover.other, renumbered)
    is_needless = all(followed.trees.of(mover.other).get(path) == other[path] for path in changed)
    made_up = [str(label.number[-1][0]) for label in removed.values()]
    if is_needless or any(_would_show(made_up, followed, path) for path in lists):
        return draft
    if mover is not draft.incoming and draft.history.span is None:
        # Each pick of a rebase follows for itself, so the branch's commits need only their scopes corrected.
        scopes = shift._replace(path=str, text=lambda _, text: text, doubts=lambda _: ())
        followed = followed._replace(renumberings=(*followed.renumberings, scopes))
    said = ", ".join(f"{series.name(old)} to {series.spelled(new)}" for old, new in moves.items())
    reason = f"{mover} renumbered {said}, so the work of {mover.other} follows"
    return followed.noting(shift.path(things.base[min(moves)][0].path), Action.RENUMBERED, reason)


def _would_show(made_up: list[str], draft: Draft, path: str) -> bool:
    """Whether one of these numbers would outlive the merge of a file."""
    merged = merge_file(draft.trees.map(lambda tree: tree.get(path, "")), path, draft.policy)
    return any(number in merged.text for number in made_up)
