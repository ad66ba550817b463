"""Bring a phase's checkboxes and counts in a roadmap up to the evidence. No count is ever lowered."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial

from mow_merge.core.model.ids import Number, spelled
from mow_merge.core.model.node import Node
from mow_merge.core.model.setting import Setting
from mow_merge.core.model.statements import Assessment, Figure
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.policy.progress import DATE
from mow_merge.core.text.names import Names
from mow_merge.core.text.patterns import regex
from mow_merge.profiles.gsd.evidence import Evidence, Work
from mow_merge.profiles.gsd.phases import NO_FOLDER, Phase
from mow_merge.profiles.gsd.position import SOURCE
from mow_merge.profiles.gsd.project import Planning
from mow_merge.profiles.gsd.roadmap import Count, Listing, Roadmap, roadmap_in
from mow_merge.profiles.gsd.roadmap_rules import reopened, started
from mow_merge.profiles.lines import is_row, says_complete, status_of, with_groups

# GSD keeps these two counts. One in other words, such as "2/2 built" or "0/TBD", is left alone.
_FIELD = regex(
    r"(?i)(?:[-*] +)?(?:\*\*Plans\*\*:|\*\*Plans:\*\*|Plans:) *(?:\d+ */ *)?\d+ +plans?\b(?: +(complete)\b)?"
)
_COUNT_COLUMN = Names(["plans complete"])


def assess_roadmap(documents: Three[Node], path: str, policy: FilePolicy, setting: Setting) -> Assessment:
    """One side may list a plan that the other finished, or that the other lacked when it closed the phase."""
    folder, listed = posixpath.dirname(path), documents.map(roadmap_in)
    unshared = {
        number: plans
        for number in {*listed.ours.phases, *listed.theirs.phases}
        if (plans := listed.ours.of(number).boxes.keys() ^ listed.theirs.of(number).boxes.keys())
    }
    closed = [number for number in listed.ours.phases if _is_closed_with_fewer_plans(number, listed)]
    matches_files = partial(_is_on_disk, listed, folder, setting)
    if not (unshared or closed) or not (projects := setting.projects()):
        return Assessment(matches_files=matches_files)
    versions = projects.map(lambda project: Planning(project, folder))
    evidence = Evidence.in_merge(versions)

    def is_news(number: Number, plan: Number) -> bool:
        lister = versions.ours if plan in listed.ours.of(number).boxes else versions.theirs
        work, own = evidence.of(number), Evidence.alone(lister).of(number)
        return bool(work and own and plan in work.named - own.named)

    def ticks(root: Node, documents: Three[Node]) -> Iterator[Figure]:
        for number, plans in unshared.items():
            for plan, box in roadmap_in(root).of(number).boxes.items():
                if plan in plans:
                    yield _box(box, is_finished=not box.tick and is_news(number, plan))

    def reopenings(root: Node, documents: Three[Node]) -> Iterator[Figure]:
        for number in closed:
            work, listing = evidence.of(number), roadmap_in(root).of(number)
            folders = versions.map(lambda version: version.folder_of(number) or NO_FOLDER)  # noqa: B023
            # A plan that only the roadmap foresaw may never have been written.
            left = (folders.ours.planned | folders.theirs.planned) & set(work.open_plans if work else ())
            closer = Side.OURS if listed.ours.of(number).is_closed else Side.THEIRS
            if work and left and left.isdisjoint(folders.of(closer).planned) and not work.is_verified:
                yield from _reopened(number, listing, work, documents)
            elif left and listing.is_closed:
                problem = f"phase {spelled(number)} would be complete, but one side has more plans for it"
                yield from (
                    Figure((number, one.kind), one, None, SOURCE, objection=problem)
                    for one in listing.entries
                )

    return Assessment(derivations=(ticks, reopenings), matches_files=matches_files)


def _is_on_disk(roadmaps: Three[Roadmap], folder: str, setting: Setting, line: Node) -> bool:
    """Whether the line counts just the plans and the summaries that the two sides have between them."""
    counts = (
        (number, one)
        for side in roadmaps.sides
        for number, listing in side.phases.items()
        for one in listing.counts
    )
    number, count = next(((number, one) for number, one in counts if one.node is line), ((), None))
    projects = setting.projects() if count and count.found[1] else None
    if not (count and projects):
        return False
    base, *sides = (Planning(project, folder).folder_of(number) for project in projects)
    if not (base and sides[0] and sides[1]):
        return False

    def merged(plans: Callable[[Phase], set[Number]]) -> set[Number]:
        ours, theirs = (plans(side or NO_FOLDER) for side in sides)
        return (ours | theirs) - (plans(base) - (ours & theirs))

    planned, finished = merged(lambda one: one.planned), merged(lambda one: one.finished)
    # A missing summary proves nothing, so the count must not fall below what the other side raised it to.
    raised = [
        one.of(number).done for one in roadmaps.sides if one.of(number).done > roadmaps.base.of(number).done
    ]
    on_disk = str(len(finished & planned)), str(len(planned))
    return count.found.groups()[:2] == on_disk and all(done <= len(finished) for done in raised)


def _reopened(number: Number, listing: Listing, work: Work, documents: Three[Node]) -> Iterator[Figure]:
    """The side that called the phase complete had never seen the plans that are left."""
    total = len(work.plans)
    texts = {one: one.text for one in listing.entries} | {
        node: with_groups(found, {1: total - len(work.open_plans), 2: total})
        for node, found in listing.counts
    }
    for node, text in texts.items():
        text = re.sub(r"(?<=\d plans )complete\b", "executed", text)
        if node.tick:
            text = re.sub(rf" \(completed {DATE}\)", "", re.sub(r"\[[xX]\]", "[ ]", text, count=1))
        elif is_row(node) and says_complete(status_of(node)):
            text = reopened(node._replace(text=text), documents)
        yield Figure((number, node.kind), node, text, "the plans on disk", is_proven=True)


def _is_closed_with_fewer_plans(number: Number, roadmaps: Three[Roadmap]) -> bool:
    """GSD calls a phase complete in a worktree that lacks some of its plans."""
    listings = roadmaps.map(lambda roadmap: roadmap.of(number))
    side = listings.only(lambda listing: listing.is_closed)
    return bool(
        side and not listings.base.is_closed and listings.of(side).total < listings.of(side.other).total
    )


def phase_figures(planning: Planning, number: Number, evidence: Evidence) -> list[Figure]:
    listing, folder = planning.roadmap.of(number), planning.folder_of(number) or NO_FOLDER
    work = None if listing.is_folded else evidence.of(number)
    # GSD's commands disagree about a blocked plan, and a closed phase may have dropped some on purpose.
    if work is None or folder.waiting or (listing.is_closed and not work.named.issuperset(work.plans)):
        return []
    is_left = work.is_verified or work.is_closed or number < (planning.position.phase or ())
    is_over = is_left and not work.open_plans
    if not work.listed and any(plan[0][0] > listing.total for plan in work.named):
        return []  # Summaries alone do not show how many plans there are.
    counts = [figure for count in listing.counts if (figure := _recounted(count, folder, work, is_over))]
    if listing.is_closed and not any(figure.is_stale for figure in counts):
        return []
    return [*counts, *(_box(box, is_finished=plan in work.named) for plan, box in listing.boxes.items())]


def _box(box: Node, *, is_finished: bool) -> Figure:
    text = box.text.replace("[ ]", "[x]", 1) if is_finished and not box.tick else box.text
    return Figure(box.key, box, text, SOURCE, is_proven=True)


def _recounted(count: Count, folder: Phase, work: Work, is_over: bool) -> Figure | None:
    node, found = count
    field = _FIELD.match(node.text)
    is_kept_by_gsd = any(column in _COUNT_COLUMN for column in node.columns or ()) if is_row(node) else field
    if not (is_kept_by_gsd and found[2].isdigit()) or (field and found.end() > field.end()):
        return None
    old = int(found[1] or 0), int(found[2])
    named = len(work.named & set(work.plans)) if work.plans else len(work.named)
    done = max(old[0], named, 0 if work.waiting else folder.summarised)
    total = max(old[1], folder.plans, done if done > old[0] else 0)
    if (done if found[1] else 0, total) == old:
        return None
    text = with_groups(found, {1: done, 2: total})
    if field and found[1] and done < total:
        text = re.sub(r"(?<=\d plans )complete\b", "executed", text, count=1)
    text = (
        re.sub(r"(?<=\d plan)\b", "s", text, count=1)
        if field and total > 1 and " plans" not in field[0]
        else text
    )
    # Only GSD can call a phase complete.
    text = started(text, "Executed" if is_over else "In Progress") if is_row(node) else text
    return Figure(node.key, node, text, SOURCE)
