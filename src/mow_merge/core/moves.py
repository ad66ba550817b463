"""Follow an item that one side moved to another section, if the other side touched it too.

This runs before the merge. It merges such an item where it now stands and takes it out of the other
versions, so that the merge sees only an addition.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import cache

from mow_merge.core.decisions import Action, Verdict
from mow_merge.core.engine import Engine
from mow_merge.core.pairing import pair
from mow_merge.core.policy import FilePolicy, Rule
from mow_merge.core.scope import FRONT_MATTER, Scope
from mow_merge.core.tree import Clash, Entry, Identity, Kind, Node, Side, Three, listed

_MOVABLE = (Kind.FIELD, Kind.ITEM, Kind.ROW, Kind.TEXT)

_Place = tuple[Node, Node]  # a section and a node in it


def follow_moves(documents: Three[Node], engine: Engine) -> Three[Node]:
    if not any(node.kind is Kind.SECTION for node in documents.base.children[:1]):
        return documents
    return _Moves(documents, engine).followed()


class _Moves:
    def __init__(self, documents: Three[Node], engine: Engine) -> None:
        self._documents = documents
        self._engine = engine
        self._sections = {side: pair(documents.base.children, documents.of(side).children) for side in Side}
        self._children = cache(lambda old, new: pair(old.children, new.children))
        self._replaced: dict[Node | None, list[Node]] = {}

    def followed(self) -> Three[Node]:
        index = self._documents.map(lambda document: _index(document, self._engine.policy))
        for trait, old in index.base.items():
            moved = {
                side: new
                for side in Side
                if old and (new := index.of(side).get(trait)) and self._left(old, new, side)
            }
            if old and moved:
                self._follow(old, moved)
        return self._documents.map(self._edited) if self._replaced else self._documents

    def _left(self, old: _Place, new: _Place, side: Side) -> bool:
        return self._sections[side].get(old[0]) is not new[0] and self._in_place(old, side) is None

    def _in_place(self, old: _Place, side: Side) -> Node | None:
        section = self._sections[side].get(old[0])
        return section and self._children(old[0], section).get(old[1])

    def _follow(self, old: _Place, moved: dict[Side, _Place]) -> None:
        mover = next(iter(moved))
        scopes = [self._scope(place[0]) for place in (old, *moved.values())]
        if any(scope.rule not in (Rule.THREE_WAY, Rule.APPEND_UNION) for scope in scopes):
            return
        entry: Entry = Three(
            old[1], *(moved[side][1] if side in moved else self._in_place(old, side) for side in Side)
        )
        other = entry.of(mover.other)
        if len(moved) == 1 and other and other.digest == old[1].digest:
            return  # a removal here and an addition there come to the same
        scope = scopes[1]
        if len({place[0].key for place in moved.values()}) > 1:
            verdict = self._engine.referee.newer() if scope.rule is Rule.APPEND_UNION else Verdict(None, "")
            if verdict.side is None:
                self._dispute(entry, scope.enter(entry, self._engine.policy).where)
                return
            mover, other = verdict.side, entry.of(verdict.side.other)
            places = ([moved[side][0].bare(), moved[side][1]] for side in (mover, mover.other))
            self._engine.ledger.record(scope.where, scope.rule, Action.OVERRODE, verdict, *places)
        new = moved[mover][1]
        merged = [
            node.replace(gaps=new.gaps, lead=new.lead, place=new.place)
            for node in self._engine.merge(entry, scope)
        ]
        self._replaced |= {old[1]: [], other: [], new: merged}
        self._engine.ledger.explain(entry)

    def _dispute(self, entry: Entry, where: str) -> None:
        reason = "the sides moved it to different sections"
        self._replaced[entry.base] = []
        self._replaced[entry.ours] = [Clash(Three([], listed(entry.ours), []), where, reason)]
        self._replaced[entry.theirs] = [Clash(Three([], [], listed(entry.theirs)), where, reason)]

    def _scope(self, section: Node) -> Scope:
        return Scope.of_file(self._engine.policy).enter(Three(None, section, None), self._engine.policy)

    def _edited(self, document: Node) -> Node:
        def edited(section: Node) -> Node:
            children = [new for node in section.children for new in self._replaced.get(node, [node])]
            return section.replace(children=children)

        sections = {section: edited(section) for section in document.children}
        for section in sections.values():
            section.lead = section.lead and sections[section.lead]
        return document.replace(children=list(sections.values()))


def _index(document: Node, policy: FilePolicy) -> dict[Hashable, _Place | None]:
    """The nodes that can be told from all others in the document. None marks a trait that repeats."""
    index: dict[Hashable, _Place | None] = {}
    for section in document.children:
        for trait, node in _traits(section, policy):
            index[trait] = None if trait in index else (section, node)
    return index


def _traits(section: Node, policy: FilePolicy) -> Iterator[tuple[Hashable, Node]]:
    for node in section.children if section.name != FRONT_MATTER else ():
        if node.kind not in _MOVABLE or node.is_placeholder:
            continue
        if node.identity is Identity.ID and node.rank:
            # A row's id means something only among the same columns.
            yield (node.kind, node.key, node.layout if node.kind is Kind.ROW else None), node
        elif node.content and section.rank:
            continue  # every phase has a Goal of its own
        elif node.content and (node.name in policy.fields or node.name in policy.stamps):
            yield (node.kind, node.key), node
        elif node.value.count(" ") >= 3:
            yield node.digest, node
