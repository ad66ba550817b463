"""What the config says about one file."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from mow_merge.core.names import Names, name_matches
from mow_merge.core.tree import Side


class Rule(StrEnum):
    APPEND_UNION = "append-union"
    LAST_WRITE_WINS = "last-write-wins"
    KEEP_OURS = "keep-ours"
    KEEP_THEIRS = "keep-theirs"
    THREE_WAY = "three-way"
    MANUAL = "manual"

    @property
    def keeps(self) -> Side | None:
        return _KEPT.get(self)


_KEPT = {Rule.KEEP_OURS: Side.OURS, Rule.KEEP_THEIRS: Side.THEIRS}


class Tie(StrEnum):
    THEIRS = "theirs"
    OURS = "ours"
    CONFLICT = "conflict"


class Recount(StrEnum):
    """The figures that can be derived from the rest of a file."""

    PHASE_PLANS = "phase-plans"
    COMPLETED_PLANS = "completed-plans"
    PERCENT = "percent"
    COVERAGE = "coverage"
    AGGREGATE = "aggregate"


class Assignment(NamedTuple):
    """A rule, the name that it was given to, and the file that gave it."""

    pattern: str
    rule: Rule
    source: str


Groups = tuple[tuple[str, ...], ...]


class FilePolicy(NamedTuple):
    """Each field is the config key of the same name; docs/rules.md describes them."""

    rule: Assignment = Assignment("*", Rule.THREE_WAY, "built-in")
    sections: tuple[Assignment, ...] = ()
    keys: tuple[Assignment, ...] = ()
    on_tie: Tie = Tie.THEIRS
    format: bool = False
    newer_wins: bool = False
    progress: bool = False
    splice: bool = True
    max_lines: int = 0
    stamps: Names = Names()
    fields: Names = Names()
    counters: Names = Names()
    sets: Names = Names()
    placeholders: Names = Names()
    milestone_keys: Names = Names()
    id_keys: tuple[str, ...] = ()
    unique_prefixes: tuple[str, ...] = ()
    key_columns: Groups = ()
    claim_columns: Groups = ()
    status_order: Groups = ()
    rivals: Groups = ()
    follows: tuple[tuple[str, Names], ...] = ()
    recount: tuple[Recount, ...] = ()

    @property
    def keeps_a_side(self) -> bool:
        """Whether even a change made by one side alone may be refused."""
        return any(assignment.rule.keeps for assignment in (self.rule, *self.sections, *self.keys))

    def section_rule(self, name: str) -> Assignment | None:
        return next((given for given in reversed(self.sections) if name_matches(given.pattern, name)), None)

    def key_rule(self, path: Sequence[str]) -> Assignment | None:
        return next((given for given in reversed(self.keys) if key_matches(given.pattern, path)), None)


def key_matches(pattern: str, path: Sequence[str]) -> bool:
    """A key pattern is a name, or dotted names that match the end of the path."""
    if not path:
        return False
    names = pattern.split(".")
    return pattern == path[-1] or (
        len(names) <= len(path) and all(map(name_matches, reversed(names), reversed(path)))
    )
