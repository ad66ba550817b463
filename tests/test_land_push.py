"""`land --push`, between clones of one bare remote."""

import os

import pytest

from support.fleet import start_landing
from support.landing import NOTES, decided
from support.repo import PROGRAM, STATE, Repo
from support.system import in_sh, path_with, url_of
from support.tools import on_each_wt


@pytest.fixture
def hub(repo, tmp_path):
    repo.commit({NOTES: "# Notes\n\nThe cache holds a day.\n"})
    repo.git("clone", "--bare", ".", tmp_path / "hub.git")
    return Repo(tmp_path / "hub.git")


def clone_with(hub, name, changes, *options):
    hub.git("clone", *options, url_of(hub.path), hub.path.with_name(name))
    clone = Repo(hub.path.with_name(name))
    clone.git("switch", "--create", name)
    clone.commit(changes)
    return clone


def assert_landed(hub, *texts):
    assert [hub.git("show", f"main:{STATE}").count(text) for text in texts] == [1] * len(texts)


@pytest.fixture
def behind(hub):
    """A clone with a decision, which has not fetched another that has landed since."""
    late = clone_with(hub, "late", decided("Use queues"))
    clone_with(hub, "early", decided("Use tokens")).mow("land", "--push")
    return late


def test_it_lands_on_the_remote_and_moves_no_other_branch(hub, behind):
    local = behind.git("rev-parse", "main")
    answer = behind.mow_json("land", "--push")
    assert (answer["commit"], answer["remote"]) == (hub.git("rev-parse", "main"), "origin")
    assert_landed(hub, "Use queues", "Use tokens")
    assert (hub.git("branch"), behind.git("rev-parse", "main")) == ("* main", local)
    assert behind.mow_json("land", "--push")["commit"] == answer["commit"]


def test_work_on_the_clones_own_main_lands_through_a_named_remote(hub, behind):
    behind.git("branch", "--move", "--force", "main")
    behind.git("remote", "rename", "origin", "hub")
    behind.mow("land", "--push", "--remote", "hub")
    assert_landed(hub, "Use queues", "Use tokens")


def test_a_shallow_clone_lands(hub):
    shallow = clone_with(hub, "shallow", decided("Use queues"), "--depth=1")
    clone_with(hub, "early", decided("Use tokens")).mow("land", "--push")
    shallow.mow("land", "--push")
    assert_landed(hub, "Use queues", "Use tokens")


def test_a_lost_race_is_run_again_with_the_next_number(hub, tmp_path):
    tasks = {
        name: clone_with(hub, name, {f".planning/quick/33-{name}/33-PLAN.md": f"# {name}\n"})
        for name in ("first", "second", "third")
    }
    tasks["first"].mow("land", "--push")
    second = in_sh(tasks["second"].path)
    rival = f"mkdir {in_sh(tmp_path)}/raced || exit 0; cd {second} && {in_sh(PROGRAM)} land --push"
    tasks["third"].write(".git/hooks/pre-push", f"#!/bin/sh\n{rival}\n", 0o755)
    done = tasks["third"].mow("land", "--push")
    assert "rebasing again" in done.stderr
    assert "became 34" not in done.stdout
    assert hub.git("ls-tree", "--name-only", "main:.planning/quick").split() == [
        "33-first",
        "34-second",
        "35-third",
    ]


def test_clones_that_land_at_once_all_land(hub):
    clones = [clone_with(hub, f"agent-{number}", decided(f"Use cache {number}")) for number in range(3)]
    landings = [start_landing(clone, "--push") for clone in clones]
    outputs = [landing.communicate() for landing in landings]
    assert [landing.returncode for landing in landings] == [0] * 3, outputs
    assert_landed(hub, *(f"Use cache {number}" for number in range(3)))


def test_a_refused_push_names_refresh_and_leaves_the_branch(hub, behind):
    hub.write("hooks/pre-receive", "#!/bin/sh\necho It is protected.\nexit 1\n", 0o755)
    before = behind.git("rev-parse", "HEAD")
    done = behind.mow("land", "--push", status=2)
    (line,) = (done.stdout + done.stderr).splitlines()
    assert "It is protected" in line
    assert "mow-merge refresh" in line
    assert (behind.git("rev-parse", "HEAD"), behind.git("status", "-sb")) == (before, "## late")


def test_a_failing_pre_push_hook_stops_it(hub, behind):
    behind.write(".git/hooks/pre-push", "#!/bin/sh\necho The tests fail. >&2\nexit 1\n", 0o755)
    assert "The tests fail" in behind.mow("land", "--push", status=2).stderr
    assert "Use queues" not in hub.git("show", f"main:{STATE}")


def test_a_conflict_names_the_same_command_which_then_goes_on(hub, behind):
    behind.commit({NOTES: [("a day", "a week")]})
    clone_with(hub, "rival", {NOTES: [("a day", "an hour")]}).mow("land", "--push")
    assert "`mow-merge land --push`" in " ".join(behind.mow("land", "--push", status=1).stdout.split())
    behind.mow("resolve", "--theirs")
    clone_with(hub, "later", decided("Use locks")).mow("land", "--push")
    behind.mow("land", "--push")
    assert "a week" in hub.git("show", f"main:{NOTES}")
    assert_landed(hub, "Use queues", "Use tokens", "Use locks")


@on_each_wt
def test_worktrunks_hooks_run_before_the_push(hub, behind, tmp_path, wt):
    behind.env = {**os.environ, "PATH": path_with(wt.parent)}
    behind.commit({".config/wt.toml": f"pre-merge = 'test -e {in_sh(tmp_path)}/passes'\n"})
    behind.mow("land", "--push", "--", "--yes", status=1)
    assert "Use queues" not in hub.git("show", f"main:{STATE}")
    (tmp_path / "passes").touch()
    behind.mow("land", "--push", "--", "--yes")
    assert_landed(hub, "Use queues", "Use tokens")


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--remote", "origin"], "--remote goes with --push"),
        (["--push", "--remote", "nowhere"], "no remote 'nowhere'"),
        (["--push", "nothing"], "origin has no branch 'nothing'"),
    ],
)
def test_what_cannot_start_gets_one_line(hub, args, words):
    (line,) = clone_with(hub, "agent", {}).mow("land", *args, status=2).stderr.splitlines()
    assert words in line
