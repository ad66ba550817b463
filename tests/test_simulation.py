"""`git merge-tree` runs drivers too, and Worktrunk deletes a branch whose simulated merge changes nothing."""

import pytest

from support.edits import OURS, THEIRS, assert_merged, decision, position
from support.repo import STATE, Repo
from support.tools import CURRENT_GIT, needs, needs_git

pytestmark = needs_git(2, 38)


def test_a_simulation_merges_and_records_nothing(repo):
    repo.diverge({STATE: OURS}, {STATE: THEIRS})
    tree = repo.git("merge-tree", "--write-tree", "main", "feature")
    assert_merged(repo.git("show", f"{tree}:{STATE}"))
    assert repo.mow_json("log") == {"merges": []}


@pytest.mark.parametrize("is_locked", [False, True], ids=["alone", "beside a command that holds the index"])
def test_an_overridden_branch_does_not_pass_for_a_merged_one(repo, is_locked):
    repo.diverge({STATE: position("11:00", "Verifying")}, {STATE: position("10:00", "Building")})
    if is_locked:
        repo.write(".git/index.lock", "")
    repo.git("-C", ".", "merge-tree", "--write-tree", "main", "feature", status=1)
    assert repo.mow_json("log") == {"merges": []}


def test_the_same_merge_goes_through_when_it_is_real(repo):
    repo.diverge({STATE: position("11:00", "Verifying")}, {STATE: position("10:00", "Building")})
    repo.git("branch", "merge-tree", "feature")
    repo.git("merge", "merge-tree")
    assert "Status: Building" in repo.mow("log").stdout


@pytest.fixture
def bare_clone(repo, tmp_path):
    def clone():
        repo.git("clone", "--bare", ".", tmp_path / "bare.git")
        bare = Repo(tmp_path / "bare.git")
        bare.git("config", "merge.mow.driver", repo.git("config", "merge.mow.driver"))
        bare.write("info/attributes", repo.read(".gitattributes"))
        return bare

    return clone


@needs(CURRENT_GIT)
@pytest.mark.parametrize("is_bare", [False, True], ids=["worktree", "bare"])
def test_a_replay_is_real_and_records_what_it_overrides(repo, bare_clone, is_bare):
    repo.diverge({STATE: position("10:00", "Building")}, {STATE: position("11:00", "Verifying")})
    place = bare_clone() if is_bare else repo
    place.run(CURRENT_GIT, "replay", "--onto", "main", "main..feature")
    assert "Status: Building" in place.mow("log").stdout


@pytest.mark.parametrize("how", ["inside", "from another repository", "with an unborn HEAD"])
def test_a_bare_repository_merges_by_the_committed_config(repo, bare_clone, how):
    repo.commit({".mow-merge.toml": '[files."STATE.md".sections]\nDecisions = "manual"\n'})
    repo.diverge({STATE: decision("Use CSV")}, {STATE: decision("Use PDF")})
    bare = bare_clone()
    repo.commit({".mow-merge.toml": None})
    if how == "with an unborn HEAD":
        bare.git("symbolic-ref", "HEAD", "refs/heads/unborn")
    place, options = (repo, ["--bare", f"--git-dir={bare.path}"]) if "another" in how else (bare, [])
    done = place.run("git", *options, "merge-tree", "--write-tree", "main", "feature", status=1)
    assert "conflict in" in done.stderr
