"""Values that explain each other come from one side, even where only the other side changed one of them."""

from __future__ import annotations

from collections.abc import Iterator

from mow_merge.core.decide import snapshot
from mow_merge.core.decide.context import Context
from mow_merge.core.decide.counts import is_lowered
from mow_merge.core.match.entry import Entry
from mow_merge.core.model.choice import Ground, Verdict
from mow_merge.core.model.node import digests, sample
from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Side
from mow_merge.core.text.names import Names, name_matches

Imposed = Iterator[tuple[Entry, Verdict]]


def imposed_verdicts(root: Entry, context: Context) -> dict[Entry, Verdict]:
    sections = [
        one for one in root.children if all(one.versions.sides) and sample(one.versions).kind.is_section
    ]
    front = next((one for one in sections if sample(one.versions).kind.has_keys), None)
    # Of two verdicts on one entry, the later stands.
    found = [*_tallies(front, context), *_followers(sections, front, context), *_of_the_era(front, context)]
    return {entry: verdict for entry, verdict in found if verdict.side and _is_open(entry)}


def _is_open(entry: Entry) -> bool:
    versions = digests(entry.versions)
    return versions.ours != versions.theirs and not entry.scope.is_own


def _named(parent: Entry | None, names: Names) -> list[Entry]:
    return [child for child in parent.children if sample(child.versions).name in names] if parent else []


def _tallies(front: Entry | None, context: Context) -> Imposed:
    """A count that fell was counted on another scale, so it cannot be mixed with the other side's."""
    for tally in _named(front, context.policy.tallies):
        counts = [
            one.versions.map(lambda node: node.content if node else "")
            for one in _named(tally, context.policy.counters)
        ]
        if (
            all(tally.versions.sides)
            and not digests(tally.versions).prevailing()
            and any(map(is_lowered, counts))
        ):
            verdict = context.recency.newer()
            yield (
                tally,
                Verdict(
                    verdict.side, f"the sides count on different scales, and {verdict.reason}", Ground.UNIT
                ),
            )


def _of_the_era(front: Entry | None, context: Context) -> Imposed:
    if front and (verdict := context.recency.era_owner):
        yield from ((key, verdict) for key in _named(front, context.policy.era_keys))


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
        is_firm = section.scope.rule.keeps or not (
            changes.prevailing() or _is_neglected(front, owner, context)
        )
        for holder in sections:
            for key in _named(holder, names) if holder.scope.rule is Rule.APPEND_UNION else ():
                is_clash = digests(key.versions).prevailing() is None
                if (is_clash and (holder is front or all(key.versions.sides))) or (
                    is_firm and holder is front
                ):
                    yield key, verdict


def _is_neglected(front: Entry | None, side: Side, context: Context) -> bool:
    """A side that wrote its body by hand left keys that are older than the other side's."""
    stamps = [digests(one.versions) for one in _named(front, context.policy.stamps)]
    return all(one.of(side) == one.base for one in stamps) and any(
        one.of(side.other) != one.base for one in stamps
    )
