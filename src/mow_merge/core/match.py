"""Identity: which node of one version is which node of another."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain

from mow_merge.core import likeness
from mow_merge.core.likeness import ALIKE
from mow_merge.core.sequence import align
from mow_merge.core.tree import Entry, Identity, Kind, Node, Three

# JSON has no free text, so an element that changed is another element unless its id says otherwise.
_REWORDABLE = (Kind.SECTION, Kind.FIELD, Kind.ITEM, Kind.HEADER, Kind.ROW, Kind.TEXT, Kind.BLOCK)

# Two new tasks that agree this far are one. If the rest clashes, the rule decides.
_TASK_START = 44

Trait = Callable[[Node], Hashable]


def match(versions: Three[Sequence[Node]], is_single: Callable[[Node], bool]) -> dict[Node, Entry]:
    """The entry of every node in three lists of siblings.

    `is_single` says whether two new nodes with that node's key are one node.
    """
    in_ours, in_theirs = pair(versions.base, versions.ours), pair(versions.base, versions.theirs)
    in_ours, in_theirs = (
        _without_shared_additions(in_ours, _new(versions.theirs, in_theirs), versions),
        _without_shared_additions(in_theirs, _new(versions.ours, in_ours), versions),
    )
    entries = [Three[Node | None](node, in_ours.get(node), in_theirs.get(node)) for node in versions.base]
    entry_of = {node: entry for entry in entries for node in entry if node}
    _Additions(versions, entry_of, is_single).match()
    return entry_of


def _new(nodes: Sequence[Node], pairs: dict[Node, Node]) -> list[Node]:
    paired = set(pairs.values())
    return [node for node in nodes if node not in paired]


def _without_shared_additions(
    pairs: dict[Node, Node], new_elsewhere: list[Node], versions: Three[Sequence[Node]]
) -> dict[Node, Node]:
    """A seeming edit that the other side has as a new node is one addition, made by both."""
    if not new_elsewhere:
        return pairs
    rows = defaultdict(list)
    for node in chain(*versions):
        if node.kind is Kind.ROW:
            rows[node.lead].append(node.digest)

    def whole(node: Node) -> Hashable:  # tables share headers, so a table is known by its rows too
        return node.digest, *rows.get(node, ())

    def is_addition(old: Node, new: Node) -> bool:
        keeps_its_name = new.key and new.key == old.key and new.kind is not Kind.HEADER
        return not keeps_its_name and whole(new) in added and whole(new) != whole(old)

    added = set(map(whole, new_elsewhere))
    return {old: new for old, new in pairs.items() if not is_addition(old, new)}


def pair(old: Sequence[Node], new: Sequence[Node]) -> dict[Node, Node]:
    """What became of each old node, by the surest evidence first."""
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
            if _says_something(node):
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


def _says_something(node: Node) -> bool:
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


class _Additions:
    """Matches the nodes that both sides added. In order, since that depends on their leads."""

    def __init__(
        self, versions: Three[Sequence[Node]], entry_of: dict[Node, Entry], is_single: Callable[[Node], bool]
    ) -> None:
        self._versions = versions
        self._entry_of = entry_of
        self._is_single = is_single
        self._ours = [node for node in versions.ours if node not in entry_of]
        self._theirs = [node for node in versions.theirs if node not in entry_of]
        self._twin: dict[Node, Node] = {}  # from theirs to ours

    def match(self) -> None:
        if self._ours and self._theirs:
            self._find_twins()
        for theirs, ours in self._twin.items():
            self._entry_of[ours] = self._entry_of[theirs] = Three(None, ours, theirs)
        for node in self._ours:
            self._entry_of.setdefault(node, Three(None, node, None))
        for node in self._theirs:
            self._entry_of.setdefault(node, Three(None, None, node))

    def _find_twins(self) -> None:
        waiting = defaultdict(list)
        for node, traits in reversed(list(self._traits(self._versions.ours))):
            for trait in traits:
                waiting[trait].append(node)
        taken = set()
        for node, traits in self._traits(self._versions.theirs):
            for trait in traits:
                queue = waiting.get(trait, [])
                while queue and queue[-1] in taken:
                    queue.pop()
                if queue:
                    self._twin[node] = queue.pop()
                    taken.add(self._twin[node])
                    break

    def _traits(self, siblings: Sequence[Node]) -> Iterator[tuple[Node, list[Hashable]]]:
        """For each new node, the traits that make another new node its twin, surest first."""
        keys = Counter((node.lead, node.key) for node in siblings if node.key)
        everywhere = Counter(node.key for node in siblings if node.key)
        paragraphs = defaultdict(list)
        for node in siblings:
            if node.lead and node.lead.kind is Kind.FIELD and node.lead.content:
                paragraphs[node.lead].append(node.digest)
        previous = None
        for node in siblings:
            if node not in self._entry_of:
                lead = self._known_as(node.lead)
                # What a new lead introduces is its own: the same line under another lead is no twin.
                group = lead if node.lead and node.lead not in self._entry_of else None
                same = (node.digest, *paragraphs.get(node, ()))
                traits: list[Hashable] = [(lead, same)]
                if not _says_something(node):
                    traits = [(lead, same, self._known_as(previous))]
                elif node.kind is not Kind.SECTION:
                    traits.append((group, same, "anywhere"))
                elif everywhere[node.key] == 1 and node.children:  # at another level, on one side
                    traits.append((node.key, *(child.digest for child in node.children)))
                if node.value.startswith(("[ ] ", "[x] ")):
                    traits.append((group, node.value[4:_TASK_START], "ticked or not"))
                if node.key and keys[node.lead, node.key] == 1 and self._is_single(node):
                    traits.append((lead, node.key))
                    if everywhere[node.key] == 1 and (node.rank or node.kind is not Kind.SECTION):
                        columns = node.layout if node.kind is Kind.ROW else None
                        traits.append((None if node.rank else group, node.key, columns, "anywhere"))
                yield node, traits
            previous = node

    def _known_as(self, node: Node | None) -> Hashable:
        return node and (self._entry_of.get(node) or self._twin.get(node, node))
