"""Phases whose numbers the sides disagree on: one number for two phases, or two numbers for one."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import count

from mow_merge.api import merge
from mow_merge.core.model.ids import Number
from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.file_policy import Collision
from mow_merge.core.project.draft import Draft, Texts
from mow_merge.core.project.files import Project
from mow_merge.core.text.likeness import are_alike
from mow_merge.profiles.gsd.numbers import phase_renumbering, spelled
from mow_merge.profiles.gsd.project import Planning, planning_in
from mow_merge.profiles.gsd.roadmap import phase_of
from mow_merge.profiles.lines import front_value

Titles = dict[Number, set[str]]

_VERSION = re.compile(r"\bv\d+(?:\.\d+)*")
# GSD numbers the ideas in its backlog from 999.1.
_BACKLOG = 999
# In the roadmap a removed phase waits under this number, out of the way of the one that took its number.
_ASIDE = 90_000


def follow_renumbered_phases(draft: Draft) -> Draft:
    """Progress follows the phase, not the number, as when `phase remove` closed a gap on one side."""
    for folder in folders_of(draft):
        titles = _all_titles(draft, folder)
        moves = Three({}, *(_moves(titles.base, side) for side in titles.sides))
        if mover := moves.only(bool):
            draft = _followed(draft, folder, mover, moves.of(mover), titles)
    return draft


def renumber_colliding_phases(draft: Draft) -> Draft:
    for folder in folders_of(draft):
        projects, path = draft.projects(), f"{folder}/ROADMAP.md"
        is_wanted = projects.base.policy(path).on_collision is Collision.RENUMBER
        if not is_wanted or _both_began_a_milestone(projects, folder):
            continue
        titles = _all_titles(draft, folder)
        if collisions := _collisions(titles, draft.incoming):
            own = {*titles.of(draft.incoming), *Planning(Project(draft.ahead, draft.policy), folder).titles}
            moves = _free_numbers(collisions, own, own.union(*titles))
            renumbering = phase_renumbering(folder, moves, draft.trees.of(draft.incoming), draft.ahead)
            said = ", ".join(f"{spelled(old)} became {spelled(new)}" for old, new in moves.items())
            reason = f"both sides took one number, so in {draft.incoming} phase {said}"
            draft = draft.renumbered(renumbering, path, reason)
    return draft


def folders_of(draft: Draft) -> list[str]:
    return sorted({one.folder for project in draft.projects().sides for one in planning_in(project)})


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
    removed = sorted(taken & titles.base.keys())
    aside: dict[Number, Number] = {old: ((new, ""),) for new, old in enumerate(removed, _ASIDE)}
    changed = _changed(base, other)
    setting_aside = phase_renumbering(folder, aside, base, other)
    stranded = (path for path in changed if setting_aside.path(path) != path)
    reason = f"{mover} removed its phase, and gave the number to another"
    draft = draft._replace(disputes=(*draft.disputes, *((path, reason) for path in stranded)))

    def renumbered(texts: Texts) -> Texts:
        if roadmap in texts:
            texts = {**texts, roadmap: setting_aside.text(roadmap, texts[roadmap])}
        return phase_renumbering(folder, moves, base, other).of(texts)

    trees = draft.trees._replace(base=renumbered(base), **{mover.other: renumbered(other)})
    is_needless = all(trees.of(mover.other).get(path) == other[path] for path in changed)
    if is_needless or _would_show(aside.values(), draft._replace(trees=trees), roadmap):
        return draft
    said = ", ".join(f"{spelled(old)} to {spelled(new)}" for old, new in moves.items())
    reason = f"{mover} renumbered phase {said}, so the work of {mover.other} follows"
    return draft._replace(trees=trees).noting(roadmap, Action.RENUMBERED, reason)


def _would_show(numbers: Iterable[Number], draft: Draft, path: str) -> bool:
    """Whether one of these made-up numbers would outlive the merge of a file."""
    merged = merge(*draft.trees.map(lambda tree: tree.get(path, "")), path, draft.policy)
    return any(spelled(number) in merged.text for number in numbers)


def _changed(base: Texts, side: Texts) -> list[str]:
    return [path for path, text in side.items() if text != base.get(path)]


def _both_began_a_milestone(projects: Three[Project], folder: str) -> bool:
    """A new milestone numbers its phases as a whole, so a clash in it is about more than a number."""

    def milestones(project: Project) -> set[str]:
        state, roadmap = project.tree(f"{folder}/STATE.md"), project.tree(f"{folder}/ROADMAP.md")
        headings = (node.name for node in roadmap.children if not phase_of(node)) if roadmap else ()
        current = front_value(state, "milestone") if state else ""
        return set(_VERSION.findall(" ".join((current, *headings))))

    base, ours, theirs = projects.map(milestones)
    return bool(ours - base and theirs - base)


def _collisions(titles: Three[Titles], incoming: Side) -> list[Number]:
    own, target = (
        {number: titles.of(side)[number] for number in titles.of(side).keys() - titles.base.keys()}
        for side in (incoming, incoming.other)
    )
    target_titles = {title for found in target.values() for title in found}
    return sorted(
        number for number in own.keys() & target.keys() if not are_alike(own[number], target_titles)
    )


def _free_numbers(collisions: list[Number], own: set[Number], taken: set[Number]) -> dict[Number, Number]:
    moves: dict[Number, Number] = {}
    for old in collisions:
        if old not in moves:
            new = next(_successors(old, taken | set(moves.values())))
            # A phase that was inserted after it goes along.
            inserted = (one for one in sorted(own) if one[: len(old)] == old)
            moves |= {one: new + one[len(old) :] for one in inserted}
    return moves


def _successors(old: Number, taken: set[Number]) -> Iterator[Number]:
    level = len(old) - 1
    peers = (one[level][0] for one in taken if one[:level] == old[:level] and len(one) > level)
    highest = max(digits for digits in peers if digits < _BACKLOG or old[level][0] >= _BACKLOG)
    return (new for digits in count(highest + 1) if (new := (*old[:level], (digits, ""))) not in taken)
