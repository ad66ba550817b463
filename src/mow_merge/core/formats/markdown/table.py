"""Table rows: their cells, their identity, and fitting a row to changed columns."""

from __future__ import annotations

import re
from typing import NamedTuple

from mow_merge.core.formats.markdown.inline import WorkId, meaning, title_of, without_zeros, work_id
from mow_merge.core.names import plain
from mow_merge.core.policy import FilePolicy
from mow_merge.core.tree import Identity, Kind, Node

Columns = tuple[str, ...]

_DELIMITER = re.compile(r"[ \t]*\|?(?:[ \t]*:?-+:?[ \t]*\|)*[ \t]*:?-+:?[ \t]*\|?[ \t]*")
_NUMBERED = re.compile(r"[*_]*(\d{1,6}(?:\.\d{1,6})*[a-zA-Z]?)(?:[*_]*$|[.:]? +(.*))")


class Cells(NamedTuple):
    opening: str
    cells: list[str]  # with their padding
    closing: str

    @property
    def text(self) -> str:
        return self.opening + "|".join(self.cells) + self.closing


def cells_of(line: str) -> Cells:
    start = line.index("|") + 1 if line.lstrip().startswith("|") else 0
    body = line[start:].rstrip()
    body = body[:-1] if body.endswith("|") and not body.endswith("\\|") else body
    cells = re.split(r"(?<!\\)\|", body) if "\\" in body else body.split("|")
    return Cells(line[:start], cells, line[start + len(body) :])


def is_header(line: str, following: str) -> bool:
    if "|" not in line or "|" not in following or not _DELIMITER.fullmatch(following.rstrip("\n")):
        return False
    # A row of single dashes, under another row, is a placeholder.
    return "--" in following or ":" in following


def header_node(text: str) -> Node:
    line, delimiter = text.split("\n")[:2]
    names = [meaning(cell) for cell in cells_of(line).cells]
    alignments = "|".join(
        re.sub(r"-+|\s", "", f"{cell.strip()[:1]}.{cell.strip()[-1:]}") for cell in cells_of(delimiter).cells
    )
    node = Node(Kind.HEADER, text, f"{'|'.join(names)}\n{alignments}")
    node.layout = tuple(names)
    node.name = "table header"
    node.key, node.identity = "|".join(map(plain, names)) + "|", Identity.ID
    return node


def row_node(text: str, columns: Columns, policy: FilePolicy) -> Node:
    cells = [meaning(cell) for cell in cells_of(text).cells]
    node = Node(Kind.ROW, text, "|".join(cells))
    node.layout, node.depth = columns, 2
    node.name = cells[0].strip("*`")
    node.is_placeholder = not any(plain(cell) and cell not in policy.placeholders for cell in cells) and all(
        cell.isascii() or cell in "—–" for cell in cells
    )
    if (
        len(cells) == 2
        and (node.name in policy.fields or node.name in policy.stamps)
        and _is_label(cells, columns)
    ):
        node.content = cells[1]  # a field, written as a row
        node.key, node.identity = plain(node.name), Identity.ID
    elif not node.is_placeholder:
        _identify(node, cells, dict(zip(map(plain, columns), cells, strict=False)), policy)
    return node


def _is_label(cells: list[str], columns: Columns) -> bool:
    return not any(map(str.isdigit, cells[0])) and len(columns) in (0, 2)


def _identify(node: Node, cells: list[str], named: dict[str, str], policy: FilePolicy) -> None:
    first_column = next(iter(named), "")
    for claim in policy.claim_columns:
        claimed, *holder = (named.get(plain(column)) for column in claim)
        if claimed and holder and all(holder):
            node.key, node.identity, node.title = _key(claimed), Identity.CLAIM, "|".join(map(str, holder))
            node.name = f"{claim[0]} {claimed}"
            return
    id_ = _row_id(cells[0], first_column)
    for columns in policy.key_columns:
        wanted = [plain(column) for column in columns]
        is_whole = not (id_ and id_.series == "plan")  # "Phase 4 P2" is a key, whatever the header says
        if is_whole and first_column in wanted and set(wanted) <= named.keys() and len(wanted) > bool(id_):
            node.key, node.identity = "|".join(_key(named[column]) for column in wanted), Identity.ID
            return
    if id_:
        node.key, node.rank = id_.key, id_.rank
        node.title = title_of(id_.rest or named.get("name", ""))
        # With a name or a status it is the phase's own row; else it may be one note among many.
        is_own = (
            node.title or id_.series != "phase" or any("status" in name or "plans" in name for name in named)
        )
        node.identity = Identity.ID if is_own else Identity.LABEL
    else:
        node.key, node.identity = _key(cells[0]), Identity.LABEL


def _row_id(cell: str, column: str) -> WorkId | None:
    id_ = work_id(cell)
    if id_ is None and column == "phase" and (found := _NUMBERED.match(cell)):
        return WorkId("phase", without_zeros(found[1]), found[2] or "", True)
    return id_


def _key(cell: str) -> str:
    return without_zeros(plain(cell).removeprefix("phase ")) or cell


def fitted(cells: list[str], old: Columns, new: Columns) -> tuple[list[str], list[str]]:
    """A row's cells under other columns, and the cells that those have no place for."""
    old_names, new_names = [plain(name) for name in old], [plain(name) for name in new]
    is_ragged = len(cells) != len(old) or len(set(old_names)) < len(old)
    if is_ragged or not new or old_names == new_names:
        return cells, []
    gone = [name for name in old_names if name not in new_names]
    added = [name for name in new_names if name not in old_names]
    renamed = dict(zip(gone, added, strict=True)) if len(gone) == len(added) else {}
    by_name = {renamed.get(name, name): cell for name, cell in zip(old_names, cells, strict=True)}
    placed = [by_name.pop(name, " ") for name in new_names]
    return placed, [cell for cell in by_name.values() if plain(cell)]
