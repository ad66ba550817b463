"""GSD refuses WINDOWS.md unless its four counters and its table agree with its JSON entries."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from mow_merge.core.formats.json_document import parse
from mow_merge.core.formats.markdown.table import cell_under
from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Figure
from mow_merge.core.model.three import Three
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.core.text.likeness import words
from mow_merge.core.text.names import Names
from mow_merge.core.text.patterns import regex
from mow_merge.errors import Unmergeable
from mow_merge.profiles.gsd.repairs import stale_findings
from mow_merge.profiles.lines import front_matter, rows, with_groups

_REPEATED = ("id", "status", "reason", "description", "resolved_at")
_STATUSES = ("open", "waived", "fixed")
_JSON_BLOCK = regex(r"(?ms)^(`{3,})json[ \t]*\n(.*?)^\1`*[ \t]*$")


def window_counts(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    return _figures(root)


def window_findings(project: Project) -> Iterator[Finding]:
    for path in project.changed_files("**/.planning/**/WINDOWS.md"):
        if root := project.tree(path):
            yield from stale_findings(project, path, root, _figures(root))
            yield from (Finding(path, Severity.WARNING, "ledger", one) for one in _disagreements(root))


def _disagreements(root: Node) -> Iterator[str]:
    """GSD reads the first block of JSON, and refuses to write unless the table repeats it."""
    block = _JSON_BLOCK.search(_source(root))
    try:
        entries = parse(block[2]) if block else None
    except Unmergeable as error:
        yield f"its block of entries {error}"
        return
    if not (isinstance(entries, list) and all(map(_is_entry, entries))):
        return
    table = [row for row in rows(root) if "recorded_at" in (row.columns or ()) and row.kind.is_entry]
    in_table = Counter(
        tuple(" ".join(words(cell_under(row, Names([name])))) for name in _REPEATED) for row in table
    )
    in_json = Counter(
        tuple(" ".join(words(str(one.get(name) or ""))) for name in _REPEATED) for one in entries
    )
    for id_ in sorted({one[0] for one in (in_table - in_json) + (in_json - in_table) if one[0].isdigit()}):
        yield f"the table and the JSON disagree about entry {id_}"


def _figures(root: Node) -> Iterator[Figure]:
    ledgers = list(_ledgers(root))
    if len(ledgers) != 1:
        return
    counts = {f"{status}_count": ledgers[0][status] for status in _STATUSES}
    counts["total_count"] = ledgers[0].total()
    for node in front_matter(root):
        if node.name in counts and (found := re.search(r": *(-?\d+)\s*$", node.text)):
            yield Figure(node.key, node, with_groups(found, {1: counts[node.name]}), "the ledger's entries")


def _ledgers(root: Node) -> Iterator[Counter[str]]:
    """The statuses in each block of entries. Notes below the ledger may hold other JSON."""
    for block in _JSON_BLOCK.finditer(_source(root)):
        with suppress(ValueError, RecursionError):
            entries = json.loads(block[2])
            if isinstance(entries, list) and all(map(_is_entry, entries)):
                yield Counter(entry["status"] for entry in entries)


def _is_entry(value: object) -> bool:
    return isinstance(value, dict) and "id" in value and value.get("status") in _STATUSES


def _source(node: Node) -> str:
    return "".join((node.text, *map(_source, node.children), node.tail))
