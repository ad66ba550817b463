"""Match: find out which node of one version is which node of another."""

from __future__ import annotations

from mow_merge.core.match.additions import with_additions
from mow_merge.core.match.entry import Entry, Move
from mow_merge.core.match.moves import followed
from mow_merge.core.match.pairing import pair
from mow_merge.core.model.node import Lineup, Node, Versions, children_of, sample
from mow_merge.core.model.three import Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.policy.scope import Scope


def match(documents: Three[Node], policy: FilePolicy) -> Entry:
    root: Versions = Three(*documents)
    outer = Scope.of_file(policy)
    scope = outer.enter(root)
    sections = _lineup(root, scope)
    if sections is None:
        return Entry(root, scope)
    scopes = {one: scope.enter(one) for version in sections for one in version if sample(one).kind.is_section}
    within = {one: lineup for one in scopes if (lineup := _lineup(one, scopes[one]))}
    within, moves = followed(within, scopes)
    return _Builder({root: sections, **within}, moves).entry(root, outer)


class _Builder:
    def __init__(self, lineups: dict[Versions, Lineup], moves: dict[Versions, Move]) -> None:
        self._lineups = lineups
        self._moves = moves

    def entry(self, versions: Versions, outer: Scope) -> Entry:
        scope = outer.enter(versions)
        lineup = self._lineups.get(versions) or _lineup(versions, scope)
        if lineup is None:
            return Entry(versions, scope, None, self._moves.get(versions))
        entries: dict[Versions, Entry] = {}
        for version in lineup:
            for child in version:
                if child not in entries:
                    entries[child] = self.entry(child, scope)
        children = lineup.map(lambda version: [entries[child] for child in version])
        return Entry(versions, scope, children, self._moves.get(versions))


def _lineup(parent: Versions, scope: Scope) -> Lineup | None:
    base, ours, theirs = children = children_of(parent)
    if not any(children) or not _is_worth_opening(parent):
        return None
    if sample(parent).kind.has_one_value:
        value = children.map(lambda nodes: nodes[0] if nodes else None)
        return value.map(lambda node: [value] if node else [])
    in_ours, in_theirs = pair(base, ours, scope.policy), pair(base, theirs, scope.policy)
    versions_of = with_additions(children, in_ours, in_theirs, scope)
    return children.map(lambda nodes: [versions_of[node] for node in nodes])


def _is_worth_opening(versions: Versions) -> bool:
    if len(set(versions.map(lambda node: node and node.form))) == 1:
        return False
    if not (versions.ours and versions.theirs):
        # A node may have moved into a new section, or out of a removed one.
        return sample(versions).kind.is_section
    is_atomic = any(node and node.is_atomic for node in versions)
    return versions.ours.kind.family == versions.theirs.kind.family and not is_atomic
