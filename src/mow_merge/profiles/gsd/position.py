"""The position in STATE.md. The next agent acts on it, so it must name work that is left to do."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping

from mow_merge.core.model.ids import NUMBER, Number, parse_number
from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Figure
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.core.text.names import Names, name_matches, plain
from mow_merge.core.text.saved_form import opened
from mow_merge.profiles.gsd.milestone import current_milestone
from mow_merge.profiles.gsd.numbers import spelled
from mow_merge.profiles.gsd.phases import Phase, phases_in, planning_folders
from mow_merge.profiles.gsd.repairs import stale_findings
from mow_merge.profiles.gsd.roadmap import phase_of
from mow_merge.profiles.lines import front_matter, is_row, places, says_complete, status_of, with_groups

PHASE = Names(["phase", "current phase"])

_UNPLANNED = Phase([], 0, [], is_verified=False, has_blocked_plans=False)
_PAST_EXECUTION = re.compile(r"(?i)complete|verif|done|shipped")
_EXECUTING = re.compile(r"(?i)\W*(?:ready to execute|executing|in progress)")
_COUNTER = re.compile(r"(\d+)( of | ?/ ?)(\d+)")
# This is a field's label with its opening quote, its value, and what closes that.
_FIELD = re.compile(r"(?s)(.*?:[*_]*[ \t]*[\"']?)(.*?)([\"']?\s*)")

Values = Mapping[str, Callable[[str], str]]


def position_findings(project: Project) -> Iterator[Finding]:
    for folder in planning_folders(project):
        path = f"{folder}/STATE.md"
        if root := project.tree(path):
            yield from _findings(project, folder, path, root)


def is_position(section: Node) -> bool:
    return name_matches("Current Position*", section.name)


def current_phases(root: Node) -> set[Number]:
    """The phase that the position names and the one that the front matter does, which should be the same."""
    return set(filter(None, map(_number_in, (_position_fields(root), list(front_matter(root))))))


def _position_fields(root: Node) -> list[Node]:
    return [node for section, node in places(root) if is_position(section) and node.content]


def _findings(project: Project, folder: str, path: str, root: Node) -> Iterator[Finding]:
    body = _position_fields(root)
    front, phases = list(front_matter(root)), phases_in(project, folder)
    in_body, in_front = _number_in(body), _number_in(front)
    if in_body and in_front and in_body != in_front:
        stated, shown = (spelled(number) for number in (in_front, in_body))
        message = f"the front matter is on phase {stated}, but the position on phase {shown}"
        yield Finding(path, Severity.WARNING, "position", message)
        return
    number = in_body or in_front
    phase = phases.get(number or ())
    if number is None or phase is None or phase.folders[1:]:
        return
    names, finished = roadmap_phases(project, folder, phases)
    focus = [node for _, node in places(root) if node.key == "current focus" and node not in body]
    says_so = any(
        _PAST_EXECUTION.search(one.content)
        for one in body or front
        if one.key == "status" or one.name in PHASE
    )
    source = f"the end of phase {spelled(number)}"
    if number in finished and (successor := _successor(number, names, finished, phases)):
        values = _on_phase(successor, names, phases.get(successor, _UNPLANNED))
    elif number in finished and phase.plans and not says_so:
        values = _at_end(phase, "Phase complete", "completed")
    elif phase.is_executed and not says_so and _says_executing(body or front):
        values = _at_end(phase, "Phase complete — ready for verification", "verifying")
        source = "the plans and their summaries"
    else:
        values = {**_on_plan(phase), "phase": lambda old: _within_total(old, names)}
        source = "the plans and their summaries"
        if phase.is_executed and not says_so:
            message = f"the position is on phase {spelled(number)}, whose plans are all finished"
            yield Finding(path, Severity.WARNING, "position", message)
    figures = _figures([*front, *body, *focus], values, source)
    yield from (one._replace(code="position") for one in stale_findings(project, path, root, figures))


def _says_executing(fields: list[Node]) -> bool:
    """Any other status, such as "Blocked", tells what the files cannot."""
    return any(one.key == "status" and _EXECUTING.match(one.content) for one in fields)


def _number_in(fields: list[Node]) -> Number | None:
    content = next((node.content for node in fields if node.name in PHASE), "")
    found = re.match(rf"(?i)\W*(?:phase )?({NUMBER})(?![\w-])", content)
    return parse_number(found[1]) if found else None


def roadmap_phases(
    project: Project, folder: str, phases: Mapping[Number, Phase]
) -> tuple[dict[Number, str], set[Number]]:
    """The name of each phase of the current milestone, and the phases that are finished."""
    paths = (f"{folder}/ROADMAP.md", f"{folder}/STATE.md")
    root = project.tree(paths[0])
    milestone = root and current_milestone(*(opened(project.texts[path]) for path in paths))
    if root is None or milestone is None:
        return {}, set()
    headings = ((phase_of(section), section.name.partition(":")[2].strip()) for section in root.children)
    names = {number: name for number, name in headings if number and name and number in milestone.phases}
    closed = {
        phase_of(node)
        for _, node in places(root)
        if (says_complete(status_of(node)) if is_row(node) else node.tick)
    }
    # A phase that has gained a plan since it was closed is open again.
    finished = {
        number
        for number in names
        if (number in closed or phases.get(number, _UNPLANNED).is_verified)
        and not phases.get(number, _UNPLANNED).open_plans
    }
    return names, finished


def _successor(
    number: Number, names: Mapping[Number, str], finished: set[Number], phases: Mapping[Number, Phase]
) -> Number | None:
    """The first phase under way, or else the next one open."""
    open_phases = sorted(names.keys() - finished)
    under_way = [one for one in open_phases if phases.get(one, _UNPLANNED).summarised]
    return next(iter([*under_way, *(one for one in open_phases if one > number), *open_phases]), None)


def _next_plan(phase: Phase) -> int:
    numbers = re.findall(r"-(\d+)", phase.open_plans[0]) if phase.open_plans else [str(phase.plans)]
    return int(numbers[0]) if numbers and 0 < int(numbers[0]) <= phase.plans else phase.summarised + 1


def _on_plan(phase: Phase) -> Values:
    def counter(old: str) -> str:
        # With more words, as in "2 of 3 complete", it may count something else.
        found = _COUNTER.fullmatch(re.sub(r" in current phase$", "", old))
        if not found or (int(found[1]), int(found[3])) == (_next_plan(phase), phase.plans):
            return old
        return (
            with_groups(found, {1: str(_next_plan(phase)).zfill(len(found[1])), 3: phase.plans})
            + old[found.end() :]
        )

    def current_plan(old: str) -> str:
        return str(_next_plan(phase)).zfill(len(old)) if old.isdigit() else counter(old)

    return {"plan": counter, "current plan": current_plan} if phase.open_plans else {}


def _at_end(phase: Phase, status: str, stage: str) -> Values:
    """The position stays on this phase, but must not ask for a plan that is finished."""

    def counter(old: str) -> str:
        found = _COUNTER.match(old)
        return with_groups(found, {1: phase.plans, 3: phase.plans}) if found else old

    return {
        "plan": counter,
        "current plan": lambda old: str(phase.plans).zfill(len(old)) if old.isdigit() else counter(old),
        "status": lambda _: status,
        "(front matter) status": lambda _: stage,
    }


def _within_total(text: str, names: Mapping[Number, str]) -> str:
    """Mend "4 of 3". In a later milestone, "12 of 5" is meant, so the phases must be numbered from 1."""
    found, numbers = re.match(r"(\d+) of (\d+)", text), {number[0][0] for number in names}
    if found and 1 in numbers and int(found[2]) < int(found[1]) <= max(numbers):
        return with_groups(found, {2: max(numbers)})
    return text


def _on_phase(number: Number, names: Mapping[Number, str], phase: Phase) -> Values:
    name = names[number]
    stage = "execute" if phase.open_plans else "verify" if phase.plans else "plan"
    counter = f"{_next_plan(phase)} of {phase.plans}" if phase.plans else "Not started"
    stages = {"execute": "executing", "verify": "verifying", "plan": "planning"}

    def phase_field(old: str) -> str:
        found = re.match(rf"({NUMBER})( of \d+)?", old)
        digits, total = found.groups("") if found else ("", "")
        new = spelled(number, digits)
        return new if digits == old else _within_total(f"{new}{total} ({name})", names)

    return {
        "phase": phase_field,
        "current phase": phase_field,
        "current phase name": lambda _: name,
        "plan": lambda _: counter,
        "current plan": lambda old: str(_next_plan(phase)) if old.isdigit() and phase.plans else counter,
        "total plans in phase": lambda _: str(phase.plans),
        "status": lambda _: f"Ready to {stage}",
        "(front matter) status": lambda _: stages[stage],
        "current focus": lambda _: f"Phase {spelled(number)} — {name}",
    }


def _figures(fields: list[Node], values: Values, source: str) -> Iterator[Figure]:
    for node in fields:
        is_key = bool(node.prefix)
        change = (is_key and values.get(f"(front matter) {node.name}")) or values.get(plain(node.name))
        found = _FIELD.fullmatch(node.text) if node.columns is None and not node.children else None
        if change and found and (new := change(found[2])) != found[2]:
            is_plain_yaml = re.fullmatch(r"\w[\w .,/()+-]*", new) and not found[1].endswith(("'", '"'))
            text = (
                f"{node.prefix}{json.dumps(new, ensure_ascii=False)}\n"
                if is_key and not is_plain_yaml
                else found[1] + new + found[3]
            )
            yield Figure(node.key, node, text, source)
