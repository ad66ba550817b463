"""Put merged siblings into one list, and mend what only shows between neighbours."""

from __future__ import annotations

from collections.abc import Sequence

from mow_merge.core.clash import Arbiter
from mow_merge.core.decisions import Action, Ledger, Verdict
from mow_merge.core.likeness import ALIKE, text_likeness
from mow_merge.core.order import arrange, interleave
from mow_merge.core.policy import FilePolicy, Rule
from mow_merge.core.scope import Scope
from mow_merge.core.tree import Clash, Entry, Identity, Kind, Node, Side, Three, children_of, sample

_PROSE = (Kind.TEXT, Kind.BLOCK)


def is_single(node: Node, scope: Scope, policy: FilePolicy) -> bool:
    """Whether two new nodes with this node's key are one node, rather than two entries of a list."""
    if node.kind is Kind.SECTION or node.name in policy.fields or node.name in policy.stamps:
        return True
    if scope.rule is not Rule.THREE_WAY and node.kind is Kind.ROW and node.rank:
        return node.identity is Identity.ID and node.rank[0] in ("phase", "plan")  # else a running number
    if node.identity is Identity.LABEL:
        return scope.rule is Rule.THREE_WAY and (
            node.kind is Kind.FIELD or (node.kind is Kind.ITEM and bool(node.rank))
        )
    return not (node.kind is Kind.OBJECT and scope.is_set(policy))


