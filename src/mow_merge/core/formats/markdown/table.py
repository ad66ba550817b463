"""Table rows: their cells, their identity, and fitting a row to changed columns."""

import re
from functools import lru_cache
from typing import NamedTuple

from mow_merge.core.formats.markdown.inline import meaning
from mow_merge.core.formats.markdown.kinds import HEADER, ROW
from mow_merge.core.model.ids import NUMBER, Id
from mow_merge.core.model.node import Identity, Node
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.policy.id_patterns import Mention, leading_id, title_of
from mow_merge.core.text.names import Names, plain
from mow_merge.core.text.patterns import regex

Columns = tuple[str, ...]

_DELIMITER = regex(r"[ \t]*\|?(?:[ \t]*:?-+:?[ \t]*\|)*[ \t]*:?-+:?[ \t]*\|?[ \t]*")
_NUMBERED = regex(rf"[*_]*({NUMBER})(?:[*_]*$|[.:]? +(.*))")


class Cells(NamedTuple):
    opening: str
    cells: list[str]  # These keep their padding.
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
    return Node(
        HEADER,
        text,
        f"{'|'.join(names)}\n{alignments}",
        name="table header",
        key="|".join(map(plain, names)) + "|",
        identity=Identity.ID,
        depth=1,
        columns=tuple(names),
    )


@lru_cache(maxsize=1024)  # The versions share most rows. `linked` and `with_text` make each place a copy.
def row_node(text: str, columns: Columns, policy: FilePolicy) -> Node:
    cells = [meaning(cell) for cell in cells_of(text).cells]
    # The cells are found again by splitting the value, so an escaped pipe gets another sign there.
    value = "|".join(cell.replace("|", "¦") for cell in cells)
    row = Node(ROW, text, value, name=cells[0].strip("*`"), depth=2, columns=columns)
    if all(is_blank(cell) or cell in policy.placeholders for cell in cells):
        return row._replace(is_placeholder=True)
    is_pair = len(cells) == 2 and len(columns) in (0, 2) and not any(map(str.isdigit, cells[0]))
    if is_pair and policy.is_field(row.name):
        return row._replace(content=cells[1], key=plain(row.name), identity=Identity.ID)
    return _identified(row, cells[0], dict(zip(map(plain, columns), cells, strict=False)), policy)


def is_blank(cell: str) -> bool:
    return not cell.strip(" \t-–—")


def cell_under(row: Node, names: Names) -> str:
    """The row's cell in the first column that has one of these names."""
    cells = zip(row.columns or (), cells_of(row.text).cells, strict=False)
    return next((meaning(cell) for column, cell in cells if column in names), "")


def _identified(row: Node, first: str, named: dict[str, str], policy: FilePolicy) -> Node:
    first_column = next(iter(named), "")
    if named.get("id") and not (leading_id(first, policy.series) or _numbered(first, first_column)):
        first, first_column = named["id"], "id"
    for claim in policy.claim_columns:
        claimed, *holder = (named.get(plain(column), "") for column in claim)
        if claimed and holder and all(holder):
            name, key = f"{claim[0]} {claimed}", _key(claimed, plain(claim[0]))
            return row._replace(name=name, key=key, identity=Identity.CLAIM, title="|".join(holder))
    mention = leading_id(first, policy.series) or _numbered(first, first_column)
    # An id with two numbers says all that a pair of key columns would.
    numbers = len(mention.id.numbers) if mention else 0
    for columns in policy.key_columns:
        wanted = [plain(column) for column in columns]
        is_covered = numbers >= len(wanted) and mention and mention.id.series != first_column
        if first_column in wanted and set(wanted) <= named.keys() and not is_covered:
            return row._replace(
                key="|".join(_key(named[name], name) for name in wanted), identity=Identity.ID
            )
    if mention is None:
        return row._replace(key=_key(first, first_column), identity=Identity.LABEL)
    # Under a heading such as "#", a number only counts the rows.
    is_running = mention.id.series == first_column and all(one.name != first_column for one in policy.series)
    title = mention.title or title_of(next((named[name] for name in named if name in policy.title_keys), ""))
    identity = Identity.LABEL if is_running else Identity.ID
    return row._replace(key=mention.id, id=mention.id, identity=identity, title=title)


def _numbered(cell: str, column: str) -> Mention | None:
    """A bare number belongs to the series that its column names."""
    found = _NUMBERED.match(cell)
    rest = found[2] or "" if found else ""
    return Mention(Id.of(column, found[1]), rest, title_of(rest), is_naming=True) if found else None


def _key(cell: str, column: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", plain(cell).removeprefix(f"{column} ")) or cell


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
    return placed, [cell for cell in by_name.values() if not is_blank(cell)]
