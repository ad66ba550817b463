"""Find the nodes that both sides added. Two additions are one only if they are equal or share a name."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain

from mow_merge.core.match.pairing import bare_number, is_qualified
from mow_merge.core.model.node import Identity, Node, Versions
from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.policy.scope import Scope

Pairs = dict[Node, Node]


def with_additions(
    siblings: Three[Sequence[Node]], in_ours: Pairs, in_theirs: Pairs, scope: Scope
) -> dict[Node, Versions]:
    """The versions of every node in three lists of siblings, given what became of the base's."""
    in_ours, in_theirs = (
        _without_shared_additions(in_ours, _unpaired(siblings.theirs, in_theirs), siblings),
        _without_shared_additions(in_theirs, _unpaired(siblings.ours, in_ours), siblings),
    )
    in_ours, in_theirs = (
        _without_narrowed_tables(in_ours, in_theirs, _unpaired(siblings.theirs, in_theirs), scope.policy),
        _without_narrowed_tables(in_theirs, in_ours, _unpaired(siblings.ours, in_ours), scope.policy),
    )
    old = (Three[Node | None](node, in_ours.get(node), in_theirs.get(node)) for node in siblings.base)
    versions_of = {node: versions for versions in old for node in versions if node}
    ours, theirs = _unpaired(siblings.ours, in_ours), _unpaired(siblings.theirs, in_theirs)
    twins = _Twins(versions_of, scope).among(siblings) if ours and theirs else {}
    new: list[Versions] = [
        *(Three(None, node, None) for node in ours),
        *(Three(None, twins.get(node), node) for node in theirs),
    ]
    return versions_of | {node: versions for versions in new for node in versions if node}


def _unpaired(nodes: Sequence[Node], pairs: Pairs) -> list[Node]:
    paired = set(pairs.values())
    return [node for node in nodes if node not in paired]


def _without_shared_additions(
    pairs: Pairs, new_elsewhere: list[Node], siblings: Three[Sequence[Node]]
) -> Pairs:
    """Unpair a node that looked like an edit, if the other side has it as a new node: both added it."""
    if not new_elsewhere:
        return pairs
    rows = defaultdict(list)
    for node in chain(*siblings):
        if node.lead and node.lead.kind.is_frame:
            rows[node.lead].append(node.digest)

    def whole(node: Node) -> Hashable:
        """Tables share headers, so a table is known by its rows too."""
        return node.digest, *rows.get(node, ())

    def is_addition(old: Node, new: Node) -> bool:
        keeps_its_name = new.key and new.key == old.key and not new.kind.is_frame
        return not keeps_its_name and whole(new) in added and whole(new) != whole(old)

    added = set(map(whole, new_elsewhere))
    return {old: new for old, new in pairs.items() if not is_addition(old, new)}


def _without_narrowed_tables(
    pairs: Pairs, elsewhere: Pairs, new_elsewhere: list[Node], policy: FilePolicy
) -> Pairs:
    """A table that lost a column is another table, if the other side's new rows need that column."""
    filled: dict[Node | None, set[str]] = defaultdict(set)
    for row in new_elsewhere:
        cells = zip(row.columns or (), row.value.split("|"), strict=False)
        filled[row.lead].update(column for column, cell in cells if cell.strip("-–— "))

    def is_narrowed(old: Node, new: Node) -> bool:
        needed = filled[elsewhere[old]] if old in elsewhere else set()
        gone = needed.intersection(old.columns or ()).difference(new.columns or ())
        heirs = set(new.columns or ()).difference(old.columns or ())
        return not all(any(is_qualified(column, heir, policy) for heir in heirs) for column in gone)

    return {old: new for old, new in pairs.items() if not (old.kind.is_frame and is_narrowed(old, new))}


