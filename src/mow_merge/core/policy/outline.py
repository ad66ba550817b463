"""The rule of each section or key of a file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.node import Node
from mow_merge.core.model.report import Rule
from mow_merge.core.policy.file_policy import BUILT_IN, FilePolicy, key_matches
from mow_merge.core.policy.scope import Scope
from mow_merge.core.text.names import name_matches


class OutlineRow(NamedTuple):
    where: str
    depth: int
    rule: Rule
    source: str  # This is "built-in", or the config's name.
    pattern: str  # The rule was given to this file pattern, section or key.


def outline(root: Node, policy: FilePolicy) -> list[OutlineRow]:
    def row(where: str, depth: int, scope: Scope) -> OutlineRow:
        return OutlineRow(where, depth, scope.rule, scope.given.source, scope.given.pattern)

    rows, is_in_section = [row(WHOLE_FILE, 0, Scope.of_file(policy))], False
    for node, scope in _named(root, Scope.of_file(policy)):
        if node.kind.is_section:
            is_in_section = True
            rows.append(row(node.name, max(node.depth - 1, 1), scope))
        elif scope.keys:
            rows.append(row(".".join(scope.keys), len(scope.keys) + is_in_section, scope))
    # The elements of an array repeat their keys.
    return list(dict.fromkeys(rows))


def unmatched(root: Node, policy: FilePolicy) -> list[str]:
    """The config's section and key names that nothing in the file answers to."""
    named = list(_named(root, Scope.of_file(policy)))
    sections = [node.name for node, _ in named if node.kind.is_section]
    keys = [scope.keys for _, scope in named if scope.keys]
    unused = [
        *(one for one in policy.sections if not any(name_matches(one.pattern, name) for name in sections)),
        *(one for one in policy.keys if not any(key_matches(one.pattern, path) for path in keys)),
    ]
    return [one.pattern for one in unused if one.source != BUILT_IN]


def _named(parent: Node, scope: Scope) -> Iterator[tuple[Node, Scope]]:
    for node in parent.children:
        inner = scope.around(node)
        if node.name:
            yield node, inner
        yield from _named(node, inner)
