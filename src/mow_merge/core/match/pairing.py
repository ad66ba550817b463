"""What became of each node between an old version and a new one."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from mow_merge.core.model.node import Identity, Node
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text import likeness
from mow_merge.core.text.likeness import ALIKE
from mow_merge.core.text.sequence import align

# Comparing all pairs is quadratic, and further on in a stretch the place is no evidence anyway.
_NEAR = 20

Trait = Callable[[Node], Hashable]


def pair(old: Sequence[Node], new: Sequence[Node], policy: FilePolicy) -> dict[Node, Node]:
    """Map old nodes to new ones. A section under an anchor, such as "Unreleased", pairs only with another."""
    if not policy.anchors.patterns:
        return _pair(old, new, policy)
    pairs = {}
    for is_anchored in (True, False):
        olds, news = (
            [one for one in nodes if policy.is_anchored(one) == is_anchored] for nodes in (old, new)
        )
        pairs.update(_pair(olds, news, policy))
    return pairs


def _pair(old: Sequence[Node], new: Sequence[Node], policy: FilePolicy) -> dict[Node, Node]:
    """The surest evidence goes first.

    A pair only says which node an edit belongs to. `decide/sameness.py` asks whether it is the same work.
    """
    pairing = _Pairing(old, new)
    pairing.by_position(lambda node: node.digest ^ node.place ^ hash(node.key))
    pairing.by_unique(lambda node: (node.place, node.digest, node.key))
    pairing.by_unique(lambda node: node.tick is not None and (node.place, node.value))
    if policy.numbered_tasks:
        pairing.by_unique(unnumbered_task)
    # The title goes before the key, since removing one of a series may renumber those after it.
    pairing.by_unique(lambda node: node.title and (node.kind, node.place, node.identity, node.title))
    pairing.by_unique(lambda node: node.key and (node.place, node.key), _may_share_key)
    pairing.by_unique(lambda node: node.key, _may_share_key)
    pairing.by_position(lambda node: id(node) if node.kind.is_divider and node.key else node.digest)
    pairing.by_unique(bare_number)
    pairing.by_repeats(lambda node: node.digest)
    pairing.by_place(lambda old, new: _is_qualified_heading(old, new, policy))
    pairing.by_likeness()
    pairing.by_place(_stands_for)
    pairing.by_opener()
    return pairing.pairs


def unnumbered_task(node: Node) -> Hashable:
    """Removing one task renumbers those after it, so its words say more than a leading `#2`."""
    found = node.tick is not None and re.fullmatch(r"#\d+ (.+)", node.value)
    return found and (node.place, found[1])


def bare_number(node: Node) -> str:
    """The digits of a list's element, which one program writes as a number and another as a string."""
    return node.content if node.kind.is_scalar and not node.key and node.content.isdigit() else ""


def features(node: Node) -> list[Hashable]:
    """What a node is recognised by once it has been edited."""
    if node.kind.is_section:
        return [
            child.key if child.identity is Identity.ID else child.value
            for child in node.children
            if child.value.count(" ") >= 2 and not child.is_placeholder
        ]
    # A tag in brackets is shared by unrelated entries.
    return list(likeness.words(node.value.removeprefix(node.tag)))


