"""Ask about decisions: the clashes that one choice governs make one question, whichever files they are in."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.project_policy import ProjectPolicy, functions_for
from mow_merge.core.project.files import Project
from mow_merge.core.questions.clashes import Clash, Extent


class Subject(StrEnum):
    """These are the kinds of question, from the narrowest to the widest."""

    TEXT = "text"
    DOCUMENT = "document"
    PHASE = "phase"
    MILESTONE = "milestone"


class Topic(NamedTuple):
    """What a profile says that a clash is about."""

    subject: Subject  # A topic of mere text brings facts, and as a rule joins nothing.
    folder: str
    name: str
    facts: Callable[[Side], Mapping[str, object]]
    followers: tuple[str, ...] = ()  # The snapshots in these files come from the side that is chosen.
    always_joins: bool = False


class Group(NamedTuple):
    subject: Subject
    clashes: list[Clash]
    topics: list[Topic]


def grouped(clashes: Sequence[Clash], projects: Three[Project] | None, policy: ProjectPolicy) -> list[Group]:
    topics: dict[Clash, list[Topic]] = defaultdict(list)
    for find in functions_for(policy, "topics") if projects and clashes else ():
        for clash, topic in find(projects, clashes):
            topics[clash].append(topic)
    # Two rewordings within one phase are two decisions, unless the phase itself is in doubt.
    binding = {
        topic[:3]
        for clash in clashes
        for topic in topics[clash]
        if topic.always_joins
        or (topic.subject is not Subject.TEXT and (clash.is_joint or clash.extent is not Extent.PASSAGE))
    }
    groups: list[tuple[set[Hashable], list[Clash]]] = []
    for clash in clashes:
        ties = {*_ties(clash), *(binding & {topic[:3] for topic in topics[clash]})}
        joined = [group for group in groups if ties & group[0]]
        groups = [group for group in groups if not ties & group[0]]
        groups.append(
            (ties.union(*(one for one, _ in joined)), [*(one for _, old in joined for one in old), clash])
        )
    places = {clash: place for place, clash in enumerate(clashes)}
    found = []
    for members in sorted(
        (sorted(one, key=places.__getitem__) for _, one in groups), key=lambda one: places[one[0]]
    ):
        own = list(
            {(*topic[:3], topic.followers): topic for clash in members for topic in topics[clash]}.values()
        )
        found.append(Group(_subject(members, [one for one in own if one[:3] in binding]), members, own))
    return found


def _ties(clash: Clash) -> Iterator[Hashable]:
    if clash.is_joint:
        yield (clash.path if clash.extent is Extent.PASSAGE else None), clash.cause


def _subject(clashes: list[Clash], binding: list[Topic]) -> Subject:
    first, *others = clashes
    is_file = first.extent is Extent.DOCUMENT or None in first.texts.sides or first.has_two_documents
    if binding and (others or first.is_joint or any(topic.followers for topic in binding)):
        return max((topic.subject for topic in binding), key=list(Subject).index)
    return Subject.DOCUMENT if is_file else Subject.TEXT
