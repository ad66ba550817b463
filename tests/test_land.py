"""`mow-merge land`, with real git and, where it is installed, the real Worktrunk."""

import json
import shutil
import time
from pathlib import Path

import pytest

from support.fleet import Fleet, start_landing
from support.landing import NOTES, decide_without_commit, decided, wait_for, with_worktrunk
from support.repo import STATE, Repo
from support.system import in_sh, kill
from support.tools import WT, needs, on_each_wt


def test_it_rebases_and_fast_forwards(repo, agent):
    answer = agent.mow_json("land")
    assert answer["commit"] == repo.git("rev-parse", "main") == agent.git("rev-parse", "HEAD")
    assert repo.read().count("Use queues") == repo.read().count("Use tokens") == 1
    assert not repo.git("status", "--porcelain")
    assert not repo.git("rev-list", "--merges", "main")


def test_it_needs_no_install(repo, agent):
    repo.git("config", "--remove-section", "merge.mow")
    agent.mow("land")
    assert "Use queues" in repo.read()


def test_a_target_without_a_worktree_moves(repo, agent):
    repo.git("branch", "$(next)")
    agent.mow("land", "$(next)")
    assert "Use queues" in repo.git("show", f"$(next):{STATE}")
    assert "Use queues" not in repo.read()


def test_what_a_merge_commit_settled_is_kept(repo, agent):
    agent.git("merge", "--no-commit", "main")
    agent.commit({"app.py": "settled in the merge\n"})
    repo.commit({"other.py": ""})
    agent.mow("land")
    assert repo.read("app.py") == "settled in the merge\n"


@pytest.mark.parametrize("is_staged", [False, True])
@pytest.mark.parametrize("uses_wt", [False, pytest.param(True, marks=needs(WT))])
def test_uncommitted_state_in_the_target_is_merged_and_stays_uncommitted(repo, agent, uses_wt, is_staged):
    if uses_wt:
        with_worktrunk(repo, agent)
    decide_without_commit(repo, "Ship on Friday")
    repo.git("add", *[STATE] * is_staged)
    repo.write("app.py", "work in hand\n")
    agent.mow("land", "--", "--yes")
    assert [repo.read().count(text) for text in ("Use queues", "Use tokens", "Ship on Friday")] == [1, 1, 1]
    assert "Ship on Friday" not in repo.git("show", f"main:{STATE}")
    assert repo.read("app.py") == "work in hand\n"


@pytest.mark.parametrize(("path", "status"), [(NOTES, 1), ("app.py", 2)])
def test_a_clash_with_the_targets_edits_changes_nothing_there(repo, agent, path, status):
    agent.commit({path: "# Notes\n\nThe cache holds a week.\n"})
    repo.write(path, "# Notes\n\nThe cache holds an hour.\n")
    decide_without_commit(repo, "Ship on Friday")
    before = repo.git("rev-parse", "HEAD"), repo.git("diff")
    done = agent.mow("land", status=status)
    assert path in done.stdout + done.stderr
    assert (repo.git("rev-parse", "HEAD"), repo.git("diff")) == before


def test_the_files_of_a_lost_race_are_not_taken_for_edits(repo, agent, tmp_path):
    loser = repo.add_worktree(tmp_path / "loser", "-b", "loser", "main^")
    repo.git("read-tree", "-u", "--reset", loser.commit(decided("Use locks")))
    assert "doctor" in agent.mow("land", status=2).stderr


def test_a_true_conflict_frees_the_queue_and_goes_on_once_settled(repo, agent, tmp_path):
    branch = agent.commit({NOTES: [("a day", "a week")]})
    main = repo.commit({NOTES: [("a day", "an hour")]})
    output = agent.mow("land", status=1).stdout
    assert NOTES in output
    assert "mow-merge resolve --take" in output
    assert repo.git("rev-parse", "main", "work").split() == [main, branch]
    other = repo.add_worktree(tmp_path / "other", "-b", "other")
    other.commit(decided("Use locks"))
    other.mow("land")
    agent.write(NOTES, "# Notes\n\nThe cache holds two days.\n")
    agent.mow("land")
    assert "two days" in repo.read(NOTES)
    assert all(text in repo.read() for text in ("Use queues", "Use tokens", "Use locks"))


def test_new_damage_does_not_land(repo, agent):
    agent.commit({".planning/config.json": "{"})
    assert agent.mow_json("land", status=1)["obstacle"] == "damage"
    assert "Use queues" not in repo.read()


