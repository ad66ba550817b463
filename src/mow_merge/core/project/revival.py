"""An answer may keep a thing that the other side removed. Its old number is taken, so it gets the next."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mow_merge.core.policy.project_policy import ProjectPolicy
from mow_merge.core.project.files import Project
from mow_merge.core.project.series import Label, Series
from mow_merge.core.project.tree import Texts, Tree

FIRST_STAND_IN = 90_000


class StandIn(NamedTuple):
    series: Series
    path: str  # This file lists the removed thing.
    old: Label
    label: Label  # This is made up, and must not stay.
    files: frozenset[str]  # The other side has these files of the removed thing.

    @property
    def number(self) -> str:
        return str(self.label.number[-1][0])

    def is_in(self, text: str | None) -> bool:
        """The same digits within a longer number, such as a time in milliseconds, do not count."""
        return bool(re.search(rf"(?<!\d)0*{self.number}(?!\d)", text or ""))


def revived(
    texts: Texts, stand_ins: Iterable[StandIn], policy: ProjectPolicy
) -> Iterator[tuple[Texts, str, str]]:
    """For each that still stands as a thing: all the texts afterwards, its list, and what happened."""
    for one in stand_ins:
        project = Project(texts, policy)
        labels = one.series.by_label(project) if one.is_in(texts.get(one.path)) else {}
        if one.label not in labels:
            continue
        level = len(one.old.number) - 1
        peers = (
            label.number[level][0]
            for label in (*labels, *one.series.retired(project))
            if label.up_to(level) == one.old.up_to(level) and label.number[level:]
        )
        highest = max(
            (digits for digits in peers if digits < min(one.series.ceiling, FIRST_STAND_IN)), default=0
        )
        new = Label(one.old.scope, (*one.old.number[:level], (highest + 1, "")))
        own = {path: text for path, text in texts.items() if path in one.files}
        rest = {path: text for path, text in texts.items() if path not in own}
        texts = {
            **one.series.renumbering({one.label: new}, [rest]).of(Tree(rest), {}).texts,
            **one.series.renumbering({one.old: new}, [own]).of(Tree(own), {}).texts,
        }
        yield (
            texts,
            one.path,
            f"the answer keeps {one.series.name(one.old)}, which is now {one.series.spelled(new)}",
        )
