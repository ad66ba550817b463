import os

import pytest

from support.edits import OURS, THEIRS, assert_merged, decision
from support.repo import PROGRAM, STATE, Repo
from support.system import (
    AS_USER,
    needs_a_user,
    needs_modes,
    needs_shebangs,
    needs_symlinks,
    path_with,
)
from support.tools import WT, needs


def faults(repo):
    return {
        one["check"]: one for one in repo.mow_json("doctor", status=1)["checks"] if one["status"] == "fault"
    }


def run_repair(repo, fault, status=0, **env):
    path = path_with(PROGRAM.parent)
    repo.run("sh", "-c", fault["repair"], env={"PATH": path, **env}, status=status)


def assert_repairs(repo, fault, **options):
    run_repair(repo, fault, **options)
    assert {one["status"] for one in repo.mow_json("doctor")["checks"]} == {"ok"}


def test_a_good_set_up_passes_and_is_left_as_it_was(repo):
    before = repo.snapshot()
    assert "ok    trial merge" in repo.mow("doctor").stdout
    assert repo.snapshot() == before


def test_a_fresh_clone(repo, tmp_path):
    repo.git("clone", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    assert_repairs(clone, faults(clone)["driver"])


@pytest.mark.parametrize(
    ("sabotage", "check"),
    [
        ("git config merge.mow.program /gone/mow-merge", "program"),
        ("git config merge.mow.driver true", "trial merge"),
        ("echo '*.md merge=union' >>.git/info/attributes", "attributes"),
        (
            """echo '[files."notes.md"]' >.mow-merge.toml; touch notes.md; git add .; git commit -m x""",
            "attributes",
        ),
        ("rm .git/hooks/post-merge", "hooks"),
        pytest.param("chmod -x .git/hooks/pre-commit", "hooks", marks=needs_modes),
        ("echo mine >.git/mow-merge/log", "log"),
        ("rm -r .git/mow-merge; echo mine >.git/mow-merge", "log"),
        ("echo '{' >.git/mow-merge/install.json", "receipt"),
    ],
)
def test_each_fault_names_a_command_that_repairs_it(repo, sabotage, check):
    repo.run("sh", "-c", sabotage)
    assert_repairs(repo, faults(repo)[check])


@pytest.mark.parametrize(("key", "check"), [("driver", "trial merge"), ("program", "program")])
@pytest.mark.parametrize("place", ["worktree", "linked worktree", "include"])
def test_an_override_is_put_out_of_the_way_and_kept(repo, tmp_path, key, check, place):
    repo.git("config", "extensions.worktreeConfig", "true")
    repo.git("config", "include.path", "more")
    worktree = repo.add_worktree(tmp_path / "linked") if place == "linked worktree" else repo
    worktree.git(
        "config", "--file=.git/more" if place == "include" else "--worktree", f"merge.mow.{key}", "false"
    )
    assert_repairs(worktree, faults(worktree)[check])
    assert worktree.git("config", f"mow-merge.overridden.{key}") == "false"


def test_an_override_in_the_environment_is_named(repo):
    override = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "merge.mow.driver", "GIT_CONFIG_VALUE_0": "true"}
    said = repo.mow("doctor", status=1, env=override).stdout
    assert "GIT_CONFIG variable" in said
    assert "run:" not in said


def test_declined_hooks_are_no_fault_and_stay_declined(plain):
    plain.mow("install", "--no-hooks")
    plain.git("config", "merge.mow.driver", "true")
    run_repair(plain, faults(plain)["trial merge"])
    assert "note  hooks" in plain.mow("doctor").stdout


def test_a_hook_that_install_leaves_alone_gets_no_useless_repair(plain):
    plain.write(".git/hooks/pre-commit", "#!/usr/bin/env python3\nimport sys; sys.argv[0]\n", 0o755)
    plain.mow("install")
    [note] = [one for one in plain.mow_json("doctor")["checks"] if one["check"] == "hooks"]
    assert (note["status"], note["repair"]) == ("note", None)


def test_the_worktrunk_hook_is_added_beside_the_projects_own(repo):
    repo.write(".config/wt.toml", 'pre-merge = "make test"\n')
    [note] = [one for one in repo.mow_json("doctor")["checks"] if one["check"] == "worktrunk"]
    assert_repairs(repo, note)
    assert "make test" in repo.read(".config/wt.toml")


@pytest.mark.parametrize(
    ("path", "text", "check", "says"),
    [
        (".mow-merge.toml", "colour = 1", "config", "colour: unknown key"),
        (".gitignore", "*.pyc\n.planning/\n", "ignored", "line 2 of .gitignore"),
        (".config/wt.toml", "= oops", "worktrunk", "not valid TOML"),
    ],
)
def test_a_fault_in_a_file_names_the_place_and_opens_it(repo, path, text, check, says):
    repo.write(path, text)
    fault = faults(repo)[check]
    assert says in fault["message"]
    repo.write(".git/editor", '#!/bin/sh\nfor file; do :; done\n: >"$file"\n', 0o755)
    run_repair(repo, fault, EDITOR=".git/editor")
    repo.mow("doctor")


