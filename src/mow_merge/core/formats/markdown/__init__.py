"""Markdown: front matter, sections, fields, lists, checkboxes, tables and fences."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from mow_merge.core.formats.base import Format, Part, Parts, most_characters, most_lines
from mow_merge.core.formats.markdown import front_matter, nodes, table
from mow_merge.core.formats.markdown.kinds import BLOCK, DIVIDER, FRONT_MATTER, ROW
from mow_merge.core.formats.markdown.parts import join, split
from mow_merge.core.formats.markdown.reader import read_markdown
from mow_merge.core.formats.markdown.writer import fit_lists, write_markdown
from mow_merge.core.model.node import Node, Versions
from mow_merge.core.model.statements import Contradiction
from mow_merge.core.model.three import Three
from mow_merge.core.text.markers import MARKER, Piece, joined_text


class Markdown(Format):
    limits = (most_lines(100_000), most_characters(8_000_000))
    has_sections = True

    def untouched_end(self, texts: Three[str]) -> str:
        """A closing comment of several lines. One of a single line may be a marker that ends its section."""
        before, opener, rest = texts.base.rpartition("\n\n<!--")
        is_comment = rest.rstrip().endswith("-->") and rest.count("-->") == 1 and "\n" in rest.strip()
        is_shared = before and all(side.endswith(opener + rest) for side in texts.sides)
        return opener[1:] + rest if is_comment and is_shared else ""

    def read(self, text: str) -> Node:
        return read_markdown(text, self.policy)

    def write(self, root: Node) -> list[Piece]:
        return write_markdown([root])

    def source(self, nodes: Sequence[Node]) -> str:
        text = joined_text(write_markdown(nodes), lambda hunk: hunk.ours).strip("\n")
        return text if "\n" in text else text.strip()

    def warnings(self, root: Node) -> Iterator[str]:
        if any(node.kind is BLOCK and MARKER.match(node.text) for node in root.walk()):
            yield "it already holds conflict markers from an earlier merge; remove them by hand"

    def contradictions(self, root: Node) -> Iterator[Contradiction]:
        yield from _unbalanced_tags(root)
        for section in root.children[:1]:
            if section.kind is FRONT_MATTER and not front_matter.is_plain(section):
                from mow_merge.core.formats.yaml_syntax import yaml_problem

                if problem := yaml_problem("".join(map(self.text_of, section.children))):
                    yield Contradiction("yaml", (section,), f"the front matter {problem}")

    def split(self, versions: Versions) -> Parts | None:
        return split(versions, self.policy)

    def join(self, versions: Versions, parts: Sequence[Part]) -> Node:
        return join(versions, parts, self.policy)

    def with_text(self, node: Node, text: str) -> Node:
        return nodes.with_text(node, text, self.policy)

    def under(self, node: Node, frame: Node) -> Node | None:
        if node.kind is not ROW or not node.columns or node.columns == frame.columns:
            return node
        old = table.cells_of(node.text)
        cells, homeless = table.fitted(old.cells, node.columns, frame.columns or ())
        if homeless or cells == old.cells:
            return None if homeless else node
        return self.with_text(node._replace(columns=frame.columns), old._replace(cells=cells).text)

    def laid_out(self, container: Node) -> Node:
        if container.kind.has_keys or container.kind.is_sequence:
            return container.holding(front_matter.aligned(container.children))
        return container.holding(fit_lists(container.children))

    def polished(self, text: str) -> str | None:
        if not self.policy.format:
            return text
        from mow_merge.core.formats.markdown.formatter import formatted

        return formatted(text)


def _unbalanced_tags(root: Node) -> Iterator[Contradiction]:
    unclosed: dict[str, list[Node]] = defaultdict(list)
    unopened: dict[str, list[Node]] = defaultdict(list)
    for node in root.walk():
        is_html = node.kind in (BLOCK, DIVIDER) and node.value.startswith("<")
        for slash, name in re.findall(r"<(/?)([A-Za-z][\w-]*)[^<>]*>", node.value) if is_html else ():
            if slash and unclosed[name]:
                unclosed[name].pop()
            else:
                (unopened if slash else unclosed)[name].append(node)
    for name in sorted({*unclosed, *unopened}):
        if nodes := (*unclosed[name], *unopened[name]):
            yield Contradiction(("tag", name), nodes, f"a <{name}> tag would lose its partner")
