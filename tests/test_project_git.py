"""The merge of a whole project under real git: rebases, squashes, kills and second runs."""

import shutil
from itertools import count

import pytest

from support.kills import was_killed
from support.projects import START, assert_as_wanted, case_named, changed, commit, diverged
from support.repo import STATE, Repo, edited
from support.tools import needs_git

ROADMAP = ".planning/ROADMAP.md"
COLLISION = case_named("one-number-for-two-phases")

pytestmark = needs_git(2, 38)


@pytest.fixture
def parted(empty):
    """Main added Search as phase 3, and `feature` added Mail."""
    diverged(empty, COLLISION)
    return empty


@pytest.fixture
def stopped(parted):
    parted.git("merge", "feature", status=1)
    return parted


@pytest.fixture
def started(empty):
    empty.mow("install", "--no-hooks")
    commit(empty, START)
    return empty


def rebase(repo):
    done = repo.run("git", "rebase", "main", "feature", status=None)
    while done.returncode:
        assert "Nothing to resolve" not in repo.mow("resolve").stdout, done.stderr
        done = repo.run("git", "rebase", "--continue", status=None)
    repo.mow("check", "--fix", "--commit")


def assert_renumbered(repo):
    repo.git("commit", "--no-edit")
    repo.mow("check", "--fix", "--commit")
    assert not repo.git("status", "--porcelain")
    assert_as_wanted(repo, COLLISION)


def decided(text):
    return {STATE: [("### Decisions\n\n", f"### Decisions\n\n- {text}\n")]}


def test_later_commits_follow_a_renumbering(parted):
    parted.git("switch", "feature")
    parted.commit({".planning/phases/03-mail/03-03-PLAN.md": "# Bounces\n", "mail.py": "# Phase 3\n"}, "Plan")
    parted.commit(
        {
            ".planning/phases/03-mail/03-01-SUMMARY.md": "Phase 3 goes on with 03-03.\n",
            ROADMAP: [("[ ] 03-01", "[x] 03-01")],
        },
        "Execute",
    )
    rebase(parted)
    assert parted.read(".planning/phases/04-mail/04-01-SUMMARY.md") == "Phase 4 goes on with 04-03.\n"
    assert "[x] 04-01-PLAN.md - Mail core" in parted.read(ROADMAP)
    assert "[ ] 03-01-PLAN.md - Search core" in parted.read(ROADMAP)
    assert parted.read("mail.py") == "# Phase 3\n"
    assert parted.git("log", "--reverse", "--format=%s", "main..").split("\n")[:3] == [
        "Work",
        "Plan",
        "Execute",
    ]
    assert_as_wanted(parted, {"want": {"phases/03-mail": False}})


def test_a_renumbering_avoids_the_number_that_a_later_commit_takes(parted):
    parted.git("switch", "feature")
    parted.commit(
        {
            ROADMAP: [("## Progress", "### Phase 4: Audit\n\n**Depends on**: Phase 3\n\n## Progress")],
            ".planning/phases/04-audit/04-01-PLAN.md": "# Audit\n",
        }
    )
    rebase(parted)
    once = ["### Phase 3: Search", "### Phase 4: Audit", "### Phase 5: Mail", "on**: Phase 5"]
    assert_as_wanted(parted, {"want": {"ROADMAP.md": {"once": once}, "phases/05-mail": True}})


def test_a_renumbered_commit_is_not_taken_for_one_that_was_squashed(started):
    started.git("switch", "-c", "feature")
    started.commit(decided("Landed early"))
    started.git("switch", "main")
    started.git("merge", "--squash", "feature")
    started.commit(message="Squash")
    early = {"STATE.md": started.read()}
    commit(started, changed(START | early, COLLISION["ours"]))
    started.git("switch", "feature")
    commit(started, changed(START | early, COLLISION["theirs"]))
    started.commit(decided("Written last"))
    rebase(started)
    assert started.read().count("Written last") == started.read().count("Landed early") == 1


def test_a_branch_that_takes_in_main_gives_way(parted):
    parted.git("switch", "feature")
    parted.git("merge", "main", status=1)
    parted.mow("resolve")
    assert_renumbered(parted)
    parted.git("switch", "main")
    parted.commit(decided("[Phase 03]: Search ignores case"))
    parted.git("merge", "feature")
    parted.mow("check", "--fix", "--commit")
    assert "[Phase 03]: Search ignores case" in parted.read()
    assert_as_wanted(parted, COLLISION)


@pytest.mark.parametrize("command", ["merge feature", "rebase main feature"])
def test_the_driver_merges_over_the_squashed_version(started, command):
    started.git("switch", "-c", "feature")
    started.commit(decided("Taken back on main"))
    started.commit(decided("Mail is sent at night"))
    started.git("switch", "main")
    started.git("merge", "--squash", "feature")
    started.commit(message="Squash")
    started.commit({STATE: [("- Taken back on main\n", "")]})
    started.git("switch", "feature")
    started.commit({STATE: [("Mail is sent at night", "Reminders leave every hour")]})
    started.git("switch", "main")
    started.git(*command.split())
    assert started.read() == edited(START["STATE.md"], *decided("Reminders leave every hour")[STATE])


