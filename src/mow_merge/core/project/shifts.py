"""One side gave other numbers to things that both sides have. The other side's work follows the things.

GSD's `phase remove` does so to close a gap, and so does a merge in which those things gave way.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import count

from mow_merge.core.merge import merge_file
from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Side, Three
from mow_merge.core.project.draft import Draft
from mow_merge.core.project.renumbering import Renumbering
from mow_merge.core.project.series import Label, Moves, Series, Things, say_the_same, series_in
from mow_merge.core.project.tree import Tree

# In its list a removed thing waits under a number from here up, out of the way of the one that took its own.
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
    changed = {label for label in {*base, *side} if base.get(label) != side.get(label)}
    moves: dict[Label, Label] = {}

    def places(old: Label, things: Things, holders: dict[Hashable, set[Label]], parent: Label) -> list[Label]:
        return [
            label
            for label in {one for item in base[old] if item.mark is not None for one in holders[item.mark]}
            if (not series.is_nested or (label.up_to(-1), len(label.number)) == (parent, len(old.number)))
            and say_the_same(base[old], things[label], changed)
        ]

    for old in sorted(changed & base.keys()):
        parent = old.up_to(-1)
        homes = places(old, side, after, moves.get(parent, parent))
        if len(homes) == 1 and homes != [old] and places(old, base, before, parent) == [old]:
            moves[old] = homes[0]
    return moves


def aside(removed: list[Label], text: str = "") -> Moves:
    """A made-up label for each, with a number that the text lacks."""
    unused = (number for number in count(_ASIDE) if str(number) not in text)
    return {old: Label(old.scope, (*old.number[:-1], (next(unused), ""))) for old in removed}


def _holders(things: Things) -> dict[Hashable, set[Label]]:
    holders = defaultdict(set)
    for label, items in things.items():
        for item in items:
            holders[item.mark].add(label)
    return holders


def _followed(draft: Draft, series: Series, mover: Side, found: Moves, things: Three[Things]) -> Draft:
    base, other = draft.trees.base, draft.trees.of(mover.other)
    kept = things.base.keys() & things.of(mover).keys()
    moves = {**dict(_children(found, things.of(mover.other).keys() - kept)), **found}
    taken = set(moves.values()) - moves.keys()
    # The other side's own new thing keeps its number here. The collision is settled first.
    if taken & (things.of(mover.other).keys() - things.base.keys()):
        return draft
    gone = sorted(taken & things.base.keys())
    lists = {things.base[label][0].path for label in gone}
    removed = aside(gone, "\n".join(tree.get(path, "") for tree in draft.trees for path in lists))
    changed = [path for path, text in other.items() if text != base.get(path)]
    shift, setting_aside = (series.renumbering(one, [base, other]) for one in (moves, removed))
    steps = (_in_lists(setting_aside, lists), shift._replace(is_shift=True))

    def renumbered(tree: Tree) -> Tree:
        return steps[1].of(steps[0].of(tree, {}), {})

    followed = draft.with_version(None, renumbered).with_version(mover.other, renumbered)
    for label, made_up in removed.items():
        reason = f"{mover} removed {series.name(label)}, and gave its number to another"
        one = series.renumbering({label: made_up}, [base, other])
        for path in changed:
            if one.path(path) != path or (path in lists and _would_show(made_up, followed, path)):
                draft = draft.disputing(path, reason)
            elif path not in lists and one.of(Tree({path: other[path]}), base).texts[path] != other[path]:
                followed = followed.noting(
                    shift.path(path), Action.WARNED, f"{reason}; {mover.other} names it here"
                )
    is_needless = all(followed.trees.of(mover.other).get(path) == other[path] for path in changed)
    if (is_needless and followed.notes == draft.notes) or lists & dict(draft.disputes).keys():
        return draft
    followed = followed._replace(disputes=draft.disputes)
    # At a stop in somebody else's rebase, each pick follows for itself.
    if mover is not draft.incoming and draft.history.span is None:
        followed = followed._replace(renumberings=(*followed.renumberings, *steps))
    said = ", ".join(f"{series.name(old)} to {series.spelled(new)}" for old, new in found.items())
    reason = f"{mover} renumbered {said}, so the work of {mover.other} follows"
    return followed.noting(shift.path(things.base[min(found)][0].path), Action.RENUMBERED, reason)


def _children(moves: Moves, labels: set[Label]) -> Iterator[tuple[Label, Label]]:
    """Each goes along with the nearest thing above it that moves."""
    for label in labels:
        for depth in range(1, len(label.number)):
            if parent := moves.get(label.up_to(depth)):
                yield label, Label(parent.scope, parent.number + label.number[depth:])


def _in_lists(renumbering: Renumbering, lists: set[str]) -> Renumbering:
    return Renumbering(
        str,
        lambda path, text: renumbering.text(path, text) if path in lists else text,
        is_by_line=renumbering.is_by_line,
        is_shift=True,
    )


def _would_show(made_up: Label, draft: Draft, path: str) -> bool:
    """Whether its number would outlive the merge of a file."""
    merged = merge_file(draft.trees.map(lambda tree: tree.get(path, "")), path, draft.policy)
    return str(made_up.number[-1][0]) in merged.text
