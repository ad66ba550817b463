"""Work out anew what a merged file itself proves.

Two sides that each moved a count from 3 to 4 may mean 5.
"""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from mow_merge.core.formats.base import Format
from mow_merge.core.model.address import Address
from mow_merge.core.model.choice import Correction
from mow_merge.core.model.node import Node, has_conflict, mapped, with_side
from mow_merge.core.model.report import Rule
from mow_merge.core.model.statements import Derivation, Figure
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.policy.scope import Scope


class Derived(NamedTuple):
    root: Node
    corrections: list[Correction]
    doubts: list[tuple[Address, str]]


def derive(root: Node, documents: Three[Node], format: Format) -> Derived:
    """The derivations run in order, since a percentage follows the counts that precede it."""
    corrections, doubts = [], []
    for derivation in format.policy.recount:
        figures = [one for one in _figures(root, documents, derivation) if one.is_stale or one.doubt]
        if not figures:
            continue
        inputs = Three[dict[Hashable, Figure]]({}, {}, {})
        if not all(figure.is_proven for figure in figures):
            inputs = Three(*(_by_key(derivation(document, documents)) for document in documents))
        scopes = _scopes_of({figure.node for figure in figures}, root, Scope.of_file(format.policy))
        replaced = {}
        for figure in figures:
            scope = scopes.get(figure.node)
            if scope is None or scope.rule.keeps or scope.rule is Rule.MANUAL:
                continue
            if figure.text is None:
                doubts.append((scope.address, figure.doubt))
            elif figure.is_proven or _is_trusted(Three(*(found.get(figure.key) for found in inputs))):
                new = replaced[figure.node] = format.with_text(figure.node, figure.text)
                corrections.append(Correction(scope.address, scope.rule, figure.node, new, figure.source))
        root = corrected(root, replaced)
    return Derived(root, corrections, doubts)


def derived_lines(documents: Three[Node], policy: FilePolicy) -> set[Node]:
    """The sides' lines that count something, and count it rightly."""
    figures = [
        one
        for side in documents.sides
        for derivation in policy.recount
        for one in derivation(side, documents)
    ]
    return {one.node for one in figures} - {one.node for one in figures if one.text != one.node.text}


def corrected(root: Node, replaced: dict[Node, Node]) -> Node:
    def replace(node: Node) -> list[Node] | None:
        new = replaced.get(node)
        return new and [mapped(new, replace)]

    return mapped(root, replace)


def _scopes_of(nodes: set[Node], parent: Node, outer: Scope) -> dict[Node, Scope]:
    found = {}
    for node in parent.children:
        if not nodes.isdisjoint(node.walk()):
            found[node] = outer.around(node)
            found |= _scopes_of(nodes, node, found[node])
    return found


def _figures(root: Node, documents: Three[Node], derivation: Derivation) -> list[Figure]:
    """Beside a conflict, a figure counts only if it comes out the same whichever side is chosen."""
    if not has_conflict(root):
        return list(derivation(root, documents))
    ours, theirs = (list(derivation(with_side(root, side), documents)) for side in Side)
    return [figure for figure in ours if figure in theirs]


def _is_trusted(figures: Three[Figure | None]) -> bool:
    """Whether the formula gives just what each side that changed the line wrote. If none did, both count.

    If it does not, the line counts something else, and must not be corrected.
    """
    present = [figure for figure in figures.sides if figure]
    old = figures.base.node.value if figures.base else None
    writers = [figure for figure in present if figure.node.value != old] or present
    return {figure.text == figure.node.text for figure in writers if figure.text is not None} == {True}


def _by_key(figures: Iterable[Figure]) -> dict[Hashable, Figure]:
    """Where two lines have one key, nothing shows what either of them counts."""
    found: dict[Hashable, Figure] = {}
    for figure in figures:
        found[figure.key] = figure._replace(text=None) if figure.key in found else figure
    return found
