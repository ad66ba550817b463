"""The three-way merge of one node, for every format and rule."""

from __future__ import annotations

from collections.abc import Callable
from itertools import zip_longest

from mow_merge.core import removal, snapshot
from mow_merge.core.clash import Arbiter, Settlement
from mow_merge.core.decisions import Action, Ledger, Verdict
from mow_merge.core.formats.base import Format
from mow_merge.core.match import match
from mow_merge.core.newer import Referee
from mow_merge.core.policy import Rule
from mow_merge.core.progress import Progress
from mow_merge.core.reuse import is_reused, rivalry, stray_tick
from mow_merge.core.scope import Scope
from mow_merge.core.siblings import Siblings, is_single
from mow_merge.core.tree import (
    Clash,
    Entry,
    Kind,
    Node,
    Side,
    Three,
    children_of,
    choose,
    clashes,
    digests,
    listed,
    sample,
)

_LINES = {Kind.FIELD, Kind.TEXT}  # an edit may turn one into the other


class Engine:
    def __init__(self, format: Format, referee: Referee, ledger: Ledger) -> None:
        self.policy = format.policy
        self.referee = referee
        self.ledger = ledger
        self._format = format
        self._progress = Progress(self.policy)
        self._arbiter = Arbiter(self.policy, referee, self._progress)
        self._may_refuse = self.policy.keeps_a_side

    def merge(self, entry: Entry, outer: Scope) -> list[Node]:
        """What stands for a node in the result: nothing, one version, a conflict, or two versions."""
        forms = entry.map(lambda node: node and node.form)
        side = forms.prevailing()
        if side and (forms.ours == forms.theirs or not self._may_refuse):
            nodes = listed(entry.of(side))
        else:
            nodes = self._by_rule(entry, outer.enter(entry, self.policy))
        return [_spaced(node, entry) for node in nodes]

    def _by_rule(self, entry: Entry, scope: Scope) -> list[Node]:
        side = digests(entry).prevailing()
        is_divisible = _is_divisible(entry)
        if keeper := scope.rule.keeps:
            if not (is_divisible and scope.is_refined(entry, self.policy)):
                return self._apply(entry, scope, Settlement(Verdict(keeper, f"the rule is {scope.rule}")))
            return self._rebuilt(entry, scope, listed(entry.of(keeper)), order_of=keeper)
        if side and not is_divisible:
            return listed(entry.of(side))
        if (
            scope.rule is Rule.MANUAL
            and not side
            and not (is_divisible and scope.is_refined(entry, self.policy))
        ):
            return self._apply(
                entry, scope, Settlement(Verdict(None, "both sides changed it, and it is manual"))
            )
        if is_reused(entry, self._progress):
            self.ledger.explain([entry.base])
            return self._by_rule(entry._replace(base=None), scope)
        if not (entry.ours and entry.theirs):
            return self._edit_against_removal(entry, scope)
        if verdict := rivalry(entry, scope):
            return self._apply(entry, scope, Settlement(verdict))
        if scope.rule is Rule.LAST_WRITE_WINS and snapshot.is_contested(entry, scope, self.policy):
            return self._last_write_wins(entry, scope)
        if not is_divisible:
            return self._apply(entry, scope, self._arbiter.settle(entry, scope))
        return self._rebuilt(entry, scope, self._own_text(entry, scope))

    def _apply(self, entry: Entry, scope: Scope, settlement: Settlement) -> list[Node]:
        verdict, content, action = settlement
        winner = verdict.side or Side.OURS
        if content is None and verdict.side is None:
            return [Clash(entry.map(listed), scope.where, verdict.reason)]
        kept = listed(entry.of(winner))
        if content is not None:
            kept = [self._format.with_content(kept[0], content)]
        self.ledger.explain(entry)
        if digests(entry).of(winner.other) not in (digests(entry).base, digests(entry).of(winner)):
            losers = [winner.other] if verdict.side else list(Side)
            lost = [node for side in losers for node in listed(entry.of(side)) if action is Action.OVERRODE]
            self.ledger.record(scope.where, scope.rule, action, verdict, kept, lost)
        return kept

    def _edit_against_removal(self, entry: Entry, scope: Scope) -> list[Node]:
        node = sample(entry)
        # Half of an archived phase would pass for a live one.
        if node.kind is not Kind.SECTION or (
            scope.rule is Rule.THREE_WAY and (node.rank or not self.policy.progress)
        ):
            return self._keep_or_remove(entry, scope)
        # The heading stays for the sake of what is new beneath it; the rest stays removed.
        assert entry.base
        emptied = entry.base.replace(children=())
        editor = Side.OURS if entry.ours else Side.THEIRS
        kept = self._by_rule(Three(entry.base, entry.ours or emptied, entry.theirs or emptied), scope)
        if not kept[0].children:
            if node.value != emptied.value:
                return self._keep_or_remove(entry.map(lambda version: version and version.bare()), scope)
            self.ledger.explain([emptied])
            return []
        verdict = Verdict(editor, "it wrote in a section that the other side removed")
        self.ledger.record(scope.where, scope.rule, Action.OVERRODE, verdict, [node.bare()])
        self.ledger.explain([emptied])
        return kept

    def _keep_or_remove(self, entry: Entry, scope: Scope) -> list[Node]:
        verdict = removal.decide(entry, scope, self.policy, self._progress, self._arbiter)
        return self._apply(entry, scope, Settlement(verdict))

    def _last_write_wins(self, entry: Entry, scope: Scope) -> list[Node]:
        verdict = self.referee.newer(scope.enclosing)
        winner = verdict.side
        if winner is None or not (_is_divisible(entry) and any(children_of(entry))):
            return self._apply(entry, scope, Settlement(verdict))
        blocks = snapshot.blocks(entry, scope, self.policy)
        self.ledger.explain(node for block in blocks for node in block)
        self.ledger.record(
            scope.where, scope.rule, Action.OVERRODE, verdict, *snapshot.difference(blocks, winner)
        )
        members = {node for block in blocks for node in block}

        def merge_child(child: Entry, scope: Scope) -> list[Node]:
            return listed(child.of(winner)) if members.intersection(child) else self.merge(child, scope)

        return self._rebuilt(entry, scope, self._own_text(entry, scope), merge_child, winner)

    def _rebuilt(
        self,
        entry: Entry,
        scope: Scope,
        heads: list[Node],
        merge_child: Callable[[Entry, Scope], list[Node]] | None = None,
        order_of: Side | None = None,
    ) -> list[Node]:
        """The merged own text, over the merged children."""
        versions = children_of(entry)
        if not any(versions):
            return heads
        if len(heads) > 1:  # free text kept in both versions: each keeps its own children
            self.ledger.explain(entry)
            return [*listed(entry.ours), *listed(entry.theirs)]
        entry_of = match(versions, lambda node: is_single(node, scope, self.policy))
        merged = {
            child: (merge_child or self.merge)(child, scope) for child in dict.fromkeys(entry_of.values())
        }
        children = Siblings(entry, entry_of, merged, scope, self.policy, self._arbiter, self.ledger).arranged(
            order_of
        )

        def over_children(head: Node) -> Node:
            return self._format.tidy(head.replace(children=children, tail=_tail(entry)), scope, self.ledger)

        head = heads[0]
        if isinstance(head, Clash):
            # The lines that all versions share end up outside the markers.
            return [head.map(lambda nodes: [over_children(node) for node in nodes])]
        return [over_children(head)]

    def _own_text(self, entry: Entry, scope: Scope) -> list[Node]:
        """A node's line, apart from its children."""
        values = entry.map(lambda node: node and node.value)
        if values.ours == values.theirs:
            return listed(entry.of(entry.map(lambda node: node and node.text).prevailing() or Side.OURS))
        if side := values.prevailing():
            return listed(entry.of(side))
        parts = self._format.split(entry)
        entry = entry.map(lambda node: node and node.bare())
        if parts is None:
            return self._apply(entry, scope, self._arbiter.settle(entry, scope))
        if verdict := self._arbiter.later_row(parts, scope) or stray_tick(entry, self._progress):
            return self._apply(entry, scope, Settlement(verdict))
        return self._by_part(entry, parts, scope)

    def _by_part(self, entry: Entry, parts: Entry, scope: Scope) -> list[Node]:
        assert entry.ours
        assert entry.theirs
        start = len(self.ledger.decisions)
        base, ours, theirs = children_of(parts)
        triples = zip_longest(base, ours, theirs)
        merged = [node for triple in triples for node in self.merge(Three(*triple), scope)]
        self.ledger.explain(entry)

        def joined(node: Node, side: Side) -> Node:
            return self._format.join(node, sample(parts).replace(children=choose(merged, side)))

        conflicts = list(clashes(merged))
        if not conflicts:
            node = joined(entry.ours, Side.OURS)
            self.ledger.explain([node])
            if len(self.ledger.decisions) == start:
                verdict = Verdict(None, "the sides edited different parts of it")
                self.ledger.record(scope.where, scope.rule, Action.COMBINED, verdict, [node])
            return [node]
        if scope.rule is Rule.APPEND_UNION and all(
            clash.children[0].kind is Kind.PROSE for clash in conflicts
        ):
            del self.ledger.decisions[start:]
            both = [entry.ours, entry.theirs]
            verdict = Verdict(None, "each side worded it differently, so both versions stay")
            self.ledger.record(scope.where, scope.rule, Action.UNITED, verdict, both)
            self.ledger.doubled_keys.add(entry.ours.key)
            return both
        versions = Three(
            listed(entry.base), [joined(entry.ours, Side.OURS)], [joined(entry.theirs, Side.THEIRS)]
        )
        if not entry.base:  # they may be strangers, so neither takes on the other's parts
            del self.ledger.decisions[start:]
            versions = entry.map(listed)
        return [Clash(versions, conflicts[0].where, conflicts[0].reason)]


def _is_divisible(entry: Entry) -> bool:
    """Whether the sides' versions can be merged piece by piece."""
    if not (entry.ours and entry.theirs) or any(node and node.is_atomic for node in entry):
        return False
    return entry.ours.kind is entry.theirs.kind or {entry.ours.kind, entry.theirs.kind} == _LINES


def _tail(entry: Entry) -> str:
    """An empty container's closing bracket is no guide to where a full one's goes."""
    filled = [node for node in entry[1:] if node and node.children]
    return filled[0].tail if len(filled) == 1 else entry.map(lambda node: node.tail if node else "").merged()


def _spaced(node: Node, entry: Entry) -> Node:
    """The node with the gaps of both sides, since either side's neighbour may come to precede it."""
    if not (entry.ours and entry.theirs) or node.gaps == entry.ours.gaps == entry.theirs.gaps:
        return node
    gaps = entry.map(lambda version: version.gaps if version else ())
    return node.replace(
        gaps=tuple(dict([*gaps.theirs, *gaps.ours, *gaps.merged()]).items()) if gaps.merged() else ()
    )
