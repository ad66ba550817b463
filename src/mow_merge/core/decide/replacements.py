"""Keep neighbouring records of a list in order when each side rewrote a different one.

A record without an id is known only by its content, so an edit of it looks like a removal and an addition.
"""

from __future__ import annotations

from itertools import groupby

from mow_merge.core.model.choice import Choice, Dispute
from mow_merge.core.model.node import sample
from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Side


def with_replacements_in_place(choice: Choice) -> Choice:
    if not choice.children:
        return choice
    children = [with_replacements_in_place(child) for child in choice.children]
    base = choice.versions.base
    if base and base.kind.is_sequence:
        places = {id(node): place for place, node in enumerate(base.children)}
        runs = [list(run) for _, run in groupby(children, lambda child: all(child.versions.sides))]
        children = []
        for run in runs:
            ordered = _ordered(run, places)
            if ordered is None and choice.rule is not Rule.APPEND_UNION:
                return choice._replace(children=None).disputed("the sides rewrote entries that alternate")
            children += ordered or run
    return choice if tuple(children) == choice.children else choice._replace(children=tuple(children))


def _ordered(run: list[Choice], places: dict[int, int]) -> list[Choice] | None:
    """None means that neither side's records all come before the other's."""
    if any(isinstance(one.outcome, Dispute) for one in run):
        return run
    new, replaced = {}, {}
    for side in Side:
        new[side] = [one for one in run if one.versions.of(side) and not one.versions.base]
        gone = (one.versions.base for one in run if not one.versions.of(side) and one.versions.of(side.other))
        replaced[side] = [places[id(node)] for node in gone if node and node.kind.has_keys and not node.key]
        if not (replaced[side] and any(sample(one.versions).kind.has_keys for one in new[side])):
            return run
    for side in Side:
        if max(replaced[side]) < min(replaced[side.other]):
            return [*(one for one in run if one.versions.base), *new[side], *new[side.other]]
    return None
