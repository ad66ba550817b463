"""The parts of a node that both sides edited: a row's cells, or a line's box, label and text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mow_merge.core.formats.base import Part, Parts, Role
from mow_merge.core.formats.markdown import inline, nodes, table
from mow_merge.core.formats.markdown.kinds import BLOCK, FIELD, HEADER, ITEM, KEY, ROW, SECTION
from mow_merge.core.model.node import Identity, Node, Versions, sample
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.policy.progress import without_numbers

# Tools append this to the line of finished work.
_COMPLETION = r"(?i) +(?:\((?:completed|shipped):? [\d-]+\)|[-–—]+ (?:completed|shipped) [\d-]+)$"


def split(versions: Versions, policy: FilePolicy) -> Parts | None:
    present = [node for node in versions if node]
    if len({node.kind.family for node in present}) > 1 or present[0].kind is HEADER:
        return None
    if present[0].kind is ROW:
        return _split_rows(versions)
    role = Role.VALUE if _hold_one_value(present, policy) else Role.PROSE
    is_labelled = len({node.key for node in present}) == 1
    return versions.map(lambda node: node and _split_line(node, role, is_labelled))


def join(versions: Versions, parts: Sequence[Part], policy: FilePolicy) -> Node:
    node, texts = sample(versions), [part.text for part in parts]
    if node.kind is ROW:
        text = table.cells_of(node.text)._replace(cells=texts).text
        return nodes.with_text(node._replace(columns=_columns(versions)), text, policy)
    bullet = node.text[: nodes.body_offset(node.text)] if node.kind is ITEM else ""
    return nodes.with_text(node, f"{bullet}{''.join(texts)}\n", policy)


def _hold_one_value(versions: list[Node], policy: FilePolicy) -> bool:
    first = versions[0]
    if first.kind is SECTION:
        return first.depth == 1
    if all(node.kind in (FIELD, KEY) or policy.is_field(node.name) for node in versions):
        return True
    if first.title and all((node.id, node.title) == (first.id, first.title) for node in versions):
        return True  # An id and a title name one thing, and the rest of the line is its state.
    if not all(node.content and node.key and node.key == first.key for node in versions):
        return False
    contents = [node.content for node in versions]
    return len(set(map(without_numbers, contents))) == 1 or all(
        text.count(" ") < 3 or text[0].isdigit() for text in contents
    )


def _split_line(node: Node, role: Role, is_labelled: bool) -> list[Part]:
    text = node.text.removesuffix("\n")
    box, label, note = "", node.prefix, ""
    if node.kind is ITEM:
        text = text[nodes.body_offset(text) :]
        box = found[0] if (found := inline.BOX.match(text)) else ""
        note = found[0] if (found := re.search(_COMPLETION, text[-60:])) else ""
    has_label = is_labelled and node.kind in (FIELD, ITEM) and node.identity is Identity.LABEL and not box
    if has_label and (field := inline.field(text)) and field[1] <= len(text) - len(note):
        label = text[: field[1]]
    body = text[len(box + label) : len(text) - len(note)]
    is_literal = node.kind in (BLOCK, SECTION, KEY)
    return [
        Part(Role.TICK, box, box.lower().strip()),
        # The label's spelling is layout: `**Plans**:` and `**Plans:**` say the same.
        Part(Role.VALUE, label, ""),
        Part(role, body, node.value if is_literal else inline.meaning(body), node.name if label else ""),
        Part(Role.VALUE, note, inline.meaning(note)),
    ]


def _columns(rows: Versions) -> table.Columns:
    return rows.map(lambda row: (row and row.columns) or ()).merged()


def _split_rows(rows: Versions) -> Parts | None:
    columns = _columns(rows)
    fitted = rows.map(
        lambda row: row and table.fitted(table.cells_of(row.text).cells, row.columns or (), columns)
    )
    homeless = fitted.map(lambda found: [cell.strip() for cell in found[1]] if found else [])
    if any(cells and cells != homeless.base for cells in homeless.sides):
        return None  # One side edited a column that the other removed.
    if len({len(found[0]) for found in fitted if found}) > 1:
        return None  # The row is ragged, so a cell's position says nothing.
    field = sample(rows).name if sample(rows).content else ""

    def parts(cells: list[str]) -> list[Part]:
        names = ["", field] if field else [*columns, *[""] * len(cells)]
        return [
            Part(Role.VALUE, cell, "" if table.is_blank(cell) else inline.meaning(cell), name)
            for cell, name in zip(cells, names, strict=False)
        ]

    return fitted.map(lambda found: parts(found[0]) if found else None)
