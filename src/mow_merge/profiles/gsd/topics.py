"""Which phase or milestone a clash is about, and what each side has done in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from mow_merge.core.model.ids import Number, spelled
from mow_merge.core.model.three import Side, Three
from mow_merge.core.project.files import Project
from mow_merge.core.questions.clashes import Clash, Extent
from mow_merge.core.questions.grouping import Subject, Topic
from mow_merge.core.text.markers import split_lines
from mow_merge.core.text.patterns import regex
from mow_merge.profiles.gsd.numbers import LEDGER
from mow_merge.profiles.gsd.phases import NO_FOLDER, phase_number
from mow_merge.profiles.gsd.pointers import Role
from mow_merge.profiles.gsd.project import Planning, numbered_folders
from mow_merge.profiles.lines import front_value

# A new milestone writes these anew.
_OF_A_MILESTONE = regex(r"(?:PROJECT|REQUIREMENTS|ROADMAP|STATE|MILESTONES)\.md|research/.*")
_NUMBER = r"(\d{1,6}(?:\.\d{1,6})*)"
_IN_FOLDER = regex(rf"phases/(?:[A-Z][A-Z0-9_]*-)?{_NUMBER}[-/]")
# This finds a phase's heading, its checkbox, its row and its plans' checkboxes.
_LEADING = regex(rf"(?i)\W*(?:x\]\W*)?(?:phase +{_NUMBER}:|{_NUMBER}(?:\. [^|]*\||-\d+-PLAN))")
_LONGEST_FACT = 160


def topics_of(projects: Three[Project], clashes: Sequence[Clash]) -> Iterator[tuple[Clash, Topic]]:
    folders = sorted(
        {one for project in projects for one in numbered_folders(project)}, key=len, reverse=True
    )
    views = {folder: Three(*(Planning(project, folder) for project in projects)) for folder in folders}
    for clash in clashes:
        if folder := next((one for one in folders if clash.path.startswith(f"{one}/")), None):
            yield from ((clash, topic) for topic in _topics(clash, folder, views[folder]))


def _topics(clash: Clash, folder: str, versions: Three[Planning]) -> Iterator[Topic]:
    name = clash.path.removeprefix(f"{folder}/")
    position = partial(_position, versions)
    milestones = versions.map(lambda version: (version.named_milestones, version.shipped))
    is_about_a_whole = clash.is_joint or clash.extent is not Extent.PASSAGE or not all(clash.texts.sides)
    followers = (versions.ours.state_path,) * _decides_the_position(clash, name, versions)
    is_apart = not milestones.prevailing() or (milestones.ours != milestones.theirs and is_about_a_whole)
    if is_apart and (_OF_A_MILESTONE.fullmatch(name) or (clash.rival and _IN_FOLDER.match(name))):
        yield Topic(
            Subject.MILESTONE, folder, "ours and theirs have different milestones", position, followers
        )
    else:
        yield Topic(Subject.TEXT, folder, "", position, followers)
    if clash.extent is Extent.DOCUMENT and name.endswith("PLAN.md"):
        yield Topic(Subject.TEXT, folder, name, partial(_summary_of, versions, clash.path))
    if name == LEDGER:
        # Its table and its JSON say the same, so they take one answer.
        yield Topic(Subject.TEXT, folder, LEDGER, position, always_joins=True)
    for number in _phases(clash, name):
        yield Topic(Subject.PHASE, folder, f"phase {spelled(number)}", partial(_work, versions, number))


def _decides_the_position(clash: Clash, name: str, versions: Three[Planning]) -> bool:
    if name == "STATE.md":
        pointers = (
            (one.node.text, text)
            for side in Side
            for text in [clash.texts.of(side) or ""]
            for one in versions.of(side).position.pointers
        )
        return (
            clash.is_joint and clash.extent is Extent.PASSAGE and any(line in text for line, text in pointers)
        )
    labels = versions.map(lambda one: front_value(one.state, "milestone") if one.state else "")
    if name != "ROADMAP.md" or not all(labels.sides) or labels.ours == labels.theirs:
        return False
    return clash.extent is Extent.DOCUMENT or not labels.prevailing()


def _phases(clash: Clash, name: str) -> list[Number]:
    if found := _IN_FOLDER.match(name):
        return [phase_number(found[1])]
    if name != "ROADMAP.md" or clash.extent is not Extent.PASSAGE:
        return []
    ours, theirs = (set(split_lines(text or "")) for text in clash.texts.sides)
    leading = filter(None, map(_LEADING.match, (*(ours ^ theirs), clash.where)))
    return sorted({phase_number(found[1] or found[2]) for found in leading})


def _position(versions: Three[Planning], side: Side) -> dict[str, object]:
    planning = versions.of(side)
    front = (front_value(planning.state, key) for key in ("milestone", "milestone_name") if planning.state)
    facts = {
        "milestone": " ".join(front),
        "newly_shipped": ", ".join(sorted(planning.shipped - versions.base.shipped)),
        "new_in_roadmap": ", ".join(sorted(planning.named_milestones - versions.base.named_milestones)),
        "position": planning.position.first(Role.PHASE),
        "status": planning.position.first(Role.STATUS),
        "last_activity": planning.position.first(Role.ACTIVITY),
    }
    return {name: " ".join(fact.split())[:_LONGEST_FACT] for name, fact in facts.items() if fact.strip()}


def _summary_of(versions: Three[Planning], plan: str, side: Side) -> dict[str, object]:
    summary = f"{plan.removesuffix('PLAN.md')}SUMMARY.md"
    if versions.only(lambda version: version.text(summary)) is not side:
        return {}
    return {
        "summary": f"only this side has {summary}, which stays, and marks whichever plan stands as finished"
    }


def _work(versions: Three[Planning], number: Number, side: Side) -> dict[str, object]:
    planning = versions.of(side)
    folder, listing = planning.phases.get(number, NO_FOLDER), planning.roadmap.of(number)
    title = listing.name or min(planning.titles.get(number, ()), default="")
    files = f"plans on disk: {folder.plans}, summaries: {len(folder.summaries)}"
    files = files if folder.folders else "no folder"
    state = "verified" if folder.is_verified else "complete" if listing.is_closed else ""
    told = ", ".join(filter(None, (title[:_LONGEST_FACT] or "not listed", files, state)))
    return {f"phase {spelled(number)}": told}
