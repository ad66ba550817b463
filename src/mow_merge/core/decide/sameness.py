"""Whether two versions are plainly the same work. Only then does a tick, a status or a child carry over."""

from __future__ import annotations

import re

from mow_merge.core.decide.context import Context
from mow_merge.core.match.entry import Entry, Move
from mow_merge.core.model.choice import Choice, Dispute, Ground, Ruling, Verdict
from mow_merge.core.model.node import Identity, Node, Versions, sample
from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Side, Three
from mow_merge.core.text.likeness import words


def why_not_one(entry: Entry, context: Context) -> str | None:
    """Why the versions must not be blended, although they were matched."""
    base, ours, theirs = entry.versions
    assert ours
    assert theirs
    if base is None:
        return _why_rivals(ours, theirs)
    if ours.value == theirs.value:
        return None
    if is_replaced_by_both(entry.versions, context):
        return _why_rivals(ours, theirs)
    for side, own, other in ((Side.OURS, ours, theirs), (Side.THEIRS, theirs, ours)):
        if _builds_on(base, other, context) and not is_same_work(base, own, context):
            return f"{side} put something else in the place of what {side.other} worked on"
        if _has_new_entries(base, other) and is_closed(base, own, context):
            return f"{side} closed what {side.other} added to"
    return None


def is_same_work(old: Node, new: Node, context: Context) -> bool:
    if old.value == new.value or not old.kind.is_rewordable or old.kind.is_frame:
        return True
    if old.columns is not None:
        return _is_same_row(old, new, context)
    is_label = old.key == new.key and not old.id and (old.kind.is_section or not old.kind.is_entry)
    if (is_label and old.key) or (old.title and old.title == new.title):
        return True
    before, after = _terms(old.value, context), _terms(new.value, context)
    if old.id and old.id == new.id:
        return _is_filled_in(
            before - _terms(old.name, context) if old.kind.is_entry else _terms(old.title, context), after
        )
    # A heading or a label may gain or lose a word, but a task that grew is more work than was ticked.
    return before == after or (old.tick is None and (before <= after or after <= before))


def is_closed(old: Node, new: Node, context: Context) -> bool:
    """Whether a heading or a label now says that what stands beneath it is over."""
    gained = set(words(new.value)) - set(words(old.value)) if new.depth != 1 or new.kind.is_entry else set()
    return new.kind.is_rewordable and any(word in context.policy.closing_words for word in gained)


def is_replaced_by_both(versions: Versions, context: Context) -> bool:
    """Whether the base's work is gone from both sides, although its id lives on."""
    base = versions.base
    return bool(base and base.id) and not any(
        base and node and is_same_work(base, node, context) for node in versions.sides
    )


def may_both_stay(texts: Three[str]) -> bool:
    """Whether two rewordings of an entry can stand side by side without repeating or gainsaying each
    other.
    """
    base, ours, theirs = texts.map(lambda text: set(words(text)))
    added = (ours - base, theirs - base)
    if not (base and all(added)) or 2 * len(added[0] & added[1]) >= min(map(len, added)):
        return False
    # Each side only added to the entry, or else wrote what amounts to another entry.
    return all(base <= side or not _is_filled_in(base, side) for side in (ours, theirs))


def after_move(entry: Entry, choice: Choice, context: Context) -> Choice:
    """Without an id, a task in another section may be another task with the same words."""
    base, node = entry.versions.base, sample(entry.versions)
    if isinstance(choice.outcome, Dispute) or base is None:
        return choice
    mover = Side.OURS if entry.move is Move.BY_OURS else Side.THEIRS
    stayed = entry.versions.of(mover.other)
    if entry.move is not Move.BY_BOTH:
        if stayed is None:
            return choice.taking(Verdict(mover.other, "it removed what the other side moved", Ground.REMOVAL))
        if not (node.id or node.content) and stayed.tick != base.tick:
            return choice.disputed(f"{mover} moved a task that {mover.other} ticked where it stood")
    verdict = Verdict(None, "it was moved to another section and edited")
    return choice._replace(ruling=choice.ruling or Ruling(Action.COMBINED, verdict))


def _why_rivals(ours: Node, theirs: Node) -> str | None:
    if ours.identity is Identity.CLAIM:
        return "two worktrees claim it" if ours.title != theirs.title else None
    if ours.kind.has_keys and ours.key and not ours.name and ours.digest != theirs.digest:
        is_same = ours.title and ours.title == theirs.title
        return None if is_same else "the sides gave one id to two different records"
    shorter, longer = sorted((ours.title, theirs.title), key=len)
    if ours.id and shorter and not f"{longer} ".startswith(f"{shorter} "):
        return f"the sides gave one number to two different things: {ours.id}"
    return None


def _builds_on(base: Node, new: Node, context: Context) -> bool:
    """Whether a version recorded progress in the base's work, or wrote beneath it."""
    if new.tick != base.tick or new.children_digest != base.children_digest:
        return True
    is_progress = _terms(new.value, context) == _terms(base.value, context)
    return new.value != base.value and (is_progress or base.columns is not None)


def _has_new_entries(base: Node, new: Node) -> bool:
    old = {child.key if child.id else child.value for child in base.children}
    return any(one.kind.is_entry and (one.key if one.id else one.value) not in old for one in new.children)


def _is_same_row(old: Node, new: Node, context: Context) -> bool:
    if old.title and new.title:
        return _is_filled_in(_terms(old.title, context), _terms(new.title, context))
    if old.identity is Identity.ID and not old.id:
        return True  # Its key columns say what it is about.
    parts = context.format.split(Three(old, new, new))
    policy = context.policy
    for before, after in (
        zip(parts.base[1:], parts.ours[1:], strict=True) if parts and parts.base and parts.ours else ()
    ):
        is_remark = before.name in policy.status_keys or before.name in policy.stamps
        # The first cell with words of its own is the row's subject.
        subject = {term for term in _terms(before.value, context) if term.isalpha()}
        if len(subject) > 1 and not is_remark:
            return _is_filled_in(subject, {term for term in _terms(after.value, context) if term.isalpha()})
    return True


def _is_filled_in(before: set[str], after: set[str]) -> bool:
    """Under one id, the work is the same if its description was a stub, or kept most of its words."""
    return not before or not after or 3 * len(before & after) >= 2 * min(len(before), len(after))


def _terms(text: str, context: Context) -> set[str]:
    if text in context.policy.placeholders:
        return set()
    wording = " ".join(context.progress.wording(text)).casefold()
    return set(re.findall(r"[^\W_]+(?:\.\d+)*[+#]*|[<>=]", wording)) - {"tbd"}
