"""Cut Markdown into nodes. Every byte lands in exactly one, so writing them gives the text back.

Sections are siblings, each led by its parent heading. Nesting them instead would make one inserted
heading look like a move of everything below it.
"""

from __future__ import annotations

import re
from collections import defaultdict

from mow_merge.core.formats.markdown import inline, nodes, table
from mow_merge.core.formats.markdown.blocks import find_blocks
from mow_merge.core.formats.markdown.front_matter import read_front_matter
from mow_merge.core.formats.markdown.kinds import DIVIDER, FIELD, HEADER, ROW, SECTION, TEXT, TOP
from mow_merge.core.formats.markdown.links import linked, with_placeholders_confirmed
from mow_merge.core.model.node import DOCUMENT, Identity, Node
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.policy.id_patterns import leading_id
from mow_merge.core.text.markers import split_lines

_FOOTER = "(footer)"
_TITLE = "(title)"
_TOP = "(top)"


def read_markdown(text: str, policy: FilePolicy) -> Node:
    return _Reader(text, policy).read()


class _Reader:
    def __init__(self, text: str, policy: FilePolicy) -> None:
        self._policy = policy
        self._lines = split_lines(text)
        self._front_matter, self._at = read_front_matter(self._lines)
        self._blocks = find_blocks(self._lines, self._at)
        self._open_tags: dict[str, list[str]] = defaultdict(list)

    def read(self) -> Node:
        sections = [self._front_matter] if self._front_matter else []
        has_one_title = sum(level == 1 for _, level in self._blocks.headings.values()) == 1
        parents: list[Node] = []
        while (start := self._next_content(len(self._lines))) is not None:
            gaps = ((SECTION.name if sections else "", self._take(start)),)
            if start in self._blocks.headings:
                end, level = self._blocks.headings[start]
                heading = nodes.section_node(self._take(end), level, self._policy)
                if level == 1 and has_one_title:
                    heading = heading._replace(key=_TITLE, identity=Identity.ID, id=None, title="")
            else:
                heading = _untitled(_TOP)._replace(kind=TOP)
            parents = [parent for parent in parents if parent.depth < heading.depth]
            heading = heading._replace(gaps=gaps, lead=parents[-1] if parents else None)
            section, *rest = self._with_footer(heading, self._children(len(self._lines), in_item=False))
            section, *folds = self._with_folds(section)
            parents += [section] if section.depth > 1 else []
            sections += [section, *folds, *rest]
        return Node(DOCUMENT, tail=self._take(len(self._lines))).holding(sections)

    def _children(self, end: int, *, in_item: bool) -> list[Node]:
        children: list[Node] = []
        while (start := self._next_content(end)) is not None and start not in self._blocks.headings:
            if in_item and self._only_borders_on_item(start):
                break
            previous = children[-1] if children else None
            gap = self._take(start)
            children.append(linked(self._node(end, previous, gap), previous, gap, self._policy))
        return with_placeholders_confirmed(children)

    def _node(self, end: int, previous: Node | None, gap: str) -> Node:
        start, lines = self._at, self._lines
        if start in self._blocks.items:
            end = self._blocks.items[start]
            text = self._take(self._blocks.opaque.get(start) or self._paragraph_end(end))
            return nodes.item_node(text, self._policy).holding(self._children(end, in_item=True))
        if start in self._blocks.opaque:
            return self._block(self._blocks.opaque[start])
        above = previous if previous and previous.kind in (HEADER, ROW) else None
        if self._is_header(start) and not (above and not gap and "---" not in lines[start + 1]):
            return table.header_node(self._take(start + 2))
        if lines[start].lstrip().startswith("|") or (above and not gap and "|" in lines[start]):
            return table.row_node(self._take(start + 1), (above and above.columns) or (), self._policy)
        return nodes.text_node(self._take(self._paragraph_end(end)), self._policy)

    def _block(self, end: int) -> Node:
        while not self._lines[end - 1].strip():
            end -= 1
        block = nodes.block_node(self._take(end))
        tag = re.match(r"<(/?)([\w-]+)", block.value)
        if tag and not tag[1] and f"</{tag[2]}>" not in block.value:
            self._open_tags[tag[2]].append(block.value if tag[2] == "details" else f"{tag[0]}>")
        elif tag and block.kind is DIVIDER and self._open_tags[tag[2]]:
            # All closing tags look alike, so each is known by the tag that it closes.
            return block._replace(key=self._open_tags[tag[2]].pop(), identity=Identity.LABEL)
        return block

    def _paragraph_end(self, end: int) -> int:
        """A paragraph ends with its block, or where a line starts a record of its own."""
        is_item = self._at in self._blocks.items
        for number in range(self._at + 1, end):
            line = self._lines[number]
            if not line.strip() or any(number in found for found in self._blocks):
                return number
            if line.lstrip().startswith("|") or self._is_header(number) or self._starts_field(line, is_item):
                return number
            if inline.starts_anew("".join(self._lines[self._at : min(number, self._at + 2)]), line):
                return number
        return end

    def _starts_field(self, line: str, in_item: bool) -> bool:
        found = inline.field(line)
        if found is None:
            return False
        # Wrapped prose may happen to start with "word: ", but seldom with a capital or in bold.
        first = line.lstrip(" \t>")[0]
        is_marked = first in "*_" or self._policy.is_field(found[0])
        return is_marked or (not first.islower() and not (in_item and line[0].isspace()))

    def _only_borders_on_item(self, number: int) -> bool:
        """The standard counts a field right below a list as part of its last item. Its author does not."""
        line = self._lines[number]
        if not line[0].isspace():
            return True
        found = None if number in self._blocks.items or self._at < number else inline.field(line)
        # Formatters make that reading true by indenting the line.
        return bool(found and line.lstrip().startswith("**") and found[0] in self._policy.fields)

    def _is_header(self, number: int) -> bool:
        following = number + 1
        if following >= len(self._lines) or any(following in found for found in self._blocks):
            return False
        return table.is_header(self._lines[number], self._lines[following])

    def _with_folds(self, section: Node) -> list[Node]:
        """A block that folds away other numbered work is no part of the numbered section above it."""
        for index, node in enumerate(section.children if section.id else ()):
            summary = re.match(r"<details[^>]*>\s*<summary>(?:<\w+>)?(.*)", node.value)
            mention = summary and leading_id(summary[1], self._policy.series)
            if mention and mention.id != section.id:
                first, *others = section.children[index:]
                opener = first._replace(gaps=(("", ""),))
                others = [other._replace(lead=opener) if other.lead is first else other for other in others]
                fold = _untitled(f"({mention.id})")._replace(
                    id=mention.id,
                    identity=Identity.LABEL,
                    depth=section.depth,
                    lead=section.lead,
                    gaps=((SECTION.name, first.gaps[0][1]),),
                )
                return [
                    section.holding(section.children[:index]),
                    *self._with_folds(fold.holding([opener, *others])),
                ]
        return [section]

    def _with_footer(self, section: Node, children: list[Node]) -> list[Node]:
        """A closing "Last updated" note belongs to the file, not to the section that happens to be last."""
        start = len(children)
        while (
            start and children[start - 1].kind in (FIELD, TEXT) and inline.is_aside(children[start - 1].text)
        ):
            start -= 1
        is_ruled = start > 0 and children[start - 1].kind is DIVIDER and children[start - 1].value == "---"
        is_dated = any(
            node.name in self._policy.stamps or (is_ruled and node.content[:2].isdigit())
            for node in children[start:]
        )
        start -= is_ruled
        if not is_dated or not (start or section.text):
            return [section.holding(children)]
        first, *rest = (node._replace(lead=None) for node in children[start:])
        footer = _untitled(_FOOTER)._replace(gaps=((SECTION.name, first.gaps[0][1]),))
        return [section.holding(children[:start]), footer.holding([first._replace(gaps=(("", ""),)), *rest])]

    def _next_content(self, end: int) -> int | None:
        for number in range(self._at, end):
            if self._lines[number].strip():
                return number
        return None

    def _take(self, end: int) -> str:
        start, self._at = self._at, end
        return "".join(self._lines[start:end])


def _untitled(name: str) -> Node:
    return Node(SECTION, "", name, name=name, key=name, identity=Identity.ID)
