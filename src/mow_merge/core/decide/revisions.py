"""Both sides added one entry, as after a squash or a cherry-pick, and one of them then revised it.

The base lacks the entry, so its two wordings would pass for two entries, and "is a stub" would stand beside
"calls the API".
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import product

from mow_merge.core.decide.history import EntryHistory
from mow_merge.core.decide.wordings import verdict_of_words, wording
from mow_merge.core.match.entry import Entry
from mow_merge.core.model.address import shortened
from mow_merge.core.model.choice import Ground, Verdict
from mow_merge.core.model.node import Node, digests, sample
from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Side
from mow_merge.core.text.likeness import candidates, words

Verdicts = Iterator[tuple[Entry, Verdict]]
# Each of these entries, with one side's version of it.
Written = dict[Entry, Node]

_RULES = (Rule.THREE_WAY, Rule.APPEND_UNION)
# Trying all pairs is quadratic.
_LATEST = 10


def revision_verdicts(root: Entry, history: EntryHistory) -> dict[Entry, Verdict]:
    """A verdict for each wording that goes. Where nothing shows which is the later, both are in dispute."""
    return dict([*_released(root, history), *_within(root, history)])


def _within(parent: Entry, history: EntryHistory) -> Verdicts:
    if parent.lineup is None or not all(parent.versions.sides):
        return
    entry_of = {node: one for one in parent.children for node in one.versions if node}
    lists: dict[Entry | None, list[Entry]] = defaultdict(list)
    for child in parent.children:
        if verdict := _of_one_entry(child, history):
            yield child, verdict
            continue
        yield from _within(child, history)
        if _is_worded(child):
            lead = sample(child.versions).lead
            lists[entry_of.get(lead) if lead else None].append(child)
    for entries in lists.values():
        is_copied = any(all(one.versions.sides) and not one.versions.base for one in entries)
        ours, theirs = (_written(entries, side) for side in Side)
        yield from _of_pairs(ours, theirs, history, is_copied=is_copied)


def _of_one_entry(entry: Entry, history: EntryHistory) -> Verdict | None:
    """Its versions were matched, by an id or by their likeness. History may still say which is the later."""
    _, ours, theirs = entry.versions
    if not (ours and theirs and entry.scope.rule in _RULES) or digests(entry.versions).prevailing():
        return None
    # A log's records have their true base already.
    is_followed = (ours.kind.is_entry or ours.is_keyed_record) and not ours.kind.is_record
    verdict = history.verdict(ours, theirs) if is_followed else None
    return verdict if verdict and verdict.side else None


def _released(root: Entry, history: EntryHistory) -> Verdicts:
    """What one side has put on record must not also wait under an anchor, such as "Unreleased"."""
    policy = root.scope.policy
    waiting, recorded = (defaultdict[str, list[Entry]](list) for _ in range(2))
    for section in root.children if policy.anchors.patterns else ():
        heading = sample(section.versions)
        # "Deprecated" in one release and "Removed" in the next may well list the same thing.
        kind = str(heading.key) if heading.lead else ""
        new = (one for one in section.children if not one.versions.base and _is_worded(one))
        (waiting if policy.is_anchored(heading) else recorded)[kind].extend(new)
    for kind, entries in waiting.items():
        others = (
            recorded[kind] + recorded[""] if kind else [one for some in recorded.values() for one in some]
        )
        for side in Side:
            yield from _still_waiting(_written(entries, side), _written(others, side.other), side, history)


def _still_waiting(own: Written, released: Written, side: Side, history: EntryHistory) -> Verdicts:
    said = set(map(wording, released.values()))
    copies = {entry for entry, node in own.items() if wording(node) in said}
    yield from ((one, Verdict(side.other, "it has released the entry", Ground.FURTHER)) for one in copies)
    rest = {entry: node for entry, node in own.items() if entry not in copies}
    ours, theirs = (rest, released) if side is Side.OURS else (released, rest)
    for entry, verdict in _of_pairs(ours, theirs, history, is_copied=bool(copies)):
        # A later wording under the anchor must not take the entry out of its release.
        is_open = verdict.side is side
        yield entry, Verdict(None, f"{side} reworded what {side.other} released") if is_open else verdict


def _is_worded(entry: Entry) -> bool:
    node = sample(entry.versions)
    is_text = node.kind.is_entry or (node.kind.is_prose and not node.kind.is_attachment)
    is_free = node.kind.is_rewordable and node.columns is None and entry.scope.keys is None
    return is_text and is_free and entry.scope.rule in _RULES and not (node.is_placeholder or entry.move)


def _written(entries: Iterable[Entry], side: Side) -> Written:
    """The entries that a side added or changed, and that the other side lacks."""
    return {
        entry: node
        for entry in entries
        if (node := entry.versions.of(side)) and not entry.versions.of(side.other)
        if node.digest != digests(entry.versions).base
    }


def _of_pairs(ours: Written, theirs: Written, history: EntryHistory, *, is_copied: bool) -> Verdicts:
    paired: set[Entry] = set()
    for pair in _possible_pairs(ours, theirs) if ours and theirs else ():
        our_node, their_node = ours[pair[0]], theirs[pair[1]]
        if not paired.isdisjoint(pair) or our_node.kind != their_node.kind:
            continue
        verdict = history.verdict(our_node, their_node)
        if verdict is None and not any(one.versions.base for one in pair):
            verdict = verdict_of_words(our_node, their_node, pair[0].scope.policy, is_copied=is_copied)
        if verdict is None:
            continue
        paired.update(pair)
        if verdict.side:
            yield pair[verdict.side is Side.OURS], verdict
        else:
            reason = (
                f'both sides added "{shortened(min(our_node.value, their_node.value))}", in different words'
            )
            yield from ((one, Verdict(None, reason)) for one in pair)


def _possible_pairs(ours: Written, theirs: Written) -> list[tuple[Entry, Entry]]:
    """Those that share words go first. History may also link two that share none."""
    our_words, their_words = (
        [list[Hashable](words(wording(node))) for node in side.values()] for side in (ours, theirs)
    )
    our_entries, their_entries = list(ours), list(theirs)
    alike = ((our_entries[i], their_entries[j]) for i, j in candidates(our_words, their_words))
    return list(dict.fromkeys([*alike, *product(our_entries[-_LATEST:], their_entries[-_LATEST:])]))