@pytest.mark.parametrize(
    ("preparation", "args", "words"),
    [
        (("switch", "--detach"), (), "HEAD is detached"),
        (("status",), ("nowhere",), "no local branch 'nowhere'"),
        (("status",), ("work",), "this is work itself"),
        (("rm", "app.py"), (), "app.py has uncommitted changes"),
    ],
)
def test_what_cannot_start_gets_one_line(agent, preparation, args, words):
    agent.git(*preparation)
    (line,) = agent.mow("land", *args, status=2).stderr.splitlines()
    assert words in line


@on_each_wt
def test_worktrunk_commits_runs_the_hooks_and_cleans_up(repo, agent, tmp_path, wt):
    repo.write(".config/wt.toml", f"pre-merge = 'touch {in_sh(tmp_path)}/tested'\n")
    with_worktrunk(repo, agent, wt)
    agent.write("new.py", "not yet committed\n")
    assert json.loads(agent.mow("land", "--json", "--", "--yes").stdout)["commit"] == repo.git(
        "rev-parse", "main"
    )
    assert (tmp_path / "tested").exists()
    assert repo.read("new.py") == "not yet committed\n"
    assert str(agent.path) not in repo.git("worktree", "list")


@on_each_wt
def test_a_killed_landing_frees_the_queue_and_loses_no_edit(repo, agent, tmp_path, wt):
    hook = f"test -e {in_sh(tmp_path)}/started || (touch {in_sh(tmp_path)}/started; sleep 600)"
    repo.write(".config/wt.toml", f"pre-merge = '{hook}'\n")
    with_worktrunk(repo, agent, wt)
    other = repo.add_worktree(tmp_path / "other", "-b", "other")
    other.commit(decided("Use locks"))
    decide_without_commit(repo, "Ship on Friday")
    with start_landing(agent, "--", "--yes") as holder:
        wait_for(tmp_path / "started")
        with start_landing(other) as waiter:
            assert "waiting for work to land on main" in waiter.stderr.readline()
            kill(holder)
            assert waiter.wait() == 0
    agent.mow("land", "--", "--yes")
    assert [repo.read().count(text) for text in ("Use queues", "Use locks", "Ship on Friday")] == [1, 1, 1]


def test_agents_that_land_at_once_all_land(empty, tmp_path):
    fleet = Fleet(empty, 4, uses_gsd=False)
    for plan in fleet.plans:
        fleet.work(plan, tmp_path)
    landings = [start_landing(worktree) for worktree in fleet.worktrees.values()]
    outputs = [landing.communicate() for landing in landings]
    assert [landing.returncode for landing in landings] == [0] * 4, outputs
    fleet.assert_all_landed()


@on_each_wt
def test_a_stopped_wt_merge_names_land_which_finishes_it(repo, agent, wt):
    with_worktrunk(repo, agent, wt)
    agent.commit({NOTES: [("a day", "a week")]})
    (repo.path / ".planning/notes").mkdir()
    repo.git("mv", NOTES, ".planning/notes/")
    repo.commit({".planning/notes/NOTES.md": [("# Notes\n", "# Notes\n\n" + "- A longer list\n" * 20)]})
    assert "`mow-merge land -- --yes`" in agent.run(wt, "merge", "--yes", status=1).stderr
    agent.mow("resolve", "--ours")
    agent.mow("land", "--", "--yes")
    assert "Use queues" in repo.read()


@pytest.mark.parametrize("is_repaired", [False, True])
def test_the_targets_number_stands_after_a_branch_merged_it(repo, agent, is_repaired):
    repo.commit({".planning/quick/33-fix-the-footer/33-PLAN.md": "# Fix the footer\n"})
    agent.commit({".planning/quick/33-rotate-keys/33-PLAN.md": "# Rotate keys\n"})
    agent.git("merge", "--no-commit", "main")
    agent.mow("resolve" if is_repaired else "doctor", status=None)
    agent.commit()
    agent.mow("land")
    repo.mow("check", "--fix", status=None)
    folders = sorted(folder.name for folder in (repo.path / ".planning/quick").iterdir())
    assert folders == ["33-fix-the-footer", "34-rotate-keys"]


@on_each_wt
def test_wt_merge_names_land_for_uncommitted_state_in_the_target(repo, agent, wt):
    with_worktrunk(repo, agent, wt)
    agent.git("rebase", "main")
    decide_without_commit(repo, "Ship on Friday")
    done = agent.run(wt, "merge", "--yes", status=1)
    assert "`mow-merge land` merges them" in done.stdout + done.stderr


