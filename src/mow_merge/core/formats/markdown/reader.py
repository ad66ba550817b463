"""Cut Markdown into nodes. Every byte lands in exactly one, so writing them gives the text back.

Sections are siblings, each led by its parent heading. Nesting them instead would make one inserted
heading look like a move of everything below it.
"""

from __future__ import annotations

from mow_merge.core.formats.markdown import inline, nodes, table
from mow_merge.core.formats.markdown.blocks import find_blocks
from mow_merge.core.formats.markdown.front_matter import read_front_matter
from mow_merge.core.markers import split_lines
from mow_merge.core.policy import FilePolicy
from mow_merge.core.tree import Identity, Kind, Node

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

    def read(self) -> Node:
        sections = [self._front_matter] if self._front_matter else []
        parents: list[Node] = []
        while (start := self._next_content(len(self._lines))) is not None:
            gap = self._take(start)
            if start in self._blocks.headings:
                end, level = self._blocks.headings[start]
                section = nodes.section_node(self._take(end), level)
                parents = [parent for parent in parents if parent.depth < level]
                if parents and parents[-1].depth > 1:
                    section.follow(parents[-1])
                parents.append(section)
            else:
                section = _untitled(_TOP)
            section.gaps = ((Kind.SECTION if sections else None, gap),)
            sections += self._with_footer(section, self._children(len(self._lines), in_item=False))
        titles = [section for section in sections if section.depth == 1]
        if len(titles) == 1:
            titles[0].key, titles[0].identity, titles[0].rank, titles[0].title = _TITLE, Identity.ID, None, ""
        root = Node(Kind.DOCUMENT)
        root.children, root.tail = sections, self._take(len(self._lines))
        return root.seal()

    def _children(self, end: int, *, in_item: bool) -> list[Node]:
        children: list[Node] = []
        while (start := self._next_content(end)) is not None and start not in self._blocks.headings:
            if in_item and self._only_borders_on_item(start):
                break
            previous = children[-1] if children else None
            gap = self._take(start)
            node = self._node(end, previous, gap)
            node.gaps = ((previous.kind if previous else None, gap),)
            _link(node, previous, gap)
            children.append(node.seal())
        return children

    def _node(self, end: int, previous: Node | None, gap: str) -> Node:
        start, lines = self._at, self._lines
        if start in self._blocks.items:
            end = self._blocks.items[start]
            node = nodes.item_node(
                self._take(self._blocks.opaque.get(start) or self._paragraph_end(end)), self._policy
            )
            node.children = self._children(end, in_item=True)
            return node
        if start in self._blocks.opaque:
            end = self._blocks.opaque[start]
            while not lines[end - 1].strip():
                end -= 1
            return nodes.block_node(self._take(end))
        in_table = previous is not None and previous.kind in (Kind.HEADER, Kind.ROW)
        if self._is_header(start) and not (in_table and not gap and "---" not in lines[start + 1]):
            return table.header_node(self._take(start + 2))
        if lines[start].lstrip().startswith("|") or (in_table and not gap and "|" in lines[start]):
            return table.row_node(
                self._take(start + 1), previous.layout if previous and in_table else (), self._policy
            )
        return nodes.text_node(self._take(self._paragraph_end(end)), self._policy)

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
        is_marked = first in "*_" or found[0] in self._policy.fields or found[0] in self._policy.stamps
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

    def _with_footer(self, section: Node, children: list[Node]) -> list[Node]:
        """A closing "Last updated" note belongs to the file, not to the section that happens to be last."""
        start = len(children)
        while (
            start
            and children[start - 1].kind in (Kind.FIELD, Kind.TEXT)
            and inline.is_aside(children[start - 1].text)
        ):
            start -= 1
        is_ruled = start > 0 and children[start - 1].value == "---"
        is_dated = any(
            node.name in self._policy.stamps or (is_ruled and node.content[:2].isdigit())
            for node in children[start:]
        )
        start -= is_ruled
        if not is_dated or not (start or section.text):
            section.children = children
            return [section.seal()]
        footer = _untitled(_FOOTER)
        section.children, footer.children = children[:start], children[start:]
        footer.gaps = ((Kind.SECTION, children[start].gaps[0][1]),)
        children[start].gaps = ((None, ""),)
        for node in footer.children:
            node.lead, node.place, node.depth = None, 0, 0
        return [section.seal(), footer.seal()]

    def _next_content(self, end: int) -> int | None:
        for number in range(self._at, end):
            if self._lines[number].strip():
                return number
        return None

    def _take(self, end: int) -> str:
        start, self._at = self._at, end
        return "".join(self._lines[start:end])


def _untitled(name: str) -> Node:
    node = Node(Kind.SECTION, "", name)
    node.name = node.key = name
    node.identity = Identity.ID
    return node


def _link(node: Node, previous: Node | None, gap: str) -> None:
    """Tie a node to the sibling that introduces it."""
    if previous is None:
        return
    if node.kind is Kind.ROW and previous.kind in (Kind.HEADER, Kind.ROW):
        node.follow(previous if previous.kind is Kind.HEADER else previous.lead)
    elif node.kind is previous.kind is Kind.ITEM:
        node.follow(previous.lead)
        own, before = node.layout, previous.layout
        if (own.number is None) == (before.number is None):
            step = None if own.number is None else own.number - before.number
            node.layout = own._replace(step=step, start=before.start, is_in_line=own[:2] == before[:2])
    elif node.kind in (Kind.ITEM, Kind.HEADER) and _introduces(previous):
        node.follow(previous)
    elif node.kind is Kind.FIELD and node.content and previous.kind in (Kind.FIELD, Kind.TEXT) and not gap:
        node.follow(previous.lead if previous.depth else previous)
        node.depth = 1


def _introduces(node: Node) -> bool:
    if node.kind is Kind.BLOCK:
        return node.value.startswith("<") and not node.value.startswith("</")
    is_bold = node.value.startswith("**") and node.value.endswith("**")
    return node.kind in (Kind.FIELD, Kind.TEXT) and (is_bold or node.value.rstrip("*").endswith(":"))
