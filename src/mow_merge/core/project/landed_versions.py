"""The versions of renumbered files that have reached the target already."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from mow_merge.core.merge import merge_file
from mow_merge.core.model.three import Three
from mow_merge.core.project.draft import Draft, Held
from mow_merge.core.project.tree import Tree


def over_landed_versions(draft: Draft) -> Draft:
    """The version of each file that landed is the base of what both sides did afterwards."""
    own, history = draft.trees.of(draft.incoming), draft.history
    known = {old: versions for old, _, versions in renumbered_history(draft, history.landed(draft.incoming))}
    landed, bases = dict[str, str | None](), dict[str, str | None]()
    for old, path, versions in renumbered_history(draft, history.held(draft.incoming)):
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


def renumbered_history(draft: Draft, held: Held) -> Iterator[tuple[str, str, list[str | None]]]:
    """Each of these files of the incoming side: its old path, its new one, and its versions, oldest first."""
    for old, texts in held.items():
        trees = [Tree({old: text or ""}) for text in texts]
        for renumbering in draft.renumberings:
            trees = [renumbering.of(tree, draft.start) for tree in trees]
        if trees:
            [new] = trees[0].texts
            yield old, new, [text and tree.texts[new] for text, tree in zip(texts, trees, strict=True)][::-1]


def _count_landed(draft: Draft, path: str, versions: list[str | None], known: list[str | None]) -> int:
    """How many of the versions the target has had. Order counts, or a revert would seem to have landed."""
    held, start = draft.history.held(draft.incoming.other).get(path, ())[::-1], draft.start.get(path)
    count, base, written = 0, start, set[str]()
    for number, text in enumerate(versions if held else (), 1):
        withdrawn = written.difference(_lines(text), _lines(start))
        written.update(_lines(text))
        # A version beyond those known to have landed is looked for only in the target's texts since then.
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
