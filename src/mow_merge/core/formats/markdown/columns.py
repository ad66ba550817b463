"""Move a row's cells under their headers, where the other side changed the table's columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from mow_merge.core.decisions import Action, Ledger
from mow_merge.core.formats.markdown import parts, table
from mow_merge.core.policy import FilePolicy, Rule
from mow_merge.core.scope import Scope
from mow_merge.core.tree import Clash, Kind, Node, Three


def fit_rows(children: Sequence[Node], scope: Scope, policy: FilePolicy, ledger: Ledger) -> Iterator[Node]:
    columns: table.Columns = ()
    for node in children:
        if node.kind is Kind.HEADER:
            columns = node.layout
        elif node.kind is Kind.ROW and columns and node.layout != columns:
            node = _fitted(node, columns, scope, policy, ledger)
        elif node.kind not in (Kind.ROW, Kind.CONFLICT):
            columns = ()
        yield node


def _fitted(row: Node, columns: table.Columns, scope: Scope, policy: FilePolicy, ledger: Ledger) -> Node:
    old = table.cells_of(row.text)
    cells, homeless = table.fitted(old.cells, row.layout, columns)
    fitted = parts.with_text(row.replace(layout=columns), old._replace(cells=cells + homeless).text, policy)
    ledger.explain([row, fitted])
    if homeless:
        problem = f"one side filled a column of {row.name} that the other removed"
        if scope.rule is Rule.THREE_WAY:
            return Clash(Three([], [], [row]), scope.where, problem)
        ledger.note(scope.where, scope.rule, Action.WARNED, f"{problem}; the cell now ends its row")
    return fitted
