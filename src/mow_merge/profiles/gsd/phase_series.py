"""The phases of a roadmap, as a numbered series."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from mow_merge.core.model.ids import spelled
from mow_merge.core.model.three import Side, Three
from mow_merge.core.project.draft import Draft
from mow_merge.core.project.files import Project
from mow_merge.core.project.renumbering import Renumbering
from mow_merge.core.project.series import Item, Label, Moves, Series, Things
from mow_merge.core.project.shifts import shifts
from mow_merge.core.project.stand_ins import made_up
from mow_merge.core.project.tree import Texts
from mow_merge.core.text.likeness import are_alike
from mow_merge.profiles.gsd.numbers import phase_renumbering
from mow_merge.profiles.gsd.project import Planning, numbered_folders


def phase_series(project: Project) -> Iterator[Series]:
    return map(_Phases, numbered_folders(project))


class _Phases(Series):
    ceiling = 999  # GSD numbers the ideas in its backlog from 999.1.
    is_nested = False

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def items(self, project: Project) -> Iterator[Item]:
        planning = project.view(Planning, self._folder)
        for number, titles in planning.titles.items():
            for title in sorted(titles) or [""]:
                yield Item(Label((), number), planning.roadmap_path, title or None, title)

    def name(self, label: Label) -> str:
        return f"phase {spelled(label.number)}"

    def renumbering(self, moves: Moves, trees: Sequence[Texts]) -> Renumbering:
        return phase_renumbering(self._folder, {old.number: new.number for old, new in moves.items()}, *trees)

    def may_be_one(self, own: Sequence[Item], rival: Sequence[Item], others: Iterable[Item]) -> bool:
        return are_alike([one.title for one in own], [one.title for one in others if one.title])

    def is_unchanged(self, base: Project, side: Project) -> bool:
        own = (f"{self._folder}/ROADMAP.md", f"{self._folder}/config.json", f"{self._folder}/phases/")
        return not any(path.startswith(own) for path in side.changes_from(base))

    def is_contested(self, projects: Three[Project]) -> bool:
        """Renumber nothing if both sides name a new milestone, since more than a number clashes then."""
        base, ours, theirs = (project.view(Planning, self._folder).named_milestones for project in projects)
        return not (ours - base and theirs - base)


def dispute_removed_phases(draft: Draft) -> Draft:
    for series in phase_series(draft.projects().base):
        if all(series.is_unchanged(draft.projects().base, side) for side in draft.projects().sides):
            continue
        things = draft.projects().map(series.by_label)
        if any(shifts(series, things.base, side) for side in things.sides):
            continue
        for side in Side:
            removed = _removed(things, side)
            moved = series.renumbering(made_up(removed), []).path
            for path in (
                sorted(draft.trees.of(side.other).keys() - draft.trees.base.keys()) if removed else ()
            ):
                if moved(path) != path:
                    draft = draft.disputing(path, f"{side} removed its phase")
    return draft


def _removed(things: Three[Things], side: Side) -> list[Label]:
    """The phases that this side removed. If no earlier phase is left, it archived a milestone instead."""
    base, kept, other = things.base, things.of(side), things.of(side.other)
    return [
        label
        for label in sorted(base.keys() - kept.keys())
        if {one.title for one in base[label] if one.title} & {one.title for one in other.get(label, ())}
        and any(earlier < label for earlier in base.keys() & kept.keys())
    ]
