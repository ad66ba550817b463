"""What every decision may consult."""

from collections.abc import Callable
from typing import NamedTuple

from mow_merge.core.decide.recency import Recency
from mow_merge.core.formats.base import Format
from mow_merge.core.match.entry import Entry
from mow_merge.core.model.choice import Choice, Take, Verdict
from mow_merge.core.model.node import Node
from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Side
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.policy.progress import Progress
from mow_merge.core.policy.scope import Scope

BOTH_CHANGED = Verdict(None, "both sides changed it")


class Context(NamedTuple):
    format: Format
    policy: FilePolicy
    progress: Progress
    recency: Recency
    derived_lines: Callable[[], set[Node]]  # These will be worked out anew from the merged file.
    matches_files: Callable[[Node], bool]  # Whether a line's count is just what the project's files show.

    def by_rule(self, scope: Scope) -> Verdict:
        """Who wins a clash of two values that nothing else has settled."""
        if scope.rule is Rule.LAST_WRITE_WINS:
            return self.owner(scope)
        if scope.rule is Rule.APPEND_UNION:
            return self.recency.newer(scope.enclosing)
        around = scope.enclosing[1:]
        if scope.newer_wins and self.recency.both_stamped(around):
            return self.recency.by_stamps(around) or self.recency.on_tie()
        return BOTH_CHANGED

    def owner(self, scope: Scope) -> Verdict:
        """The side whose snapshot stands."""
        chosen = self.recency.owner(scope.enclosing)
        return self.recency.tested(chosen) if scope.given.is_built_in else chosen


def plainly(entry: Entry, *sides: Side) -> Choice:
    """A choice that needs no ruling."""
    return Choice(entry.scope.address, entry.scope.rule, entry.versions, Take(sides))
