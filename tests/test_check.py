import json

import pytest

from support.fleet import REQUIREMENTS, ROADMAP, Fleet
from support.repo import STATE, edited

INDEX = ".jit/index.json"


@pytest.fixture
def project(empty):
    """Two phases of four plans each, none begun."""
    Fleet(empty, 8, uses_gsd=False)
    return empty


def summaries(*plans):
    return {f".planning/phases/{plan[:2]}-part-{plan[1]}/{plan}-SUMMARY.md": "# Done\n" for plan in plans}


def issues(**fields_by_id):
    files = {
        f".jit/issues/{id_}.json": json.dumps({"id": id_, **fields}) for id_, fields in fields_by_id.items()
    }
    return files | {INDEX: json.dumps({"all_ids": list(fields_by_id), "deleted_ids": []})}


def named(*paths):
    return {f".planning/{path}": f"# {path}\n" for path in paths}


def test_an_id_that_only_recurs_is_not_doubled(project):
    files = named("todos/2026-03-01-maps.md", "todos/2026-03-01-mail.md", "quick/260301-k2p-maps/PLAN.md")
    files |= named("quick/260301-x9a-mail/PLAN.md", "adr/0007-cents.md", "adr/0007-cents-notes.md")
    files |= named("phases/01-part-1/01-notes.md", "phases/01-part-1/01-ideas.md")
    coverage = "| Requirement | Test |\n|---|---|\n| REQ-01 | a |\n| REQ-01 | b |\n"
    project.commit(files | {".planning/TESTS.md": coverage})
    project.mow("check")


def test_a_sound_project_passes(project):
    assert project.mow_json("check") == {"findings": [], "commit": None}


