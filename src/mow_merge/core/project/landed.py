"""Work that the target has under another number, as when the branch below a stacked one has landed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache

from mow_merge.core.project.draft import Draft, Held
from mow_merge.core.project.files import Project
from mow_merge.core.project.landed_versions import renumbered_history
from mow_merge.core.project.series import Item, Label, Series, Things, say_the_same, unnumbered
from mow_merge.core.project.tree import Tree


def landed_labels(draft: Draft, series: Series, own: Things, target: Things) -> dict[Label, Label]:
    """The label under which the target has each of the incoming side's new things, or once had it."""
    former, past = _former_things(draft, series) if own else {}, _SeriesHistory(draft, series)
    now, once = _homes(own, target), _homes(own, former)
    if former and (recorded := draft.history.landed(draft.incoming)):
        # What the landed commits themselves withdrew is the side's own work, if it has it again.
        kept = Tree({}).changed({new: texts[-1] for _, new, texts in renumbered_history(draft, recorded)})
        once |= {label: set() for label in own.keys() - series.by_label(draft.project(kept)).keys()}
    landed = {label: label for label in own if label in (now[label] or once[label])}
    for label in sorted(own.keys() - landed.keys()):
        homes = now[label] or once[label] or _edited_since(draft, series, own[label][0], target)
        free = homes - set(landed.values())
        # Two things may share a title by chance. What the target no longer has needs a file in common.
        if once[label] and not now[label]:
            free = {home for home in free if _shares_a_file(draft, series, label, home)}
        elif len(free) != 1 or not past.is_on_record(own[label][0]):
            free = {home for home in free if past.were_one(own[label], target[home])}
        if len(free) == 1:
            landed[label] = min(free)
    return landed


class _SeriesHistory:
    """What the things of a series have been since the sides parted."""

    def __init__(self, draft: Draft, series: Series) -> None:
        self._draft, self._series = draft, series
        self._things_in = cache(lambda path, text: series.by_label(Project({path: text}, draft.policy)))

    def is_on_record(self, item: Item) -> bool:
        """Whether commits that are known to have landed had it."""
        return any(self._versions(item, self._draft.history.landed(self._draft.incoming)))

    def were_one(self, own: list[Item], rival: list[Item]) -> bool:
        draft, labels = self._draft, (own[0].label, rival[0].label)
        if (shares_a_file := _shares_a_file(draft, self._series, *labels)) is not None:
            return shares_a_file
        return say_the_same(own, rival, labels) or say_the_same(
            [*own, *self._versions(own[0], draft.history.held(draft.incoming))],
            [*rival, *self._versions(rival[0], draft.history.held(draft.incoming.other))],
            labels,
        )

    def _versions(self, item: Item, held: Held) -> Iterator[Item]:
        for text in filter(None, held.get(item.path, ())):
            yield from self._things_in(item.path, text).get(item.label, ())


def _homes(own: Things, others: Things) -> dict[Label, set[Label]]:
    """For each thing, the labels of its siblings among the others that have its mark."""
    marked: dict[tuple[Label, Hashable], set[Label]] = defaultdict(set)
    for label, items in others.items():
        for item in (item for item in items if item.mark is not None):
            marked[label.up_to(-1), item.mark].add(label)
    return {
        label: {home for one in items for home in marked[label.up_to(-1), one.mark]}
        for label, items in own.items()
    }


def _former_things(draft: Draft, series: Series) -> Things:
    """What stood in files that the target has added and then removed, renamed or archived."""
    held, present = draft.history.held(draft.incoming.other), draft.trees.of(draft.incoming.other)
    gone = held.keys() - present.keys() - draft.start.keys()
    first = {path: text for path in gone for text in held[path] if text is not None}
    return series.by_label(Project(first, draft.policy))


def _edited_since(draft: Draft, series: Series, item: Item, target: Things) -> set[Label]:
    """The target's things of the same title that had the item's mark in an earlier version of its file."""
    alike = {label for label, items in target.items() if item.title and items[0].title == item.title}
    for text in filter(
        None, draft.history.held(draft.incoming.other).get(item.path, ())[::-1] if alike else ()
    ):
        then = series.by_label(Project({item.path: text}, draft.policy))
        if found := _homes({item.label: [item]}, then)[item.label] & alike - {item.label}:
            return found
    return set()


def _shares_a_file(draft: Draft, series: Series, label: Label, home: Label) -> bool | None:
    """Whether the two things ever had a file in common. None if one of them never had a file."""
    own, target = (draft.history.held(side) for side in (draft.incoming, draft.incoming.other))
    there = series.renumbering({label: home}, [dict.fromkeys(own, "")]).path
    back = series.renumbering({home: label}, [dict.fromkeys(target, "")]).path
    own_files = [path for path in own if there(path) != path and any(own[path])]
    if not own_files or not any(back(path) != path and any(target[path]) for path in target):
        return None
    if not draft.history.landed(draft.incoming).keys().isdisjoint(own_files):
        return True
    numbers = (label.number[-1][0], home.number[-1][0])
    return any(
        unnumbered(own[path], numbers) & unnumbered(target.get(there(path), ()), numbers)
        for path in own_files
    )
