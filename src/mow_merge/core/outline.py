"""The rule of each section or key of a file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from mow_merge.core.config import BUILT_IN
from mow_merge.core.names import name_matches
from mow_merge.core.policy import FilePolicy, Rule, key_matches
from mow_merge.core.scope import FRONT_MATTER, WHOLE_FILE, Scope
from mow_merge.core.tree import Kind, Node, Three


class Ruling(NamedTuple):
    where: str
    depth: int
    rule: Rule
    source: str  # "built-in", or the config's name
    pattern: str  # the file pattern, section or key that the rule was given to


def outline(root: Node, policy: FilePolicy) -> list[Ruling]:
    def ruling(where: str, depth: int, scope: Scope) -> Ruling:
        return Ruling(where, depth, scope.rule, scope.given.source, scope.given.pattern)

    rulings = [ruling(WHOLE_FILE, 0, Scope.of_file(policy))]
    for node, scope in _named(root, Scope.of_file(policy), policy):
        if node.kind is Kind.SECTION:
            rulings.append(ruling(node.name, max(node.depth - 1, 1), scope))
        elif scope.keys:
            is_in_section = scope.names[0] == FRONT_MATTER
            rulings.append(ruling(".".join(scope.keys), len(scope.keys) + is_in_section, scope))
    return list(dict.fromkeys(rulings))  # the elements of an array repeat their keys


def unmatched(root: Node, policy: FilePolicy) -> list[str]:
    """The config's section and key names that nothing in the file answers to."""
    named = list(_named(root, Scope.of_file(policy), policy))
    sections = [node.name for node, _ in named if node.kind is Kind.SECTION]
    keys = [scope.keys for _, scope in named if scope.keys]
    unused = [
        *(one for one in policy.sections if not any(name_matches(one.pattern, name) for name in sections)),
        *(one for one in policy.keys if not any(key_matches(one.pattern, path) for path in keys)),
    ]
    return [one.pattern for one in unused if one.source != BUILT_IN]


def _named(parent: Node, scope: Scope, policy: FilePolicy) -> Iterator[tuple[Node, Scope]]:
    for node in parent.children:
        inner = scope.enter(Three(None, node, None), policy)
        if node.name:
            yield node, inner
        yield from _named(node, inner, policy)
