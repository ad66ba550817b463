"""Ask a real parser for a YAML text's structure. No object is constructed, and no alias is followed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import yaml

from mow_merge.core.model.node import MAX_NESTING
from mow_merge.core.text.patterns import regex
from mow_merge.errors import Unmergeable

# Not every build of PyYAML has the fast parser.
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_KEY_AND_VALUE = regex(r"(?m)^( *(?:- +)?[\w.-]+: +)([^\s#|>&*!](?:.*\S)?)")


class Element(NamedTuple):
    """A scalar, an alias or a collection. A mapping's keys and values alternate in `inner`."""

    event: Any
    end: int
    inner: tuple[Element, ...] = ()

    @property
    def start(self) -> int:
        return int(self.event.start_mark.index)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.event, yaml.MappingStartEvent)

    @property
    def is_collection(self) -> bool:
        return isinstance(self.event, yaml.CollectionStartEvent)

    @property
    def scalar(self) -> str | None:
        return str(self.event.value) if isinstance(self.event, yaml.ScalarEvent) else None


@lru_cache(maxsize=2)
def documents_in(text: str) -> tuple[Element, ...]:
    """Raises Unmergeable on bad syntax, a doubled key or anchor, a lost anchor, or too deep a nesting."""
    try:
        events = yaml.parse(text, _LOADER)
        starts = (event for event in events if isinstance(event, yaml.DocumentStartEvent))
        return tuple(_element(next(events), events, set(), 1) for _ in starts)
    except yaml.MarkedYAMLError as error:
        place = f" in line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise Unmergeable(f"is not valid YAML: {error.problem}{place}") from None
    except (yaml.YAMLError, ValueError):
        raise Unmergeable("is not valid YAML: it has a character that YAML forbids") from None


def documents_as_meant(text: str) -> tuple[Element, ...]:
    """Like `documents_in`, but a value that makes its own line invalid is plain text, as in `a: b: c`."""

    def masked(line: re.Match[str]) -> str:
        # An open bracket may be closed on a later line.
        is_open = line[2][0] in "[{" and not re.search(r"[\]}]", line[2])
        is_broken = not is_open and re.search(r"[:\"'@`%\]}]", line[2]) and yaml_problem(f"key: {line[2]}")
        return line[1] + "x" * len(line[2]) if is_broken else line[0]

    def restore(element: Element) -> None:
        source = text[element.start : element.end]
        if element.scalar is not None and source != readable[element.start : element.end]:
            element.event.value = source
        for inner in element.inner:
            restore(inner)

    readable = _KEY_AND_VALUE.sub(masked, text)
    # The events are changed, so they must not be those of the cache.
    documents = documents_in.__wrapped__(readable)
    for document in documents:
        restore(document)
    return documents


def count_values(text: str) -> int:
    """The values up to the first mistake, if there is one. A key does not count."""
    count = 0
    with suppress(yaml.YAMLError, ValueError):
        for token in yaml.scan(text, _LOADER):
            count += isinstance(token, (yaml.ValueToken, yaml.BlockEntryToken, yaml.FlowEntryToken))
    return count


def yaml_problem(text: str) -> str | None:
    """What would be wrong with a merged text."""
    try:
        documents_in(text)
    except Unmergeable as error:
        return str(error).replace("is not", "would not be", 1).replace("has the", "would have the", 1)
    return None


def _element(event: Any, events: Iterator[Any], anchors: set[str], depth: int) -> Element:
    if isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchors:
            raise Unmergeable(f"has the alias *{event.anchor} without an anchor before it")
    elif event.anchor in anchors:
        raise Unmergeable(f"has the anchor &{event.anchor} twice")
    elif event.anchor:
        anchors.add(event.anchor)
    if not isinstance(event, yaml.CollectionStartEvent):
        return Element(event, event.end_mark.index)
    if depth > MAX_NESTING:
        raise Unmergeable(f"is nested more than {MAX_NESTING} levels deep")
    inner = []
    while not isinstance(following := next(events), yaml.CollectionEndEvent):
        inner.append(_element(following, events, anchors, depth + 1))
    closing: Any = following
    element = Element(event, closing.end_mark.index, tuple(inner))
    names = set()
    for key in inner[::2] if element.is_mapping else ():
        if key.scalar is not None and key.scalar in names:
            raise Unmergeable(f"has the key {key.scalar} twice")
        names.add(key.scalar)
    return element
