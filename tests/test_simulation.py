"""`git merge-tree` runs drivers too, and Worktrunk deletes a branch whose simulated merge changes nothing."""

import os

import pytest

from support.edits import OURS, THEIRS, assert_merged, position
from support.repo import STATE
from support.tools import needs_git

pytestmark = needs_git(2, 38)


def test_a_simulation_merges_and_records_nothing(repo):
    repo.diverge({STATE: OURS}, {STATE: THEIRS})
    tree = repo.git("merge-tree", "--write-tree", "main", "feature")
    assert_merged(repo.git("show", f"{tree}:{STATE}"))
    assert repo.mow_json("log") == {"merges": []}


@pytest.mark.parametrize("is_locked", [False, True], ids=["alone", "beside a command that holds the index"])
def test_an_overridden_branch_does_not_pass_for_a_merged_one(repo, is_locked):
    if is_locked and not os.path.exists("/proc/self"):
        pytest.skip("needs /proc")
    repo.diverge({STATE: position("11:00", "Verifying")}, {STATE: position("10:00", "Blocked")})
    if is_locked:
        repo.write(".git/index.lock", "")
    repo.git("-C", ".", "merge-tree", "--write-tree", "main", "feature", status=1)
    assert repo.mow_json("log") == {"merges": []}


def test_the_same_merge_goes_through_when_it_is_real(repo):
    repo.diverge({STATE: position("11:00", "Verifying")}, {STATE: position("10:00", "Blocked")})
    repo.git("branch", "merge-tree", "feature")
    repo.git("merge", "merge-tree")
    assert "Status: Blocked" in repo.mow("log").stdout
