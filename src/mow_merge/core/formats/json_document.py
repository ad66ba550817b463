"""JSON that keeps its source form: key order, indent, number spelling and escapes."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from mow_merge.core.formats.base import Format, Limit, Part, Parts, Role, most_characters
from mow_merge.core.formats.elements import identified
from mow_merge.core.model.node import MAX_NESTING, SINGLE_VALUE, Identity, Kind, Node, Versions, sample
from mow_merge.core.model.three import Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.markers import Piece, joined_text
from mow_merge.core.text.patterns import regex
from mow_merge.errors import Unmergeable

OBJECT = Kind("object", "object", has_keys=True)
ARRAY = Kind("array", "array", is_sequence=True)
SCALAR = Kind("scalar", "scalar", is_scalar=True)

_TOKEN = regex(r'([ \t\n\r]*)("[^"\\]*+(?:\\.[^"\\]*+)*+"|[\[\]{},:]|[^\s\[\]{},:"]+|\Z)')
_STRING = regex(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?')
_TOO_DEEP = f"is nested more than {MAX_NESTING} levels deep"
# The space before an element depends only on whether it is the first.
_FIRST, _LATER = "", "element"

Tokens = Iterator[Sequence[str]]
_VALUES = Limit(150_000, "values", lambda text: _STRING.sub("", text).count(","))
_CHARACTERS = most_characters(16_000_000)


class Json(Format):
    limits = (_VALUES, _CHARACTERS, _VALUES.with_emoji(100_000, _CHARACTERS))
    splits_hunks = False
    is_data = True

    def __init__(self, policy: FilePolicy) -> None:
        super().__init__(policy)
        # Most values stand in all three versions and in the result, and so share their strings.
        self._scalars: dict[tuple[str, str], Node] = {}

    def harmonised(self, texts: Three[str]) -> Three[str]:
        indents = texts.map(lambda text: found[1] if (found := re.search(r"\n([ \t]+)\S", text)) else "")
        wanted = indents.merged() or indents.ours or indents.theirs
        return Three(
            *(_reindented(text, indent, wanted) for text, indent in zip(texts, indents, strict=True))
        )

    def read(self, text: str) -> Node:
        if not text.strip():
            return Node(SINGLE_VALUE, text)
        parse(text)
        tokens = (found.groups("") for found in _TOKEN.finditer(text))
        space, token = next(tokens)
        value = self._value(token, tokens, 1)
        return Node(SINGLE_VALUE, space, tail=next(tokens)[0]).holding([value._replace()])

    def _value(self, token: str, tokens: Tokens, depth: int) -> Node:
        if token not in "{[":
            return self._scalars.get(("", token)) or self._scalars.setdefault(("", token), _scalar(token))
        if depth > MAX_NESTING:
            raise Unmergeable(_TOO_DEEP)
        container = Node(OBJECT if token == "{" else ARRAY, token, token)
        children: list[Node] = []
        gap, token = next(tokens)
        while token not in "]}":
            read = self._member if container.kind is OBJECT else self._value
            child, before = read(token, tokens, depth + 1), gap
            gap, token = next(tokens)
            tail = child.tail
            if token == ",":
                tail += gap
                gap, token = next(tokens)
            children.append(child._replace(gaps=((_LATER if children else _FIRST, before),), tail=tail))
        container = container._replace(tail=gap + token).holding(children)
        return identified(container, self.policy) if container.kind is ARRAY else container

    def _member(self, key: str, tokens: Tokens, depth: int) -> Node:
        before, colon = next(tokens)
        after, token = next(tokens)
        prefix = key + before + colon + after
        if known := self._scalars.get((prefix, token)):
            return known
        node, name = self._value(token, tokens, depth) if token in "{[" else _scalar(token), json.loads(key)
        member = node._replace(
            text=prefix + node.text,
            value=f"{name!r}: {node.value}",
            name=name,
            key=name or '""',
            identity=Identity.ID,
            prefix=prefix,
        )
        return self._scalars.setdefault((prefix, token), member) if node.kind is SCALAR else member

    def write(self, root: Node) -> list[Piece]:
        pieces: list[Piece] = []
        _write(root, pieces)
        return pieces

    def source(self, nodes: Sequence[Node]) -> str:
        return ",\n".join(_text([node]).strip() for node in nodes)

    def split(self, versions: Versions) -> Parts | None:
        if any(node and node.kind is not SCALAR for node in versions.sides):
            return None
        return versions.map(lambda node: node and [Part(Role.VALUE, node.content, node.value, node.name)])

    def join(self, versions: Versions, parts: Sequence[Part]) -> Node:
        node = sample(versions)
        token = json.dumps(parts[0].text, ensure_ascii="\\u" in node.text and node.text.isascii())
        return self.with_text(node, node.prefix + token)

    def with_text(self, node: Node, text: str) -> Node:
        scalar = _scalar(text.removeprefix(node.prefix))
        value = f"{node.name!r}: {scalar.value}" if node.prefix else scalar.value
        return node._replace(text=text, value=value, content=scalar.content)

    def laid_out(self, container: Node) -> Node:
        """The closing bracket goes where the elements call for, whichever side it came from."""
        if container.kind.is_document:
            return container
        bracket = container.tail.lstrip()
        is_on_own_line = "\n" in container.tail.removesuffix(bracket)
        if not container.children or (is_on_own_line and "\n" not in "".join(_usual_gaps(container))):
            return container._replace(tail=bracket)
        return container


def _scalar(token: str) -> Node:
    return Node(SCALAR, token, _canonical(token), content=json.loads(token) if token[0] == '"' else token)


def parse(text: str) -> Any:
    """Strict JSON: where the standard parser would let one of two equal keys win, refuse."""
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise Unmergeable(_TOO_DEEP) from None
    except ValueError as error:
        raise Unmergeable(f"is not valid JSON: {error}") from None


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        name = Counter(name for name, _ in pairs).most_common(1)[0][0]
        raise Unmergeable(f"has a duplicate key, {json.dumps(name)}")
    return members


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is no JSON value")


def _exact(token: str) -> float | str:
    """A number that a float cannot hold stays text, so that it does not pass for its neighbour."""
    number = float(token)
    return number if _canonical(repr(number)) == _canonical(token) else f"\0{_canonical(token)}"


_DECODER = json.JSONDecoder(
    object_pairs_hook=_without_duplicates, parse_float=_exact, parse_constant=_refuse_constant
)


def _canonical(token: str) -> str:
    """One spelling for each value, so that `1.50` equals `1.5`, with no loss of precision."""
    if token[0] == '"':
        return f'"{json.loads(token)}"' if "\\" in token else token
    if token[0] not in "-0123456789":
        return token
    mantissa, _, exponent = token.lower().partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).lstrip("-0")
    significant = digits.rstrip("0")
    if len(exponent) > 9:
        return token
    power = int(exponent or 0) - len(fraction) + len(digits) - len(significant)
    return f"{'-' * token.startswith('-')}{significant}e{power}" if significant else "0"


def _reindented(text: str, indent: str, wanted: str) -> str:
    if not indent or indent == wanted:
        return text
    return re.sub(rf"(?m)^(?:{indent})+", lambda found: wanted * (len(found[0]) // len(indent)), text)


def _text(nodes: Sequence[Node]) -> str:
    pieces: list[Piece] = []
    for node in nodes:
        _write(node, pieces)
    return joined_text(pieces, lambda hunk: hunk.ours)


def _write(node: Node, pieces: list[Piece]) -> None:
    if node.clash:
        pieces.append(node.clash.map(_text))
    elif not (node.kind.has_keys or node.kind.is_sequence):
        pieces.append(node.text)
        for child in node.children:
            _write(child, pieces)
        pieces.append(node.tail)
    elif node.children and not any(map(_is_certain, node.children)):
        # Whether the container ends up empty depends on the choice, so it is all one hunk.
        clashes = [child.clash for child in node.children if child.clash]
        versions = ([inner for clash in clashes for inner in clash[index]] for index in range(3))
        pieces.append(Three(*(_text([node.holding(nodes)]) for nodes in versions)))
    else:
        _write_container(node, pieces)


def _is_certain(node: Node) -> bool:
    """Whether it leaves an element, whichever side is chosen."""
    return not node.clash or all(node.clash.sides)


def _write_container(container: Node, pieces: list[Piece]) -> None:
    """A conflict holds its own commas, so that any choice for it leaves valid JSON."""
    children = container.children
    first_gap, later_gap = _usual_gaps(container)
    certain = next((index for index, child in enumerate(children) if _is_certain(child)), 0)
    pieces.append(container.text)
    for index, child in enumerate(children):
        gap = dict(child.gaps).get(_LATER, later_gap) if index else dict(child.gaps).get(_FIRST, first_gap)
        before, after = "," * (index > certain), "," * (index < certain)
        if child.clash:
            texts = child.clash.map(lambda nodes: f",{later_gap}".join(_text([node]) for node in nodes))
            pieces.append(Three(*(text and before + gap + text + after for text in texts)))
        else:
            pieces.append(before + gap)
            _write(child, pieces)
    pieces.append(container.tail)


def _usual_gaps(container: Node) -> tuple[str, str]:
    """The space before a first and a later element, for one that was not in that place before."""
    gaps: dict[str, str] = {}
    for child in container.children:
        for node in (*child.clash.ours, *child.clash.theirs) if child.clash else [child]:
            gaps = dict(node.gaps) | gaps
        if len(gaps) == 2:
            break
    first, later = gaps.get(_FIRST, ""), gaps.get(_LATER)
    if later is None:
        is_compact = container.text.endswith((":[", ":{"))
        return first, first if "\n" in first or is_compact else " "
    return gaps.get(_FIRST, later if "\n" in later else ""), later
