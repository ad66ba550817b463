"""What became of each node between an old version and a new one."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from mow_merge.core import likeness
from mow_merge.core.likeness import ALIKE
from mow_merge.core.sequence import align
from mow_merge.core.tree import Identity, Kind, Node

# JSON has no free text, so an element that changed is another element unless its id says otherwise.
_REWORDABLE = (Kind.SECTION, Kind.FIELD, Kind.ITEM, Kind.HEADER, Kind.ROW, Kind.TEXT, Kind.BLOCK)

Trait = Callable[[Node], Hashable]


def pair(old: Sequence[Node], new: Sequence[Node]) -> dict[Node, Node]:
    """The surest evidence goes first."""
    pairing = _Pairing(old, new)
    pairing.by_position(lambda node: node.digest ^ node.place)
    pairing.by_unique(lambda node: (node.place, node.digest))
    # Before the key, since removing a phase renumbers those after it.
    pairing.by_unique(lambda node: node.title and (node.kind, node.place, node.identity, node.title))
    pairing.by_unique(lambda node: node.key and (node.place, node.key), _may_share_key)
    pairing.by_unique(lambda node: node.key, _may_share_key)
    pairing.by_position(lambda node: node.digest)
    pairing.by_repeats(lambda node: node.digest)
    pairing.by_likeness()
    pairing.by_elimination()
    return pairing.pairs


class _Pairing:
    def __init__(self, old: Sequence[Node], new: Sequence[Node]) -> None:
        self.pairs: dict[Node, Node] = {}
        self._all_old, self._all_new = old, new
        self._old, self._new = list(old), list(new)  # still unpaired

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
            if says_something(node):
                waiting[trait(node)].append(node)
        self._accept({node: waiting[trait(node)].pop() for node in self._old if waiting.get(trait(node))})

    def by_likeness(self) -> None:
        old, new = ([node for node in nodes if node.kind in _REWORDABLE] for nodes in (self._old, self._new))
        if not (old and new):
            return
        features = {node: likeness.features(node) for node in (*old, *new)}
        indexed = likeness.candidates([features[node] for node in old], [features[node] for node in new])
        near = [pair for olds, news in self._stretches() for pair in zip(olds, news, strict=False)]
        scores = {
            (a, b): likeness.overlap(set(features[a]), set(features[b]))
            for a, b in [*near, *((old[i], new[j]) for i, j in indexed)]
            if a in features and b in features and _may_be_reworded(a, b)
        }
        found: dict[Node, Node] = {}
        taken = set()
        for a, b in sorted(scores, key=lambda pair: -scores[pair]):
            if scores[a, b] >= ALIKE and a not in found and b not in taken:
                found[a] = b
                taken.add(b)
        self._accept(found)

    def by_elimination(self) -> None:
        """Pair what stands in another's place, where that alone is evidence enough."""
        found = {}
        for olds, news in self._stretches() if self._old and self._new else ():
            for kind in (Kind.SECTION, Kind.HEADER, Kind.FIELD):
                old, new = ([node for node in nodes if node.kind is kind] for nodes in (olds, news))
                if len(old) == len(new):
                    found.update({a: b for a, b in zip(old, new, strict=True) if _stands_for(a, b)})
        self._accept(found)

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


def says_something(node: Node) -> bool:
    return node.kind is not Kind.BLOCK or len(likeness.words(node.value)) > 1


def _may_share_key(old: Node, new: Node) -> bool:
    if old.identity is Identity.CLAIM:
        return old.title == new.title
    if old.kind is Kind.ROW and old.identity is Identity.LABEL and not any(map(str.isalpha, old.key)):
        # A running number or a date may have been given to another row since.
        rest = (node.value.partition("|")[2] for node in (old, new))
        return likeness.text_likeness(*rest) >= ALIKE / 2
    a, b = old.lead, new.lead
    if old.identity is Identity.LABEL and a and b and a.rank and b.rank:
        return a.key == b.key or bool(a.title and a.title == b.title)  # "Notes" of another phase
    return True


def _may_be_reworded(old: Node, new: Node) -> bool:
    if old.kind is not new.kind:
        return {old.kind, new.kind} == {Kind.FIELD, Kind.TEXT}
    if old.kind is Kind.ROW:
        rests = {node.value.partition("|")[2] for node in (old, new)}
        renamed = len(rests) == 1 and Identity.LABEL is old.identity is new.identity
        return renamed or (old.key == new.key and old.identity is not Identity.CLAIM)
    return old.key == new.key or not (old.rank and new.rank)


def _stands_for(old: Node, new: Node) -> bool:
    if old.kind is Kind.HEADER or old.key.removesuffix(":") == new.key.removesuffix(":"):
        return True
    if old.kind is Kind.FIELD or old.depth != new.depth or (old.rank and new.rank):
        return False
    a, b = set(likeness.words(old.name)), set(likeness.words(new.name))
    is_title = old.depth == 1
    return is_title or bool(a and b and (a <= b or b <= a))
