"""Identity: which node of one version is which node of another."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain

from mow_merge.core.pairing import pair, says_something
from mow_merge.core.tree import Entry, Kind, Node, Three

# Two new tasks that agree this far are one. If the rest clashes, the rule decides.
_TASK_START = 44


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
                if not says_something(node):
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
