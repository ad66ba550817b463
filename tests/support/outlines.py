"""A Markdown document as data, with a writer and a reader that share no code with the product."""

import re
from typing import NamedTuple

LISTS = ("task", "bullet", "numbered", "table")


class Node(NamedTuple):
    """A document holds a `front` and a `body`, a body holds sections, and a section holds lists.

    `key` is never written. It says which nodes of two versions are the same, however alike others look.
    `text` is a heading, a list's label, an item's words or a YAML value.
    `name` is an item's id, the prefix of a list's ids, or a YAML key.
    """

    key: int
    kind: str
    text: str = ""
    name: str = ""
    ticked: bool = False
    children: tuple = ()


def lineages(node, above=()):
    """For each node, the nodes from the root down to it."""
    yield (lineage := (*above, node))
    for child in node.children:
        yield from lineages(child, lineage)


def nodes(node):
    return [lineage[-1] for lineage in lineages(node)]


def changed(node, key, change):
    if node.key == key:
        return change(node)
    return node._replace(children=tuple(changed(child, key, change) for child in node.children))


def updated(node, key, **fields):
    return changed(node, key, lambda old: old._replace(**fields))


def without(node, key):
    return node._replace(children=tuple(without(child, key) for child in node.children if child.key != key))


def with_child(node, key, child, before=None):
    """Add `child` before the given sibling, or else at the end. A series of ids stays sorted."""

    def add(parent):
        children = list(parent.children)
        children.insert([*(one.key for one in children), None].index(before), child)
        if parent.kind in LISTS and parent.name:
            children.sort(key=lambda item: int(item.name.partition("-")[2]))
        return parent._replace(children=tuple(children))

    return changed(node, key, add)


def write(document, stamp=None, indent=2):
    front, body = document.children
    fields = [f'last_updated: "{stamp}"'] * bool(stamp) + _yaml(front, " " * indent)
    blocks = [["---", *fields, "---"]] * bool(fields) + [["# Project"]]
    for section in body.children:
        blocks.append([f"## {section.text}"])
        for group in section.children:
            label = [f"**{group.text}:**"] * bool(group.text)
            blocks += [label, _table(group)] if group.kind == "table" else [label + _list(group, group.kind)]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _yaml(parent, indent):
    lines = []
    for node in parent.children:
        inner = _yaml(node, indent)
        if node.kind == "scalar":
            lines.append(f"{node.name}: {node.text}" if node.name else f"- {node.text}")
        elif node.kind == "flow":
            lines.append(f"{node.name}: [{', '.join(child.text for child in node.children)}]")
        elif node.name:
            lines += [f"{node.name}:", *(indent + line for line in inner)]
        else:
            lines += [f"- {inner[0]}", *(f"  {line}" for line in inner[1:])]
    return lines


def _table(group):
    rows = [["ID", "Task", "Status"], ["---"] * 3]
    rows += [[item.name, item.text, "done" if item.ticked else "open"] for item in group.children]
    return [f"| {' | '.join(row if group.name else row[1:])} |" for row in rows]


def _list(parent, kind):
    lines = []
    for number, item in enumerate(parent.children, 1):
        marker = f"{number}. " if kind == "numbered" else "- "
        box = f"[{'x' if item.ticked else ' '}] " if kind == "task" else ""
        name = f"**{item.name}**: " if item.name else ""
        lines.append(f"{marker}{box}{name}{item.text}")
        lines += [" " * len(marker) + line for line in _list(item, "task" if box else "bullet")]
    return lines


class Line(NamedTuple):
    """A heading, label or item, with the texts that a reader sees above it."""

    text: str
    ticked: bool = False
    heading: str = ""
    label: str = ""
    parent: str = ""


_ITEM = re.compile(r"(?P<indent> *)(?:-|\d+\.) (?:\[(?P<state>.)\] )?(?:\*\*\w+-\d+\*\*: )?(?P<text>.+)")
_ROW = re.compile(r"(?P<indent>)\|(?: \w+-\d+ \|)? (?P<text>[^|]+) \| (?P<state>open|done) \|")


def read(text):
    """The lines of the body. Conflict markers are skipped, so both versions of a clash are read."""
    lines, heading, label, parent = [], "", "", ""
    for line in text.partition("# Project\n")[2].splitlines():
        if line.startswith("## "):
            heading, label, parent = line[3:], "", ""
            lines.append(Line(heading))
        elif line.startswith("**"):
            label, parent = line.strip("*:"), ""
            lines.append(Line(label, heading=heading))
        elif found := _ITEM.fullmatch(line) or _ROW.fullmatch(line):
            ticked = found["state"] in ("x", "done")
            lines.append(Line(found["text"], ticked, heading, label, parent if found["indent"] else ""))
            parent = parent if found["indent"] else found["text"]
    return lines