def test_an_open_merge_in_the_target_keeps_what_it_staged(repo, agent):
    repo.diverge({"app.py": "two\n"}, decided("Use locks"))
    repo.git("merge", "--no-commit", "feature")
    assert "unfinished" in agent.mow("land", status=2).stderr
    assert "Use locks" in repo.git("show", f":{STATE}")


@needs(WT)
def test_worktrunk_is_not_asked_to_commit_an_open_merge(repo, agent):
    with_worktrunk(repo, agent)
    before = agent.commit({"app.py": "two\n"})
    repo.commit({"app.py": "three\n"})
    agent.git("merge", "main", status=1)
    assert "unfinished" in agent.mow("land", "--", "--yes", status=2).stderr
    assert agent.git("rev-parse", "HEAD") == before


def test_markers_that_were_added_do_not_land(repo, agent):
    agent.commit({"app.py": "two\n", "example.txt": "<<<<<<< HEAD\n=======\n>>>>>>> topic\n"})
    repo.commit({"app.py": "three\n"})
    agent.mow("land", status=1)
    agent.git("add", "--all")
    assert [file["path"] for file in agent.mow_json("land", status=1)["files"]] == ["app.py"]
    agent.write("app.py", "five\n")
    agent.git("add", "--all")
    agent.mow("land")
    assert repo.read("app.py") == "five\n"


@pytest.mark.parametrize("hook", ["pre-rebase", "prepare-commit-msg"])
def test_a_failed_rebase_leaves_the_branch_as_it_was(repo, agent, hook):
    agent.git("merge", "main")
    repo.commit({"app.py": "two\n"})
    before = agent.git("rev-parse", "HEAD")
    repo.write(f".git/hooks/{hook}", "#!/bin/sh\nexit 1\n", 0o755)
    assert hook in agent.mow("land", status=2).stderr
    assert (agent.git("rev-parse", "HEAD"), agent.git("status", "-sb")) == (before, "## work")


def test_it_lands_in_a_bare_repository(repo, agent, tmp_path):
    bare = Repo(tmp_path / "bare.git")
    repo.git("clone", "--bare", ".", bare.path)
    bare.add_worktree(tmp_path / "second", "work").mow("land")
    assert all(text in bare.git("show", f"main:{STATE}") for text in ("Use queues", "Use tokens"))


def test_a_deleted_worktree_of_the_target_names_the_cure(repo, agent, tmp_path):
    shutil.rmtree(repo.add_worktree(tmp_path / "next", "-b", "next").path)
    assert "git worktree prune" in agent.mow("land", "next", status=2).stderr
    repo.git("worktree", "prune")
    agent.mow("land", "next")


def finish_a_removed_phase(repo, agent, *, has_code_conflict):
    """Returns the summary that the agent wrote, whose phase main has removed."""
    phase = "### Phase {}: {}\n\n**Goal:** Ship it\n\n".format
    roadmap, folder = ".planning/ROADMAP.md", ".planning/phases/02-exports"
    repo.commit(
        {
            roadmap: f"# Roadmap\n\n{phase(1, 'Login')}{phase(2, 'Exports')}{phase(3, 'Search')}",
            f"{folder}/02-01-PLAN.md": "# Plan\n",
        }
    )
    agent.git("rebase", "main")
    agent.commit({"app.py": "two\n"} if has_code_conflict else {})
    agent.commit({f"{folder}/02-01-SUMMARY.md": "# Done\n"})
    repo.commit(
        {
            roadmap: [(phase(2, "Exports"), ""), ("Phase 3", "Phase 2")],
            f"{folder}/02-01-PLAN.md": None,
            "app.py": "three\n",
        }
    )
    return f"{folder}/02-01-SUMMARY.md"


@pytest.mark.parametrize("has_code_conflict", [False, True])
def test_work_on_a_removed_phase_does_not_land(repo, agent, has_code_conflict):
    summary = finish_a_removed_phase(repo, agent, has_code_conflict=has_code_conflict)
    before = agent.git("rev-parse", "HEAD")
    assert agent.mow_json("land", status=1)["obstacle"] == "project"
    assert (agent.git("rev-parse", "HEAD"), agent.git("status", "-sb")) == (before, "## work")
    if not has_code_conflict:
        agent.git("rebase", "main")
        assert agent.mow_json("land", status=1)["obstacle"] == "project"
        agent.commit({summary: None})
        agent.mow("land")


