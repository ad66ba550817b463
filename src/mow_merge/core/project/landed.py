"""Work that the target has under another number, as when the branch below a stacked one has landed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from mow_merge.core.merge import merge_file
from mow_merge.core.model.three import Three
from mow_merge.core.project.draft import Draft
from mow_merge.core.project.files import Project
from mow_merge.core.project.series import Label, Series, Things
from mow_merge.core.project.tree import Tree


def landed_labels(draft: Draft, series: Series, own: Things, target: Things) -> dict[Label, Label]:
    """The label under which the target has each of the incoming side's new things, or once had it."""
    former = _former_things(draft, series) if own else {}
    now, once = _homes(own, target), _homes(own, former)
    found = {label: now[label] or once[label] for label in own}
    landed = {label: label for label in own if label in found[label]}
    for label in sorted(own.keys() - landed.keys()):
        free = found[label] - set(landed.values()) if label in target or label in former else set()
        if len(free) == 1 and not _is_namesake(draft, series, label, min(free)):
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
    return series.by_label(Project({path: held[path][-1] for path in gone if held[path]}, draft.policy))


def _is_namesake(draft: Draft, series: Series, label: Label, home: Label) -> bool:
    """Two things may share a title by chance. Then each has files of its own, and they never shared one."""
    own, target = (draft.history.held(side) for side in (draft.incoming, draft.incoming.other))
    there = series.renumbering({label: home}, [dict.fromkeys(own, "")]).path
    back = series.renumbering({home: label}, [dict.fromkeys(target, "")]).path
    own_files = [path for path in own if there(path) != path]
    if not own_files or all(back(path) == path for path in target):
        return False
    return all(
        _unnumbered(own[path]).isdisjoint(_unnumbered(target.get(there(path), ()))) for path in own_files
    )


def _unnumbered(texts: Sequence[str]) -> set[str]:
    return {re.sub(r"\d+", "", text) for text in texts}


def over_landed_versions(draft: Draft) -> Draft:
    """The version of each file that landed is the base of what both sides did afterwards."""
    own, landed, bases = draft.trees.of(draft.incoming), {}, dict[str, str | None]()
    for path, versions in _renumbered_history(draft):
        latest = next((index for index, text in enumerate(versions) if _has_landed(draft, path, text)), None)
        if latest is None:
            continue
        landed[path] = versions[latest]
        if draft.history.span is None:
            bases[path] = versions[latest]
        elif own.get(path) in versions[latest:]:
            bases[path] = own[path]  # This commit or a later one has landed, so this one has nothing to add.
    return draft.with_tree(None, bases)._replace(landed=landed)


def _renumbered_history(draft: Draft) -> Iterator[tuple[str, list[str]]]:
    for old, texts in draft.history.held(draft.incoming).items():
        trees = [Tree({old: text}) for text in texts]
        for renumbering in draft.renumberings:
            trees = [renumbering.of(tree, draft.start) for tree in trees]
        if trees:
            [new] = trees[0].texts
            yield new, [tree.texts[new] for tree in trees]


def _has_landed(draft: Draft, path: str, text: str) -> bool:
    """Whether the target has held the text, or its merge with the target's own work."""
    held, base = draft.history.held(draft.incoming.other).get(path, ()), draft.start.get(path)
    if text in held or base is None or not held:
        return text in held
    added = set(text.splitlines()) - set(base.splitlines())
    # Only the first version that has the most of its lines is tried, since each trial is a whole merge.
    likeliest = max(reversed(held), key=lambda one: len(added.intersection(one.splitlines())))
    if added.isdisjoint(likeliest.splitlines()):
        return False
    merged = merge_file(Three(base, likeliest, text), path, draft.policy)
    return merged.is_clean and merged.text == likeliest
