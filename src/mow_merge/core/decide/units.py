"""Values that explain each other come from one side, even where only the other side changed one of them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from mow_merge.core.decide import snapshot
from mow_merge.core.decide.context import Context
from mow_merge.core.decide.counts import is_lowered
from mow_merge.core.match.entry import Entry
from mow_merge.core.model.choice import Ground, Verdict
from mow_merge.core.model.node import digests, sample
from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Side, Three
from mow_merge.core.text.names import Names, name_matches

Imposed = Iterator[tuple[Entry, Verdict]]


def imposed_verdicts(root: Entry, context: Context) -> dict[Entry, Verdict]:
    sections = [
        one for one in root.children if all(one.versions.sides) and sample(one.versions).kind.is_section
    ]
    front = next((one for one in sections if sample(one.versions).kind.has_keys), None)
    # Of two verdicts on one entry, the later stands.
    found = [
        *_tallies(sections, front, context),
        *_loose_positions(sections, context),
        *_of_the_era(front, context),
        *_followers(sections, front, context),
    ]
    return {entry: verdict for entry, verdict in found if verdict.side and _is_open(entry)}


def _is_open(entry: Entry) -> bool:
    versions = digests(entry.versions)
    return versions.ours != versions.theirs and not entry.scope.is_own


def _named(parent: Entry | None, names: Names) -> list[Entry]:
    return [child for child in parent.children if sample(child.versions).name in names] if parent else []


def _is_contested(unit: list[Entry]) -> bool:
    return Three(*([digests(one.versions)[index] for one in unit] for index in range(3))).prevailing() is None


def _tallies(sections: list[Entry], front: Entry | None, context: Context) -> Imposed:
    """A count that fell was started anew, as for a new release, so the sides' counts cannot be mixed."""
    loose = [
        one
        for section in sections
        for one in _named(section, context.policy.counters)
        if all(one.versions.sides)
    ]
    for tally in _named(front, context.policy.tallies):
        if (
            all(tally.versions.sides)
            and _is_contested([tally])
            and _has_fallen(_named(tally, context.policy.counters))
        ):
            yield from _to_the_newer([tally, *(one for one in loose if _is_contested([one]))], context)
    if _is_contested(loose) and _has_fallen(loose):
        yield from _to_the_newer([one for one in loose if one.scope.rule is Rule.APPEND_UNION], context)


def _has_fallen(counts: list[Entry]) -> bool:
    return any(is_lowered(one.versions.map(lambda node: node.content if node else "")) for one in counts)


def _to_the_newer(counts: list[Entry], context: Context) -> Imposed:
    winner, reason, _ = context.recency.newer()
    verdict = Verdict(winner, f"the sides count on different scales, and {reason}", Ground.UNIT)
    return ((one, verdict) for one in counts)


def _loose_positions(sections: list[Entry], context: Context) -> Imposed:
    """Position and status fields in an append-union section all come from one side, if they clash."""
    policy = context.policy
    names = Names([*chain(*policy.position_fields), *policy.status_keys.patterns])
    for section in sections:
        fields = [one for one in _named(section, names) if not sample(one.versions).kind.is_entry]
        has_position = any(
            all(one.versions) and context.recency.is_position(sample(one.versions)) for one in fields
        )
        if section.scope.rule is Rule.APPEND_UNION and has_position and _is_contested(fields):
            yield from ((one, context.owner(section.scope)) for one in fields)


def _of_the_era(front: Entry | None, context: Context) -> Imposed:
    if front and (verdict := context.recency.era_owner):
        # Where the sides differ only in what they call the era, the position's keys go with their section.
        followers = [] if context.recency.are_eras_apart else [names for _, names in context.policy.follows]
        for key in _named(front, context.policy.era_keys):
            if not any(sample(key.versions).name in names for names in followers):
                yield key, verdict


def _followers(sections: list[Entry], front: Entry | None, context: Context) -> Imposed:
    for pattern, names in context.policy.follows:
        named = (one for one in sections if sample(one.versions).depth != 1)
        section = next((one for one in named if name_matches(pattern, sample(one.versions).name)), None)
        if section is None:
            continue
        changes, owner = snapshot.changes(section, context), section.scope.rule.keeps
        if section.scope.rule is Rule.LAST_WRITE_WINS and changes.ours != changes.theirs:
            owner = changes.prevailing() or context.by_rule(section.scope).side
        if owner is None:
            continue
        verdict = Verdict(owner, f"it follows {sample(section.versions).name}", Ground.UNIT)
        # A side that won the section by a rule also gets the front matter keys that only the other changed.
        is_firm = section.scope.rule.keeps or not (
            changes.prevailing() or _has_stale_front_matter(front, owner, context)
        )
        if (era := context.recency.era_owner) and era.side is not owner:
            # The position comes from one side and the era from the other. The stamp goes with the
            # position, so that a later merge does not take that position for newer than it is.
            yield from (
                (one, verdict) for one in _named(front, context.policy.stamps) if _is_contested([one])
            )
        edited = Names(sample(one.versions).name for one in snapshot.only_edits(section, owner, context))
        for holder in sections:
            for key in _named(holder, names) if holder.scope.rule is Rule.APPEND_UNION else ():
                is_clash = digests(key.versions).prevailing() is None
                if holder is front and sample(key.versions).name in edited:
                    # The key's twin in the body comes from the other side.
                    yield from [(key, verdict._replace(side=owner.other))] * is_clash
                elif (is_clash and (holder is front or all(key.versions.sides))) or (
                    is_firm and holder is front
                ):
                    yield key, verdict


def _has_stale_front_matter(front: Entry | None, side: Side, context: Context) -> bool:
    """Whether only the other side renewed the stamps in the front matter.

    Then this side edited its body by hand, and its front matter is out of date.
    """
    stamps = [digests(one.versions) for one in _named(front, context.policy.stamps)]
    return all(one.of(side) == one.base for one in stamps) and any(
        one.of(side.other) != one.base for one in stamps
    )
