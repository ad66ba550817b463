"""Markdown: front matter, sections, fields, lists, checkboxes, tables and fences."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from mow_merge.core.decisions import Ledger
from mow_merge.core.formats.base import Format
from mow_merge.core.formats.markdown import parts
from mow_merge.core.formats.markdown.columns import fit_rows
from mow_merge.core.formats.markdown.reader import read_markdown
from mow_merge.core.formats.markdown.writer import fit_lists, write_markdown
from mow_merge.core.markers import MARKER, Piece, settled
from mow_merge.core.scope import Scope
from mow_merge.core.tree import Entry, Kind, Node


class Markdown(Format):
    has_sections = True

    def read(self, text: str) -> Node:
        return read_markdown(text, self.policy)

    def write(self, root: Node) -> list[Piece]:
        return write_markdown([root])

    def source(self, nodes: Sequence[Node]) -> str:
        text = settled(write_markdown(nodes), lambda hunk: hunk.ours).strip("\n")
        return text if "\n" in text else text.strip()

    def warnings(self, root: Node) -> Iterator[str]:
        if any(node.kind is Kind.BLOCK and MARKER.match(node.text) for node in root.walk()):
            yield "it already holds conflict markers from an earlier merge; remove them by hand"

    def split(self, entry: Entry) -> Entry | None:
        return parts.split(entry, self.policy)

    def join(self, node: Node, merged: Node) -> Node:
        return parts.join(node, merged, self.policy)

    def with_content(self, node: Node, content: str) -> Node:
        return parts.with_content(node, content)

    def tidy(self, container: Node, scope: Scope, ledger: Ledger) -> Node:
        return container.replace(
            children=list(fit_rows(fit_lists(container.children), scope, self.policy, ledger))
        )

    def polish(self, text: str) -> str | None:
        if not self.policy.format:
            return text
        from mow_merge.core.formats.markdown.formatter import formatted

        return formatted(text)
