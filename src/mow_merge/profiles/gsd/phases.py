"""What the PLAN, SUMMARY and VERIFICATION files prove about each phase, counted as GSD counts."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mow_merge.core.formats.markdown.front_matter import read_front_matter
from mow_merge.core.model.ids import Number, parse_number
from mow_merge.core.project.files import Project
from mow_merge.core.text.markers import split_lines
from mow_merge.core.text.saved_form import opened

_CODE = r"(?:[A-Za-z][A-Za-z0-9_]*-)?"
_FOLDER = re.compile(rf"{_CODE}(\d{{1,6}}[A-Za-z]?(?:\.\d{{1,6}})*)(?:-.*)?")
_PREFIXED_FOLDER = re.compile(rf"{_CODE}(\d{{1,6}}[A-Za-z]?(?:-\d\d[A-Z]?)*(?:\.\d{{1,6}})*)(?:-.*)?")
_PREFIXED_PHASE = re.compile(r"(?im)^(?:#{2,4} *|[-*] +(?:\[.\] +)?\*\*)Phase +\d+-\d[\d.-]* *[:(]")
_PREFIXED_SETTING = re.compile(r'"phase_id_convention"\s*:\s*"milestone-prefixed"')
_PLAN = re.compile(r"(?i)(?:[^/]*-)?PLAN(?:-\d[^/]*)?\.md|plans/(?:[^/]*-)?PLAN-\d[^/]*\.md")
_DRAFT = re.compile(r"(?i).*(?:-OUTLINE|\.pre-bounce|-PLAN-REVIEW)\.md")
_SUMMARY = re.compile(r"(?:[^/]*-)?SUMMARY\.md|plans/(?i:(?:[^/]*-)?SUMMARY-\d[^/]*\.md)")
_VERIFICATION = re.compile(r"(?:[^/]*-)?VERIFICATION\.md")
_NUMBERED_PLAN = re.compile(
    r"(?i)(?:^|-)((?:\d\d+[a-z]?|\d[a-z])(?:\.\d+)*)(-(?:\d\d[a-z]?|\d[a-z])(?:\.\d+)*(?=-|$))?"
)


class Phase(NamedTuple):
    folders: list[str]  # With more than one, it is unclear whose plans count.
    plans: int
    open_plans: list[str]  # These lack a summary. `04-02-csv-PLAN.md` is listed as "04-02-csv".
    is_verified: bool  # A report says that it passed, though GSD may find the report out of date.
    has_blocked_plans: bool

    @property
    def summarised(self) -> int:
        return self.plans - len(self.open_plans)

    @property
    def is_executed(self) -> bool:
        return self.plans > 0 and not self.open_plans


def phase_number(text: str) -> Number:
    """The hyphen of a milestone-prefixed id is kept, so that phase 1-02 is not phase 1.2."""
    *prefixes, last = map(parse_number, text.split("-"))
    return (*((digits, f"{letter}-") for prefix in prefixes for digits, letter in prefix), *last)


def planning_folders(project: Project) -> Iterator[str]:
    """Each folder with a state or a roadmap of its own: `.planning`, or a workstream in it."""
    paths = [*project.matching("**/.planning/**/STATE.md"), *project.matching("**/.planning/**/ROADMAP.md")]
    folders = dict.fromkeys(map(posixpath.dirname, paths))
    return (folder for folder in folders if "/milestones/" not in f"{folder}/")


def phases_in(project: Project, folder: str) -> dict[Number, Phase]:
    prefix = f"{folder}/phases/"
    pattern = _PREFIXED_FOLDER if has_prefixed_ids(project, folder) else _FOLDER
    files: dict[Number, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for path, text in project.texts.items():
        name, _, file = path.removeprefix(prefix).partition("/")
        if path.startswith(prefix) and file and (found := pattern.fullmatch(name)):
            files[phase_number(found[1])][name][file] = text
    return {number: _phase(folders) for number, folders in files.items()}


def has_prefixed_ids(project: Project, folder: str) -> bool:
    """Whether phase ids start with a milestone's number, as in "Phase 2-01".

    If they do, the folder `02-01-mail` holds phase 2-01. If not, it holds phase 2.
    """
    roadmap, config = (project.texts.get(f"{folder}/{name}", "") for name in ("ROADMAP.md", "config.json"))
    return bool(_PREFIXED_PHASE.search(roadmap) or _PREFIXED_SETTING.search(config))


def _phase(folders: Mapping[str, Mapping[str, str]]) -> Phase:
    plans, open_plans, is_verified, has_blocked_plans = 0, [], False, False
    for files in folders.values():
        summaries = {name: status_in(files[name]) for name in files if _SUMMARY.fullmatch(name)}
        finished = {name for name, status in summaries.items() if status != "blocked"}
        live = [name for name in files if _is_plan(name) and status_in(files[name]) != "superseded"]
        plans += len(live)
        open_plans += [_plan_id(name) for name in live if finished.isdisjoint(_summary_names(name))]
        is_verified |= any(
            status_in(files[name]) == "passed" for name in files if _VERIFICATION.fullmatch(name)
        )
        has_blocked_plans |= "blocked" in summaries.values()
    open_plans.sort(key=lambda id_: (parse_number(id_), id_))
    return Phase(sorted(folders), plans, open_plans, is_verified, has_blocked_plans)


def _is_plan(name: str) -> bool:
    return bool(_PLAN.fullmatch(name)) and not _DRAFT.fullmatch(name) and not _SUMMARY.fullmatch(name)


def _plan_id(name: str) -> str:
    return re.sub(r"(?i)(?:^|-)PLAN(?=-|$)", "", posixpath.basename(name)[: -len(".md")]).strip("-")


def _summary_names(plan: str) -> Iterator[str]:
    """`04-02-csv-PLAN.md` is answered by `04-02-csv-SUMMARY.md` or by `04-02-SUMMARY.md`."""
    folder, name = posixpath.split(plan)
    stem = name[: -len(".md")]
    yield posixpath.join(folder, re.sub(r"(?i)PLAN", "SUMMARY", name, count=1))
    yield posixpath.join(folder, f"{stem}-SUMMARY.md")
    numbered = re.match(r"(?i)(\d+)-PLAN(-\d+)", stem) or _NUMBERED_PLAN.search(stem)
    if numbered and numbered[2]:
        yield posixpath.join(folder, f"{numbered[1]}{numbered[2]}-SUMMARY.md")


def status_in(text: str) -> str:
    front_matter, _ = read_front_matter(split_lines(opened(text)))
    keys = front_matter.children if front_matter else ()
    status = next((key.content for key in keys if key.name == "status"), "")
    return re.sub(r"\s+#.*", "", status).strip("\"' ").lower()
