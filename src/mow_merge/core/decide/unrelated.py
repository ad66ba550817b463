"""Recognise two different documents at one path. Spliced, they would make a third that nobody wrote."""

from __future__ import annotations

import re

from mow_merge.core.model.node import Node
from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.policy.id_patterns import leading_id
from mow_merge.core.text.names import plain

_LITTLE = 0.4
_MOST = 0.9


def why_unrelated(documents: Three[Node], policy: FilePolicy) -> str | None:
    names = documents.map(_title)
    titles = names.map(plain)
    is_collection = policy.progress or policy.rule.rule is not Rule.THREE_WAY
    is_in_one_piece = not (policy.splice and (documents.base.children or is_collection))
    if (len(set(titles)) == 1 and not is_in_one_piece) or documents.map(
        lambda root: root.digest
    ).prevailing():
        return None
    contents = base, ours, theirs = documents.map(lambda root: _contents(root, policy))
    if not titles.prevailing() and titles.ours and titles.theirs and _share(ours, theirs) < _LITTLE:
        return "the sides hold two unrelated documents"
    is_one_draft = min(_share(base, ours), _share(base, theirs)) >= _LITTLE or _share(ours, theirs) >= _MOST
    if is_in_one_piece and not is_one_draft and not (policy.splice and _are_stages(documents, policy)):
        return "each side wrote its own version of this document"
    subjects = names.map(lambda title: leading_id(title, policy.series))
    replacer = subjects.only(lambda subject: subject and subjects.base and subject.id != subjects.base.id)
    if replacer and _share(base, contents.of(replacer)) < _LITTLE:
        return f"{replacer} replaced the document that {replacer.other} edited"
    return None


def have_two_subjects(documents: Three[Node]) -> bool:
    """Whether each side put a number of its own in the title, as when both filled in one template."""
    numbers = documents.map(lambda root: re.findall(r"\d+", _title(root)))
    return all(numbers.sides) and not numbers.prevailing()


def _are_stages(documents: Three[Node], policy: FilePolicy) -> bool:
    """Whether two texts without a base may be blended: one only adds to the other, or both add records.

    An entry with an id stands alone, and so does a row that is more than a label and its value.
    Other lines get their meaning from their neighbours, unless they are counts that are worked out anew.
    """

    def lines(root: Node) -> set[str]:
        entries = (node for node in root.walk() if node.kind.is_entry)
        records = (line for node in entries if node.id or (node.columns or ())[2:] for line in node.walk())
        stubs = (node for node in root.walk() if node.is_placeholder or node.content in policy.placeholders)
        counts = (figure.node for derivation in policy.recount for figure in derivation(root, documents))
        return _contents(root, policy) - {node.value for node in (*records, *stubs, *counts)}

    ours, theirs = map(lines, documents.sides)
    return ours <= theirs or theirs <= ours


def _title(document: Node) -> str:
    return next((node.name for node in document.children[:3] if node.depth == 1), "")


def _contents(document: Node, policy: FilePolicy) -> set[str]:
    """Headings are left out, since documents from one template share them. So are stamps."""
    nodes = (node for node in document.walk() if not (node.kind.is_section or node.kind.is_frame))
    return {node.value for node in nodes if plain(node.value) and node.name not in policy.stamps}


def _share(one: set[str], other: set[str]) -> float:
    return len(one & other) / min(len(one), len(other)) if one and other else 0.0