class _Twins:
    """Goes through the new nodes in order, since whether two are twins depends on their leads."""

    def __init__(self, old: dict[Node, Versions], scope: Scope) -> None:
        self._old = old
        self._scope = scope
        self._twin: Pairs = {}

    def among(self, siblings: Three[Sequence[Node]]) -> Pairs:
        """Maps their nodes to ours."""
        openers = self._new_openers(siblings.ours) | self._new_openers(siblings.theirs)
        waiting = defaultdict(list)
        for node, traits in reversed(list(self._traits(siblings.ours))):
            for trait in traits:
                waiting[trait].append(node)
        taken = set()
        for node, traits in self._traits(siblings.theirs):
            for trait in traits:
                queue = waiting.get(trait, [])
                while queue and queue[-1] in taken:
                    queue.pop()
                if queue and self._may_share_a_place(queue[-1], node, openers):
                    self._twin[node] = queue.pop()
                    taken.add(self._twin[node])
                    break
        return self._twin

    def _may_share_a_place(self, ours: Node, theirs: Node, openers: Pairs) -> bool:
        """The same words under two holders are two things, unless they carry an id."""
        holders = [self._known_as(node.lead or openers.get(node)) for node in (ours, theirs)]
        is_apart = all(holders) and holders[0] != holders[1]
        return not is_apart or (bool(ours.id) and ours.identity is Identity.ID)

    def _traits(self, siblings: Sequence[Node]) -> Iterator[tuple[Node, list[Hashable]]]:
        """For each new node, the traits that make another new node its twin, surest first."""
        keys = Counter((node.lead, node.key) for node in siblings if node.key)
        everywhere = Counter(node.key for node in siblings if node.key)
        paragraphs = self._new_paragraphs(siblings)
        for previous, node, following in zip(
            [None, *siblings], siblings, [*siblings[1:], None], strict=False
        ):
            if node in self._old:
                continue
            lead = self._known_as(node.lead)
            # A line under a new label or heading is no twin of the same line under a different one.
            group = lead if node.kind.is_attachment or (node.lead and node.lead not in self._old) else None
            same = (node.digest, paragraphs.get(node))
            traits: list[Hashable] = [(lead, same)]
            if node.kind.is_divider and not node.key:
                # All `---` lines look alike, so one is known by its neighbours, such as a new entry below it.
                opened = following if following and following not in self._old else None
                traits = [(same, self._known_as(previous), opened and (opened.key or opened.digest))]
            elif not node.kind.is_section:
                traits.append((group, same, "anywhere"))
            elif everywhere[node.key] == 1 and node.children:
                traits.append((node.key, node.children_digest, "at any level"))
            if bare_number(node) and self._scope.is_set:
                traits.append((node.content, "quoted or not"))
            if node.tick is not None:
                traits.append((group, node.value, "ticked or not"))
            if node.key and keys[node.lead, node.key] == 1 and (name := self._name(node, node in paragraphs)):
                traits.append((lead, name))
                if everywhere[node.key] == 1 and (node.id or not node.kind.is_section):
                    is_work = node.id and node.identity is Identity.ID
                    traits.append((None if is_work else group, name, node.columns, "anywhere"))
            yield node, traits

    def _new_openers(self, siblings: Sequence[Node]) -> Pairs:
        """A task in a new list is known by the new paragraph above it, since "Write tests" says little."""
        openers, opener = {}, None
        for node in siblings:
            if node in self._old or not node.kind.is_entry:
                opener = node if node.kind.is_prose and node not in self._old else None
            elif opener and node.tick is not None and not node.id:
                openers[node] = opener
        return openers

    def _new_paragraphs(self, siblings: Sequence[Node]) -> dict[Node, Hashable]:
        """A line of a new paragraph is known by the whole paragraph: two reports may share their date."""
        paragraphs: list[list[Node]] = []
        labels = Counter(node.key for node in siblings)

        def may_repeat(node: Node) -> bool:
            is_label = node.identity is Identity.LABEL and not self._scope.policy.is_field(node.name)
            return bool(node.content) and is_label and (labels[node.key] > 1 or self._scope.is_set)

        for node in siblings:
            if paragraphs and node.continues_paragraph and not node.kind.is_divider:
                paragraphs[-1].append(node)
            else:
                paragraphs.append([node])
        return {
            node: signature
            for paragraph in paragraphs
            if paragraph[1:] and not paragraph[0].kind.is_entry and self._old.keys().isdisjoint(paragraph)
            for signature in [hash(tuple(node.digest for node in paragraph if may_repeat(node)))]
            for node in paragraph
            if may_repeat(node)
        }

    def _name(self, node: Node, is_in_paragraph: bool) -> Hashable:
        """Two new nodes with this name are one, even if their texts differ. A false value is no name."""
        policy, is_strict = self._scope.policy, self._scope.rule is Rule.THREE_WAY
        if node.kind.is_section or node.identity is Identity.CLAIM:
            return node.key
        if node.columns is not None and node.kind.is_entry:
            return self._name_of_row(node)
        is_reference = node.id is not None and node.id.series in policy.reference_keys
        if node.id:
            # In a collection, "Sprint 4: ask about the fonts" is one note among many.
            is_own = is_strict or (node.identity is Identity.ID and not is_reference)
            return node.key if is_own else (node.key, node.value)
        if node.identity is not Identity.LABEL or node.kind.has_keys or not node.content:
            return node.key
        if node.kind.is_entry:
            is_figure = node.name in policy.stamps or not node.content[0].isalpha()
            is_snapshot = self._scope.rule is not Rule.APPEND_UNION
            return policy.is_field(node.name) and (is_figure or is_snapshot) and node.key
        return (policy.is_field(node.name) or (is_strict and not is_in_paragraph)) and node.key

    def _name_of_row(self, row: Node) -> Hashable:
        policy = self._scope.policy
        if row.identity is not Identity.ID:
            cells = zip(row.columns or (), row.value.split("|"), strict=False)
            return row.columns and tuple(cell for column, cell in cells if column not in policy.status_keys)
        is_reference = row.id is not None and row.id.series in policy.reference_keys
        has_status = any(column in policy.status_keys for column in row.columns or ())
        is_own = (
            row.content
            or row.title
            or has_status
            or (self._scope.rule is Rule.THREE_WAY and not is_reference)
        )
        return is_own and row.key

    def _known_as(self, node: Node | None) -> Hashable:
        return node and (self._old.get(node) or self._twin.get(node, node))
