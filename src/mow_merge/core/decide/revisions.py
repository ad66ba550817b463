"""Both sides added one entry, as after a squash or a cherry-pick, and one of them then revised it.

The base lacks the entry, so its two wordings would pass for two entries, and "is a stub" would stand beside
"calls the API".
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence

from mow_merge.core.decide.context import Context
from mow_merge.core.match.entry import Entry
from mow_merge.core.model.address import shortened
from mow_merge.core.model.choice import Ground, Verdict
from mow_merge.core.model.node import Node, digests, sample
from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Side, Three
from mow_merge.core.text import likeness

Verdicts = Iterator[tuple[Entry, Verdict]]

_RULES = (Rule.THREE_WAY, Rule.APPEND_UNION)
# Shorter texts agree by chance.
_FEWEST_WORDS = 3
# Two authors do not write nearly the same text at this length.
_LONG, _NEARLY_ALL = 12, 0.8
# These name a pull request, a commit, a ticket, a plan or a feature's branch.
_REFERENCE = re.compile(
    r"#\d+|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|\b[A-Za-z]+-\d+\b|\b\d[\d.]*-\w[\w-]*|\b[A-Z][a-z]+ \d[\d.]*\b"
)
# An entry opens with its subject in bold or in code, or with a sentence of its own.
_OPENING = re.compile(r"\*\*.+?\*\*|`[^`]+`(?=:| - )|(?:\S+ ){3,}?\S+[.!?](?= |\n)|(?:\S+ ){3,}\S+(?=\n)")


def revision_verdicts(root: Entry, context: Context) -> dict[Entry, Verdict]:
    """A verdict for each wording that goes. Where nothing shows which is the later, both are in dispute."""
    return dict([*_released(root, context), *_within(root, context)])


def _within(parent: Entry, context: Context) -> Verdicts:
    if parent.lineup is None or not all(parent.versions.sides):
        return
    new = [one for one in parent.children if not one.versions.base and one.scope.rule in _RULES]
    shared = [one for one in new if all(one.versions.sides)]
    overtaken = dict(filter(None, (_of_twins(one, context) for one in shared)))
    yield from overtaken.items()
    entry_of = {node: one for one in parent.children for node in one.versions if node}
    lists: dict[Entry | None, list[Entry]] = {}
    for one in filter(_is_worded, new):
        lead = sample(one.versions).lead
        lists.setdefault(lead and entry_of.get(lead), []).append(one)
    for entries in lists.values():
        is_copied = any(all(one.versions.sides) for one in entries)
        ours, theirs = (_own(entries, side) for side in Side)
        yield from _of_pairs(ours, theirs, context, is_copied=is_copied)
    for child in parent.children:
        yield from () if child in overtaken else _within(child, context)


def _of_twins(entry: Entry, context: Context) -> tuple[Entry, Verdict] | None:
    """An entry with an id or a label is known to be one. History can still say which version is later."""
    node, versions = sample(entry.versions), digests(entry.versions)
    if versions.ours == versions.theirs or not (node.kind.is_entry or node.is_keyed_record):
        return None
    verdict = _by_history(entry.versions.map(lambda one: one or node), context)
    return verdict and (entry, verdict)


def _released(root: Entry, context: Context) -> Verdicts:
    """What one side has put on record must not also wait under an anchor, such as "Unreleased"."""
    policy = context.policy
    if not policy.anchors.patterns:
        return
    waiting, recorded = list[Entry](), list[Entry]()
    for section in root.children:
        entries = (one for one in section.children if not one.versions.base and _is_worded(one))
        is_waiting = policy.is_anchored(sample(section.versions))
        (waiting if is_waiting else recorded).extend(one for one in entries if one.scope.rule in _RULES)
    for side in Side:
        own, others = _own(waiting, side), _own(recorded, side.other)
        said = {_text(sample(one.versions)) for one in others if sample(one.versions).kind.is_entry}
        copies = [one for one in own if _text(sample(one.versions)) in said]
        yield from ((one, Verdict(side.other, "it has released the entry", Ground.FURTHER)) for one in copies)
        rest = [one for one in own if one not in copies]
        pairs = (rest, others) if side is Side.OURS else (others, rest)
        for entry, verdict in _of_pairs(*pairs, context, is_copied=False):
            # A later wording under the anchor must not take the entry out of its release.
            is_open = verdict.side is side
            yield entry, Verdict(None, f"{side} reworded what {side.other} released") if is_open else verdict


def _is_worded(entry: Entry) -> bool:
    node = sample(entry.versions)
    is_text = node.kind.is_entry or (node.kind.is_prose and not node.kind.is_attachment)
    is_free = node.kind.is_rewordable and node.columns is None and entry.scope.keys is None
    return is_text and is_free and not (node.is_placeholder or entry.move)


def _own(entries: Sequence[Entry], side: Side) -> list[Entry]:
    return [one for one in entries if not one.versions.of(side.other)]


def _of_pairs(ours: list[Entry], theirs: list[Entry], context: Context, *, is_copied: bool) -> Verdicts:
    """`is_copied` says that the sides share other new entries here, so that one took them from the other."""
    if not (ours and theirs):
        return
    our_words, their_words = (
        [list[Hashable](likeness.words(_text(sample(one.versions)))) for one in side]
        for side in (ours, theirs)
    )
    paired: set[Entry] = set()
    for pair in ((ours[i], theirs[j]) for i, j in likeness.candidates(our_words, their_words)):
        our_node, their_node = (sample(one.versions) for one in pair)
        nodes = Three(our_node, our_node, their_node)
        if paired.isdisjoint(pair) and (verdict := _verdict(nodes, context, is_copied=is_copied)):
            paired.update(pair)
            goes = (one for one in pair if not (verdict.side and one.versions.of(verdict.side)))
            yield from ((one, verdict) for one in goes)


def _verdict(nodes: Three[Node], context: Context, *, is_copied: bool) -> Verdict | None:
    """None means that they are two entries."""
    ours, theirs = nodes.sides
    texts = nodes.map(_text)
    shorter, longer = sorted(texts.sides, key=len)
    words = sorted((_own_words(text.removeprefix(ours.tag)) for text in texts.sides), key=len)
    if (ours.kind, ours.id, ours.tag) != (theirs.kind, theirs.id, theirs.tag) or shorter == longer:
        return None
    is_alike = likeness.overlap(*map(set, words)) >= likeness.ALIKE
    if (is_alike or words[0][:1] == words[1][:1]) and (verdict := _by_history(nodes, context)):
        return verdict
    if len(words[0]) < _FEWEST_WORDS or not is_alike or _refer_to_two_things(texts):
        return None
    side = Side.OURS if texts.ours == longer else Side.THEIRS
    has_grown = likeness.goes_on(shorter, longer) or longer.startswith(
        (f"{shorter} (", f"{shorter} - ", f"{shorter}（")
    )
    # A task that grew is more work than was ticked.
    if has_grown and (nodes.of(side).tick or not nodes.of(side.other).tick):
        return Verdict(side, "its wording goes on from the other side's", Ground.FURTHER)
    openings = [found and found[0] for found in (_OPENING.match(f"{text}\n") for text in texts.sides)]
    is_near = len(words[0]) >= _LONG and likeness.dice(*map(set, words)) >= _NEARLY_ALL
    if is_copied or has_grown or is_near or (openings[0] and openings[0] == openings[1]):
        return Verdict(None, f'both sides added "{shortened(shorter)}", in different words')
    return None


def _by_history(nodes: Three[Node], context: Context) -> Verdict | None:
    side = context.past().reviser(nodes.map(lambda node: context.format.source([node])))
    return Verdict(side, "history shows that its version is the later", Ground.NEWER) if side else None


def _refer_to_two_things(texts: Three[str]) -> bool:
    ours, theirs = (set(_REFERENCE.findall(text)) for text in texts.sides)
    return bool(ours - theirs and theirs - ours)


def _text(node: Node) -> str:
    """All that it says, but for its own box and a task's running number."""
    own = re.sub(r"^#\d+ ", "", node.value) if node.tick is not None else node.value
    return "\n".join([own, *(one.said for child in node.children for one in child.walk())])


def _own_words(text: str) -> list[str]:
    """Entries of one form share their labels and most of their addresses, so a path counts as one word."""
    text = re.sub(r"(?<!\S)[a-z_]+: |https?://\S+", "", text)
    return likeness.words(re.sub(r"(?<=\w)[/_.-](?=\w)", "", text))
