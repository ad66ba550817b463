"""The parts of a node that both sides edited: a row's cells, or a line's box, label and text."""

from __future__ import annotations

import re

from mow_merge.core.formats.markdown import front_matter, inline, nodes, table
from mow_merge.core.names import plain
from mow_merge.core.policy import FilePolicy
from mow_merge.core.progress import without_numbers
from mow_merge.core.scope import FRONT_MATTER
from mow_merge.core.tree import Entry, Identity, Kind, Node, sample

_LINES = {Kind.SECTION, Kind.FIELD, Kind.ITEM, Kind.TEXT, Kind.BLOCK}
# What GSD appends to a finished phase's line.
_COMPLETION = r"(?i) +(?:\((?:completed|shipped):? [\d-]+\)|[-–—]+ (?:completed|shipped) [\d-]+)$"


def split(entry: Entry, policy: FilePolicy) -> Entry | None:
    kinds = {node.kind for node in entry if node}
    if kinds == {Kind.ROW}:
        return _split_rows(entry)
    if kinds - _LINES or len({node.kind is Kind.ITEM for node in entry[1:] if node}) > 1:
        return None
    kind = Kind.CELL if _holds_one_value(entry, policy) else Kind.PROSE
    is_labelled = len({node.key for node in entry if node}) == 1
    return entry.map(lambda node: node and _split_line(node, kind, is_labelled))


def join(node: Node, parts: Node, policy: FilePolicy) -> Node:
    by_key = {part.key: part.text for part in parts.children}
    if node.kind is Kind.ROW:
        cells = [by_key.get(str(index), " ") for index in range(max(map(int, by_key)) + 1)]
        joined = table.row_node(table.cells_of(node.text)._replace(cells=cells).text, parts.layout, policy)
    else:
        bullet = node.text[: nodes.body_offset(node.text)] if isinstance(node.layout, nodes.Bullet) else ""
        joined = reread(
            node,
            bullet + "".join(by_key.get(key, "") for key in ("box", "label", "text", "note")) + "\n",
            policy,
        )
    return _in_place_of(node, joined)


def with_text(node: Node, text: str, policy: FilePolicy) -> Node:
    return _in_place_of(node, reread(node, text, policy))


def reread(node: Node, text: str, policy: FilePolicy) -> Node:
    """A node of the same sort, from other source."""
    if node.layout == FRONT_MATTER:
        return (
            front_matter.key_node(text) if node.key else node.replace(text=text, value=" ".join(text.split()))
        )
    match node.kind:
        case Kind.SECTION:
            hashes = re.match(r" *(#*)", text)
            return nodes.section_node(text, len(hashes[1]) if hashes and hashes[1] else 2 - ("\n=" in text))
        case Kind.ITEM:
            return nodes.item_node(text, policy).replace(layout=node.layout)
        case Kind.ROW:
            return table.row_node(text, node.layout, policy)
        case Kind.BLOCK:
            return nodes.block_node(text)
    return nodes.text_node(text, policy)


def _in_place_of(old: Node, new: Node) -> Node:
    return new.replace(gaps=old.gaps, lead=old.lead, depth=old.depth, children=old.children, tail=old.tail)


def with_content(part: Node, content: str) -> Node:
    padded = part.text.replace(part.content, content, 1) if part.content else f" {content} "
    return _part(part.kind, part.key, padded, part.name)


def _holds_one_value(entry: Entry, policy: FilePolicy) -> bool:
    """Whether one side's version may replace the other's, or it is free text that must be kept."""
    node = sample(entry)
    if node.kind is Kind.SECTION:
        # A heading with nothing beneath it is a remark. Any other must stay one.
        wordings = {without_numbers(version.name) for version in entry[1:] if version}
        return (
            node.depth == 1
            or len(wordings) == 1
            or any(version and version.children for version in entry[1:])
        )
    if all(version.kind is Kind.FIELD for version in entry if version):
        return True
    if any(version and not (version.content and version.key == node.key) for version in entry):
        return False
    contents = [version.content for version in entry if version]
    is_figure = len(set(map(without_numbers, contents))) == 1 or all(
        text.count(" ") < 3 or text[0].isdigit() for text in contents
    )
    return is_figure or node.name in policy.fields or node.name in policy.stamps


def _split_line(node: Node, kind: Kind, is_labelled: bool) -> Node:
    text = node.text.removesuffix("\n")
    box = label = note = ""
    if node.layout == FRONT_MATTER:
        label = text[: front_matter.value_offset(text)]
    elif node.kind is Kind.ITEM:
        text = text[nodes.body_offset(text) :]
        box = found[0] if (found := inline.BOX.match(text)) else ""
        note = found[0] if (found := re.search(_COMPLETION, text[-60:])) else ""
    if (
        is_labelled
        and not (box or label)
        and node.identity is Identity.LABEL
        and (field := inline.field(text))
    ):
        label = text[: field[1]] if field[1] <= len(text) - len(note) else ""
    body = _part(kind, "text", text[len(box + label) : len(text) - len(note)], node.name if label else "")
    if node.kind in (Kind.BLOCK, Kind.SECTION) or node.layout == FRONT_MATTER:
        body = body.replace(value=node.value)
    # The label's spelling is layout: `**Plans**:` and `**Plans:**` say the same.
    parts = [_part(Kind.BOX, "box", box), _part(Kind.CELL, "label", label).replace(value=""), body]
    return _container([*parts, _part(Kind.CELL, "note", note)])


def _split_rows(entry: Entry) -> Entry | None:
    columns: table.Columns = entry.map(lambda row: row.layout if row else ()).merged()
    fitted = entry.map(
        lambda row: table.fitted(table.cells_of(row.text).cells, row.layout, columns) if row else None
    )
    homeless = fitted.map(lambda found: [cell.strip() for cell in found[1]] if found else [])
    if any(cells and cells != homeless.base for cells in homeless[1:]):
        return None  # one side edited a column that the other removed
    if len({len(found[0]) for found in fitted if found}) > 1:
        return None  # ragged, so a cell's position says nothing
    field = sample(entry).name if sample(entry).content else ""

    # Two new rows that share a key yet say different things are two entries.
    pairs = zip(*(found[0] for found in fitted[1:] if found), strict=True)
    kinds = [
        Kind.PROSE if not (entry.base or field) and _are_rival_notes(*pair) else Kind.CELL for pair in pairs
    ]

    def cells(texts: list[str]) -> Node:
        names = [field] * 2 if field else [*columns, *[""] * len(texts)]
        parts = [_part(kinds[index], str(index), text, names[index]) for index, text in enumerate(texts)]
        return _container(parts).replace(layout=columns)

    return fitted.map(lambda found: cells(found[0]) if found else None)


def _are_rival_notes(ours: str, theirs: str) -> bool:
    texts = {without_numbers(inline.meaning(text)) for text in (ours, theirs)}
    return len(texts) > 1 and all(text.count(" ") >= 2 for text in texts)


def _part(kind: Kind, key: str, text: str, name: str = "") -> Node:
    value = inline.meaning(text)
    part = Node(
        kind,
        text,
        value.lower() if kind is Kind.BOX else value if plain(value) or not value.isascii() else "",
    )
    part.key, part.identity, part.name, part.content = key, Identity.ID, name, text.strip()
    part.place = hash(key)
    return part.seal()


def _container(parts: list[Node]) -> Node:
    return Node(Kind.DOCUMENT).replace(children=parts)
