"""What their words alone say about two new entries: whether they are one, and which wording stands."""

from __future__ import annotations

import re

from mow_merge.core.model.choice import Ground, Verdict
from mow_merge.core.model.node import Node
from mow_merge.core.model.three import Side
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.likeness import ALIKE, dice, goes_on, overlap, words
from mow_merge.core.text.patterns import regex

_UNKNOWN = Verdict(None, "")
# Shorter texts agree by chance.
FEWEST_WORDS = 3
# Two authors do not write nearly the same text at this length.
_LONG, _NEARLY_ALL = 12, 0.8
# These name a pull request, a commit, a ticket, a plan or a feature's branch.
_REFERENCE = r"#\d+|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|\b[a-z]+-\d+\b|\b\d[\d.]*-\d[\d-]*|\b0\d+-[\w-]+"
# An entry is known by its headline or its path. A mere scope, such as "**cli:**", is shared.
_SUBJECT = regex(r"\*\*(?:[^*\s]+ ){2,}[^*]*[^*:]\*\*(?!:)|`[^`\s]*/[^`\s]*` - ")
_FIRST_SENTENCE = regex(r"(?:\S+ ){3,}?\S+(?:[.!?](?= )|(?=\n))")


def verdict_of_words(ours: Node, theirs: Node, policy: FilePolicy, *, is_copied: bool) -> Verdict | None:
    """None means two entries. `is_copied` says that the sides are known to share other new work here."""
    texts = wording(ours), wording(theirs)
    shorter, longer = sorted(texts, key=len)
    is_tagged_apart = bool(ours.tag and theirs.tag) and ours.tag != theirs.tag
    if ours.id != theirs.id or is_tagged_apart or shorter == longer:
        return None
    our_marks, their_marks = (_references(text, policy) for text in texts)
    share_a_request = any(mark.startswith("#") for mark in our_marks & their_marks)
    if our_marks - their_marks and their_marks - our_marks and not share_a_request:
        return None
    few, many = sorted(map(_own_words, (shorter, longer)), key=len)
    has_one_number = ours.value.startswith("#") and ours.value.split()[0] == theirs.value.split()[0]
    if len(few) + has_one_number < FEWEST_WORDS:
        return None
    if _has_grown(shorter, longer):
        side, kept, lost = (Side.OURS, ours, theirs) if texts[0] == longer else (Side.THEIRS, theirs, ours)
        # A task that grew is more work than was ticked, and one with a remark in brackets may be a part.
        is_safe = kept.tick == lost.tick or (kept.tick and not longer.startswith(f"{shorter} ("))
        return Verdict(side, "its wording goes on from the other's", Ground.FURTHER) if is_safe else _UNKNOWN
    is_one = (
        _open_alike(_SUBJECT, texts)
        or (overlap(set(few), set(many)) >= ALIKE and _open_alike(_FIRST_SENTENCE, texts))
        or (len(set(few)) >= _LONG and dice(set(few), set(many)) >= _NEARLY_ALL)
        or ((is_copied or share_a_request) and overlap(_telling(few), _telling(many)) >= ALIKE)
        or f"~~{shorter}~~" in longer
        or (not (ours.children or theirs.children) and _is_expanded(few, many, policy))
    )
    return _UNKNOWN if is_one else None


def wording(node: Node) -> str:
    """All that it says, but for its own box and a task's running number."""
    own = re.sub(r"^#\d+ ", "", node.value) if node.tick is not None else node.value
    return "\n".join([own, *(one.said for child in node.children for one in child.walk())])


def _has_grown(shorter: str, longer: str) -> bool:
    stem = shorter.removesuffix(".")
    return (
        goes_on(shorter, longer)
        or longer == f"{stem}."
        or longer.startswith((f"{stem} (", f"{stem} - ", f"{stem}（"))
    )


def _is_expanded(few: list[str], many: list[str], policy: FilePolicy) -> bool:
    """Whether the one is the other with words put in, or marked as resolved.

    More words at its end make other work, as in "Test the export" and "Test the export retries".
    """
    remaining = iter(many)
    if not all(word in remaining for word in few):
        return False
    is_marked = any(word in policy.closing_words for word in {*many} - {*few})
    return is_marked or (FEWEST_WORDS < len(few) < len(many) <= 2 * len(few) and few[-1] == many[-1])


def _open_alike(opening: re.Pattern[str], texts: tuple[str, str]) -> bool:
    ours, theirs = (opening.match(f"{text}\n".removeprefix("~~")) for text in texts)
    return bool(ours and theirs and ours[0] == theirs[0])


def _references(text: str, policy: FilePolicy) -> set[str]:
    numbered = "".join(rf"|\b{re.escape(name)} \d[\d.]*\b" for name in policy.reference_keys)
    return set(re.findall(_REFERENCE + numbered, text.lower()))


def _own_words(text: str) -> list[str]:
    """Entries of one form share their labels and most of their addresses, so a path counts as one word."""
    text = re.sub(r"(?<!\S)[a-z_]+: |https?://\S+", "", text)
    return words(re.sub(r"(?<=\w)[/_.-](?=\w)", "", text))


def _telling(found: list[str]) -> set[str]:
    """Short words, such as "fix" and "the", stand in any entry."""
    return {word for word in found if len(word) > 3 or not word.isascii()}
