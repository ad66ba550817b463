"""What the profiles and the config say about one file."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

from mow_merge.core.model.node import Node
from mow_merge.core.model.report import Rule
from mow_merge.core.model.statements import Assessment, ConsistencyRule, Derivation
from mow_merge.core.policy.id_patterns import IdPattern
from mow_merge.core.text.names import Names, name_matches

BUILT_IN = "built-in"


class Tie(StrEnum):
    THEIRS = "theirs"
    OURS = "ours"
    CONFLICT = "conflict"


class Collision(StrEnum):
    RENUMBER = "renumber"
    CONFLICT = "conflict"


class Assignment(NamedTuple):
    """A rule, the name that it was given to, and the file that gave it."""

    pattern: str
    rule: Rule
    source: str

    @property
    def is_built_in(self) -> bool:
        """A rule that the user gave is followed to the letter. A built-in one has exceptions."""
        return self.source == BUILT_IN


Groups = tuple[tuple[str, ...], ...]


class FilePolicy(NamedTuple):
    """Each field is the config key of the same name, as docs/config.md and profiles.md describe it."""

    rule: Assignment = Assignment("*", Rule.THREE_WAY, BUILT_IN)
    sections: tuple[Assignment, ...] = ()
    keys: tuple[Assignment, ...] = ()
    on_tie: Tie = Tie.THEIRS
    on_collision: Collision = Collision.RENUMBER
    format: bool = False
    newer_wins: bool = False
    progress: bool = False
    splice: bool = True
    numbered_tasks: bool = False
    own_numbers: bool = False
    max_lines: int = 0
    stamps: Names = Names()
    fields: Names = Names()
    counters: Names = Names()
    tallies: Names = Names()
    sets: Names = Names()
    placeholders: Names = Names()
    introductions: Names = Names()
    anchors: Names = Names()
    closing_words: Names = Names()
    status_keys: Names = Names()
    title_keys: Names = Names()
    era_fields: Names = Names()
    era_keys: Names = Names()
    series: tuple[IdPattern, ...] = ()
    generated: tuple[tuple[str, str], ...] = ()
    id_keys: Groups = ()
    reference_keys: tuple[str, ...] = ()
    unique_prefixes: tuple[str, ...] = ()
    count_units: tuple[str, ...] = ()
    position_fields: Groups = ()
    key_columns: Groups = ()
    claim_columns: Groups = ()
    key_groups: Groups = ()
    status_order: Groups = ()
    rivals: Groups = ()
    follows: tuple[tuple[str, Names], ...] = ()
    recount: tuple[Derivation, ...] = ()
    consistency: tuple[ConsistencyRule, ...] = ()
    # Only a profile can name this, under `functions.evidence`. Its arguments are the three documents, the
    # path, this policy and the `Setting`.
    assess: Callable[..., Assessment] | None = None

    @property
    def keeps_a_side(self) -> bool:
        """Whether even a change made by one side alone may be refused."""
        return any(assignment.rule.keeps for assignment in (self.rule, *self.sections, *self.keys))

    @property
    def id_names(self) -> list[str]:
        """The keys that identify a record by themselves."""
        return [name for name, *others in self.id_keys if not others]

    def is_field(self, name: str) -> bool:
        """Whether a label stands once in its section, unlike the labels of a list's entries."""
        return name in self.fields or name in self.stamps

    def is_anchored(self, node: Node | None) -> bool:
        """Whether this is the section of an anchor, or one beneath it."""
        if node is None or not (node.kind.is_section and self.anchors.patterns):
            return False
        return node.name in self.anchors or self.is_anchored(node.lead)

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
