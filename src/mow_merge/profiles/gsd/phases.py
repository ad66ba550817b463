"""What the PLAN, SUMMARY and VERIFICATION files prove about each phase, counted as GSD counts."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from mow_merge.core.formats.markdown.front_matter import read_front_matter
from mow_merge.core.model.ids import NUMBER, Number, parse_number
from mow_merge.core.text.likeness import words
from mow_merge.core.text.markers import split_lines
from mow_merge.core.text.patterns import regex
from mow_merge.core.text.saved_form import opened

if TYPE_CHECKING:
    from mow_merge.core.project.files import Project

PHASE_ID = rf"{NUMBER}(?:-{NUMBER})*"

_CODE = r"(?:[A-Za-z][A-Za-z0-9_]*-)?"
_FOLDER = regex(rf"{_CODE}(\d{{1,6}}[A-Za-z]?(?:\.\d{{1,6}})*)(?:-(.*))?")
_PREFIXED_FOLDER = regex(rf"{_CODE}(\d{{1,6}}[A-Za-z]?(?:-\d\d[A-Z]?)*(?:\.\d{{1,6}})*)(?:-.*)?")
_PREFIXED_PHASE = regex(r"(?im)^(?:#{2,4} *|[-*] +(?:\[.\] +)?\*\*)Phase +\d+-\d[\d.-]* *[:(]")
_PREFIXED_SETTING = regex(r'"phase_id_convention"\s*:\s*"milestone-prefixed"')
_PLAN = regex(r"(?i)(?:[^/]*-)?PLAN(?:-\d[^/]*)?\.md|plans/(?:[^/]*-)?PLAN-\d[^/]*\.md")
_DRAFT = regex(r"(?i).*(?:-OUTLINE|\.pre-bounce|-PLAN-REVIEW)\.md")
_SUMMARY = regex(r"(?:[^/]*-)?SUMMARY\.md|plans/(?i:(?:[^/]*-)?SUMMARY-\d[^/]*\.md)")
_VERIFICATION = regex(r"(?:[^/]*-)?VERIFICATION\.md")
_NUMBERED_PLAN = regex(
    r"(?i)(?:^|-)((?:\d\d+[a-z]?|\d[a-z])(?:\.\d+)*)(-(?:\d\d[a-z]?|\d[a-z])(?:\.\d+)*(?=-|$))?"
)
_UNFINISHED = regex(
    r"\W*(?:blocked|halted|paused|failed|partial|incomplete|pending|awaiting|in.progress)"
    r"|(?!\W*(?:complete|done)\b).*checkpoint"
)


class Phase:
    """A phase's folder. A file is read only if its name leaves a question open."""

    def __init__(self, files: Mapping[str, Mapping[str, str]], texts: Mapping[str, str]) -> None:
        """`files` maps each folder to the names within it, and those to their paths."""
        self.folders = sorted(files)  # With more than one, it is unclear whose plans count.
        self._files = files
        self._texts = texts

    @property
    def titles(self) -> set[str]:
        names = (found[2] for name in self.folders if (found := _FOLDER.fullmatch(name)))
        return {" ".join(words(name)) for name in names if name} - {""}

    @property
    def each_folder(self) -> list[Phase]:
        return [Phase({name: files}, self._texts) for name, files in self._files.items()]

    @property
    def summaries(self) -> set[str]:
        return set(self._named(_SUMMARY.fullmatch))

    @property
    def plans(self) -> int:
        return len(self._plans)

    @cached_property
    def open_plans(self) -> list[str]:
        """These lack a summary that GSD counts. `04-02-csv-PLAN.md` is listed as "04-02-csv"."""
        names = (_plan_id(name) for name, status in self._plans if status in (None, "blocked"))
        return sorted(names, key=lambda id_: (parse_number(id_), id_))

    @property
    def summarised(self) -> int:
        return self.plans - len(self.open_plans)

    @property
    def doubtful(self) -> int:
        """GSD counts these as summarised, although their summary says that they are not finished."""
        counted = (name for name, status in self._plans if status not in (None, "blocked"))
        return sum(_plan_number(name) in self.waiting for name in counted)

    @property
    def planned(self) -> set[Number]:
        return {_plan_number(name) for name, _ in self._plans}

    @property
    def superseded(self) -> set[Number]:
        return {_plan_number(name) for name in self._named(_is_plan)} - self.planned

    @cached_property
    def waiting(self) -> set[Number]:
        """These have a summary that says the plan is not finished, as at a checkpoint."""
        summaries = self._named(_SUMMARY.fullmatch).items()
        return {
            _plan_number(name)
            for name, path in summaries
            if _UNFINISHED.match(_verdict_in(self._texts[path]))
        }

    @property
    def finished(self) -> set[Number]:
        """A summary counts even without its plan, which a worktree may lack."""
        unanswered = {_plan_number(name) for name, status in self._plans if status is None}
        return set(map(_plan_number, self.summaries)) - unanswered - self.waiting

    @property
    def is_verified(self) -> bool:
        """Whether a report says that it passed, though GSD may find the report out of date."""
        return not self._verdicts.isdisjoint(("passed", "pass", "verified"))

    @property
    def has_failed_verification(self) -> bool:
        return not (self.is_verified or self._verdicts.isdisjoint(("gaps_found", "human_needed", "failed")))

    @cached_property
    def _verdicts(self) -> set[str]:
        return {status_in(self._texts[path]) for path in self._named(_VERIFICATION.fullmatch).values()}

    @property
    def status_files(self) -> list[str]:
        return list(self._named(lambda name: name.endswith("-STATUS.md")).values())

    @cached_property
    def _plans(self) -> list[tuple[str, str | None]]:
        """Each live plan, with the status of its summary if it has one."""
        found = []
        for files in self._files.values():
            for name in filter(_is_plan, files):
                if status_in(self._texts[files[name]]) != "superseded":
                    statuses = {
                        status_in(self._texts[files[one]]) for one in _summary_names(name) if one in files
                    }
                    found.append((name, min(statuses - {"blocked"} or statuses, default=None)))
        return found

    def _named(self, is_wanted: Callable[[str], object]) -> dict[str, str]:
        return {
            name: path for files in self._files.values() for name, path in files.items() if is_wanted(name)
        }


