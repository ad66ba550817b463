import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from mow_merge.git.store import merge_log
from support.edits import OURS, THEIRS, decision
from support.repo import STATE


@pytest.fixture
def merged(repo):
    repo.diverge({STATE: OURS}, {STATE: THEIRS})
    repo.git("merge", "feature")
    return repo


def log_files(repo):
    return sorted((repo.path / ".git/mow-merge/log").iterdir())


def test_json_holds_the_losing_values(merged):
    [entry] = merged.mow_json("log")["merges"]
    assert list(entry) == [
        "id",
        "time",
        "path",
        "worktree",
        "head",
        "decisions",
        "conflicts",
        "branches",
        "resolution",
        "incoming",
    ]
    assert entry["branches"] == {"ours": "main", "theirs": "feature"}
    assert (entry["path"], entry["head"]) == (STATE, merged.git("rev-parse", "HEAD^"))
    [position] = [one for one in entry["decisions"] if one["where"] == "Current Position"]
    assert "later" in position.pop("reason")
    assert position == {
        "where": "Current Position",
        "rule": "last-write-wins",
        "action": "overrode",
        "winner": "theirs",
        "kept": "Status: Writing PDF",
        "lost": "Status: Writing CSV",
        "ground": "newer side",
    }


def test_an_override_is_labelled_with_its_kind_of_reason(merged):
    assert "Current Position (newer side)" in merged.mow("log").stdout


def test_one_merge_in_full_with_its_inputs(merged):
    id_ = merged.mow_json("log")["merges"][0]["id"]
    assert "kept: Status: Writing PDF" in merged.mow("log", id_[:5], "--inputs", "out").stdout
    for name, commit in {"base": "HEAD~2", "ours": "HEAD^1", "theirs": "HEAD^2"}.items():
        assert merged.read(f"out/{name}.md").strip() == merged.git("show", f"{commit}:{STATE}")
    assert "exists already" in merged.mow("log", id_, "--inputs", "out", status=2).stderr


def test_a_merge_that_overrides_nothing_is_not_logged(repo):
    repo.diverge({STATE: decision("One")}, {STATE: decision("Two")})
    repo.git("merge", "feature")
    assert repo.mow_json("log") == {"merges": []}


def test_an_unknown_id(merged):
    [line] = merged.mow("log", "../nope", status=2).stderr.splitlines()
    assert "no merge has the id" in line


def test_a_damaged_entry_does_not_hide_the_others(merged):
    merged.write(".git/mow-merge/log/9-deadbeef.jsonl", '{"version": 1, "id"')
    done = merged.mow("log")
    assert "Writing CSV" in done.stdout
    assert "deadbeef" in done.stderr
    assert "damaged" in merged.mow("log", "deadbeef", status=2).stderr


def test_parallel_merges_each_leave_a_whole_entry(repo, tmp_path):
    repo.diverge({STATE: OURS}, {STATE: THEIRS})
    worktrees = [repo.add_worktree(tmp_path / str(number), "--detach") for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda worktree: worktree.git("merge", "feature"), worktrees))
    logged = {entry["worktree"] for entry in repo.mow_json("log")["merges"]}
    assert logged == {str(worktree.path.resolve()) for worktree in worktrees}


@pytest.mark.parametrize("excess", ["age", "size"])
def test_old_entries_are_pruned(merged, excess):
    [old] = log_files(merged)
    long_ago = (time.time() - merge_log.MAX_AGE - 1,) * 2
    os.utime(merged.path / ".git/mow-merge/pruned", long_ago)
    if excess == "age":
        os.utime(old, long_ago)
    else:
        os.truncate(old, merge_log.MAX_SIZE + 1)
    merged.git("reset", "--hard", "HEAD^")
    merged.git("merge", "feature")
    [new] = log_files(merged)
    assert new != old
