"""Both sides gave out one number. The incoming side's thing takes another, wherever that side named it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import count

from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.file_policy import Collision
from mow_merge.core.project.draft import Draft
from mow_merge.core.project.landed import landed_labels
from mow_merge.core.project.landed_versions import over_landed_versions
from mow_merge.core.project.renumbering import Renumbering
from mow_merge.core.project.series import Label, Moves, Series, Things, series_in
from mow_merge.core.project.tree import Texts, Tree


def renumber_collisions(draft: Draft) -> Draft:
    """A rebase looks at the whole branch before this commit, since one thing may span several commits."""
    for is_whole_branch in (True, False) if draft.history.span else (False,):
        for series in series_in(draft.project(_sides(draft, is_whole_branch).of(draft.incoming))):
            projects = _sides(draft, is_whole_branch).map(draft.project)
            is_one_sided = any(series.is_unchanged(projects.base, side) for side in projects.sides)
            if not is_one_sided and series.is_contested(projects):
                draft = _renumber_series(draft, series, is_whole_branch)
    return draft if draft.landed is None else over_landed_versions(draft)


def _sides(draft: Draft, is_whole_branch: bool) -> Three[Tree]:
    return draft.history.span if draft.history.span and is_whole_branch else draft.versions


def _renumber_series(draft: Draft, series: Series, is_whole_branch: bool) -> Draft:
    """Parents move first, since they take their children along."""
    for depth in count(1):
        things = _sides(draft, is_whole_branch).map(draft.project).map(series.by_label)
        own, target = (
            {label: items for label, items in things.of(side).items() if label not in things.base}
            for side in (draft.incoming, draft.incoming.other)
        )
        if all(len(label.number) < depth for label in own) or things.of(draft.incoming.other) == things.base:
            break
        if is_whole_branch:
            # At an earlier stop of this rebase, somebody may have given the thing a number already.
            picked = series.by_label(draft.project(draft.versions.ours))
            target = {label: picked[label] for label in picked.keys() - {*own, *things.base}} | target
        landed = landed_labels(draft, series, own, target)
        wanted = {*target, *landed, *landed.values()}
        contested = (one for one in sorted(own) if len(one.number) == depth and one in wanted)
        colliding = []
        for label in _colliding(series, contested, own, target, landed):
            path, rival = own[label][0].path, target.get(label, own[label])[0].path
            if draft.projects().base.policy(path).on_collision is Collision.RENUMBER:
                colliding.append(label)
            elif path != rival and path in draft.trees.of(draft.incoming):
                draft = draft.disputing(path, f"{series.name(label)} has the number of {rival}", rival)
        if colliding:
            moves = _moves(colliding, landed, _taken(draft, series), series.ceiling)
            draft = _renumbered(draft, series, moves, own, has_landed=not landed.keys().isdisjoint(moves))
    return draft


def _colliding(
    series: Series, contested: Iterable[Label], own: Things, target: Things, landed: Moves
) -> Iterator[Label]:
    claimed = set(landed.values())
    for label in contested:
        others = (item for other, items in target.items() if other not in claimed for item in items)
        if landed.get(label) != label and (
            label in landed or label in claimed or not series.may_be_one(own[label], target[label], others)
        ):
            yield label


def _taken(draft: Draft, series: Series) -> set[Label]:
    projects = map(draft.project, (*draft.versions, *(draft.history.span or ())))
    labels = (label for one in projects for label in (*series.by_label(one), *series.retired(one)))
    made_up = {one.number for one in draft.stand_ins}
    return {label for label in labels if made_up.isdisjoint(label.parts)}


def _moves(colliding: list[Label], landed: Moves, taken: set[Label], ceiling: float) -> dict[Label, Label]:
    """A thing that has not landed takes the number after the highest of its peers."""
    moves = {}
    for old in colliding:
        level, is_apart = len(old.number) - 1, old.number[-1][0] >= ceiling
        peers = (one for one in taken if one.up_to(level) == old.up_to(level) and one.number[level:])
        highest = max(digits for one in peers if (digits := one.number[level][0]) < ceiling or is_apart)
        later = (Label(old.scope, (*old.number[:level], (digits, ""))) for digits in count(highest + 1))
        moves[old] = landed.get(old) or next(one for one in later if one not in taken)
        taken.add(moves[old])
    return moves


def _renumbered(draft: Draft, series: Series, moves: Moves, own: Things, *, has_landed: bool) -> Draft:
    depth, span, side = len(min(moves).number), draft.history.span, draft.incoming
    children = {
        old: Label(old.scope, moves[old.up_to(depth)].number + old.number[depth:])
        for old in own
        if old.up_to(depth) in moves
    }
    before = draft.trees.of(side)
    # The side's other commits may name a plan or a file that this one lacks.
    held = draft.history.held(side)
    earlier = ({path: text} for path in held for text in held[path] if text is not None)
    renumbering = series.renumbering(children, [before, *earlier])
    start = span.base.texts if span else draft.trees.base
    draft = _with_doubts(draft, renumbering, start)
    draft = draft.with_version(side, lambda tree: renumbering.of(tree, start))
    if span:
        draft = _with_the_whole_branch(draft, span, renumbering)
    if has_landed:
        draft = draft._replace(landed={})
    said = ", ".join(f"{series.name(old)} became {series.spelled(new)}" for old, new in moves.items())
    cause = f"{side.other} has this work under another number" if has_landed else "both sides took one number"
    after = draft.trees.of(side)
    paths = (
        "\n".join(sorted(one.keys() - other.keys())) for one, other in ((after, before), (before, after))
    )
    note = renumbering.path(own[min(moves)][0].path), Action.RENUMBERED, f"{cause}, so in {side} {said}"
    return draft._replace(renumberings=(*draft.renumberings, renumbering)).noting(*note, *paths)


def _with_doubts(draft: Draft, renumbering: Renumbering, start: Texts) -> Draft:
    for path, text in draft.trees.of(draft.incoming).items():
        if text != start.get(path):
            for doubt in sorted(set(renumbering.doubts(text)) - set(renumbering.doubts(start.get(path, "")))):
                draft = draft.noting(path if path in start else renumbering.path(path), Action.WARNED, doubt)
    return draft


def _with_the_whole_branch(draft: Draft, span: Three[Tree], renumbering: Renumbering) -> Draft:
    """In a rebase, the branch's work is also in the commit's parent, and in what was replayed so far."""
    draft = draft.with_version(None, lambda tree: renumbering.of(tree, span.base.texts))
    if renumbering.is_by_line:
        draft = draft.with_version(Side.OURS, lambda tree: renumbering.of(tree, span.ours.texts))
    tip = renumbering.of(span.theirs, span.base.texts)
    return draft._replace(history=draft.history._replace(span=span._replace(theirs=tip)))
