"""Whether two versions are plainly the same work. Only then does a tick, a status or a child carry over."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mow_merge.core.decide.context import Context
from mow_merge.core.match.entry import Entry
from mow_merge.core.match.pairing import unnumbered_task
from mow_merge.core.model.node import Identity, Node, digests
from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.progress import NEGATIONS
from mow_merge.core.text.likeness import ALIKE, text_likeness, words
from mow_merge.core.text.patterns import regex

TWO_RECORDS = "the sides gave one id to two different records"

# An entry such as "`src/api` - The server" is about that folder, whatever it says of it.
_SUBJECT = regex(r"`[^`]+`(?::| -) ")
_SLOT = regex(r"\d|. +(?:\*\*([^*:]+):?\*\*|(given|when|then)\b)")


def why_not_one(entry: Entry, context: Context) -> str | None:
    """Why the versions must not be blended, although they were matched."""
    base, ours, theirs = entry.versions
    assert ours
    assert theirs
    if base is None or is_replaced_by_both(entry, context):
        return _why_rivals(ours, theirs, entry)
    if (ours.said, ours.title) == (theirs.said, theirs.title):
        return None
    for side, own, other in ((Side.OURS, ours, theirs), (Side.THEIRS, theirs, ours)):
        if builds_on(base, other, context) and not is_same_work(base, own, context):
            return f"{side} put something else in the place of what {side.other} worked on"
        is_ticked = (
            own.tick and not (base.tick or other.tick) and any(one.tick is False for one in other.children)
        )
        if has_new_entries(base, other) and (is_ticked or is_closed(base, own, context)):
            return f"{side} closed what {side.other} added to"
    return None


def is_same_work(old: Node, new: Node, context: Context) -> bool:
    if old.title and new.title and not old.kind.is_rewordable:
        return _is_extended(old.title.split(), new.title.split())
    if old.value == new.value or not old.kind.is_rewordable or old.kind.is_frame:
        return True
    if old.columns is not None:
        return _is_same_row(old, new, context)
    is_label = old.key and old.key == new.key and not (old.id or old.kind.is_entry)
    if is_label or (old.title and old.title == new.title):
        return True
    if old.id and old.id == new.id:
        return _is_extended(_description(old, context), _description(new, context))
    if context.policy.numbered_tasks and (task := unnumbered_task(old)) and task == unnumbered_task(new):
        return True
    if old.tick is not None:
        # Without an id, a task that grew is more work than was ticked.
        return words(_without_links(old.value)) == words(_without_links(new.value))
    if (subject := _SUBJECT.match(old.value)) and new.value.startswith(subject[0]):
        return True
    return _is_extended(_terms(old.value, context), _terms(new.value, context))


def is_replaced_by_both(entry: Entry, context: Context) -> bool:
    """Whether the base's work is gone from both sides, although its id lives on."""
    base, *sides = entry.versions
    return bool(base and base.id) and not any(
        base and one and is_same_work(base, one, context) for one in sides
    )


def is_closed(old: Node | None, new: Node, context: Context) -> bool:
    """Whether a heading or a label now says that what stands beneath it is over, or is for one release."""
    if not new.kind.is_rewordable or (new.kind.is_section and new.depth == 1):
        return False

    def is_sign(term: str) -> bool:
        is_release = context.policy.rule.rule is Rule.THREE_WAY and re.match(r"v\d", term)
        return (
            bool(is_release)
            or term == "~~"
            or term in context.policy.closing_words
            or context.progress.is_finished(term)
        )

    def signs(node: Node | None) -> set[str]:
        return set(
            filter(
                is_sign,
                re.findall(r"v\d[\d.]*|[^\W_]+|~~|[^\x00-\x7f]", node.value.casefold() if node else ""),
            )
        )

    return bool(signs(new) - signs(old))


def builds_on(base: Node, new: Node, context: Context) -> bool:
    """Whether a version recorded progress in the base's work, or wrote beneath it."""
    if new.tick != base.tick or new.children_digest != base.children_digest:
        return True
    is_progress = _terms(new.value, context) == _terms(base.value, context)
    return new.value != base.value and (is_progress or base.columns is not None)


def has_new_entries(base: Node, new: Node) -> bool:
    old = {child.key if child.id else child.value for child in base.children}
    return any(one.kind.is_entry and (one.key if one.id else one.value) not in old for one in new.children)


def may_both_stay(texts: Three[str]) -> bool:
    """Whether two rewordings of an entry can stand side by side without repeating or gainsaying each
    other.
    """
    base, ours, theirs = texts.map(lambda text: set(words(text)))
    added = (ours - base, theirs - base)
    if base <= ours & theirs and NEGATIONS & (ours ^ theirs):
        return False
    if not (base and all(added)) or 2 * len(added[0] & added[1]) >= min(map(len, added)):
        return False
    # Each side only added to the entry, or else kept so little of it that it wrote another entry.
    return all(
        base <= side or 3 * len(base & side) < 2 * min(len(base), len(side)) for side in (ours, theirs)
    )


