"""A landing follows Worktrunk's settings, wherever they are made."""

import pytest

from support.fleet import start_landing
from support.landing import wait_for, with_worktrunk
from support.system import KILLED, in_sh, kill
from support.tools import on_each_wt

pytestmark = on_each_wt


def test_a_failing_hook_of_the_users_stops_it(repo, agent, configure):
    configure("pre-merge = 'exit 1'\n")
    assert agent.mow_json("land", status=1)["obstacle"] == "worktrunk"
    assert "Use queues" not in repo.read()
    agent.mow("land", "--", "--no-hooks")
    assert "Use queues" in repo.read()


def test_a_project_config_in_another_place_counts(repo, agent, configure, tmp_path):
    (tmp_path / "project.toml").write_text("pre-merge = 'exit 1'\n")
    agent.mow(
        "land", "--", "--yes", status=1, env={"WORKTRUNK_PROJECT_CONFIG_PATH": str(tmp_path / "project.toml")}
    )
    assert "Use queues" not in repo.read()


def test_a_config_that_says_nothing_of_merging_leaves_the_worktree(repo, agent, configure):
    configure("worktree-path = '../{{ branch }}'\n")
    agent.mow("land")
    assert str(agent.path) in repo.git("worktree", "list")


@pytest.mark.parametrize("table", ["merge", 'projects."{}".merge'])
def test_nothing_is_committed_if_the_config_forbids_it(repo, agent, configure, table):
    configure(f"[{table.format(repo.path)}]\ncommit = false\n")
    agent.write("secret.env", "key\n")
    assert "secret.env has uncommitted changes" in agent.mow("land", status=2).stderr
    assert not repo.git("log", "--all", "--", "secret.env")


@pytest.mark.parametrize("options", [["--stage", "tracked"], ["--stage=tracked", "--no-squash"]])
@pytest.mark.parametrize("text", ["one\n", "two\n"])
def test_an_untracked_file_stays_out_if_only_tracked_ones_are_staged(repo, agent, wt, options, text):
    with_worktrunk(repo, agent, wt)
    agent.write("scratch.txt", "mine\n")
    agent.write("app.py", text)
    agent.mow("land", "--", "--yes", *options)
    assert (repo.read("app.py"), agent.read("scratch.txt")) == (text, "mine\n")
    assert "Use queues" in repo.read()
    assert not repo.git("log", "--all", "--", "scratch.txt")


def test_the_settings_for_the_merge_hold(repo, agent, configure):
    configure("[merge]\nsquash = false\nff = false\nremove = false\n")
    start = repo.git("rev-parse", "main")
    agent.commit({"app.py": "two\n"})
    commit = agent.mow_json("land")["commit"]
    assert repo.git("rev-parse", "main", "main^1", "main^2", "work~2").split() == [
        commit,
        start,
        agent.git("rev-parse", "HEAD"),
        start,
    ]


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_squash_that_breaks_off_leaves_the_branch_its_commits(repo, agent, tmp_path, wt, is_killed):
    with_worktrunk(repo, agent, wt)
    agent.commit({"app.py": "two\n"}, "Count to two")
    repo.write(
        ".git/hooks/commit-msg",
        f"#!/bin/sh\ntouch {in_sh(tmp_path)}/asked; sleep {60 * is_killed}; git reset; exit 1\n",
        0o755,
    )
    with start_landing(agent, "--", "--yes") as landing:
        wait_for(tmp_path / "asked")
        if is_killed:
            kill(landing)
        landing.communicate()
    assert landing.returncode == (KILLED if is_killed else 1)
    agent.git("add", "--all")
    agent.mow("land", "--", "--yes", "--no-squash")
    assert repo.git("log", "-2", "--format=%s").splitlines() == ["Count to two", "Work"]


def test_a_second_run_does_not_commit_what_the_rebase_stopped_ignoring(repo, agent, configure, tmp_path):
    configure(f"pre-merge = 'test -e {in_sh(tmp_path)}/passes'\n")
    repo.commit({".gitignore": "secret.env\n"})
    agent.git("rebase", "main")
    agent.write("secret.env", "key\n")
    repo.commit({".gitignore": None})
    agent.mow("land", status=1)
    (tmp_path / "passes").touch()
    agent.mow("land")
    assert "Use queues" in repo.read()
    assert not repo.git("log", "--all", "--", "secret.env")


def test_the_branch_goes_once_it_has_landed_on_another_than_the_default(repo, agent, configure):
    configure("pre-merge = 'true'\n")
    repo.git("branch", "develop")
    agent.mow("land", "develop")
    assert repo.git("branch", "--format=%(refname:short)").split() == ["develop", "main"]


def test_hooks_get_the_variables_that_wt_merge_gives(repo, agent, configure, tmp_path):
    hooks = "pre-commit = 'touch ~/onto-{{ target }}'\npost-merge = 'touch ~/from-{{ worktree_name }}'\n"
    configure(f"{hooks}[remove]\ndelete-branch = false\n")
    agent.write("new.py", "")
    assert "clean-up" not in agent.mow("land").stderr
    assert (tmp_path / "home/onto-main").exists()
    wait_for(tmp_path / "home/from-agent")
    assert repo.git("rev-parse", "work") == repo.git("rev-parse", "main")


@pytest.mark.parametrize("target", ["main", "develop"])
def test_a_commit_by_a_hook_of_the_clean_up_keeps_its_branch(repo, agent, configure, target):
    configure("pre-remove = 'touch notes && git add notes && git commit -m Notes'\n[merge]\nsquash = true\n")
    repo.git("branch", "develop")
    agent.mow("land", target)
    assert repo.git("log", "--format=%s", f"{target}..work") == "Notes"


def test_a_new_file_of_a_resolution_lands_with_it(repo, agent, wt):
    with_worktrunk(repo, agent, wt)
    agent.commit({"app.py": "two\n"})
    repo.commit({"app.py": "three\n"})
    agent.mow("land", "--", "--yes", status=1)
    agent.write("app.py", "import helper\n")
    agent.write("helper.py", "four\n")
    agent.git("add", "app.py")
    agent.mow("land", "--", "--yes")
    assert repo.read("helper.py") == "four\n"


def test_a_commit_that_was_dropped_after_a_killed_squash_stays_away(repo, agent, configure, tmp_path):
    configure(
        f"[commit.generation]\ncommand = 'touch {in_sh(tmp_path)}/asked; sleep 60'\n[merge]\nsquash = true\n"
    )
    agent.commit({"secret.env": "key\n"})
    with start_landing(agent) as landing:
        wait_for(tmp_path / "asked")
        kill(landing)
    configure("[merge]\nsquash = false\n")
    agent.git("reset", "--hard", "HEAD^")
    agent.write("app.py", "two\n")
    agent.git("add", "app.py")
    agent.mow("land")
    assert repo.read("app.py") == "two\n"
    assert not repo.git("log", "--", "secret.env")