@needs_a_user
@needs_modes
def test_a_log_that_cannot_be_written(repo):
    (repo.path / ".git/mow-merge/log").mkdir(0o500)
    said = repo.run(*AS_USER, PROGRAM, "doctor", status=1).stdout
    assert "fault log" in said
    repo.run("sh", "-c", said.partition("run: ")[2].splitlines()[0])
    repo.run(*AS_USER, PROGRAM, "doctor")


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        pytest.param("mv .planning notes && ln -s notes .planning", "a symlink", marks=needs_symlinks),
        ("git -C .planning init", "a repository of its own"),
        ("(cd .planning && git init && git add . && git commit -m x) && git add .planning", "a submodule"),
    ],
)
def test_a_state_folder_that_no_driver_reaches(repo, command, kind):
    repo.run("sh", "-c", f"git rm -r --cached .planning && git commit -m x && {command}")
    assert f".planning is {kind}" in faults(repo)["state folder"]["message"]


@pytest.fixture
def feature(repo, tmp_path):
    """A worktree that is about to land on `repo`."""
    return repo.add_worktree(tmp_path / "it's a feature", "--detach")


@pytest.mark.parametrize("staging", ["true", "git add .planning", "git add --intent-to-add .planning"])
def test_uncommitted_state_in_the_target_is_set_aside_whole(repo, feature, staging):
    files = {STATE: "# Changed on main\n", ".planning/[new] notes.md": "- New\n", "code.py": "pass\n"}
    for path, text in files.items():
        repo.write(path, text)
    repo.run("sh", "-c", staging)
    head = repo.git("rev-parse", "HEAD")
    assert_repairs(feature, faults(feature)["target"])
    assert repo.git("rev-parse", "HEAD") == head
    repo.git("stash", "pop")
    assert {path: repo.read(path) for path in files} == files


def test_the_files_of_a_lost_race_do_not_undo_the_winner(repo, feature):
    repo.diverge({STATE: OURS, "winner.py": "1"}, {STATE: THEIRS, "loser.py": "2"})
    winner = repo.git("rev-parse", "HEAD")
    repo.git("read-tree", "-m", "-u", "feature")  # as the loser's push does, before its ref update fails
    assert_repairs(feature, faults(feature)["target"])
    assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")) == (winner, "")
    repo.git("merge", "feature")
    assert_merged(repo.read())
    assert repo.read("winner.py") + repo.read("loser.py") == "12"


@pytest.mark.parametrize("command", ["merge", "rebase", "cherry-pick", "merge --squash"])
def test_a_stopped_operation_in_the_target_never_commits_markers(repo, feature, command):
    repo.commit({".mow-merge.toml": '[files."STATE.md".sections]\nDecisions = "manual"\n'})
    repo.diverge({STATE: decision("Use CSV")}, {STATE: decision("Use PDF")})
    repo.git(*command.split(), "feature", status=1)
    fault = faults(feature)["target"]
    run_repair(feature, fault, status=1)  # nobody answers
    assert repo.git("ls-files", "--unmerged")
    repo.mow("resolve", "--theirs")
    assert_repairs(feature, fault)
    assert "<<<<<<<" not in repo.git("log", "--all", "--patch", "--cc")
    assert ("Use PDF" if command == "rebase" else "Use CSV") in repo.mow("log").stdout


def test_work_in_hand_in_the_only_worktree_is_left_alone(repo):
    repo.write(STATE, "# Changed\n")
    assert "run:" not in repo.mow("doctor").stdout


@pytest.mark.parametrize(("version", "warns"), [("0.67.0", True), ("v0.72.0", False), ("1.0.0", False)])
@needs_shebangs
def test_an_old_worktrunk_draws_a_note(repo, tmp_path, monkeypatch, version, warns):
    Repo(tmp_path).write("bin/wt", f"#!/bin/sh\necho wt {version}\n", 0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    assert ("mow-merge land" in repo.mow("doctor").stdout) == warns


@needs(WT)
def test_a_broken_config_on_the_target_is_named_and_its_correction_lands(plain, tmp_path):
    plain.mow("install", "--worktrunk")
    plain.commit()
    plain.diverge({".mow-merge.toml": "= oops"}, {"code.py": "pass\n"})
    feature = plain.add_worktree(tmp_path / "feature", "feature")
    assert ".mow-merge.toml: not valid TOML" in faults(feature)["target config"]["message"]
    done = feature.run(WT, "merge", "--yes", status=2)
    assert ".mow-merge.toml: not valid TOML" in done.stdout + done.stderr
    feature.commit({".mow-merge.toml": ""})
    feature.run(WT, "merge", "--yes")
    assert plain.read("code.py") == "pass\n"
