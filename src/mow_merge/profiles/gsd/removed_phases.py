"""When the last phase is removed, no number moves, and git sees no conflict in a new file for it."""

from __future__ import annotations

from mow_merge.core.model.three import Side, Three
from mow_merge.core.project.draft import Draft
from mow_merge.core.project.series import Label, Things
from mow_merge.core.project.shifts import shifts
from mow_merge.core.project.stand_ins import made_up
from mow_merge.profiles.gsd.phase_series import phase_series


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
    """A milestone that is archived takes the phases before its last one along."""
    base, kept, other = things.base, things.of(side), things.of(side.other)
    return [
        label
        for label in sorted(base.keys() - kept.keys())
        if {one.title for one in base[label] if one.title} & {one.title for one in other.get(label, ())}
        and any(earlier < label for earlier in base.keys() & kept.keys())
    ]
