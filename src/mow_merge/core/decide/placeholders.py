"""A line that stands in for missing items gives way to the other side's items."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mow_merge.core.match.entry import Entry
from mow_merge.core.model.choice import Choice, Dispute, Ground, Ruling, Take, Verdict
from mow_merge.core.model.node import Node
from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Side


def displaced(group: list[Entry], choices: dict[Entry, Choice]) -> Iterator[tuple[Entry, Choice]]:
    for entry in group:
        choice = choices[entry]
        if (
            isinstance(choice.outcome, Dispute)
            or not choice.kept
            or not _stands_in(choice.kept[0], entry.versions.base)
        ):
            continue
        # A side that wrote "None yet" itself does not displace it with its own items.
        filler = next((side for side in Side if _fills(side, entry, group, choices)), None)
        if filler is None:
            continue
        explanation = choice.kept[0].content
        if not explanation:
            verdict = Verdict(None, "a placeholder gave way", Ground.PLACEHOLDER)
            yield (
                entry,
                choice._replace(outcome=Take(()), ruling=Ruling(Action.COMBINED, verdict), children=None),
            )
        elif re.search(r"^ \w|[.!?;] \S|\b(?:but|except|apart|other than)\b", explanation):
            yield (
                entry,
                choice.disputed(f"it says more than that there is nothing, but {filler} added something"),
            )
        else:
            verdict = Verdict(
                filler, "it added what the other side said there was none of", Ground.PLACEHOLDER
            )
            yield (
                entry,
                choice._replace(outcome=Take(()), ruling=Ruling(Action.OVERRODE, verdict), children=None),
            )


def _stands_in(node: Node, base: Node | None) -> bool:
    """Whether it is a placeholder. A "- None" that was a real item in the base stays one when left alone."""
    was_content = base and base.value == node.value and not base.is_placeholder
    return node.is_placeholder and not (node.children or was_content)


def _fills(side: Side, placeholder: Entry, group: list[Entry], choices: dict[Entry, Choice]) -> bool:
    if placeholder.versions.of(side) and not placeholder.versions.base:
        return False
    is_new = not placeholder.versions.base
    return any(
        (node.kind.is_entry or node.kind.is_frame or (is_new and node.kind.is_prose))
        and not node.is_placeholder
        for entry in group
        if entry.versions.of(side) and not entry.versions.of(side.other)
        for node in choices[entry].kept
    )
