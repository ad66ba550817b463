"""Recognise two different documents at one path. Spliced, they would make a third that nobody wrote."""

from __future__ import annotations

from mow_merge.core.names import plain
from mow_merge.core.policy import FilePolicy
from mow_merge.core.tree import Kind, Node, Three, digests

_LITTLE = 0.4


def why_strangers(documents: Three[Node], policy: FilePolicy) -> str | None:
    titles = documents.map(_title)
    if (titles.prevailing() and policy.splice) or digests(Three(*documents)).prevailing():
        return None
    base, ours, theirs = documents.map(_contents)
    if not titles.prevailing() and titles.ours and titles.theirs and _share(ours, theirs) < _LITTLE:
        return "the sides hold two unrelated documents"
    if not policy.splice and (not base or max(_share(base, ours), _share(base, theirs)) < _LITTLE):
        return "each side wrote its own version of this document"
    return None


def _title(document: Node) -> str:
    return next(
        (plain(node.name) for node in document.children[:3] if node.kind is Kind.SECTION and node.depth == 1),
        "",
    )


def _contents(document: Node) -> set[str]:
    """Headings are left out: documents from one template share them."""
    skipped = (Kind.DOCUMENT, Kind.SECTION, Kind.HEADER)
    return {node.value for node in document.walk() if node.kind not in skipped and plain(node.value)}


def _share(one: set[str], other: set[str]) -> float:
    return len(one & other) / min(len(one), len(other)) if one and other else 0.0
