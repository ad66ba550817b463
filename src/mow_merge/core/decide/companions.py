"""Keys that go with a sibling's value, as the holder of a task goes with its status."""

from __future__ import annotations

from collections.abc import Iterator

from mow_merge.core.decide.context import Context, plainly
from mow_merge.core.match.entry import Entry
from mow_merge.core.model.choice import Choice, Dispute, Ground, Take, Verdict
from mow_merge.core.model.node import Node, digests, sample
from mow_merge.core.text.names import Names, name_matches


def following(parent: Entry, choices: dict[Entry, Choice], context: Context) -> dict[Entry, Choice]:
    """New choices for the children that `key-groups` ties to the first key of their group."""
    found: dict[Entry, Choice] = {}
    for first, *others in context.policy.key_groups if sample(parent.versions).kind.has_keys else ():
        differing = {one: sample(one.versions).name for one in choices if _differs(one)}
        leader = next((one for one, name in differing.items() if name_matches(first, name)), None)
        companions = [
            one for one, name in differing.items() if name in Names(others) and not one.scope.is_own
        ]
        if leader:
            found.update(_led_by(choices[leader], companions, context))
    return found


def _led_by(leader: Choice, companions: list[Entry], context: Context) -> Iterator[tuple[Entry, Choice]]:
    reason = f"it goes with {sample(leader.versions).name}"
    if isinstance(leader.outcome, Dispute):
        yield from ((one, plainly(one).disputed(reason)) for one in companions)
    elif isinstance(leader.outcome, Take) and len(leader.outcome.sides) == 1:
        [winner] = leader.outcome.sides
        is_finished = any(context.progress.is_finished(node.content) for node in leader.kept)
        # If one side alone changed the status, and not to a finished one, the other's new assignee stays.
        is_firm = is_finished or digests(leader.versions).prevailing() is None
        is_status = sample(leader.versions).name in context.policy.status_keys
        for one in companions:
            changer = digests(one.versions).prevailing()
            if not (is_status or one.versions.base or one.versions.of(winner)):
                continue  # The loser added this key. Only a status, as the group's first key, may drop it.
            if changer is None or (
                is_firm and changer is not winner and not _is_null(one.versions.of(winner))
            ):
                yield one, plainly(one).taking(Verdict(winner, reason, Ground.UNIT))


def _is_null(node: Node | None) -> bool:
    """A value that was never filled in says nothing against the other side's."""
    return node is not None and node.content == "null"


def _differs(entry: Entry) -> bool:
    versions = digests(entry.versions)
    return versions.ours != versions.theirs
