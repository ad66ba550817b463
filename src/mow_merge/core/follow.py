"""Keep front matter from contradicting the body: some keys go with a section's or a milestone's owner.

This runs before the merge, and hands the owner's keys to the other side, so that they cannot clash.
"""

from __future__ import annotations

from mow_merge.core import snapshot
from mow_merge.core.decisions import Action, Verdict
from mow_merge.core.engine import Engine
from mow_merge.core.names import Names, name_matches
from mow_merge.core.policy import Rule
from mow_merge.core.scope import FRONT_MATTER, Scope
from mow_merge.core.tree import Entry, Node, Side, Three, digests, listed


def follow_owners(documents: Three[Node], engine: Engine) -> Three[Node]:
    if not all(_section(documents, FRONT_MATTER)[1:]):
        return documents
    referee, policy = engine.referee, engine.policy
    stamps = _section(documents, FRONT_MATTER).map(
        lambda front: [node.digest for node in front.children if node.name in policy.stamps] if front else []
    )

    def is_neglected(side: Side | None) -> bool:
        """A side that wrote its body by hand left keys that are older than the other side's."""
        return side is not None and stamps.of(side) == stamps.base != stamps.of(side.other)

    if referee.milestones.ours != referee.milestones.theirs and all(referee.milestones):
        changer = referee.milestones.prevailing()
        verdict = referee.by_milestone or (
            Verdict(changer, "it changed the milestone") if changer else referee.newer()
        )
        documents = _hand_over(documents, policy.milestone_keys, verdict, engine, always=True)
    for pattern, keys in policy.follows:
        entry = _section(documents, pattern)
        if not (entry.ours and entry.theirs):
            continue
        scope = Scope.of_file(policy).enter(entry, policy)
        changes = snapshot.changes(entry, scope, policy)
        changer = changes.prevailing()
        owner = scope.rule.keeps
        if scope.rule is Rule.LAST_WRITE_WINS and changes.ours != changes.theirs:
            owner = changer or referee.newer(scope.enclosing).side
        verdict = Verdict(owner, f"it follows {entry.ours.name}")
        always = bool(scope.rule.keeps) or not (changer or is_neglected(owner))
        documents = _hand_over(documents, keys, verdict, engine, always=always)
    return documents


def _section(documents: Three[Node], pattern: str) -> Entry:
    def first(document: Node) -> Node | None:
        sections = (section for section in document.children if section.depth != 1)
        return next((section for section in sections if name_matches(pattern, section.name)), None)

    return documents.map(first)


def _hand_over(
    documents: Three[Node], keys: Names, verdict: Verdict, engine: Engine, *, always: bool
) -> Three[Node]:
    """Give the owner's version of each key to the other side: always, or only where they clash."""
    owner = verdict.side
    if owner is None:
        return documents
    fronts = _section(documents, FRONT_MATTER)
    by_name = fronts.map(lambda front: {node.name: node for node in front.children} if front else {})
    outer = Scope.of_file(engine.policy).enter(fronts, engine.policy)
    replaced: dict[Node | None, list[Node]] = {}
    for name in filter(keys.__contains__, by_name.ours | by_name.theirs):
        entry = Three(*(nodes.get(name) for nodes in by_name))
        side = digests(entry).prevailing()
        scope = outer.enter(entry, engine.policy)
        if (
            scope.is_own
            or digests(entry).ours == digests(entry).theirs
            or side is owner
            or (side and not always)
        ):
            continue
        kept, lost = listed(entry.of(owner)), listed(entry.of(owner.other))
        engine.ledger.record(scope.where, scope.rule, Action.OVERRODE, verdict, kept, lost)
        engine.ledger.explain(entry)
        # Without a base version, the owner's is an addition, and so stands.
        replaced |= {entry.base: [], entry.of(owner.other): kept}

    def edited(document: Node, front: Node | None) -> Node:
        if front is None or front is fronts.of(owner):
            return document
        front = front.replace(children=[new for node in front.children for new in _copies(replaced, node)])
        return document.replace(children=[front, *document.children[1:]])

    return Three(*map(edited, documents, fronts))


def _copies(replaced: dict[Node | None, list[Node]], node: Node) -> list[Node]:
    # A node is known by its identity, so no two versions may share one.
    return [new.replace(gaps=node.gaps) for new in replaced[node]] if node in replaced else [node]
