"""A figure in a file, beside what it should be."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from mow_merge.core.formats.markdown.parts import with_text
from mow_merge.core.policy import FilePolicy
from mow_merge.core.tree import Clash, Node


class Figure(NamedTuple):
    key: Hashable  # the same in every version
    section: Node
    node: Node
    span: tuple[int, int]  # in the node's text
    stated: str
    actual: str
    source: str  # what it is counted from, for people
    text: str = ""  # for the span, if that holds more than the figure

    @classmethod
    def at(
        cls,
        found: re.Match[str],
        group: int,
        key: Hashable,
        place: tuple[Node, Node],
        actual: object,
        source: str,
    ) -> Figure:
        return cls((key, group), *place, found.span(group), found[group].lower(), str(actual), source)

    @property
    def is_stale(self) -> bool:
        return self.stated != self.actual


Finder = Callable[[Node], Iterable[Figure]]


def places(root: Node) -> Iterator[tuple[Node, Node]]:
    """Every node of a document, with its section."""
    return (
        (section, node) for section in root.children for child in section.children for node in child.walk()
    )


def corrected(figures: Iterable[Figure], policy: FilePolicy) -> dict[Node, Node]:
    texts: dict[Node, str] = {}
    for figure in sorted(figures, key=lambda figure: -figure.span[0]):
        text = texts.get(figure.node, figure.node.text)
        texts[figure.node] = text[: figure.span[0]] + (figure.text or figure.actual) + text[figure.span[1] :]
    return {node: with_text(node, text, policy) for node, text in texts.items()}


def rewritten(nodes: Iterable[Node], replaced: dict[Node, Node]) -> list[Node]:
    """The nodes with some replaced, at any depth. A conflict whose sides now agree is over."""
    result: list[Node] = []
    for node in nodes:
        if isinstance(node, Clash):
            clash = node.map(lambda version: rewritten(version, replaced))
            ours, theirs = ([inner.digest for inner in version] for version in clash.versions[1:])
            result += clash.versions.ours if ours == theirs else [clash]
        else:
            new = replaced.get(node, node)
            result.append(new.replace(children=rewritten(node.children, replaced)) if node.children else new)
    return result
