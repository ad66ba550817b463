"""Mowism runs phases side by side, so each row of its Active Phases is a position of its own."""

from __future__ import annotations

from collections.abc import Iterator

from mow_merge.core.model.ids import spelled
from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Figure
from mow_merge.core.model.three import Three
from mow_merge.core.text.names import name_matches
from mow_merge.profiles.gsd.evidence import Evidence, work_in
from mow_merge.profiles.gsd.position import SOURCE
from mow_merge.profiles.gsd.project import Planning
from mow_merge.profiles.gsd.prose import is_hold
from mow_merge.profiles.gsd.roadmap import Listing, roadmap_in
from mow_merge.profiles.lines import is_row, places, status_of, with_groups


def row_figures(root: Node, versions: Three[Planning], evidence: Evidence) -> Iterator[Figure]:
    active = {node for section, node in places(root) if name_matches("Active Phases*", section.name)}
    for number, listing in roadmap_in(root).phases.items() if active else ():
        rows = [one for one in listing.entries if is_row(one) and one in active]
        listings = versions.map(lambda version: version.active_phases.of(number))  # noqa: B023
        held = listings.map(_is_held)
        if any(held.sides) and not (held.base or _is_held(listing) or listing.is_closed):
            reason = f"one side put phase {spelled(number)} on hold, which the other never saw"
            yield from (Figure((number, "hold"), row, None, SOURCE, objection=reason) for row in rows)
        if not (evidence.has_files and all(side.done > listings.base.done for side in listings.sides)):
            continue
        works = (work_in(version, number) for version in versions.sides)
        is_true = all(
            work and len(work.named) == side.done for work, side in zip(works, listings.sides, strict=True)
        )
        merged = evidence.of(number)
        for node, found in listing.counts:
            if is_true and merged and node in rows and len(merged.named) <= listing.total:
                text = with_groups(found, {1: max(len(merged.named), listing.done)})
                yield Figure((number, "count"), node, text, SOURCE, is_proven=True)


def _is_held(listing: Listing) -> bool:
    return any(is_hold(status_of(row)) for row in listing.entries if is_row(row))
