import os

import pytest

from support.repo import PROGRAM, STATE, Repo


def faults(repo):
    return {
        one["check"]: one for one in repo.mow_json("doctor", status=1)["checks"] if one["status"] == "fault"
    }


def assert_repairs(repo, fault):
    repo.run("sh", "-c", fault["repair"], env={"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"})
    repo.mow("doctor")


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
        ("chmod -x .git/hooks/pre-commit", "hooks"),
    ],
)
def test_each_fault_names_a_command_that_repairs_it(repo, sabotage, check):
    repo.run("sh", "-c", sabotage)
    assert_repairs(repo, faults(repo)[check])


def test_declined_hooks_are_no_fault(plain):
    plain.mow("install", "--no-hooks")
    assert "note  hooks" in plain.mow("doctor").stdout


@pytest.mark.parametrize(
    ("path", "text", "check", "says"),
    [
        (".mow-merge.toml", "colour = 1", "config", "colour: unknown key"),
        (".gitignore", "*.pyc\n.planning/\n", "ignored", "line 2 of .gitignore"),
    ],
)
def test_a_fault_in_a_file_names_the_place(repo, path, text, check, says):
    repo.write(path, text)
    assert says in faults(repo)[check]["message"]


def test_uncommitted_state_in_the_target_worktree(repo, tmp_path):
    feature = repo.add_worktree(tmp_path / "feature", "-b", "feature")
    repo.write(STATE, "# Changed on main\n")
    assert_repairs(feature, faults(feature)["target"])
