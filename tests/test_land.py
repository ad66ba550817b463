"""`mow-merge land`, with real git and, where it is installed, the real Worktrunk."""

import json
import os
import signal
import time

import pytest

from support.fleet import Fleet, start_landing
from support.repo import STATE, edited
from support.tools import WT, needs, on_each_wt

NOTES = ".planning/NOTES.md"


def decided(text):
    return {STATE: [("### Decisions\n\n", f"### Decisions\n\n- {text}\n")]}


def decide_without_commit(repo, text):
    repo.write(STATE, edited(repo.read(), *decided(text)[STATE]))


def with_worktrunk(repo, agent, wt=WT):
    repo.mow("install", "--worktrunk")
    repo.commit(message="Use Worktrunk")
    agent.env = {**os.environ, "PATH": f"{wt.parent}:{os.environ['PATH']}"}


def wait_for(file):
    deadline = time.monotonic() + 60
    while not file.exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def agent(repo, tmp_path):
    """A worktree with a decision of its own, behind a main that has another."""
    repo.commit({NOTES: "# Notes\n\nThe cache holds a day.\n", "app.py": "one\n"})
    worktree = repo.add_worktree(tmp_path / "agent", "-b", "work")
    worktree.commit(decided("Use queues"))
    repo.commit(decided("Use tokens"))
    return worktree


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
    assert "mow-merge resolve --interactive" in output
    assert repo.git("rev-parse", "main", "work").split() == [main, branch]
    other = repo.add_worktree(tmp_path / "other", "-b", "other")
    other.commit(decided("Use locks"))
    other.mow("land")
    agent.write(NOTES, "# Notes\n\nThe cache holds two days.\n")
    agent.mow("land", status=1)
    agent.git("add", NOTES)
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
    repo.write(".config/wt.toml", f"pre-merge = 'touch {tmp_path}/tested'\n")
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
    hook = f"test -e {tmp_path}/started || (touch {tmp_path}/started; sleep 600)"
    repo.write(".config/wt.toml", f"pre-merge = '{hook}'\n")
    with_worktrunk(repo, agent, wt)
    other = repo.add_worktree(tmp_path / "other", "-b", "other")
    other.commit(decided("Use locks"))
    decide_without_commit(repo, "Ship on Friday")
    with start_landing(agent, "--", "--yes") as holder:
        wait_for(tmp_path / "started")
        with start_landing(other) as waiter:
            assert "waiting for work to land on main" in waiter.stderr.readline()
            os.killpg(holder.pid, signal.SIGKILL)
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
    assert "`mow-merge land`" in agent.run(wt, "merge", "--yes", status=1).stderr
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
