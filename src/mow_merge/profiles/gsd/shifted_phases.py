"""One side gave its phases other numbers, as `phase remove` does. The other side's work follows them."""

from __future__ import annotations

from collections.abc import Iterable

from mow_merge.core.merge import merge_file
from mow_merge.core.model.ids import Number
from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Side, Three
from mow_merge.core.project.draft import Draft
from mow_merge.core.project.tree import Texts, Tree
from mow_merge.profiles.gsd.numbers import phase_renumbering, spelled
from mow_merge.profiles.gsd.project import Planning, folders_of

Titles = dict[Number, set[str]]

# In the roadmap a removed phase waits under this number, out of the way of the one that took its number.
_ASIDE = 90_000


def follow_shifted_phases(draft: Draft) -> Draft:
    """Progress follows the phase, not the number, as when `phase remove` closed a gap on one side."""
    for folder in folders_of(draft):
        titles = _all_titles(draft, folder)
        moves = Three({}, *(_moves(titles.base, side) for side in titles.sides))
        if mover := moves.only(bool):
            draft = _followed(draft, folder, mover, moves.of(mover), titles)
        elif not any(moves.sides):
            draft = _dispute_orphans(draft, folder, titles)
    return draft


def _all_titles(draft: Draft, folder: str) -> Three[Titles]:
    return draft.projects().map(lambda project: Planning(project, folder).titles)


def _moves(base: Titles, side: Titles) -> dict[Number, Number]:
    moves = {}
    for old, titles in base.items():
        homes = [new for new in side if titles & side[new]]
        is_only = sum(bool(titles & others) for others in base.values()) == 1
        if len(homes) == 1 and homes[0] != old and is_only:
            moves[old] = homes[0]
    return moves


def _followed(
    draft: Draft, folder: str, mover: Side, moves: dict[Number, Number], titles: Three[Titles]
) -> Draft:
    base, other, roadmap = draft.trees.base, draft.trees.of(mover.other), f"{folder}/ROADMAP.md"
    taken = set(moves.values()) - moves.keys()
    # The other side's own new phase keeps its number, unless the renumbering needs it.
    if taken & (titles.of(mover.other).keys() - titles.base.keys()):
        return draft
    aside = _aside(sorted(taken & titles.base.keys()))
    changed = _changed(base, other)
    setting_aside = phase_renumbering(folder, aside, base, other)
    for path in changed:
        if setting_aside.path(path) != path:
            draft = draft.disputing(path, f"{mover} removed its phase, and gave the number to another")

    def renumbered(tree: Tree) -> Tree:
        if roadmap in tree.texts:
            tree = tree.changed({roadmap: setting_aside.text(roadmap, tree.texts[roadmap])})
        # The removed phase's files give way where the next phase's take their very names.
        shift = phase_renumbering(folder, moves, base, other)
        replaced = {shift.path(path) for path in tree.texts if shift.path(path) != path}
        return shift.of(tree.changed({path: None for path in replaced if shift.path(path) == path}), {})

    followed = draft.with_version(None, renumbered).with_version(mover.other, renumbered)
    is_needless = all(followed.trees.of(mover.other).get(path) == other[path] for path in changed)
    if is_needless or _would_show(aside.values(), followed, roadmap):
        return draft
    if mover is not draft.incoming and draft.history.span is None:
        # Each pick of a rebase follows for itself, so the branch's commits need only their scopes corrected.
        scopes = phase_renumbering(folder, moves)._replace(path=str, text=lambda _, text: text)
        followed = followed._replace(renumberings=(*followed.renumberings, scopes))
    said = ", ".join(f"{spelled(old)} to {spelled(new)}" for old, new in moves.items())
    reason = f"{mover} renumbered phase {said}, so the work of {mover.other} follows"
    return followed.noting(roadmap, Action.RENUMBERED, reason)


def _dispute_orphans(draft: Draft, folder: str, titles: Three[Titles]) -> Draft:
    """When the last phase is removed, no number moves, and git sees no conflict in a new file for it."""
    for side in Side:
        kept, other = titles.of(side), draft.trees.of(side.other)
        # A milestone that is archived takes the phases before this one along.
        removed = [
            number
            for number in sorted(titles.base.keys() - kept.keys())
            if titles.base[number] & titles.of(side.other).get(number, set())
            and any(earlier < number for earlier in titles.base.keys() & kept.keys())
        ]
        setting_aside = phase_renumbering(folder, _aside(removed))
        for path in sorted(other.keys() - draft.trees.base.keys()) if removed else ():
            if setting_aside.path(path) != path:
                draft = draft.disputing(path, f"{side} removed its phase")
    return draft


def _aside(removed: list[Number]) -> dict[Number, Number]:
    return {old: ((new, ""),) for new, old in enumerate(removed, _ASIDE)}


def _would_show(numbers: Iterable[Number], draft: Draft, path: str) -> bool:
    """Whether one of these made-up numbers would outlive the merge of a file."""
    merged = merge_file(draft.trees.map(lambda tree: tree.get(path, "")), path, draft.policy)
    return any(spelled(number) in merged.text for number in numbers)


def _changed(base: Texts, side: Texts) -> list[str]:
    return [path for path, text in side.items() if text != base.get(path)]
