"""Put a group of clashes as a question, with the answers that it allows and what each would do."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.project_policy import ProjectPolicy
from mow_merge.core.project.files import Project
from mow_merge.core.questions.clashes import Clash, Extent, short_hash
from mow_merge.core.questions.faults import contradiction
from mow_merge.core.questions.grouping import Group, Subject, grouped
from mow_merge.core.questions.open_file import Answer, OpenFile, Option, Part
from mow_merge.core.questions.record import texts_for_each_side

_MOST_NAMED = 3
_MOST_TOPICS = 6
_KEEPS_BOTH_LINES = "keeps the lines of ours, and then those of theirs"
_KEEPS_BOTH_FILES = "keeps both files under their one number, which `check` will warn of"


class Question(NamedTuple):
    id: str
    kind: Subject
    ask: str
    facts: dict[Side, dict[str, object]]
    parts: list[Part]
    options: dict[Option, str]
    why_not_both: str
    followers: list[str]  # The snapshots in these files come from the side that is chosen.


def questions_about(
    files: Mapping[str, OpenFile], projects: Three[Project] | None, policy: ProjectPolicy
) -> list[Question]:
    parts = [part for file in files.values() for part in file.parts]
    known = [clash for file in files.values() if file.parts for clash in file.clashes]
    # A pair of markers that a person has changed is a question of its own, and alters no other's id.
    changed = dict.fromkeys(part.clash for part in parts if part.clash not in files[part.clash.path].clashes)
    questions = []
    for group in (*grouped(known, projects, policy), *(Group(Subject.TEXT, [one], []) for one in changed)):
        members = set(group.clashes)
        if own := [part for part in parts if part.clash in members]:
            questions.append(_question(group, own, files, policy))
    return questions


def leaders_of(questions: list[Question], answers: Mapping[Part, Answer]) -> dict[str, Side]:
    """The side that each follower is to take its snapshots from."""
    chosen = ((question, answers.get(question.parts[0])) for question in questions)
    return {
        path: answer.side
        for question, answer in chosen
        if isinstance(answer, Option)
        for path in question.followers
    }


def in_place(questions: list[Question], answers: Mapping[Part, Answer]) -> dict[Part, Answer]:
    """What each answer leaves in the file itself. Where `both` sets theirs aside, that is ours."""
    aside = {part for one in questions if sets_aside(one.kind, one.parts) for part in one.parts}
    return {
        part: Option.OURS if part in aside and one is Option.BOTH else one for part, one in answers.items()
    }


def sets_aside(kind: Subject, parts: list[Part]) -> bool:
    """Whether `both` keeps the files of theirs elsewhere, rather than its lines after those of ours."""
    return kind is Subject.MILESTONE or any(part.clash.has_two_documents for part in parts)


def _question(
    group: Group, parts: list[Part], files: Mapping[str, OpenFile], policy: ProjectPolicy
) -> Question:
    followers = sorted(
        {
            path
            for topic in group.topics
            if topic.subject in (group.subject, Subject.TEXT)
            for path in topic.followers
        }
    )
    options = {option: _effect(parts, followers, option.side) for option in (Option.OURS, Option.THEIRS)}
    obstacle = "" if sets_aside(group.subject, parts) else _against_both(parts, files, policy)
    if sets_aside(group.subject, parts):
        options[Option.BOTH] = (
            f"{options[Option.OURS]}, and keeps a copy of each file of theirs in the folder set-aside/"
        )
    elif not obstacle:
        options[Option.BOTH] = _KEEPS_BOTH_LINES if parts[0].span else _KEEPS_BOTH_FILES
    topics = sorted(group.topics, key=lambda topic: list(Subject).index(topic.subject), reverse=True)
    facts = {
        side: {name: fact for topic in topics[:_MOST_TOPICS] for name, fact in topic.facts(side).items()}
        for side in Side
    }
    id_ = short_hash(*(clash.id for clash in group.clashes))
    return Question(id_, group.subject, _ask(group, parts), facts, parts, options, obstacle, followers)


def _ask(group: Group, parts: list[Part]) -> str:
    clashes = [part.clash for part in parts]
    first = next((one for one in clashes if one.is_joint), clashes[0])
    paths = _listed(list(dict.fromkeys(one.path for one in clashes)), "files")
    if group.subject in (Subject.TEXT, Subject.DOCUMENT):
        place = "" if first.where == WHOLE_FILE or group.clashes[1:] else f'"{first.where}" in '
        return f"Which version of {place}{paths} stands, given that {first.reason}?"
    names = _listed(
        list(dict.fromkeys(one.name for one in group.topics if one.subject is group.subject)),
        f"{group.subject}s",
    )
    if group.subject is Subject.MILESTONE:
        return f"Whose planning stands where the two clash in {paths}, given that {names}?"
    return f"Whose version of {names} stands in {paths}, given that {first.reason}?"


def _effect(parts: list[Part], followers: list[str], side: Side) -> str:
    following = (f"takes the whole position in {path} from {side}" for path in followers)
    return "; ".join((*_effects([part.clash for part in parts], side), *following))


def _effects(clashes: list[Clash], side: Side) -> Iterator[str]:
    passages = [one for one in clashes if one.extent is Extent.PASSAGE]
    files = [one for one in clashes if one not in passages and not one.rival]
    gone = [one.path for one in files if one.texts.of(side) is None]
    whole = [one.path for one in files if one.has_two_documents or one.texts.of(side.other) is None]
    whole = [path for path in whole if path not in gone]
    if passages:
        is_removal = not any(one.texts.of(side) for one in passages)
        yield f"drops the lines shown, as {side} did" if is_removal else f"keeps the lines shown for {side}"
    if whole:
        yield f"keeps {_listed(whole, 'files')} whole as {side} has it"
    if gone:
        yield f"deletes {_listed(gone, 'files')}, which {side} does not have"
    for one in (one for one in files if one.path not in (*gone, *whole)):
        is_shorter = len(one.texts.of(side) or "") < len(one.texts.of(side.other) or "")
        yield f"keeps {one.path} as merged" + f", but for the disputed entries of {side.other}" * is_shorter
    if rivals := [one for one in clashes if one.rival]:
        losers = dict.fromkeys(_holder(one) if one.texts.of(side) is None else one.rival for one in rivals)
        yield f"moves {_listed(list(losers), 'files or folders')} of {side.other} to set-aside/"


def _is_rival_file(clash: Clash) -> bool:
    """Two folders with one number would be counted as one, but two files can lie side by side."""
    return bool(clash.rival) and _holder(clash) == clash.path


def _holder(clash: Clash) -> str:
    """The file or folder that has the rival's number."""
    return "/".join(clash.path.split("/")[: clash.rival.count("/") + 1])


def _against_both(parts: list[Part], files: Mapping[str, OpenFile], policy: ProjectPolicy) -> str:
    if all(_is_rival_file(part.clash) for part in parts):
        return ""
    if any(part.span is None for part in parts):
        return "a file or an entry cannot both stay and go"
    for path in dict.fromkeys(part.clash.path for part in parts):
        file = files[path]
        both, _ = file.answered(dict.fromkeys(file.parts, Option.OURS) | dict.fromkeys(parts, Option.BOTH))
        if problem := contradiction(path, both.text or "", texts_for_each_side(file), policy):
            return problem
    return ""


def _listed(names: list[str], noun: str) -> str:
    if len(names) > _MOST_NAMED:
        return f"{names[0]} and {len(names) - 1} more {noun}"
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