def test_a_commit_after_a_kill_does_not_let_the_rebase_pass_unexamined(repo, agent, tmp_path):
    summary = finish_a_removed_phase(repo, agent, has_code_conflict=False)
    repo.write(".git/hooks/post-rewrite", f"#!/bin/sh\nmkdir {in_sh(tmp_path)}/rebased && sleep 1\n", 0o755)
    with start_landing(agent) as landing:
        wait_for(tmp_path / "rebased")
        kill(landing)
    while Path(agent.git("rev-parse", "--git-path", "rebase-merge")).exists():
        time.sleep(0.1)
    agent.commit({"other.py": "one\n"})
    agent.git("revert", "HEAD")
    for _ in range(2):
        assert [file["path"] for file in agent.mow_json("land", status=1)["files"]] == [summary]
    agent.commit(message="Keep the summary")
    agent.mow("land")


def test_a_rebase_that_the_user_finished_is_repaired_after_more_commits(repo, agent):
    todo = ".planning/todos/pending/ink.md"
    agent.commit({todo: "# Order ink\n", "app.py": "two\n"})
    repo.commit({todo: "# Order ink\n", "app.py": "three\n"})
    repo.commit({todo: None})
    agent.mow("land", status=1)
    agent.write("app.py", "four\n")
    agent.write(todo, "# Order ink\n")
    agent.git("add", "--all")
    agent.git("rebase", "--continue")
    agent.commit({"other.py": "one\n"})
    agent.mow("land")
    assert not (repo.path / todo).exists()


def test_one_phase_number_on_both_sides_over_several_commits(repo, agent):
    roadmap, phases = ".planning/ROADMAP.md", ".planning/phases"
    start = "# Roadmap\n\n### Phase 1: Login\n\n**Goal:** Log in\n"
    repo.commit({roadmap: start})
    agent.git("rebase", "main")
    repo.commit(
        {
            roadmap: f"{start}\n### Phase 2: Search\n\n**Goal:** Find\n",
            f"{phases}/02-search/02-01-PLAN.md": "# Search\n",
        }
    )
    agent.commit({roadmap: f"{start}\n### Phase 2: Mail\n\n**Goal:** Send\n"})
    agent.commit({f"{phases}/02-mail/02-01-PLAN.md": "# Mail\n"})
    agent.commit({f"{phases}/02-mail/02-01-SUMMARY.md": "# Sent\n"})
    agent.mow("land")
    assert repo.read(roadmap).count("Mail") == repo.read(roadmap).count("Phase 3: Mail") == 1
    assert repo.git("ls-files", cwd=phases).split() == [
        "02-search/02-01-PLAN.md",
        "03-mail/03-01-PLAN.md",
        "03-mail/03-01-SUMMARY.md",
    ]


@pytest.mark.parametrize(
    ("ours", "theirs", "config"),
    [
        ("seeds/SEED-002-maps.md", "seeds/SEED-002-mail.md", ""),
        ("decisions/adr-007-store.md", "decisions/adr-007-store-in-SQL.md", ""),
        ("quick/2-footer/PLAN.md", "quick/2-cache/PLAN.md", 'on-collision = "conflict"'),
    ],
)
def test_two_new_names_with_one_id_do_not_both_land(repo, agent, ours, theirs, config):
    repo.commit({f".planning/{ours}": "# Ours\n"})
    agent.commit({f".planning/{theirs}": "# Theirs\n", ".mow-merge.toml": config})
    assert "has the number of" in str(agent.mow_json("land", status=1))
    assert not (repo.path / ".planning" / theirs).exists()


@pytest.mark.parametrize("remover", ["target", "branch"])
def test_a_new_file_in_the_removed_last_phase_stops(repo, agent, remover):
    roadmap, folder = ".planning/ROADMAP.md", ".planning/phases/40-search"
    start = "# Roadmap\n\n### Phase 39: Exports\n"
    repo.commit({roadmap: f"{start}\n### Phase 40: Search\n", f"{folder}/40-CONTEXT.md": "# Search\n"})
    agent.git("rebase", "main")
    removing, planning = (repo, agent) if remover == "target" else (agent, repo)
    removing.commit({roadmap: start, f"{folder}/40-CONTEXT.md": None})
    planning.commit({f"{folder}/40-01-PLAN.md": "# Build the index\n"})
    before = repo.git("rev-parse", "main")
    assert "removed its phase" in agent.mow("land", status=1).stdout
    assert repo.git("rev-parse", "main") == before
