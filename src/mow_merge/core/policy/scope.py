"""Where in the tree a merge is, and which rule holds there."""

from collections.abc import Iterator
from typing import NamedTuple

from mow_merge.core.model.address import WHOLE_FILE, Address
from mow_merge.core.model.node import Node, Versions, children_of, sample
from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Three
from mow_merge.core.policy.file_policy import Assignment, FilePolicy, key_matches
from mow_merge.core.text.names import Names


class Scope(NamedTuple):
    policy: FilePolicy
    given: Assignment
    newer_wins: bool
    address: Address = ()
    keys: tuple[str, ...] | None = None  # This is the path of keys. It is None in a Markdown body.
    enclosing: tuple[Versions, ...] = ()  # The innermost comes first. Their stamps say who is newer.
    is_own: bool = False  # The rule names this very node, and is not inherited.

    @classmethod
    def of_file(cls, policy: FilePolicy) -> "Scope":
        return cls(policy, policy.rule, policy.newer_wins)

    @property
    def rule(self) -> Rule:
        return self.given.rule

    @property
    def is_set(self) -> bool:
        is_listed = self.is_among(self.policy.sets) if self.keys else WHOLE_FILE in self.policy.sets.patterns
        return is_listed or self.rule is Rule.APPEND_UNION

    def is_among(self, keys: Names) -> bool:
        return any(key_matches(pattern, self.keys or ()) for pattern in keys.patterns)

    def enter(self, versions: Versions) -> "Scope":
        node = sample(versions)
        keys, given = self.keys, None
        if node.kind.is_section:
            # A renamed section keeps its rule.
            keys, given = None, _section_rule(versions.base or node, self.policy)
        elif keys is not None and node.name:
            keys = (*keys, node.name)
            given = self.policy.key_rule(keys)
        elif self.rule is Rule.LAST_WRITE_WINS and node.columns is not None and not node.content:
            # A table collects rows, even in a section whose other lines are a snapshot.
            given = self.given._replace(rule=Rule.APPEND_UNION)
        if keys is None and (node.kind.has_keys or node.kind.is_sequence):
            keys = ()
        # Of two records or files that the sides each created, neither is a later state of the other.
        # A tracker is the exception, since it copies its records between branches.
        is_new_record = node.is_keyed_record and not versions.base
        is_new_file = node.kind.has_one_value and bool(versions.base) and not children_of(versions).base
        has_no_past = (is_new_record or is_new_file) and not self.policy.progress
        return Scope(
            self.policy,
            given or self.given,
            self.newer_wins and not (given or has_no_past),
            (*self.address, node.segment),
            keys,
            self.enclosing if node.kind.is_document else (versions, *self.enclosing),
            bool(given),
        )

    def around(self, node: Node) -> "Scope":
        return self.enter(Three(None, node, None))

    def is_refined(self, versions: Versions) -> bool:
        """Whether something within the node has another rule."""
        if not (self.policy.sections or self.policy.keys):
            return False
        scopes = ((child, self.around(child)) for children in children_of(versions) for child in children)
        return any(
            scope.rule is not self.rule or scope.is_refined(Three(None, child, None))
            for child, scope in scopes
        )


def with_scopes(parent: Node, outer: Scope) -> Iterator[tuple[Node, Scope]]:
    """Every node beneath the parent, with the scope that holds for it."""
    for node in parent.children:
        scope = outer.around(node)
        yield node, scope
        yield from with_scopes(node, scope)


def _section_rule(section: Node, policy: FilePolicy) -> Assignment | None:
    return next(filter(None, (policy.section_rule(heading.name) for heading in _with_leads(section))), None)


def _with_leads(node: Node | None) -> Iterator[Node]:
    while node:
        yield node
        node = node.lead
