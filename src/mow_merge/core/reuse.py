"""One id on two different things. Matching by id would fold them into one."""

from __future__ import annotations

from mow_merge.core.decisions import Verdict
from mow_merge.core.policy import Rule
from mow_merge.core.progress import Progress
from mow_merge.core.scope import Scope
from mow_merge.core.tree import Entry, Identity, Kind, Node, Side

_ID_WORDS = {"phase", "md"}


def rivalry(entry: Entry, scope: Scope) -> Verdict | None:
    """Both sides gave a new id away, each to its own holder."""
    base, ours, theirs = entry
    if base or not (ours and theirs and ours.title and theirs.title) or ours.title == theirs.title:
        return None
    if ours.identity is Identity.CLAIM:
        return Verdict(None, "two worktrees claim it")
    is_entry = ours.kind is Kind.ITEM and scope.rule is not Rule.THREE_WAY
    shorter, longer = sorted((ours.title, theirs.title), key=len)
    if ours.key.startswith("phase ") and not is_entry and not longer.startswith(f"{shorter} "):
        return Verdict(None, "the sides gave one number to two different phases")
    return None


def is_reused(entry: Entry, progress: Progress) -> bool:
    """Whether the base's node is gone from both sides, though its id lives on. Its tick says nothing then."""
    base = entry.base
    if not (base and base.rank and base.kind in (Kind.ITEM, Kind.ROW)) or base.children:
        return False
    return all(_replaces(base, node, progress) for node in entry[1:] if node)


def stray_tick(entry: Entry, progress: Progress) -> Verdict | None:
    """One side ticked a task, and the other put a different task in its place."""
    base = entry.base
    for side in Side:
        ticked, other = entry.of(side), entry.of(side.other)
        if not (base and ticked and other):
            return None
        boxes = [node.value[:4] for node in (base, ticked, other)]
        if boxes == ["[ ] ", "[x] ", "[ ] "] and _replaces(base, other, progress):
            return Verdict(None, f"{side} ticked a task that {side.other} replaced")
    return None


def _replaces(old: Node, new: Node, progress: Progress) -> bool:
    """A stub has too few words to be replaced: whatever follows it fills it in."""
    before, after = (
        {word for word in progress.wording(node.value) if word.isalpha()} - _ID_WORDS for node in (old, new)
    )
    return len(before) >= 2 and 4 * len(before & after) < len(before)