class _Pairing:
    def __init__(self, old: Sequence[Node], new: Sequence[Node]) -> None:
        self.pairs: dict[Node, Node] = {}
        self._all_old, self._all_new = old, new
        self._old, self._new = list(old), list(new)  # These are still unpaired.

    def by_position(self, trait: Trait) -> None:
        found = align([trait(node) for node in self._old], [trait(node) for node in self._new])
        self._accept({self._old[i]: self._new[j] for i, j in found})

    def by_unique(self, trait: Trait, allowed: Callable[[Node, Node], bool] = lambda *_: True) -> None:
        """Pair on a trait that no other sibling has, paired or not."""
        if not (self._old and self._new):
            return
        news = {value: node for node in self._new if (value := trait(node))}
        found = {node: news[value] for node in self._old if (value := trait(node)) in news}
        if found:
            in_old, in_new = Counter(map(trait, self._all_old)), Counter(map(trait, self._all_new))
            self._accept(
                {
                    a: b
                    for a, b in found.items()
                    if in_old[trait(a)] == in_new[trait(b)] == 1 and allowed(a, b)
                }
            )

    def by_repeats(self, trait: Trait) -> None:
        """Pair equal nodes in their order; a rule or a closing tag is only known by its place."""
        waiting = defaultdict(list)
        for node in reversed(self._new):
            if not node.kind.is_divider:
                waiting[trait(node)].append(node)
        self._accept({node: waiting[trait(node)].pop() for node in self._old if waiting.get(trait(node))})

    def by_likeness(self) -> None:
        old, new = ([node for node in nodes if node.kind.is_rewordable] for nodes in (self._old, self._new))
        if not (old and new):
            return
        known_by = {node: features(node) for node in (*old, *new)}
        indexed = likeness.candidates([known_by[node] for node in old], [known_by[node] for node in new])
        near = [pair for olds, news in self._stretches() for pair in zip(olds, news, strict=False)]
        scores = {
            (a, b): likeness.overlap(set(known_by[a]), set(known_by[b]))
            for a, b in [*near, *((old[i], new[j]) for i, j in indexed)]
            if a in known_by and b in known_by and _may_be_reworded(a, b)
        }
        found: dict[Node, Node] = {}
        taken = set()
        for a, b in sorted(scores, key=lambda pair: -scores[pair]):
            if scores[a, b] >= ALIKE and a not in found and b not in taken:
                found[a] = b
                taken.add(b)
        self._accept(found)

    def by_place(self, stands_for: Callable[[Node, Node], bool]) -> None:
        """Pair a node with the only one in its place that can stand for it."""
        found = {}
        for olds, news in self._stretches() if self._old and self._new else ():
            olds, news = (
                [node for node in nodes if node.name and not node.kind.is_entry] for nodes in (olds, news)
            )
            options = [(a, b) for a in olds[:_NEAR] for b in news[:_NEAR] if stands_for(a, b)]
            counts = Counter(node for option in options for node in option)
            found.update({a: b for a, b in options if counts[a] == counts[b] == 1})
        self._accept(found)

    def by_opener(self) -> None:
        """A closing tag goes with the tag that it closes."""
        renamed = {old.value: new.value for old, new in self.pairs.items()}
        closers = {node.key: node for node in self._new if node.kind.is_divider and node.key}
        old = (node for node in self._old if node.kind.is_divider)
        self._accept(
            {node: new for node in old if (new := closers.pop(renamed.get(str(node.key), "-"), None))}
        )

    def _stretches(self) -> Iterator[tuple[list[Node], list[Node]]]:
        """The unpaired old and new nodes that follow the same paired node."""
        olds = _runs(self._all_old, self.pairs)
        news = _runs(self._all_new, {node: node for node in self.pairs.values()})
        return ((run, news[anchor]) for anchor, run in olds.items() if anchor in news)

    def _accept(self, found: dict[Node, Node]) -> None:
        if found:
            self.pairs.update(found)
            taken = set(found.values())
            self._old = [node for node in self._old if node not in found]
            self._new = [node for node in self._new if node not in taken]


def _runs(nodes: Sequence[Node], anchors: dict[Node, Node]) -> dict[Node | None, list[Node]]:
    runs = defaultdict(list)
    anchor = None
    for node in nodes:
        if node in anchors:
            anchor = anchors[node]
        else:
            runs[anchor].append(node)
    return runs


def _may_share_key(old: Node, new: Node) -> bool:
    if old.kind.is_divider != new.kind.is_divider:
        return False
    if old.identity is Identity.CLAIM:
        return old.title == new.title
    if old.identity is not Identity.LABEL:
        return True
    if old.columns is not None and not any(map(str.isalpha, old.name)):
        # A running number or a date may have been given to another row since.
        return likeness.text_likeness(_after_first_cell(old), _after_first_cell(new)) >= ALIKE / 2
    a, b = old.lead, new.lead
    # The "Notes" of one sprint are not those of another.
    return not (a and b and a.id and b.id) or a.id == b.id or bool(a.title and a.title == b.title)


def _may_be_reworded(old: Node, new: Node) -> bool:
    if old.kind.family != new.kind.family or old.is_placeholder or new.is_placeholder:
        return False
    if old.columns is not None and old.kind.is_entry:
        is_labelled = Identity.LABEL is old.identity is new.identity
        is_renamed = is_labelled and _after_first_cell(old) == _after_first_cell(new)
        return is_renamed or (
            old.key == new.key and old.identity is not Identity.CLAIM and _may_share_key(old, new)
        )
    return old.key == new.key or not (old.id and new.id)


def is_qualified(old: str, new: str, policy: FilePolicy) -> bool:
    """Whether a name only gained or lost harmless words, as from "Blockers" to "Open Blockers"."""
    a, b = set(likeness.words(old)), set(likeness.words(new))
    return bool(a and b and (a <= b or b <= a)) and not any(word in policy.closing_words for word in a ^ b)


def _is_qualified_heading(old: Node, new: Node, policy: FilePolicy) -> bool:
    are_peers = old.kind.is_section and new.kind is old.kind and old.depth == new.depth
    return are_peers and not (old.id and new.id) and is_qualified(old.name, new.name, policy)


def _stands_for(old: Node, new: Node) -> bool:
    if old.kind is not new.kind:
        return False
    if old.kind.is_section:
        is_alike = not (old.id and new.id) and likeness.text_likeness(old.name, new.name) >= ALIKE
        return old.key == new.key or (old.depth == new.depth and (old.depth == 1 or is_alike))
    return old.kind.is_frame or bool(old.name and old.name == new.name and not old.kind.is_entry)


def _after_first_cell(row: Node) -> str:
    return row.value.partition("|")[2]
