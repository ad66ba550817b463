"""The real GSD changes a project's shape on two branches, and then reads what the merge made of it."""

import pytest

from support.gsd import assert_gsd_reads, gsd
from support.projects import START, commit
from support.tools import GSD, needs, needs_git

ROADMAP = ".planning/ROADMAP.md"
REQUIREMENTS = ".planning/REQUIREMENTS.md"
LANDING = {"MOW_MERGE_LANDING": "1"}

pytestmark = [needs(GSD), needs_git(2, 38)]
either_way = pytest.mark.parametrize("how", ["merge", "rebase"])


@pytest.fixture
def project(empty):
    empty.mow("install", "--no-hooks")
    commit(empty, START)
    return empty


def part(repo, ours, theirs):
    """Do the work of theirs on `feature`, and then that of ours on main."""
    repo.git("branch", "feature")
    for branch, work in (("feature", theirs), ("main", ours)):
        repo.git("switch", branch)
        work()
        repo.commit()


def join(repo, *command, env=None):
    if repo.run("git", *command, status=None, env=env).returncode:
        repo.mow("resolve", env=env)
        repo.git("rebase" if {"rebase", "--rebase"} & set(command) else "merge", "--continue", env=env)
    repo.mow("check", "--fix", "--commit", env=env)
    assert not repo.git("status", "--porcelain")
    assert_gsd_reads(repo)
    assert not gsd(repo, "validate", "consistency")["errors"]


def land(repo, how):
    join(repo, *(("merge", "feature") if how == "merge" else ("rebase", "main", "feature")), env=LANDING)


def plan(repo, folder):
    number = folder.rpartition("/")[2].partition("-")[0]
    repo.write(f"{folder}/{number}-01-PLAN.md", f"---\nphase: {folder.rpartition('/')[2]}\nplan: 01\n---\n")


def execute(repo, folder, nth):
    number = folder.partition("-")[0]
    repo.write(f".planning/phases/{folder}/{number}-{nth:02}-SUMMARY.md", f"# Plan {nth} of {folder[3:]}\n")
    answer = gsd(repo, "state", "advance-plan")
    gsd(repo, "roadmap", "update-plan-progress", number)
    return answer


def begin(repo, number, name, plans):
    gsd(repo, "state", "begin-phase", "--phase", number, "--name", name, "--plans", plans)


def finish(repo, folder, plans):
    for nth in range(1, plans + 1):
        execute(repo, folder, nth)
    repo.write(f".planning/phases/{folder}/{folder[:2]}-VERIFICATION.md", "---\nstatus: passed\n---\n")
    gsd(repo, "phase", "complete", int(folder[:2]))


def phases(repo):
    """Each phase's name, plans and summaries, as GSD finds them."""
    return {
        one["number"].lstrip("0"): (one["name"], one["plan_count"], one["summary_count"])
        for one in gsd(repo, "roadmap", "analyze")["phases"]
    }


def position(repo):
    assert "S003" not in str(gsd(repo, "state", "validate"))
    return gsd(repo, "state", "json")["current_phase"].lstrip("0")


@either_way
def test_two_added_phases_get_a_number_each(project, how):
    def add(name):
        plan(project, gsd(project, "phase", "add", name)["directory"])

    part(project, lambda: add("Search"), lambda: add("Reminders by mail"))
    land(project, how)
    assert [phases(project)[number] for number in "34"] == [("Search", 1, 0), ("Reminders by mail", 1, 0)]
    assert "phase: 04-reminders" in project.read(".planning/phases/04-reminders-by-mail/04-01-PLAN.md")
    assert "plan-phase 4" in project.read(ROADMAP)
    assert gsd(project, "phase", "add", "Audit")["phase_number"] == 5


@either_way
def test_two_inserted_phases_get_a_number_each(project, how):
    def insert(name):
        plan(project, gsd(project, "phase", "insert", "1", name)["directory"])

    part(project, lambda: insert("Lockout"), lambda: insert("Cookie banner"))
    land(project, how)
    found = phases(project)
    assert list(found) == ["1", "1.1", "1.2", "2"]
    assert (found["1.1"], found["1.2"]) == (("Lockout", 1, 0), ("Cookie banner", 1, 0))
    assert gsd(project, "phase", "next-decimal", "1")["next"] == "01.3"


@either_way
@pytest.mark.parametrize("earlier", [[], ["Totals round down"]], ids=["both create it", "it exists"])
def test_two_ledger_entries_get_an_id_each(project, how, earlier):
    def append(*descriptions):
        for one in descriptions:
            gsd(project, "windows", "append", "--kind", "stub", "--phase", "1", "--description", one)

    append(*earlier)
    project.commit()
    part(project, lambda: append("The footer overlaps"), lambda: append("No retry", "No paging"))
    land(project, how)
    append("The ledger still takes entries")
    entries = gsd(project, "windows", "status")["ledger"]["entries"]
    assert len({one["id"] for one in entries}) == len(entries) == len(earlier) + 4
    assert {one["description"]: one["id"] for one in entries}["The footer overlaps"] == len(earlier) + 1