@pytest.mark.parametrize("command", ["merge feature", "rebase main feature"])
def test_a_revert_to_a_version_before_the_base_stands(started, command):
    started.commit(decided("A mistake"))
    started.diverge(decided("Kept"), {STATE: START["STATE.md"]})
    started.git(*command.split())
    assert started.read() == edited(START["STATE.md"], *decided("Kept")[STATE])


def test_a_killed_resolve_is_finished_by_the_next(stopped, tmp_path):
    for step in count(0, 2):
        shutil.copytree(stopped.path, tmp_path / str(step), symlinks=True)
        copy = Repo(tmp_path / str(step))
        if not was_killed(copy, step, "resolve"):
            break
        copy.mow("resolve")
        assert_renumbered(copy)
    assert step > 4


def test_a_second_resolve_keeps_an_edit_made_since_the_first(stopped):
    stopped.mow("resolve")
    stopped.write(ROADMAP, stopped.read(ROADMAP) + "\nA note.\n")
    stopped.mow("resolve")
    assert stopped.read(ROADMAP).endswith("A note.\n")


def test_an_edit_made_before_resolve_follows_its_file(stopped):
    plan = ".planning/phases/03-mail/03-01-PLAN.md"
    stopped.write(plan, f"{stopped.read(plan)}\nUnsaved thoughts\n")
    stopped.mow("resolve")
    assert "Unsaved thoughts" in stopped.git("show", ":.planning/phases/04-mail/04-01-PLAN.md")


def test_a_merge_that_is_aborted_and_made_again_is_renumbered_again(stopped):
    stopped.mow("resolve")
    stopped.git("merge", "--abort")
    assert not stopped.git("status", "--porcelain")
    stopped.git("merge", "feature", status=1)
    stopped.mow("resolve")
    assert_renumbered(stopped)


def test_a_dry_run_shows_the_step_and_changes_nothing(stopped):
    before = stopped.snapshot(), stopped.git("ls-files", "--stage")
    assert "3 became 4" in stopped.mow("resolve", "--dry-run").stdout
    assert (stopped.snapshot(), stopped.git("ls-files", "--stage")) == before


@pytest.mark.parametrize(
    ("name", "action"),
    [
        ("one-number-for-two-phases", "renumbered"),
        ("one-number-for-two-quick-tasks", "renumbered"),
        ("late-work-follows-its-milestone-into-the-archive", "moved"),
    ],
)
def test_preview_and_log_show_the_step(empty, name, action):
    diverged(empty, case_named(name))
    assert f'"{action}"' in empty.mow("preview", "feature", "--json").stdout
    is_stopped = empty.run("git", "merge", "feature", status=None).returncode
    empty.mow(*(["resolve"] if is_stopped else ["check", "--fix"]))
    assert f'"{action}"' in empty.mow("log", "--json").stdout


@pytest.mark.parametrize(("flag", "kept"), [("--ours", "done"), ("--theirs", "dropped")])
def test_a_side_can_be_chosen_for_a_file_moved_to_two_places(started, flag, kept):
    pending, text = ".planning/todos/pending/logo.md", "# Sharpen the logo\n"
    started.commit({pending: text})
    started.diverge(*({pending: None, pending.replace("pending", new): text} for new in ("done", "dropped")))
    started.git("merge", "feature", status=1)
    started.mow("resolve", status=1)
    started.mow("resolve", flag)
    started.git("commit", "--no-edit")
    assert started.git("ls-files", ".planning/todos") == pending.replace("pending", kept)
    assert not started.git("status", "--porcelain")


@pytest.mark.parametrize("name", ["one-number-for-two-phases", "one-number-for-two-quick-tasks"])
def test_autocrlf_gives_crlf_in_the_worktree_alone(empty, name):
    diverged(empty, case_named(name))
    empty.git("config", "core.autocrlf", "true")
    empty.git("rm", "-rq", ".planning")
    empty.git("reset", "--hard")
    if empty.run("git", "merge", "feature", status=None).returncode:
        empty.mow("resolve")
        empty.git("commit", "--no-edit")
    empty.mow("check", "--fix", "--commit")
    assert not empty.git("status", "--porcelain")
    lines = empty.git("ls-files", "--eol", ".planning").split("\n")
    assert {tuple(line.split()[:2]) for line in lines} == {("i/lf", "w/crlf")}
    assert_as_wanted(empty, {"want": {"phases/03-mail": False, "quick/2-cache": False}})


