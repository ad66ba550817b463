"""One side edited a node, and the other removed it."""

from __future__ import annotations

from mow_merge.core.clash import Arbiter
from mow_merge.core.decisions import Verdict
from mow_merge.core.policy import FilePolicy, Rule
from mow_merge.core.progress import Progress, without_numbers
from mow_merge.core.scope import Scope
from mow_merge.core.tree import JSON_KINDS, Entry, Identity, Kind, Node, Side, sample


def decide(entry: Entry, scope: Scope, policy: FilePolicy, progress: Progress, arbiter: Arbiter) -> Verdict:
    base, edited = entry.base, sample(entry)
    assert base
    editor = Side.OURS if entry.ours else Side.THEIRS
    collects = scope.rule is Rule.APPEND_UNION
    is_key = scope.keys is not None and bool(edited.name)
    if not is_key and edited.kind not in (*JSON_KINDS, Kind.RECORD):
        if edited.identity is Identity.CLAIM:
            return Verdict(editor.other, "it released the claim")
        if (collects or policy.progress) and _only_progressed(base, edited, policy, progress):
            return Verdict(editor.other, "it removed what the other side only recorded progress in")
    if collects and not is_key:
        return Verdict(editor, "a rewording outlives a removal")
    verdict = arbiter.by_rule(edited, scope)
    # Whoever won a collection, either its new members would be lost or its old ones would return.
    is_collection = is_key and bool(edited.children) and scope.rule is Rule.THREE_WAY
    if verdict.side and not is_collection:
        return verdict
    return Verdict(None, f"{editor} changed it and {editor.other} removed it")


def _only_progressed(old: Node, new: Node, policy: FilePolicy, progress: Progress) -> bool:
    def wording(root: Node) -> list[str]:
        nodes = (node for node in root.walk() if node.name not in policy.stamps)
        # In a short field, a figure is a reading that time overtakes. In prose, it may be the point.
        texts = (without_numbers(node.value) if _is_reading(node) else node.value for node in nodes)
        return [word for text in texts for word in progress.wording(text)]

    def symbols(root: Node) -> set[str]:
        return {symbol for node in root.walk() for symbol in "<>=+" if symbol in node.value}

    return wording(old) == wording(new) and symbols(old) == symbols(new)


def _is_reading(node: Node) -> bool:
    return bool(node.content) and node.content.count(" ") < 3
