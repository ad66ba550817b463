"""What `jit validate` asks of a tracker after parallel work."""

import json

import pytest

from mow_merge.config import Policy
from mow_merge.core.project.files import Project, find_all

CONFIG, INDEX = ".jit/config.toml", ".jit/index.json"


def path(id_):
    return f".jit/issues/{id_}.json"


def issue(id_, state, *dependencies, **fields):
    record = {"id": id_, "state": state, "dependencies": dependencies, **fields}
    return {path(id_): json.dumps(record, indent=2)}


def codes(files, is_elsewhere=lambda _: False):
    return [finding.code for finding in find_all(Project(files, Policy(), is_elsewhere))]


def merge_and_fix(repo, base, ours, theirs):
    repo.commit(base)
    repo.diverge(ours, theirs)
    repo.git("merge", "--no-edit", "feature")
    repo.mow("check", "--fix")
    assert repo.mow_json("check")["findings"] == []


def test_an_issue_is_ready_once_each_side_finished_one_dependency(repo):
    base = issue("a", "backlog", "b", "c") | issue("b", "ready") | issue("c", "ready")
    merge_and_fix(repo, base, issue("b", "done"), issue("c", "rejected"))
    assert repo.read(path("a")) == issue("a", "ready", "b", "c")[path("a")]


def test_an_issue_is_not_ready_if_the_other_side_gave_it_a_dependency(repo):
    base = issue("a", "backlog", "b") | issue("b", "ready") | issue("c", "ready")
    merge_and_fix(repo, base, issue("a", "ready", "b") | issue("b", "done"), issue("a", "backlog", "b", "c"))
    assert repo.read(path("a")) == issue("a", "backlog", "b", "c")[path("a")]


@pytest.mark.parametrize("order", ["bd", "db"])
def test_an_edge_that_the_other_side_made_redundant_goes(repo, order):
    base = issue("a", "backlog", "b") | issue("b", "backlog", "c") | issue("c", "ready") | issue("d", "ready")
    merge_and_fix(repo, base, issue("a", "backlog", *order), issue("c", "backlog", "d"))
    assert repo.read(path("a")) == issue("a", "backlog", "b")[path("a")]


def test_both_repairs_of_one_issue_are_made_at_once(repo):
    base = issue("a", "backlog", "b", "c") | issue("b", "ready") | issue("c", "ready")
    merge_and_fix(repo, base, issue("b", "done", "c"), issue("c", "done"))
    assert repo.read(path("a")) == issue("a", "ready", "b")[path("a")]


def test_an_archived_dependency_still_blocks():
    assert codes(issue("a", "backlog", "b") | issue("b", "archived")) == []


def test_no_edge_of_a_cycle_is_taken_for_redundant():
    files = issue("a", "backlog", "b", "c") | issue("b", "backlog", "c") | issue("c", "backlog", "b")
    assert codes(files) == ["cycle"]


@pytest.mark.parametrize("state", ["backlog", "ready"])
def test_a_dependency_that_is_elsewhere_is_no_fault_and_moves_no_issue(state):
    assert codes(issue("a", state, "b"), lambda wanted: wanted == path("b")) == []
    assert codes(issue("a", state, "b")) == ["dependency"]


def test_a_dependency_that_was_deleted_here_is_damage_wherever_else_it_is():
    index = {INDEX: json.dumps({"all_ids": ["a"], "deleted_ids": ["b"]})}
    assert codes(issue("a", "backlog", "b") | index, lambda _: True) == ["dependency"]


@pytest.mark.parametrize(("unique", "expected"), [("true", ["label"]), ("false", [])])
def test_the_trackers_config_says_which_labels_stand_alone(unique, expected):
    config = {CONFIG: f"[namespaces.squad]\nunique = {unique}\n"}
    assert codes(issue("a", "ready", labels=["squad:red", "squad:blue"]) | config) == expected


@pytest.mark.parametrize(
    ("text", "code"),
    [("<<<<<<< a\nx = 1\n=======\nx = 2\n>>>>>>> b\n", "markers"), ("[a]\n[b]\n[a]\n", "unparsable")],
)
def test_a_damaged_config_is_found(repo, text, code):
    repo.commit(issue("a", "ready") | {CONFIG: text})
    [finding] = repo.mow_json("check", status=1)["findings"]
    assert (finding["path"], finding["code"], finding["severity"]) == (CONFIG, code, "damage")