@either_way
@pytest.mark.parametrize("remover", ["ours", "theirs"])
def test_work_follows_its_phase_when_an_earlier_one_is_removed(project, how, remover):
    plan(project, gsd(project, "phase", "add", "Search")["directory"])
    gsd(project, "roadmap", "update-plan-progress", "3")
    project.commit()

    def work():
        begin(project, 3, "Search", 1)
        execute(project, "03-search", 1)
        gsd(project, "state", "add-decision", "--phase", "3", "--summary", "Search ignores case")

    works = [lambda: gsd(project, "phase", "remove", "2", "--force"), work]
    part(project, *(works if remover == "ours" else reversed(works)))
    land(project, how)
    assert phases(project) == {"1": ("Accounts", 3, 0), "2": ("Search", 1, 1)}
    assert "[Phase 2]: Search ignores case" in project.read()
    assert position(project) == "2"
    # GSD writes the clock into its files, and any digits may turn up within that.
    assert not project.git("grep", "--word-regexp", "9000[0-9]", "--", ".planning", status=None)


@either_way
@pytest.mark.parametrize("shipper", ["ours", "theirs"])
def test_late_work_follows_a_completed_milestone(project, how, shipper):
    finish(project, "01-accounts", 3)
    begin(project, 2, "Exports", 2)
    execute(project, "02-exports", 1)
    project.commit()

    def ship():
        gsd(project, "milestone", "complete", "v1.0", "--name", "First invoices", "--confirm", "--force")
        project.git("rm", REQUIREMENTS)

    def work():
        execute(project, "02-exports", 2)
        gsd(project, "requirements", "mark-complete", "EXP-01")

    part(project, *((ship, work) if shipper == "ours" else (work, ship)))
    land(project, how)
    assert project.read(".planning/milestones/v1.0-phases/02-exports/02-02-SUMMARY.md")
    assert "[x] 02-02" in project.read(".planning/milestones/v1.0-ROADMAP.md")
    assert "[x] **EXP-01" in project.read(".planning/milestones/v1.0-REQUIREMENTS.md")
    assert not project.git("ls-files", ".planning/phases", REQUIREMENTS)
    assert "Awaiting next milestone" in project.read()


@pytest.mark.parametrize(
    "command", ["merge main", "rebase main", "pull --no-rebase . main", "pull --rebase . main"]
)
def test_a_worktree_that_takes_in_main_stays_in_its_own_phase(project, tmp_path, command):
    agent = project.add_worktree(tmp_path / "agent", "-b", "feature")
    begin(agent, 1, "Accounts", 3)
    agent.commit()
    execute(agent, "01-accounts", 1)
    agent.commit()
    begin(project, 2, "Exports", 2)
    execute(project, "02-exports", 1)
    project.commit()
    join(agent, *command.split())
    assert position(agent) == "1"
    assert execute(agent, "01-accounts", 2)["current_plan"] == 3
    assert "Plan: 3 of 3" in agent.read()
    assert position(agent) == "1"


@pytest.mark.parametrize("command", ["merge main", "rebase main"])
def test_a_worktree_keeps_a_phase_that_awaits_verification(project, tmp_path, command):
    agent = project.add_worktree(tmp_path / "agent", "-b", "feature")
    begin(agent, 1, "Accounts", 3)
    for nth in (1, 2, 3):
        execute(agent, "01-accounts", nth)
    agent.commit()
    begin(project, 2, "Exports", 2)
    execute(project, "02-exports", 1)
    project.commit()
    join(agent, *command.split())
    assert position(agent) == "1"
    assert gsd(agent, "state", "json")["status"] == "verifying"


@pytest.mark.parametrize("command", ["merge feature", "rebase main feature", "cherry-pick feature"])
def test_two_executors_finish_a_phase_without_any_repair(project, command):
    def run(nth):
        execute(project, "01-accounts", nth)
        gsd(project, "state", "record-session", "--stopped-at", f"Completed 01-0{nth}-PLAN.md")

    project.write(".planning/STATE.md", project.read() + "\n## Session Continuity\n\nStopped at: Planned\n")
    begin(project, 1, "Accounts", 3)
    run(1)
    project.commit()
    part(project, lambda: run(2), lambda: run(3))
    # Git does not tell a driver which commit a single pick is of, so there `resolve` reads the files.
    if project.run("git", *command.split(), status=int("pick" in command), env=LANDING).returncode:
        project.mow("resolve")
    assert "Status: Phase complete — ready for verification" in project.read()
    assert gsd(project, "state", "json")["status"] == "verifying"
    assert "S007" not in str(gsd(project, "state", "validate"))


@either_way
def test_the_next_agent_is_sent_to_the_phase_that_is_left(project, how):
    def last():
        begin(project, 2, "Exports", 2)
        finish(project, "02-exports", 2)

    project.write(".planning/STATE.md", project.read() + "\n## Session Continuity\n\nStopped at: Planned\n")
    gsd(project, "phase", "add", "Search")
    project.commit()
    part(project, lambda: finish(project, "01-accounts", 3), last)
    land(project, how)
    assert position(project) == "3"
    assert gsd(project, "roadmap", "analyze")["next_phase"] == "3"
