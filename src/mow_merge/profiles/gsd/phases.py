"""What the PLAN, SUMMARY and VERIFICATION files prove about each phase, counted as GSD counts."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mow_merge.core.formats.markdown.front_matter import read_front_matter
from mow_merge.core.model.ids import Number, parse_number
from mow_merge.core.project.files import Project
from mow_merge.core.text.markers import split_lines
from mow_merge.core.text.saved_form import opened

_IN_PHASE = re.compile(r"((?:[A-Z]+-)?(\d{1,6}[A-Za-z]?(?:\.\d{1,6})*)(?:-[^/]*)?)/(?:plans/)?([^/]+)")
_WORK = re.compile(r"(?:(.*)-)?(PLAN|SUMMARY|VERIFICATION)(?:-(\d+).*)?\.md", re.IGNORECASE)


class Phase(NamedTuple):
    folders: list[str]  # more than one is a fault
    plans: int
    summarised: int
    is_verified: bool

    @property
    def is_executed(self) -> bool:
        return 0 < self.plans == self.summarised


def planning_folders(project: Project) -> Iterator[str]:
    """Each folder with a state or a roadmap of its own: `.planning`, or a workstream in it."""
    paths = [*project.matching("**/.planning/**/STATE.md"), *project.matching("**/.planning/**/ROADMAP.md")]
    folders = dict.fromkeys(map(posixpath.dirname, paths))
    return (folder for folder in folders if "/milestones/" not in f"{folder}/")


def phases_in(project: Project, folder: str) -> dict[Number, Phase]:
    prefix = f"{folder}/phases/"
    files: dict[Number, list[re.Match[str]]] = defaultdict(list)
    for path in project.texts:
        if path.startswith(prefix) and (found := _IN_PHASE.fullmatch(path, len(prefix))):
            files[parse_number(found[2])].append(found)
    return {number: _phase(project, found) for number, found in files.items()}


def _phase(project: Project, files: list[re.Match[str]]) -> Phase:
    statuses: dict[str, dict[str, str]] = {"PLAN": {}, "SUMMARY": {}, "VERIFICATION": {}}
    for file in files:
        if work := _WORK.fullmatch(file[3]):
            statuses[work[2].upper()][_plan_id(work)] = _status(project.texts[file.string])
    plans = {id_ for id_, status in statuses["PLAN"].items() if status != "superseded"}
    summarised = {id_ for id_, status in statuses["SUMMARY"].items() if status != "blocked"}
    folders = sorted({file[1] for file in files})
    return Phase(folders, len(plans), len(plans & summarised), "passed" in statuses["VERIFICATION"].values())


def _plan_id(work: re.Match[str]) -> str:
    """`04-02-csv-PLAN.md` is answered by `04-02-SUMMARY.md`."""
    stem = work[3] or work[1] or ""
    numbered = re.match(r"[\d.]+[a-z]?-\d+[a-z]?(?=-|$)", stem)
    return re.sub(r"(?<!\d)0+(?=\d)", "", (numbered[0] if numbered else stem).lower())


def _status(text: str) -> str:
    front_matter, _ = read_front_matter(split_lines(opened(text)))
    keys = front_matter.children if front_matter else ()
    return next((key.content.lower() for key in keys if key.name == "status"), "")
