"""Recount what a merged file itself proves. Two sides that each moved a count from 3 to 4 may mean 5."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from mow_merge.core.decisions import Action, Verdict
from mow_merge.core.engine import Engine
from mow_merge.core.policy import Recount, Rule
from mow_merge.core.recount import roadmap, state
from mow_merge.core.recount.figure import Figure, Finder, corrected, rewritten
from mow_merge.core.scope import Scope
from mow_merge.core.tree import Node, Side, Three, choose, clashes

_FINDERS: dict[Recount, Callable[[Three[Node]], list[Finder]]] = {
    Recount.PHASE_PLANS: lambda _: [roadmap.ticked_plans],
    Recount.COVERAGE: lambda _: [roadmap.coverage],
    Recount.AGGREGATE: lambda _: [roadmap.aggregate],
    Recount.COMPLETED_PLANS: lambda documents: [state.finished_plans(documents.base)],
    Recount.PERCENT: lambda documents: [state.percent(documents), state.progress_line],
}


def recount(root: Node, documents: Three[Node], engine: Engine) -> Node:
    milestones = engine.referee.milestones
    for name in engine.policy.recount:
        if name is not Recount.COMPLETED_PLANS or milestones.base == milestones.ours == milestones.theirs:
            for find in _FINDERS[name](documents):
                root = _recounted(root, documents, find, engine)
    return root


def _recounted(root: Node, documents: Three[Node], find: Finder, engine: Engine) -> Node:
    stale = list(_stale(root, find))
    if stale:
        # A figure that was wrong on a side counts something else, so it is left alone.
        doubted = {figure.key for side in Side for figure in find(documents.of(side)) if figure.is_stale}
        stale = [figure for figure in stale if figure.key not in doubted and _may_change(figure, engine)]
    if not stale:
        return root
    replaced = corrected(stale, engine.policy)
    reasons = {figure.node: figure for figure in stale}
    for old, new in replaced.items():
        verdict = Verdict(None, f"it follows {reasons[old].source}")
        scope = _scope(reasons[old], engine)
        engine.ledger.record(scope.where, scope.rule, Action.RECOUNTED, verdict, [new.bare()], [old.bare()])
    result = rewritten([root], replaced)[0]
    engine.ledger.explain(figure.node.bare() for document in documents for figure in find(document))
    return result


def _stale(root: Node, find: Finder) -> Iterator[Figure]:
    """Outside a conflict, a figure must come out the same whichever side is chosen."""
    choices = [choose([root], side)[0] for side in Side] if any(clashes([root])) else [root]
    found: dict[tuple[Node, int], list[Figure]] = {}
    for choice in choices:
        for figure in find(choice):
            found.setdefault((figure.node, figure.span[0]), []).append(figure)
    return (
        first
        for first, *others in found.values()
        if first.is_stale and all(first.actual == other.actual for other in others)
    )


def _scope(figure: Figure, engine: Engine) -> Scope:
    scope = Scope.of_file(engine.policy).enter(Three(None, figure.section, None), engine.policy)
    return scope.enter(Three(None, figure.node, None), engine.policy)


def _may_change(figure: Figure, engine: Engine) -> bool:
    rule = _scope(figure, engine).rule
    return not rule.keeps and rule is not Rule.MANUAL
