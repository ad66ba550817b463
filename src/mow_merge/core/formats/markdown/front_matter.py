"""Front matter, read by indentation alone: real ones are not always valid YAML."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mow_merge.core.formats.markdown.kinds import COMMENT, ELEMENT, FRONT_MATTER, KEY, LIST, MAPPING
from mow_merge.core.model.node import MAX_NESTING, Identity, Node
from mow_merge.core.text.markers import dedent
from mow_merge.core.text.patterns import regex

_NAME = "(front matter)"
_KEY = regex(r"[ \t]*([^\s:#-](?:[^:\n]*[^:\s])?)[ \t]*:(?:[ \t]+|$)", re.MULTILINE)


def read_front_matter(lines: list[str]) -> tuple[Node | None, int]:
    """The front matter as a section, and the number of lines that it takes."""
    if not lines or lines[0].rstrip() != "---":
        return None, 0
    end = next((number for number in range(1, len(lines)) if lines[number].rstrip() in ("---", "...")), 0)
    content = [line for line in lines[1:end] if line.strip() and not line.startswith("#")]
    if not content or not _KEY.match(content[0]):
        return None, 0
    last = max(number for number in range(end) if lines[number].strip()) + 1
    tail = "".join(lines[last : end + 1])
    section = Node(FRONT_MATTER, lines[0], _NAME, name=_NAME, key=_NAME, identity=Identity.ID, tail=tail)
    return section.holding(_nodes(lines[1:last], 1)), end + 1


def leaf_node(text: str) -> Node:
    """A key with a scalar value, an element of a list or a comment. It may run over several lines."""
    found = _KEY.match(text)
    if not found:
        return Node(ELEMENT if text.lstrip().startswith("- ") else COMMENT, text, _meaning(text))
    content = text[found.end() :].strip()
    if len(content) > 1 and content[0] == content[-1] and content[0] in "\"'":
        content = content[1:-1]
    name, value = found[1].strip("\"'"), f"{found[1]}: {_meaning(content)}"
    node = Node(KEY, text, value, name=name, content=content, key=name, identity=Identity.ID, prefix=found[0])
    # A collection in brackets is not cut into entries, so it cannot be the base of one that is.
    return node._replace(is_atomic=bool(re.match(r"[\[{]\s*[^\s\]}]", content)))


def _meaning(text: str) -> str:
    """Wrapping is layout. The indents within a block of text, or within a nested entry, are not."""
    first, _, rest = text.strip().partition("\n")
    if rest and re.search(r"(?m)(?:^|\s)[|>][-+\d]*[ \t]*(?:#.*)?$|:[ \t]*$", text):
        return f"{first.rstrip()}\n{dedent(rest)}"
    return re.sub(r"\s*\n\s*|(?<=^-)\s+", " ", text.strip())


def aligned(siblings: Sequence[Node]) -> list[Node]:
    """The siblings at one indent, since YAML reads any other as nesting."""
    indents = [_indent(node.text) for node in siblings if node.text and node.kind is not COMMENT]
    return [
        node if node.clash or node.kind is COMMENT else _shifted(node, indents[0] - _indent(node.text))
        for node in siblings
    ]


def is_plain(parent: Node) -> bool:
    """Whether it is made of distinct keys on one line each. No mix of such lines can be invalid YAML."""
    keys = parent.children
    return (
        len({node.key for node in keys}) == len(keys)
        and len({_indent(node.text) for node in keys}) <= 1
        and all(
            node.kind in (KEY, MAPPING)
            and node.text.count("\n") == 1
            and not node.content.startswith(("*", "&"))
            and all(_indent(child.text) > _indent(node.text) for child in node.children)
            and is_plain(node)
            for node in keys
        )
    )


def _shifted(node: Node, shift: int) -> Node:
    if not shift:
        return node
    text = re.sub(r"(?m)^ *(?=\S)", lambda found: " " * (len(found[0]) + shift), node.text)
    shifted = node._replace(text=text, prefix=leaf_node(text).prefix)
    return shifted.holding([_shifted(child, shift) for child in node.children])


def _nodes(lines: list[str], depth: int) -> list[Node]:
    nodes: list[Node] = []
    start, gap = 0, ""
    while start < len(lines):
        if not lines[start].strip():
            start, gap = start + 1, gap + lines[start]
            continue
        end = _end_of_entry(lines, start)
        gaps = ((nodes[-1].kind.name if nodes else "", gap),)
        nodes.append(_entry(lines[start:end], depth)._replace(gaps=gaps))
        start, gap = end, ""
    return nodes


def _entry(lines: list[str], depth: int) -> Node:
    head = leaf_node(lines[0])
    nested = next((line for line in lines[1:] if line.strip() and not line.lstrip().startswith("#")), "")
    kind = LIST if nested.lstrip().startswith("- ") else MAPPING if _KEY.match(nested) else None
    if head.kind is not KEY or head.content or kind is None or depth == MAX_NESTING:
        return leaf_node("".join(lines))
    return head._replace(kind=kind).holding(_nodes(lines[1:], depth + 1))


def _end_of_entry(lines: list[str], start: int) -> int:
    """An entry holds the deeper lines after it, and a key also a list at its own depth."""
    indent, is_key = _indent(lines[start]), _KEY.match(lines[start])
    end = start + 1
    if lines[start].lstrip().startswith("#"):
        return end
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if line.strip():
            if _indent(line) <= indent and not (is_key and line[indent:].startswith("- ")):
                break
            end = number + 1
    return end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