def test_a_new_file_of_a_removed_phase_is_a_conflict(empty):
    case, summary = case_named("late-work-on-a-removed-phase"), "phases/09-exports/09-01-SUMMARY.md"
    diverged(empty, case)
    assert "removed phase 9" in empty.mow("preview", "feature", status=1).stdout
    empty.git("merge", "feature", status=1)
    empty.mow("resolve", status=1)
    assert empty.git("ls-files", "--unmerged", f".planning/{summary}")
    empty.mow("resolve", "--ours")
    assert empty.git("ls-files", ".planning/phases") == ".planning/phases/09-search/09-01-PLAN.md"


def test_later_commits_follow_a_renumbered_quick_task(parted):
    parted.commit({".planning/quick/2-footer/2-PLAN.md": "# Footer\n"})
    parted.git("switch", "feature")
    parted.write(".planning/quick/2-cache/2-PLAN.md", "# Cache\n")
    parted.git("add", "--all")
    parted.git("commit", "--amend", "--no-edit")
    row = "| 2 | Clear the cache | 2026-03-02 | [2-cache](./quick/2-cache/) |\n"
    parted.commit({STATE: parted.read() + row, ".planning/quick/2-cache/2-SUMMARY.md": "# Cleared\n"})
    rebase(parted)
    assert parted.read().endswith("| 3 | Clear the cache | 2026-03-02 | [3-cache](./quick/3-cache/) |\n")
    assert_as_wanted(parted, {"want": {"quick/3-cache/3-SUMMARY.md": True, "quick/2-cache": False}})


def test_a_stop_on_another_file_does_not_hide_a_doubled_number(empty):
    case = case_named("one-number-for-two-quick-tasks")
    case["base"] = {"PROJECT.md": "# Invoices\n\nFor shops.\n"}
    case["ours"]["PROJECT.md"] = [("shops", "banks")]
    case["theirs"]["PROJECT.md"] = [("shops", "clubs")]
    diverged(empty, case)
    empty.git("merge", "feature", status=1)
    empty.commit({".planning/PROJECT.md": "# Invoices\n\nFor all.\n"})
    empty.mow("check", "--fix", "--commit")
    assert_as_wanted(empty, case)


def test_a_collision_that_was_settled_by_hand_is_left_so(stopped):
    stopped.git("checkout", "--ours", ROADMAP)
    stopped.commit()
    stopped.mow("check", "--fix", status=None)
    assert_as_wanted(stopped, {"want": {"phases/04-mail": False}})


def test_each_commit_of_a_rebase_follows_into_the_archive(empty):
    diverged(empty, case_named("late-work-follows-its-milestone-into-the-archive"))
    empty.git("switch", "feature")
    empty.commit({".planning/phases/01-accounts/01-02-SUMMARY.md": "# Signed in\n"})
    empty.commit({ROADMAP: [("[ ] 01-02", "[x] 01-02")], STATE: [("T11", "T13"), ("2 of 3", "3 of 3")]})
    rebase(empty)
    want = {
        "milestones/v1.0-phases/01-accounts/01-02-SUMMARY.md": True,
        "milestones/v1.0-ROADMAP.md": {"once": ["[x] 01-01", "[x] 01-02"]},
        "STATE.md": {"once": ["Milestone v1.0 complete"]},
        "phases": False,
    }
    assert_as_wanted(empty, {"want": want})


def test_each_commit_of_a_rebase_follows_a_phase_that_main_renumbered(empty):
    diverged(empty, case_named("late-work-follows-a-renumbered-phase"))
    empty.git("switch", "feature")
    empty.commit(
        {
            ".planning/phases/10-search/10-02-PLAN.md": "After 10-01.\n",
            ROADMAP: empty.read(ROADMAP) + "- [ ] 10-02-PLAN.md - Filters\n",
        }
    )
    empty.commit({".planning/phases/10-search/10-01-SUMMARY.md": "phase: 10-search\n\nIt went well.\n"})
    rebase(empty)
    want = {
        "phases/09-search/09-02-PLAN.md": "After 09-01.\n",
        "phases/09-search/09-01-SUMMARY.md": "phase: 09-search\n\nIt went well.\n",
        "ROADMAP.md": {"once": ["[x] 09-01", "[ ] 09-02"], "never": ["10"]},
        "phases/10-search": False,
    }
    assert_as_wanted(empty, {"want": want})


def test_a_clash_in_a_renumbered_file_is_chosen_under_the_new_numbers(empty):
    case = case_named("one-number-for-two-phases")
    case["ours"]["ROADMAP.md"].append(("People can sign in", "Staff sign in by card"))
    case["theirs"]["ROADMAP.md"].append(("People can sign in", "Guests need no account"))
    diverged(empty, case)
    empty.git("merge", "feature", status=1)
    empty.mow("resolve", status=1)
    empty.mow("resolve", "--theirs")
    assert_renumbered(empty)
    assert "Guests need no account" in empty.read(ROADMAP)
