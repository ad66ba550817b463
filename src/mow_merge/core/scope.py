"""Where in the tree a merge is, and which rule holds there."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from mow_merge.core.policy import Assignment, FilePolicy, Rule, key_matches
from mow_merge.core.tree import JSON_KINDS, ROOT_KEY, Entry, Kind, Node, Three, children_of, sample

FRONT_MATTER = "(front matter)"
WHOLE_FILE = "(whole file)"


class Scope(NamedTuple):
    given: Assignment
    newer_wins: bool
    names: tuple[str, ...] = ()  # for people
    keys: tuple[str, ...] | None = None  # for the config; None where nodes are no keys
    enclosing: tuple[Entry, ...] = ()  # innermost first, for their stamps
    is_own: bool = False  # the rule names this very node, rather than being inherited

    @classmethod
    def of_file(cls, policy: FilePolicy) -> Scope:
        return cls(policy.rule, policy.newer_wins)

    @property
    def rule(self) -> Rule:
        return self.given.rule

    @property
    def where(self) -> str:
        return " > ".join(self.names) or WHOLE_FILE

    def enter(self, entry: Entry, policy: FilePolicy) -> Scope:
        node = sample(entry)
        keys, given = self.keys, None
        if node.kind is Kind.SECTION:
            keys = () if node.name == FRONT_MATTER else None
            given = _section_rule(entry.base or node, policy)  # a renamed section keeps its rule
        elif keys is not None or node.kind in JSON_KINDS:
            keys = (*(keys or ()), node.name) if node.name else keys or ()
            given = policy.key_rule(keys) if node.name else None
        elif self.rule is Rule.LAST_WRITE_WINS and node.kind in (Kind.HEADER, Kind.ROW) and not node.content:
            given = self.given._replace(rule=Rule.APPEND_UNION)  # rows are records, not a snapshot
        names = (*self.names, *_names(node))
        if node.kind in (Kind.OBJECT, Kind.RECORD) and not (entry.base or node.name or node.key == ROOT_KEY):
            # Two new records with one id may be strangers: a running number, given out twice.
            return Scope(self.given, False, names, keys, (entry,))
        enclosing = self.enclosing if node.kind is Kind.DOCUMENT else (entry, *self.enclosing)
        return Scope(given or self.given, self.newer_wins and not given, names, keys, enclosing, bool(given))

    def is_refined(self, entry: Entry, policy: FilePolicy) -> bool:
        """Whether something within the entry has another rule."""
        if not (policy.sections or policy.keys):
            return False
        children = (Three(None, child, None) for version in children_of(entry) for child in version)
        scopes = ((child, self.enter(child, policy)) for child in children)
        return any(scope.rule is not self.rule or scope.is_refined(child, policy) for child, scope in scopes)

    def is_set(self, policy: FilePolicy) -> bool:
        keys = self.keys or ()
        return any(key_matches(pattern, keys) for pattern in policy.sets.patterns)


def _section_rule(section: Node, policy: FilePolicy) -> Assignment | None:
    # The title is left out: "Project Decisions" must not set the rule of the whole file.
    headings = (heading for heading in _with_leads(section) if heading is section or heading.depth > 1)
    own = (policy.section_rule(heading.name) for heading in headings)
    return next(filter(None, own), None)


def _with_leads(node: Node | None) -> Iterator[Node]:
    while node:
        yield node
        node = node.lead


def _names(node: Node) -> list[str]:
    if node.kind is Kind.SECTION:
        return [node.name] if node.name else []
    if node.kind in JSON_KINDS or node.kind is Kind.RECORD:
        return [node.name or node.key] if node.name or node.key not in ("", ROOT_KEY) else []
    is_whole_file = node.kind is Kind.DOCUMENT or (node.kind is Kind.BLOCK and node.content)
    is_part = node.kind in (Kind.BOX, Kind.PROSE) or (node.kind is Kind.CELL and not node.key.isdigit())
    if is_whole_file or is_part:
        return []
    name = node.name or " ".join(node.value.split())
    return [name if len(name) <= 40 else f"{name[:39]}…"] if name else []