@pytest.mark.parametrize(
    ("files", "code", "severity"),
    [
        ({".planning/PROJECT.md": "<<<<<<< a\n=======\n>>>>>>> b\n"}, "markers", "damage"),
        ({".planning/NOTES.md": "```\n<<<<<<< a\n```\n"}, "markers", "warning"),
        ({STATE: [("status: executing\n", "status: executing\nstatus: paused\n")]}, "doubled", "damage"),
        ({STATE: [("Plan: 1 of 4", "Phase: 2 of 2")]}, "doubled", "damage"),
        ({STATE: [("Plan: 1 of 4", "**Phase:** 2")]}, "doubled", "warning"),
        ({ROADMAP: [("## Progress", "### Phase 02: Other\n\n## Progress")]}, "doubled", "damage"),
        ({".planning/phases/01-other/01-CONTEXT.md": "# Other\n"}, "doubled", "warning"),
        ({REQUIREMENTS: [("**REQ-02**", "**REQ-01**")]}, "doubled", "warning"),
        (
            {".planning/RISKS.md": "| ID | Risk |\n|---|---|\n| T-01-02 | a |\n| T-01-02 | b |\n"},
            "doubled",
            "warning",
        ),
        ({".planning/SEEDS.md": "# Seeds\n\n## SEED-002: Maps\n\n## SEED-2: Mail\n"}, "doubled", "warning"),
        (named("seeds/SEED-002-maps.md", "seeds/SEED-002-mail.md"), "doubled", "warning"),
        (named("adr/0007-use-cents.md", "adr/0007-use-redis.md"), "doubled", "warning"),
        ({REQUIREMENTS: [("[ ] **REQ-02", "[x] **REQ-02")]}, "requirement", "warning"),
        ({STATE: [("status:", "current_phase: 2\nstatus:")]}, "position", "warning"),
        ({INDEX: "{"}, "unparsable", "damage"),
        ({".jit/events.jsonl": '{"id":"1"}\n{"id\n'}, "unparsable", "damage"),
        ({".jit/events.jsonl": '{"id":"1"}\n{"id":"1"}\n'}, "doubled", "warning"),
        ({INDEX: '{"all_ids": ["a"]}'}, "index", "warning"),
        (issues(a={"dependencies": ["gone"]}), "dependency", "damage"),
        (issues(a={"dependencies": ["b"]}, b={"dependencies": ["a"]}), "cycle", "damage"),
        (issues(a={"state": "done", "gates_required": ["tests"], "gates_status": None}), "gate", "warning"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_fault_is_found_and_only_damage_blocks_a_hook(project, files, code, severity):
    project.commit(files)
    [finding] = project.mow_json("check", "--fix", status=1)["findings"]
    assert (finding["code"], finding["severity"], finding["fixed"]) == (code, severity, False)
    assert not project.git("status", "--porcelain")
    project.mow("check", "--after-merge", status=int(severity == "damage"))


def test_a_position_on_a_finished_phase(project):
    project.commit(summaries("01-01", "01-02", "01-03", "01-04"))
    project.mow("check", "--fix")
    assert "Part 1 | 4/4 | In Progress |" in project.read(ROADMAP)
    assert "Plan: 4 of 4\nStatus: Phase complete — ready for verification" in project.read()


def test_a_blocked_position_on_a_finished_phase_is_only_reported(project):
    project.commit(summaries("01-01", "01-02", "01-03", "01-04") | {STATE: [("Ready to execute", "Blocked")]})
    assert "phase 1, whose plans are all finished" in project.mow("check", "--fix", status=1).stdout


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_counts_are_repaired_and_nothing_else_changes(project, line_end):
    state = project.read().replace("\n", line_end)
    completed = {ROADMAP: [("Part 2 | 0/4 | Not started", "Part 2 | 4/4 | Complete")]}
    project.commit({STATE: state, **completed, **summaries("01-01", "02-01", "02-02", "02-03", "02-04")})
    project.mow("check", status=1)
    assert not project.git("status", "--porcelain")
    project.mow("check", "--fix")
    assert project.read() == edited(
        state,
        ("completed_phases: 0", "completed_phases: 1"),
        ("completed_plans: 0", "completed_plans: 5"),
        ("percent: 0", "percent: 50"),
        ("Plan: 1 of 4", "Plan: 2 of 4"),
        ("[░░░░░░░░░░] 0%", "[█████░░░░░] 50%"),
    )
    assert "| 1. Part 1 | 1/4 |" in project.read(ROADMAP)
    project.mow("check")


def test_superseded_plans_and_blocked_summaries_do_not_count(project):
    folder = ".planning/phases/01-part-1"
    project.commit(
        {
            f"{folder}/01-05-PLAN.md": "---\nstatus: superseded\n---\n",
            f"{folder}/01-01-SUMMARY.md": "---\nstatus: blocked\n---\n",
            f"{folder}/01-09-SUMMARY.md": "# Of no plan\n",
        }
    )
    project.mow("check")


def test_an_earlier_milestones_phases_do_not_count(project):
    shipped = "<details>\n<summary>v0.9</summary>\n\n### Phase 7: Old\n\n</details>\n\n## v1.0"
    old = {f".planning/phases/07-old/07-01-{kind}.md": "# Old\n" for kind in ("PLAN", "SUMMARY")}
    project.commit({ROADMAP: [("## v1.0", shipped)], **old, **summaries("01-01")})
    project.mow("check", "--fix")
    assert "total_plans: 8\n  completed_plans: 1\n" in project.read()


def test_counts_are_left_where_the_roadmap_does_not_name_the_milestone(project):
    project.commit({STATE: [("v1.0", "v2.0")], **summaries("01-01")})
    project.mow("check", "--fix")
    assert "completed_plans: 0" in project.read()


def test_commit_takes_only_the_repairs(project):
    project.commit(summaries("01-01"))
    project.write("code.py", "staged\n")
    project.git("add", "code.py")
    project.write(ROADMAP, f"{project.read(ROADMAP)}\nA draft.\n")
    report = project.mow_json("check", "--fix", "--commit", status=1)
    assert project.git("show", "--name-only", "--format=", report["commit"]) == STATE
    assert [one["path"] for one in report["findings"] if one["code"] == "uncommitted"] == [ROADMAP]
    assert project.git("diff", "--cached", "--name-only") == "code.py"


def test_the_index_is_repaired_in_its_own_form(project):
    index = '{\n\t"all_ids": [\n\t\t"a",\n\t\t"gone"\n\t],\n\t"deleted_ids": ["gone"]\n}'
    project.commit(issues(a={}, b={}) | {INDEX: index})
    project.mow("check", "--fix")
    assert project.read(INDEX) == index.replace('\t"gone"\n', '\t"b"\n')