class Siblings:
    def __init__(
        self,
        parent: Entry,
        entry_of: dict[Node, Entry],
        merged: dict[Entry, list[Node]],
        scope: Scope,
        policy: FilePolicy,
        arbiter: Arbiter,
        ledger: Ledger,
    ) -> None:
        self._parent = parent
        self._entry_of = entry_of
        self._merged = merged
        self._scope = scope
        self._arbiter = arbiter
        self._ledger = ledger
        self._has_rivals = scope.rule is Rule.THREE_WAY and not scope.is_set(policy)

    def arranged(self, order_of: Side | None) -> list[Node]:
        self._drop_emptied_tables()
        self._adopt_orphans()
        self._note_additions()
        versions = children_of(self._parent).map(lambda nodes: [self._entry_of[node] for node in nodes])
        nodes: list[Node] = []
        for runs, shared in arrange(versions, order_of):
            following = self._merged[shared] if shared else []
            if runs.ours or runs.theirs:
                nodes += self._stretch(
                    runs, nodes[-1] if nodes else None, following[0] if following else None
                )
            nodes += following
        return self._without_placeholders(nodes)

    def _stretch(
        self, runs: Three[Sequence[Entry]], previous: Node | None, following: Node | None
    ) -> list[Node]:
        ours, theirs = ([node for entry in runs.of(side) for node in self._merged[entry]] for side in Side)
        rivals = self._rivals(runs) if self._has_rivals and ours and theirs else None
        if rivals is None:
            return interleave(ours, theirs, previous, following)
        (o, o_end), (t, t_end) = _span(ours, rivals.ours), _span(theirs, rivals.theirs)
        versions = Three(rivals.base, ours[o:o_end], theirs[t:t_end])
        return [
            *interleave(ours[:o], theirs[:t], previous, ours[o]),
            *self._settled(versions),
            *interleave(ours[o_end:], theirs[t_end:], ours[o_end - 1], following),
        ]

    def _rivals(self, runs: Three[Sequence[Entry]]) -> Three[list[Node]] | None:
        """New nodes that compete for one place: they replace the same text, or say much the same."""
        replaced = [entry.base for entry in runs.base if entry.base and not (entry.ours or entry.theirs)]
        ours, theirs = (
            [
                node
                for entry in runs.of(side)
                if not entry.base
                for node in self._merged[entry]
                if _may_rival(node)
            ]
            for side in Side
        )
        kinds = {_family(node) for node in replaced if _may_rival(node)}
        prose = [" ".join(node.value for node in nodes if node.kind in _PROSE) for nodes in (ours, theirs)]
        is_first_draft = not self._parent.base or any(node.is_placeholder for node in replaced)
        if is_first_draft or text_likeness(*prose) >= ALIKE:
            kinds.add(Kind.TEXT)
        kinds &= set(map(_family, ours)) & set(map(_family, theirs))
        rivals = Three(replaced, ours, theirs).map(
            lambda nodes: [node for node in nodes if _family(node) in kinds]
        )
        return rivals if kinds else None

    def _settled(self, versions: Three[list[Node]]) -> list[Node]:
        scope = self._scope
        verdict = self._arbiter.by_rule(sample(self._parent), scope)
        if verdict.side is None:
            return [Clash(versions, scope.where, "each side wrote its own text in one place")]
        kept = versions.of(verdict.side)
        self._ledger.record(
            scope.where, scope.rule, Action.OVERRODE, verdict, kept, versions.of(verdict.side.other)
        )
        return kept

    def _drop_emptied_tables(self) -> None:
        """A new header means nothing without its rows, which the other side removed."""
        has_rows: dict[Entry, bool] = {}
        for node, entry in self._entry_of.items():
            header = self._entry_of.get(node.lead) if node.kind is Kind.ROW and node.lead else None
            if header and not header.base:
                has_rows[header] = has_rows.get(header, False) or bool(self._merged[entry])
        for header in has_rows:
            if not has_rows[header]:
                self._ledger.explain(self._merged[header])
                self._merged[header] = []

    def _adopt_orphans(self) -> None:
        """A new row or sub-section means nothing without the header that the other side removed."""
        for entry in [
            entry for entry, nodes in self._merged.items() if nodes and not (entry.ours and entry.theirs)
        ]:
            side = Side.OURS if entry.ours else Side.THEIRS
            while (lead := sample(entry).lead) and lead.kind in (Kind.SECTION, Kind.HEADER):
                lead_entry = self._entry_of.get(lead)
                if lead_entry is None or lead_entry.of(side.other):
                    break
                if not self._merged[lead_entry]:
                    self._merged[lead_entry] = [lead.bare()]
                    verdict = Verdict(side, "it added beneath a heading that the other side removed")
                    self._ledger.record(
                        self._scope.where, self._scope.rule, Action.OVERRODE, verdict, [lead.bare()]
                    )
                entry = lead_entry

    def _without_placeholders(self, nodes: list[Node]) -> list[Node]:
        if not any(node.is_placeholder for node in nodes):
            return nodes
        entries = {node: entry for entry, merged in self._merged.items() for node in merged}

        def displaces(real: Node, placeholder: Node) -> bool:
            if real.is_placeholder or real not in entries or all(entries[real]) or real.kind is Kind.FIELD:
                return False
            is_own_pair = [bool(node) for node in entries[real]] == [
                bool(node) for node in entries[placeholder]
            ]
            return not is_own_pair and (real.kind is Kind.ROW) == (placeholder.kind is Kind.ROW)

        displaced = [
            node
            for index, node in enumerate(nodes)
            if node.is_placeholder
            and not node.children
            and any(displaces(neighbour, node) for neighbour in nodes[max(index - 1, 0) : index + 2])
        ]
        self._ledger.explain(displaced)
        return [node for node in nodes if node not in displaced]

    def _note_additions(self) -> None:
        new = [entry for entry, nodes in self._merged.items() if nodes and not entry.base]
        ours, theirs = (sum(not entry.of(side.other) for entry in new) for side in Side)
        if ours and theirs:
            reason = f"kept {ours} new from ours and {theirs} from theirs"
            self._ledger.note(self._scope.where, self._scope.rule, Action.UNITED, reason)


def _may_rival(node: Node) -> bool:
    is_record = node.kind is Kind.RECORD or node.identity in (Identity.ID, Identity.CLAIM) or node.rank
    return not (is_record or node.is_placeholder or node.value == "---")


def _family(node: Node) -> Kind:
    return Kind.TEXT if node.kind in _PROSE else node.kind


def _span(nodes: list[Node], members: list[Node]) -> tuple[int, int]:
    return nodes.index(members[0]), nodes.index(members[-1]) + 1
