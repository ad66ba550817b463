"""One side gave other numbers to things that both sides have. The other side's work follows the things.

GSD's `phase remove` does so to close a gap, and so does a merge in which those things gave way.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Side, Three
from mow_merge.core.project.disputes import FileDispute, entries_naming
from mow_merge.core.project.draft import Draft, Held
from mow_merge.core.project.files import Project
from mow_merge.core.project.renumbering import Renumbering
from mow_merge.core.project.series import (
    Label,
    Moves,
    Series,
    Things,
    children_along,
    say_the_same,
    series_in,
)
from mow_merge.core.project.stale_lines import as_shift
from mow_merge.core.project.stand_ins import StandIns, made_up
from mow_merge.core.project.tree import Tree, differing


def follow_shifts(draft: Draft) -> tuple[Draft, list[FileDispute]]:
    """Also returns each list whose shift the other side's work could not follow."""
    unfollowed = []
    for series in series_in(draft.projects().base):
        if all(series.is_unchanged(draft.projects().base, side) for side in draft.projects().sides):
            continue
        things = draft.projects().map(series.by_label)
        moves = {side: shifts(series, things.base, things.of(side)) for side in Side}
        ours, theirs = ({*one, *one.values()} for one in moves.values())
        draft = draft._replace(has_shifted=draft.has_shifted or bool(moves[draft.incoming]))
        for mover in (side for side in Side if moves[side] and moves[side] != moves[side.other]):
            is_alone = ours.isdisjoint(theirs)
            if is_alone and (followed := _followed(draft, series, mover, moves[mover], things)):
                draft = followed
                continue
            old, new = min(moves[mover].items())
            cause = "has a new use for one of the numbers" if is_alone else "renumbered in another way"
            reason = (
                f"{mover} renumbered {series.name(old)}, but {mover.other} {cause}, "
                "so every mention of these numbers must be checked by hand"
            )
            path, author = things.of(mover)[new][0].path, draft.projects().of(mover.other)
            moved = series.renumbering(made_up({*moves[mover], *moves[mover].values()}), [author.texts])
            entries = entries_naming(moved, path, author, draft.projects().base)
            unfollowed.append(FileDispute(path, reason, author=mover.other, entries=entries))
    return draft, unfollowed


def has_shifts(base: Project, side: Project) -> bool:
    changed = (one for one in series_in(base) if not one.is_unchanged(base, side))
    return any(shifts(one, one.by_label(base), one.by_label(side)) for one in changed)


def shifts(series: Series, base: Things, side: Things) -> Moves:
    """The side's label for each thing of the base's that has another one there."""
    if not series.is_mentioned:
        return {}
    before, after = _labels_by_mark(base), _labels_by_mark(side)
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


def _labels_by_mark(things: Things) -> dict[Hashable, set[Label]]:
    holders = defaultdict(set)
    for label, items in things.items():
        for item in items:
            holders[item.mark].add(label)
    return holders


def _followed(draft: Draft, series: Series, mover: Side, found: Moves, things: Three[Things]) -> Draft | None:
    base, other = draft.trees.base, draft.trees.of(mover.other)
    kept = things.base.keys() & things.of(mover).keys()
    moves = {**dict(children_along(found, things.of(mover.other).keys() - kept)), **found}
    taken = set(moves.values()) - moves.keys()
    removed = {label: things.base[label] for label in taken & things.base.keys()}
    stand_ins = StandIns(draft, series, mover, removed, things.of(mover.other).keys())
    # The other side's own new thing keeps its number here. The collision is settled first.
    if taken & (things.of(mover.other).keys() - things.base.keys() - stand_ins.moves.keys()):
        return None
    shift = series.renumbering(moves, [base, other])
    steps = [as_shift(one, series, draft, mover) for one in (stand_ins.renumbering(), shift)]

    def renumbered(tree: Tree) -> Tree:
        return steps[1].of(steps[0].of(tree, {}), {})

    followed = draft.with_version(None, renumbered).with_version(mover.other, renumbered)
    disputes, warnings = stand_ins.disputes(followed), stand_ins.warnings()
    if not (warnings or _concerns(draft, mover.other, steps)):
        return draft._replace(disputes=(*draft.disputes, *disputes))
    followed = followed._replace(
        disputes=(*draft.disputes, *disputes), stand_ins=(*draft.stand_ins, *stand_ins.each())
    )
    for path, warning in warnings:
        followed = followed.noting(shift.path(path), Action.WARNED, warning)
    # At a stop in somebody else's rebase, each pick follows for itself.
    if mover is not draft.incoming and draft.history.span is None:
        # Where a person must decide, the made-up number shows which lines to decide on.
        parking = steps[0] if disputes else stand_ins.in_old_lines(steps[0])
        followed = followed._replace(renumberings=(*followed.renumberings, parking, steps[1]))
    said = ", ".join(f"{series.name(old)} to {series.spelled(new)}" for old, new in found.items())
    reason = f"{mover} renumbered {said}, so the work of {mover.other} follows"
    return followed.noting(shift.path(things.base[min(found)][0].path), Action.RENUMBERED, reason)


def _concerns(draft: Draft, side: Side, steps: list[Renumbering]) -> bool:
    """Whether any of the side's work names what moves. A rebase also replays what the side took back."""
    base, own = draft.trees.base, draft.trees.of(side)
    work: Held = {path: [own.get(path)] for path in differing(base, own)}
    is_replayed = side is draft.incoming and draft.history.span is None
    histories = (work, draft.history.held(side)) if is_replayed else (work,)
    return any(
        step.path(path) != path or any(step.text(path, text) != text for text in held[path] if text)
        for held in histories
        for path in held
        for step in steps
    ) or (is_replayed and steps[-1].of_message(subjects := draft.history.subjects(side)) != subjects)