def _why_rivals(ours: Node, theirs: Node, entry: Entry) -> str | None:
    if ours.identity is Identity.CLAIM:
        return "two worktrees claim it" if ours.title != theirs.title else None
    if ours.is_keyed_record and ours.kind.has_keys and ours.digest != theirs.digest:
        is_one = (ours.title and ours.title == theirs.title) or _differ_only_in_snapshots(entry)
        return None if is_one else TWO_RECORDS
    shorter, longer = sorted((ours.title, theirs.title), key=len)
    if ours.id and shorter and not f"{longer} ".startswith(f"{shorter} "):
        return "the sides gave one number to two different things"
    if entry.scope.rule is Rule.APPEND_UNION and ours.kind.is_section and ours.text:
        our_facts, their_facts = (_facts(section, entry) for section in (ours, theirs))
        if any(
            text_likeness(text, their_facts.get(label, text)) < ALIKE for label, text in our_facts.items()
        ):
            return "the sides wrote different records under one heading"
    is_new_section = ours.kind.is_section and not entry.versions.base and entry.scope.rule is Rule.THREE_WAY
    if is_new_section and _slots(ours, theirs) & _slots(theirs, ours):
        return "each side wrote its own version of this section"
    return None


def _slots(section: Node, other: Node) -> set[str]:
    """How the items that `other` lacks begin: with a number, a bold label, or "Given", "When" or "Then".

    If both sides have such an item, each filled in one form in its own way. Plain bullets do not count.
    """
    shared = {node.value for node in other.children}
    items = (node for node in section.children if node.bullet and not node.id and node.value not in shared)
    starts = (_SLOT.match(node.text.lstrip().casefold()) for node in items)
    return {found[1] or found[2] or "numbered" for found in starts if found}


def _differ_only_in_snapshots(entry: Entry) -> bool:
    """Whether every key that differs has its own last-write-wins rule, as a time of creation may have."""
    differing = [one.scope for one in entry.children if len(set(digests(one.versions).sides)) > 1]
    return bool(differing) and all(one.is_own and one.rule is Rule.LAST_WRITE_WINS for one in differing)


def _facts(section: Node, entry: Entry) -> dict[object, str]:
    """The labelled lines that say what a section is about, unlike the fields that a later side may update."""
    lines = (node for node in section.children if node.content and node.key and not node.kind.is_entry)
    is_field = entry.scope.policy.is_field
    return {
        node.key: node.content
        for node in lines
        if node.kind.is_rewordable and not is_field(node.name) and words(node.content)
    }


def _is_same_row(old: Node, new: Node, context: Context) -> bool:
    if old.title and new.title:
        return _is_extended(_terms(old.title, context), _terms(new.title, context))
    if old.identity is Identity.ID and not old.id:
        return True  # Its key columns say what it is about.
    parts, policy = context.format.split(Three(old, new, new)), context.policy
    if not (parts and parts.base and parts.ours):
        return False
    # A running number says nothing about its row, so there even one word is a subject.
    fewest = 1 if old.id and old.identity is Identity.LABEL else 2
    for column, (before, after) in enumerate(zip(parts.base, parts.ours, strict=True)):
        subject, successor = (
            [one for one in _terms(part.value, context) if one.isalpha()] for part in (before, after)
        )
        is_remark = before.name in policy.status_keys or before.name in policy.stamps
        # The first cell with words of its own is the row's subject, and those after it are about that.
        if len(subject) >= fewest and not is_remark and (column or not old.id):
            return _is_extended(subject, successor) if old.identity is Identity.ID else subject == successor
    return bool(old.id) or old.key == new.key


def _is_extended(before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether words were only added, or only taken away, and none of them turns the meaning round."""
    shorter, longer = sorted((before, after), key=len)
    remaining = iter(longer)
    is_negated = bool(shorter) and NEGATIONS & set(shorter) != NEGATIONS & set(longer)
    return all(word in remaining for word in shorter) and not is_negated


def _description(node: Node, context: Context) -> list[str]:
    return _terms(node.value.partition(node.name)[2] if node.kind.is_entry else node.title, context)


def _terms(text: str, context: Context) -> list[str]:
    if text in context.policy.placeholders:
        return []
    wording = " ".join(context.progress.wording(_without_links(text))).casefold()
    return [term for term in re.findall(r"[^\W_]+(?:\.\d+)*[+#]*|[<>=]", wording) if term != "tbd"]


def _without_links(text: str) -> str:
    return re.sub(r"\]\([^()\s]*\)", "]", text)
