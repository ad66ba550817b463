"""After `install --auto-fix`, git's own hooks commit the repairs."""

import os

import pytest

from mow_merge.git.check.repair import COMMIT_MESSAGE
from support.fleet import Fleet
from support.repo import STATE, Repo
from support.tools import CURRENT_GIT, WT, needs

SUMMARY = ".planning/phases/01-part-1/01-0{}-SUMMARY.md"
BOTH_GITS = pytest.mark.parametrize(
    "project", ["system", pytest.param("current", marks=needs(CURRENT_GIT))], indirect=True
)


@pytest.fixture
def project(empty, request, monkeypatch):
    """Main and `feature` have each finished a plan, and neither has counted it."""
    if getattr(request, "param", None) == "current":
        monkeypatch.setenv("PATH", str(CURRENT_GIT.parent), prepend=os.pathsep)
    Fleet(empty, 8, uses_gsd=False)
    empty.mow("install", "--auto-fix")
    empty.commit({"code.py": "old\n", "other.py": "old\n"})
    empty.diverge({SUMMARY.format(1): "# One\n"}, {SUMMARY.format(2): "# Two\n"})
    return empty


def repairs(repo):
    return repo.git("log", "--format=%s").splitlines().count(COMMIT_MESSAGE)


def assert_repaired(repo, status=""):
    assert repairs(repo) == 1
    assert "completed_plans: 2" in repo.git("show", f"HEAD:{STATE}")
    assert repo.git("status", "--porcelain", "--branch").partition("\n")[::2] == ("## main", status)
    assert not repo.git("stash", "list")


@BOTH_GITS
@pytest.mark.parametrize("command", ["merge", "merge --autostash", "rebase --autostash"])
def test_the_repair_is_committed_without_the_users_changes(project, command):
    project.write("code.py", "mine\n")
    project.git(*command.split(), "feature")
    assert_repaired(project, " M code.py")


@BOTH_GITS
def test_a_merge_that_stopped_is_repaired_once_it_is_committed(project):
    project.git("merge", "--no-commit", "feature")
    assert repairs(project) == 0
    project.git("commit", "--no-edit")
    assert_repaired(project)


@BOTH_GITS
@pytest.mark.parametrize(
    ("command", "finish"), [("merge", "commit -am Merge"), ("rebase", "rebase --continue")]
)
def test_a_conflict_in_a_linked_worktree_is_followed_by_the_repair(project, tmp_path, command, finish):
    project.commit({"code.py": "ours\n"})
    feature = project.add_worktree(tmp_path / "feature", "feature")
    feature.commit({"code.py": "theirs\n"})
    feature.git(command, "main", status=1)
    feature.write("code.py", "both\n")
    feature.git("add", "code.py")
    feature.git(*finish.split())
    assert not feature.git("status", "--porcelain")
    project.git("merge", "feature")
    assert_repaired(project)


@pytest.mark.parametrize("command", ["merge", "merge --autostash", "rebase --autostash"])
def test_an_uncommitted_edit_to_the_repaired_file_stays_uncommitted(project, command):
    project.write(STATE, f"{project.read()}\nMy own note.\n")
    project.git(*command.split(), "feature")
    assert "completed_plans: 2" in project.read()
    assert "My own note" in project.read()
    assert "My own note" not in project.git("log", "--patch")


def test_a_squash_is_left_alone_even_after_a_merge(project):
    project.git("switch", "--create", "second", "feature")
    project.commit({"other.py": "new\n"})
    project.git("switch", "main")
    project.git("merge", "feature", env={"MOW_MERGE_LANDING": "1"})
    project.git("merge", "--squash", "second")
    assert (repairs(project), project.git("status", "--porcelain")) == (0, "M  other.py")


@BOTH_GITS
def test_a_fast_forward_adds_no_commit(project, tmp_path):
    project.git("clone", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.mow("install", "--auto-fix")
    project.git("merge", "feature", env={"MOW_MERGE_LANDING": "1"})
    clone.git("pull")
    assert clone.git("rev-parse", "HEAD") == project.git("rev-parse", "HEAD")


@BOTH_GITS
def test_nothing_is_committed_in_the_middle_of_a_rebase(project):
    project.git("rebase", "--interactive", "HEAD^", env={"GIT_SEQUENCE_EDITOR": "echo break >>"})
    project.git("merge", "feature")
    project.git("commit", "--amend", "--no-edit")
    assert (repairs(project), project.git("status", "--porcelain")) == (0, "")


def test_a_landing_repairs_for_itself(project):
    project.git("rebase", "feature", env={"MOW_MERGE_LANDING": "1"})
    assert (repairs(project), project.git("status", "--porcelain")) == (0, "")


@needs(WT)
def test_wt_lands_the_repair(project, tmp_path):
    project.add_worktree(tmp_path / "feature", "feature").run(WT, "merge", "--yes")
    assert_repaired(project)


def test_a_plain_install_keeps_it_and_uninstall_removes_it(plain):
    before = plain.snapshot()
    plain.mow("install", "--auto-fix")
    (plain.path / ".git/hooks/post-commit").unlink()
    assert "missing: post-commit" in plain.mow("doctor", status=1).stdout
    plain.mow("install")
    assert "commit repairs" in plain.mow("doctor").stdout
    plain.mow("uninstall")
    assert plain.snapshot() == before
