"""`check --fix` writes the counts that GSD writes, or leaves them alone."""

import re

import pytest

from mow_merge.config import Policy
from mow_merge.core.project.files import Project, Severity, find_all
from mow_merge.profiles.gsd.phases import phase_number, phases_in
from support.fleet import ROADMAP
from support.gsd import assert_gsd_reads, gsd
from support.repo import STATE, edited
from support.tools import GSD, needs

COUNTS = ("total_phases", "completed_phases", "total_plans", "completed_plans", "percent")
UNTOUCHED = (1, 0, 1, 0, 0)
MILESTONE = "## v1.1 Reports\n\n"
PHASES = "### Phase 1: Charts\n\n### Phase 2: Tables\n\n"
TABLE = "## Progress\n\n| Phase | Plans Complete | Status | Completed |\n|---|---|---|---|\n"


def state(*counts):
    progress = "".join(f"  {name}: {count}\n" for name, count in zip(COUNTS, counts, strict=True))
    body = "## Current Position\n\nStatus: Executing\nProgress: [░░░░░░░░░░] 0%\n\n"
    body += "## Session\n\nStopped at: Planned\n"
    return f"---\nmilestone: v1.1\nprogress:\n{progress}---\n\n# State\n\n{body}"


def work(*names, status="complete"):
    return {f".planning/phases/{name}.md": f"---\nstatus: {status}\n---\n" for name in names}


def done(*plans):
    return work(*(f"{plan}-{kind}" for plan in plans for kind in ("PLAN", "SUMMARY")))


def project(roadmap, files=None):
    plans = done("01-charts/01-01") | work("02-tables/02-01-PLAN")
    return {STATE: state(*UNTOUCHED), ROADMAP: f"# Roadmap\n\n{roadmap}", **plans, **(files or {})}


def findings(files):
    return list(find_all(Project(files, Policy())))


def repaired(files):
    return files | {one.path: one.repair for one in findings(files) if one.repair}


def counts_in(text):
    return tuple(int(re.search(rf"{name}: \"?(\d+)", text)[1]) for name in COUNTS)


RECOUNTED = {
    "details under a sibling heading": (
        project(
            f"{MILESTONE}## Phase Details\n\n{PHASES}## v1.0 Start\n\n### Phase 7: Old\n",
            done("07-old/07-01"),
        ),
        (2, 0, 2, 1, 0),
    ),
    "phases 0 and 999": (
        project(
            f"{MILESTONE}### Phase 0: Setup\n\n{PHASES}### Phase 999.1: Idea\n",
            done("00-setup/00-01", "999.1-idea/999.1-01"),
        ),
        (2, 0, 2, 1, 0),
    ),
    "a struck-out phase": (
        project(
            f"{MILESTONE}- [x] ~~Phase 3: Maps~~\n\n{PHASES}### Phase 3: Maps\n", work("03-maps/03-01-PLAN")
        ),
        (2, 0, 2, 1, 0),
    ),
    "two plans with one number": (
        project(MILESTONE + PHASES, done("01-charts/01-02-alpha") | work("01-charts/01-02-beta-PLAN")),
        (2, 0, 4, 2, 0),
    ),
    "a blocked summary with a comment": (
        project(MILESTONE + PHASES, work("02-tables/02-01-SUMMARY", status="blocked # no key")),
        (2, 0, 2, 1, 0),
    ),
    "milestone-prefixed ids": (
        {
            STATE: state(*UNTOUCHED),
            ROADMAP: f"{MILESTONE}### Phase 1-01: Charts\n\n### Phase 1-02: Tables\n",
            ".planning/config.json": '{"phase_id_convention": "milestone-prefixed"}',
            **done("01-01-a/01-01-01", "01-02-b/01-02-01"),
            **work("01-02-b/01-02-02-PLAN"),
        },
        (2, 0, 3, 2, 0),
    ),
    "a complete row": (
        project(f"{MILESTONE}{PHASES}{TABLE}| 1. Charts | 1/1 | Complete | - |\n"),
        (2, 1, 2, 1, 50),
    ),
    "a finished count that GSD keeps": (
        project(MILESTONE + PHASES, {STATE: state(1, 1, 1, 1, 100)}),
        (2, 1, 2, 1, 50),
    ),
}


@pytest.mark.parametrize("shape", RECOUNTED)
def test_counts_are_repaired(shape):
    files, counts = RECOUNTED[shape]
    assert counts_in(repaired(files)[STATE]) == counts
    assert not findings(repaired(files))


@needs(GSD)
@pytest.mark.parametrize("shape", RECOUNTED)
def test_gsd_writes_the_same_counts(empty, shape):
    files, counts = RECOUNTED[shape]
    empty.commit(files)
    gsd(empty, "state", "record-session", "--stopped-at", "Merged")
    assert counts_in(empty.read()) == counts


def test_two_summaries_that_git_merged_silently(empty):
    empty.commit(
        project(
            f"{MILESTONE}{PHASES}{TABLE}| 2. Tables | 0/2 | Planned | - |\n", work("02-tables/02-02-PLAN")
        )
    )
    one_more = {ROADMAP: [("0/2", "1/2")], STATE: state(2, 0, 3, 2, 0)}
    empty.diverge(one_more | done("02-tables/02-01"), one_more | done("02-tables/02-02"))
    empty.git("merge", "feature")
    empty.mow("check", "--fix")
    assert counts_in(empty.read()) == (2, 0, 3, 3, 0)
    assert "| 2/2 |" in empty.read(ROADMAP)
    assert_gsd_reads(empty)


