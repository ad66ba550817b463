"""Recognise two different documents at one path. Spliced, they would make a third that nobody wrote."""

from __future__ import annotations

from mow_merge.core.model.node import Node
from mow_merge.core.model.three import Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.policy.series import leading_id
from mow_merge.core.text.names import plain

_LITTLE = 0.4
_MOST = 0.9


def why_unrelated(documents: Three[Node], policy: FilePolicy) -> str | None:
    names = documents.map(_title)
    titles = names.map(plain)
    if (len(set(titles)) == 1 and policy.splice) or documents.map(lambda root: root.digest).prevailing():
        return None
    contents = base, ours, theirs = documents.map(_contents)
    if not titles.prevailing() and titles.ours and titles.theirs and _share(ours, theirs) < _LITTLE:
        return "the sides hold two unrelated documents"
    is_one_draft = max(_share(base, ours), _share(base, theirs)) >= _LITTLE or _share(ours, theirs) >= _MOST
    if not (policy.splice or is_one_draft):
        return "each side wrote its own version of this document"
    subjects = names.map(lambda title: leading_id(title, policy.series))
    replacer = subjects.only(lambda subject: subject and subjects.base and subject.id != subjects.base.id)
    if replacer and _share(base, contents.of(replacer)) < _LITTLE:
        return f"{replacer} replaced the document that {replacer.other} edited"
    return None


def _title(document: Node) -> str:
    return next((node.name for node in document.children[:3] if node.depth == 1), "")


def _contents(document: Node) -> set[str]:
    """Headings are left out, since documents from one template share them."""
    nodes = (node for node in document.walk() if not (node.kind.is_section or node.kind.is_frame))
    return {node.value for node in nodes if plain(node.value)}


def _share(one: set[str], other: set[str]) -> float:
    return len(one & other) / min(len(one), len(other)) if one and other else 0.0
