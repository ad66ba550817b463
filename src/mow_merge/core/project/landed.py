"""Work that the target has under another number, as when the branch below a stacked one has landed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

from mow_merge.core.merge import merge_file
from mow_merge.core.model.three import Three
from mow_merge.core.project.draft import Draft, Held
from mow_merge.core.project.files import Project
from mow_merge.core.project.series import Item, Label, Series, Things
from mow_merge.core.project.tree import Tree


def landed_labels(draft: Draft, series: Series, own: Things, target: Things) -> dict[Label, Label]:
    """The label under which the target has each of the incoming side's new things, or once had it."""
    former = _former_things(draft, series) if own else {}
    now, once = _homes(own, target), _homes(own, former)
    if former and (recorded := draft.history.landed(draft.incoming)):
        # What the landed commits themselves withdrew is the side's own work, if it has it again.
        kept = (
            Tree({}).changed({new: texts[-1] for _, new, texts in _renumbered_history(draft, recorded)}).texts
        )
        once |= {label: set() for label in own.keys() - series.by_label(Project(kept, draft.policy)).keys()}
    landed = {label: label for label in own if label in (now[label] or once[label])}
    for label in sorted(own.keys() - landed.keys()):
        homes = now[label] or once[label] or _edited_since(draft, series, own[label][0], target)
        if len(free := homes - set(landed.values())) == 1:
            # Two things may share a title by chance. What the target no longer has needs more than that.
            shares_a_file = _shares_a_file(draft, series, label, min(free))
            if shares_a_file or (shares_a_file is None and (now[label] or not once[label])):
                landed[label] = min(free)
    return landed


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
    numbers = re.compile(rf"(?<!\d)0*(?:{label.number[-1][0]}|{home.number[-1][0]})(?!\d)")

    def unnumbered(texts: Sequence[str | None]) -> set[str]:
        return {numbers.sub("", text) for text in texts if text is not None}

    return any(unnumbered(own[path]) & unnumbered(target.get(there(path), ())) for path in own_files)


def over_landed_versions(draft: Draft) -> Draft:
    """The version of each file that landed is the base of what both sides did afterwards."""
    own, history = draft.trees.of(draft.incoming), draft.history
    known = {old: versions for old, _, versions in _renumbered_history(draft, history.landed(draft.incoming))}
    landed, bases = dict[str, str | None](), dict[str, str | None]()
    for old, path, versions in _renumbered_history(draft, history.held(draft.incoming)):
        reached = versions[: _count_landed(draft, path, versions, known.get(old, []))]
        # For an older file, the base may be later than the landed commits, if the side took in the target.
        if path not in draft.start:
            reached = max(reached, known.get(old, []), key=len)
        if not reached:
            continue
        landed[path] = reached[-1]
        if history.span is None:
            bases[path] = landed[path]
        elif (draft.trees.base.get(path), own.get(path)) in pairwise([draft.start.get(path), *reached]):
            # This commit's change has landed, unless it repeats an earlier one that was withdrawn.
            bases |= {path: own.get(path)} if len(history.replayed().get(old, ())) <= len(reached) else {}
    return draft.with_tree(None, bases)._replace(landed=landed)


def _renumbered_history(draft: Draft, held: Held) -> Iterator[tuple[str, str, list[str | None]]]:
    """Each of these files of the incoming side: its old path, its new one, and its versions, oldest first."""
    for old, texts in held.items():
        trees = [Tree({old: text or ""}) for text in texts]
        for renumbering in draft.renumberings:
            trees = [renumbering.of(tree, draft.start) for tree in trees]
        if trees:
            [new] = trees[0].texts
            yield old, new, [text and tree.texts[new] for text, tree in zip(texts, trees, strict=True)][::-1]


def _count_landed(draft: Draft, path: str, versions: list[str | None], known: list[str | None]) -> int:
    """How far the target has followed the versions. It must be in order, or a revert would pass for old."""
    held, start = draft.history.held(draft.incoming.other).get(path, ())[::-1], draft.start.get(path)
    count, base, written = 0, start, set[str]()
    for number, text in enumerate(versions if held else (), 1):
        withdrawn = written.difference(_lines(text), _lines(start))
        written.update(_lines(text))
        # What the target held on its way to the end of a landing says nothing about the work above that.
        is_above = bool(known) and text not in known
        signs = [
            one
            for one in held
            if not is_above or one in draft.history.since_landed(draft.incoming).get(path, ())
        ]
        found = text
        if text not in signs:
            if start is None or base is None or text is None:
                continue
            candidates = [one for one in signs if one is not None and withdrawn.isdisjoint(_lines(one))]
            if (found := _merged_into(candidates, draft, path, base, text)) is None:
                continue
        count, base, held = number, text, held[held.index(found) :]
    return count


def _lines(text: str | None) -> list[str]:
    return (text or "").splitlines()


def _merged_into(candidates: list[str], draft: Draft, path: str, base: str, text: str) -> str | None:
    """The version of the target's that has a change already, merged with the target's own work."""
    added = set(text.splitlines()) - set(base.splitlines())
    # Only the first version that has the most of its lines is tried, since each trial is a whole merge.
    likeliest = max(candidates, key=lambda one: len(added.intersection(one.splitlines())), default=None)
    if likeliest is None or (added and added.isdisjoint(likeliest.splitlines())):
        return None
    merged = merge_file(Three(base, likeliest, text), path, draft.policy)
    return likeliest if merged.is_clean and merged.text == likeliest else None
