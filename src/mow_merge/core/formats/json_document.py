"""JSON that keeps its source form: key order, indent, number spelling and escapes."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from mow_merge.core.decisions import Ledger
from mow_merge.core.formats.base import Format
from mow_merge.core.markers import Piece, settled
from mow_merge.core.scope import Scope
from mow_merge.core.tree import MAX_NESTING, ROOT_KEY, Clash, Identity, Kind, Node, Three
from mow_merge.errors import Unmergeable

_TOKEN = re.compile(r'([ \t\n\r]*)("[^"\\]*+(?:\\.[^"\\]*+)*+"|[\[\]{},:]|[^\s\[\]{},:"]+|\Z)')
_TOO_DEEP = f"is nested more than {MAX_NESTING} levels deep"
# Every element keeps its gap under this kind, whatever precedes it; a first element's is under None.
_LATER = Kind.SCALAR


class Json(Format):
    splits_hunks = False

    def harmonise(self, texts: Three[str]) -> Three[str]:
        indents = texts.map(lambda text: found[1] if (found := re.search(r"\n([ \t]+)\S", text)) else "")
        wanted = indents.merged() or indents.ours or indents.theirs
        return Three(
            *(_reindented(text, indent, wanted) for text, indent in zip(texts, indents, strict=True))
        )

    def read(self, text: str) -> Node:
        root = Node(Kind.DOCUMENT, text)
        if text.strip():
            parse(text)
            tokens = (found.groups("") for found in _TOKEN.finditer(text))
            root.text, token = next(tokens)
            value = self._value(token, tokens, 1)
            value.key, value.identity = ROOT_KEY, Identity.ID
            root.children = [value.seal()]
            root.tail = next(tokens)[0]
        return root.seal()

    def _value(self, token: str, tokens: Iterator[Sequence[str]], depth: int) -> Node:
        if token not in "{[":
            node = Node(Kind.SCALAR, token, _canonical(token))
            node.content = json.loads(token) if token[0] == '"' else token
            return node
        if depth > MAX_NESTING:
            raise Unmergeable(_TOO_DEEP)
        node = Node(Kind.OBJECT if token == "{" else Kind.ARRAY, token, token)
        children: list[Node] = []
        node.children = children
        gap, token = next(tokens)
        while token not in "]}":
            child = (
                self._member(token, tokens, depth)
                if node.kind is Kind.OBJECT
                else self._value(token, tokens, depth + 1)
            )
            child.gaps = ((_LATER if children else None, gap),)
            children.append(child)
            gap, token = next(tokens)
            if token == ",":
                child.tail += gap
                gap, token = next(tokens)
            child.seal()
        node.tail = gap + token
        if node.kind is Kind.ARRAY:
            self._identify_elements(node)
        return node

    def _member(self, key: str, tokens: Iterator[Sequence[str]], depth: int) -> Node:
        before, colon = next(tokens)
        after, token = next(tokens)
        node = self._value(token, tokens, depth + 1)
        node.name = json.loads(key)
        node.layout = key + before + colon + after
        node.text = node.layout + node.text
        node.value = f"{node.name!r}: {node.value}"
        node.key, node.identity = node.name or '""', Identity.ID
        return node

    def _identify_elements(self, array: Node) -> None:
        for element in array.children:
            if element.kind is Kind.OBJECT:
                members = {member.name: member for member in element.children if member.kind is Kind.SCALAR}
                name = next((name for name in self.policy.id_keys if name in members), None)
                element.key = f"{name} {members[name].content}" if name else ""
            else:
                element.key = next(filter(element.content.startswith, self.policy.unique_prefixes), "")
            element.identity = Identity.ID if element.key else Identity.NONE
        # A repeated value or a nested array means that position matters, so it is no set.
        scalars = Counter(element.value for element in array.children if element.kind is Kind.SCALAR)
        nested = any(element.kind is Kind.ARRAY for element in array.children)
        array.is_atomic = nested or any(count > 1 for count in scalars.values())

    def write(self, root: Node) -> list[Piece]:
        pieces: list[Piece] = []
        _write(root, pieces)
        return pieces

    def source(self, nodes: Sequence[Node]) -> str:
        return ",\n".join(_text([node]).strip() for node in nodes)

    def tidy(self, container: Node, scope: Scope, ledger: Ledger) -> Node:
        """The closing bracket goes where the elements call for, whichever side it came from."""
        if container.kind is Kind.DOCUMENT:
            return container
        space, bracket = container.tail[: -len(container.tail.lstrip())], container.tail.lstrip()
        if not container.children:
            return container.replace(tail=bracket)
        if "\n" in space and not any("\n" in gap for gap in _usual_gaps(container)):
            return container.replace(tail=bracket)
        return container

    def with_content(self, node: Node, content: str) -> Node:
        token = json.dumps(content, ensure_ascii="\\u" in node.text and node.text.isascii())
        value = f"{node.name!r}: {_canonical(token)}" if node.layout else _canonical(token)
        return node.replace(text=(node.layout or "") + token, value=value, content=content)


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


_DECODER = json.JSONDecoder(object_pairs_hook=_without_duplicates, parse_constant=_refuse_constant)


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
    return settled(pieces, lambda hunk: hunk.ours)


def _write(node: Node, pieces: list[Piece]) -> None:
    if isinstance(node, Clash):
        pieces.append(node.versions.map(_text))
    elif node.kind not in (Kind.OBJECT, Kind.ARRAY):
        pieces.append(node.text)
        for child in node.children:
            _write(child, pieces)
        pieces.append(node.tail)
    elif node.children and not any(map(_is_certain, node.children)):
        # Whether the container ends up empty depends on the choice, so it is all one hunk.
        conflicts = [child for child in node.children if isinstance(child, Clash)]
        versions = ([inner for child in conflicts for inner in child.versions[index]] for index in range(3))
        pieces.append(Three(*(_text([node.replace(children=nodes)]) for nodes in versions)))
    else:
        _write_container(node, pieces)


def _is_certain(node: Node) -> bool:
    """Whether it leaves an element, whichever side is chosen."""
    return not isinstance(node, Clash) or bool(node.versions.ours and node.versions.theirs)


def _write_container(container: Node, pieces: list[Piece]) -> None:
    """A conflict holds its own commas, so that any choice for it leaves valid JSON."""
    children = container.children
    first_gap, later_gap = _usual_gaps(container)
    certain = next((index for index, child in enumerate(children) if _is_certain(child)), 0)
    pieces.append(container.text)
    for index, child in enumerate(children):
        gap = dict(child.gaps).get(_LATER, later_gap) if index else dict(child.gaps).get(None, first_gap)
        before, after = "," * (index > certain), "," * (index < certain)
        if isinstance(child, Clash):
            texts = child.versions.map(lambda nodes: f",{later_gap}".join(_text([node]) for node in nodes))
            pieces.append(Three(*(text and before + gap + text + after for text in texts)))
        else:
            pieces.append(before + gap)
            _write(child, pieces)
    pieces.append(container.tail)


def _usual_gaps(container: Node) -> tuple[str, str]:
    """The space before a first and a later element, for one that was not in that place before."""
    gaps: dict[Kind | None, str] = {}
    for child in container.children:
        for node in child.children if isinstance(child, Clash) else [child]:
            gaps = dict(node.gaps) | gaps
        if len(gaps) == 2:
            break
    first, later = gaps.get(None, ""), gaps.get(_LATER)
    if later is None:
        is_compact = container.text.endswith((":[", ":{"))
        return first, first if "\n" in first or is_compact else " "
    return gaps.get(None, later if "\n" in later else ""), later
