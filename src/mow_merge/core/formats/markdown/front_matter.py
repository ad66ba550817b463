"""Front matter, read by indentation alone: real ones are not always valid YAML."""

from __future__ import annotations

import re

from mow_merge.core.scope import FRONT_MATTER
from mow_merge.core.tree import MAX_NESTING, Identity, Kind, Node

_KEY = re.compile(r"[ \t]*([^\s:#-](?:[^:\n]*[^:\s])?)[ \t]*:(?:[ \t]+|$)", re.MULTILINE)


def read_front_matter(lines: list[str]) -> tuple[Node | None, int]:
    """The front matter as a section, and the number of lines that it takes."""
    if not lines or lines[0].rstrip() != "---":
        return None, 0
    end = next((number for number in range(1, len(lines)) if lines[number].rstrip() in ("---", "...")), 0)
    content = [line for line in lines[1:end] if line.strip() and not line.startswith("#")]
    if not content or not _KEY.match(content[0]):
        return None, 0
    last = max(number for number in range(end) if lines[number].strip()) + 1
    section = Node(Kind.SECTION, lines[0], FRONT_MATTER)
    section.name = section.key = FRONT_MATTER
    section.identity = Identity.ID
    section.children = _nodes(lines[1:last], 1)
    section.tail = "".join(lines[last : end + 1])
    return section.seal(), end + 1


def key_node(text: str) -> Node:
    """A key with a scalar value, which may run over several lines."""
    found = _KEY.match(text)
    assert found
    content = text[found.end() :].strip()
    if len(content) > 1 and content[0] == content[-1] and content[0] in "\"'":
        content = content[1:-1]
    node = Node(Kind.FIELD, text, f"{found[1]}: {' '.join(content.split())}")
    node.name = node.key = found[1].strip("\"'")
    node.identity, node.content = Identity.ID, content
    node.layout = FRONT_MATTER
    return node


def value_offset(text: str) -> int:
    found = _KEY.match(text)
    return found.end() if found else 0


def _nodes(lines: list[str], depth: int) -> list[Node]:
    nodes: list[Node] = []
    start, gap = 0, ""
    while start < len(lines):
        if not lines[start].strip():
            start, gap = start + 1, gap + lines[start]
            continue
        end = _end_of_entry(lines, start)
        node = _entry(lines[start:end], depth)
        node.gaps = ((nodes[-1].kind if nodes else None, gap),)
        nodes.append(node.seal())
        start, gap = end, ""
    return nodes


def _entry(lines: list[str], depth: int) -> Node:
    text = "".join(lines)
    if not _KEY.match(text):
        node = Node(Kind.ITEM if text.lstrip().startswith("- ") else Kind.TEXT, text, " ".join(text.split()))
        node.layout = FRONT_MATTER
        return node
    node = key_node(lines[0])
    nested = [line for line in lines[1:] if line.strip() and not line.lstrip().startswith("#")]
    is_nested = nested and (_KEY.match(nested[0]) or nested[0].lstrip().startswith("- "))
    if node.content or not is_nested or depth == MAX_NESTING:
        return key_node(text)
    node.kind, node.children = Kind.MAPPING, _nodes(lines[1:], depth + 1)
    return node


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