NO_FOLDER = Phase({}, {})


def phase_number(text: str) -> Number:
    """The hyphen of a milestone-prefixed id is kept, so that phase 1-02 is not phase 1.2."""
    *prefixes, last = map(parse_number, text.split("-"))
    return (*((digits, f"{letter}-") for prefix in prefixes for digits, letter in prefix), *last)


def phases_in(project: Project, folder: str) -> dict[Number, Phase]:
    prefix = f"{folder}/phases/"
    pattern = _PREFIXED_FOLDER if has_prefixed_ids(project, folder) else _FOLDER
    files: dict[Number, dict[str, dict[str, str]]] = defaultdict(dict)
    by_folder: dict[str, dict[str, str]] = defaultdict(dict)
    for path in [path for path in project.texts if path.startswith(prefix)]:
        name, _, file = path.removeprefix(prefix).partition("/")
        by_folder[name][file] = path
    for name, own in by_folder.items():
        if "" not in own and (found := pattern.fullmatch(name)):
            files[phase_number(found[1])][name] = own
    return {number: Phase(folders, project.texts) for number, folders in files.items()}


def has_prefixed_ids(project: Project, folder: str) -> bool:
    """Whether phase ids start with a milestone's number, as in "Phase 2-01".

    If they do, the folder `02-01-mail` holds phase 2-01. If not, it holds phase 2.
    """
    roadmap, config = (project.texts.get(f"{folder}/{name}", "") for name in ("ROADMAP.md", "config.json"))
    return bool(_PREFIXED_PHASE.search(roadmap) or _PREFIXED_SETTING.search(config))


def _is_plan(name: str) -> bool:
    return bool(_PLAN.fullmatch(name)) and not _DRAFT.fullmatch(name) and not _SUMMARY.fullmatch(name)


def _plan_id(name: str) -> str:
    return re.sub(r"(?i)(?:^|-)PLAN(?=-|$)", "", posixpath.basename(name)[: -len(".md")]).strip("-")


def _plan_number(name: str) -> Number:
    """The 2 of `04-02-csv-PLAN.md` or `plans/PLAN-02.md`. A phase's only plan may have no number."""
    bare = re.sub(r"(?i)(?:^|-)(?:PLAN|SUMMARY)(?=[-.])", "", posixpath.basename(name))
    found = re.match(rf"{_CODE}(?:(?:{NUMBER})?-)+?({NUMBER})(?!-\d\d\b)\b", bare)
    return parse_number(found[1] if found else "1")


def _summary_names(plan: str) -> Iterator[str]:
    """`04-02-csv-PLAN.md` is answered by `04-02-csv-SUMMARY.md` or by `04-02-SUMMARY.md`."""
    folder, name = posixpath.split(plan)
    stem = name[: -len(".md")]
    yield posixpath.join(folder, re.sub(r"(?i)PLAN", "SUMMARY", name, count=1))
    yield posixpath.join(folder, f"{stem}-SUMMARY.md")
    numbered = re.match(r"(?i)(\d+)-PLAN(-\d+)", stem) or _NUMBERED_PLAN.search(stem)
    if numbered and numbered[2]:
        yield posixpath.join(folder, f"{numbered[1]}{numbered[2]}-SUMMARY.md")


def _verdict_in(summary: str) -> str:
    """A summary's status, from the executor's own check, its front matter or else a field."""
    if found := re.search(r"(?im)^\W*self-check\W+(failed)|^#+ *(checkpoint) reached *$", summary):
        return (found[1] or found[2]).lower()
    field = re.search(r"(?im)^(?:#+ *)?\**status\**:\**(.*)", summary)
    return status_in(summary) or (field[1].lower() if field else "")


def status_in(text: str) -> str:
    if "status" not in text:
        return ""
    front_matter, _ = read_front_matter(split_lines(opened(text)))
    keys = front_matter.children if front_matter else ()
    status = next((key.content for key in keys if key.name == "status"), "")
    return re.sub(r"\s+#.*", "", status).strip("\"' ").lower()