@pytest.mark.parametrize(
    "files",
    [
        project(f"## v2.0 Later\n\n{PHASES}"),
        project(f"## Milestone one\n\n{PHASES}"),
        project(f"{MILESTONE}## v1.0 Start\n\n{PHASES}"),
        project(f"{MILESTONE}{PHASES}### Phase B2: Lettered\n"),
        project(MILESTONE + PHASES, work("01-other/01-01-PLAN")),
        project(MILESTONE + PHASES, {STATE: state(9, 0, 30, 25, 0)}),
        {STATE: state(*UNTOUCHED), **done("01-charts/01-01")},
    ],
    ids=["unnamed", "unversioned", "empty", "odd id", "two folders", "overcount", "no roadmap"],
)
def test_counts_in_doubt_are_left(files):
    assert repaired(files) == files


def test_a_verification_alone_raises_no_count():
    """GSD disregards a report that was committed before a summary."""
    files = project(MILESTONE + PHASES, work("01-charts/01-VERIFICATION", status="passed"))
    assert counts_in(repaired(files)[STATE]) == (2, 0, 2, 1, 0)


@pytest.mark.parametrize(
    "text",
    [
        "### Phase 2: Tables\n\n**Plans:** 2/2 built, 0 executed\n",
        "### Phase 2: Tables\n\n**Plans:** 0/TBD\n",
        "### Phase 2: Tables\n\n**Plans:** about 3 plans\n",
        "- [ ] **Phase 2: Tables** (0/4 plans)\n",
        f"{TABLE}| 2. Tables | 0/TBD | Planned | - |\n",
        f"{TABLE}| 2. Tables | 4/4 | Complete | - |\n",
        f"{TABLE}| 5. Archived | 3/4 | Deferred | - |\n",
        "| Phase | Criteria met |\n|---|---|\n| 2. Tables | 3/5 |\n",
        "<details>\n\n### Phase 2: Old\n\n**Plans:** 4/4 plans complete\n\n</details>\n",
    ],
)
def test_other_roadmap_text_is_left(text):
    files = project(MILESTONE + text)
    assert repaired(files)[ROADMAP] == files[ROADMAP]


def test_a_plans_field_keeps_its_note():
    field = "**Plans**: 1/1 plans complete (2/5 by hand)"
    files = project(f"{MILESTONE}### Phase 1: Charts\n\n{field}\n", work("01-charts/01-02-PLAN"))
    assert repaired(files)[ROADMAP] == edited(files[ROADMAP], ("1/1 plans complete", "1/2 plans executed"))


def test_missing_files_lower_no_count():
    boxes = "".join(f"- [x] 01-0{plan}-PLAN.md\n" for plan in range(1, 6))
    files = project(f"{MILESTONE}### Phase 1: Charts\n\n**Plans**: 5/5 plans complete\n\n{boxes}")
    assert repaired(files)[ROADMAP] == files[ROADMAP]


@pytest.mark.parametrize(
    ("old", "new"),
    [("[███-------] 30%", "[█████-----] 50%"), ("[#.........] 10%", "[#####.....] 50%"), ("[>>>] 30%",) * 2],
)
def test_a_bar_is_redrawn_with_its_own_signs_or_left(old, new):
    files = project(f"{MILESTONE}{PHASES}{TABLE}| 1. Charts | 1/1 | Complete | - |\n")
    files[STATE] = edited(files[STATE], ("[░░░░░░░░░░] 0%", old))
    assert f"Progress: {new}\n" in repaired(files)[STATE]


def on_phase(line, roadmap, files):
    return {
        STATE: f"# State\n\n## Current Position\n\n{line}\nStatus: Executing\n",
        ROADMAP: roadmap,
        **files,
    }


def test_the_position_does_not_go_back_to_a_verified_phase():
    passed = work("01-charts/01-VERIFICATION", "02-tables/02-VERIFICATION", status="passed")
    plans = done("01-charts/01-01", "02-tables/02-01") | work("01-charts/01-02-PLAN")
    files = on_phase("Phase: 2 (Tables)", PHASES, plans | passed)
    assert "Phase: 2 (Tables)\nStatus: Phase complete\n" in repaired(files)[STATE]


def test_a_phase_does_not_pass_its_total():
    roadmap = "### Phase 48: Charts\n\n### Phase 49: Tables\n"
    plans = done("48-charts/48-01") | work("48-charts/48-VERIFICATION", status="passed")
    files = on_phase("Phase: 48 of 48 (Charts)", roadmap, plans)
    assert "Phase: 49 (Tables)\nStatus: Ready to plan\n" in repaired(files)[STATE]


def test_a_new_count_is_repaired_with_its_total_that_was_stale_before(empty):
    empty.commit(project(MILESTONE + PHASES, {STATE: state(2, 0, 1, 1, 0)}))
    empty.commit(done("02-tables/02-01"))
    empty.mow("check", "--fix", "--after-merge")
    assert counts_in(empty.read()) == (2, 0, 2, 2, 0)


@pytest.mark.parametrize(
    "roadmap",
    [
        f"## v1.0 Start\n\n{PHASES}{MILESTONE}{PHASES}",
        f"## Phases\n\n<details>\n\n{PHASES}</details>\n\n{PHASES}",
        f"## Phases\n\n### v1.0 Start\n\n{PHASES}### v1.1 Reports\n\n{PHASES}",
        "## Phases\n\n### Phase 1-01: Charts\n\n### Phase 1-02: Tables\n\n### Phase 1.1: Fixes\n",
    ],
)
def test_a_number_reused_by_another_milestone_is_no_damage(roadmap):
    assert Severity.DAMAGE not in {one.severity for one in findings(project(roadmap))}


def test_open_plans_are_in_their_natural_order():
    files = work("01-a/01-100-PLAN", "01-a/01-20-csv-PLAN") | done("01-a/01-01")
    phases = phases_in(Project(files, Policy()), ".planning")
    assert phases[phase_number("1")].open_plans == ["01-20-csv", "01-100"]
