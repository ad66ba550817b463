"""Parallel work in a beads tracker."""

import json

import pytest

from support.trackers import diverged, settle

PATH = ".beads/issues.jsonl"
EARLY, LATE = "2026-05-04T09:00:00Z", "2026-05-04T11:00:00Z"
CLOSED = {"status": "closed", "closed_at": EARLY, "close_reason": "Shipped"}


def issue(id_="k-a1", title="Kiln", **fields):
    record = {"id": id_, "title": title, "status": "open", "updated_at": "2026-05-01T08:00:00Z", **fields}
    return json.dumps(record, separators=(",", ":")) + "\n"


def needs(target, **fields):
    return {"depends_on_id": target, "type": "blocks", **fields}


def comments(*pairs):
    return [{"id": id_, "text": text} for id_, text in pairs]


def merged(repo, *texts, how="merge"):
    diverged(repo, "beads", PATH, *texts)
    settle(repo, how)
    return {one["id"]: one for one in map(json.loads, repo.read(PATH).lstrip("\ufeff").splitlines())}


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "wanted"),
    [
        ({}, CLOSED, {"status": "in_progress"}, CLOSED),
        (CLOSED, {}, CLOSED | {"close_reason": "Fired"}, {}),
        (CLOSED, {}, CLOSED | {"priority": 1}, {"priority": 1}),
        ({"labels": ["a"]}, {}, {"labels": ["a", "b"]}, {"labels": ["b"]}),
        ({}, {"labels": ["a"]}, {"labels": ["b"]}, {"labels": ["a", "b"]}),
        (
            {"comment_count": 0},
            {"comments": comments(("c", "Hot")), "comment_count": 1},
            {"comments": comments(("d", "Cold")), "comment_count": 1},
            {"comments": comments(("c", "Hot"), ("d", "Cold")), "comment_count": 2},
        ),
        (
            {},
            {"dependencies": [needs("k-b2", created_at=EARLY)]},
            {"dependencies": [needs("k-b2", created_at=LATE)]},
            {"dependencies": [needs("k-b2", created_at=LATE)]},
        ),
    ],
)
def test_two_edits_of_one_issue(empty, base, ours, theirs, wanted):
    found = merged(empty, issue(**base), issue(**ours, updated_at=EARLY), issue(**theirs, updated_at=LATE))
    assert found["k-a1"] == json.loads(issue(**wanted, updated_at=LATE))


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_a_child_is_renumbered_with_its_children_and_references(empty, how):
    first = issue() + issue("k-a1.1", "Glaze") + issue("k-a1.1.1", "Mix")
    second = first + issue("k-b2", "Sell", notes="After:\nk-a1.1.", dependencies=[needs("k-a1.1")])
    ours = issue() + issue("k-a1.1", "Shelves") + issue("k-a1.1.1", "Saw")
    found = merged(empty, issue(), ours, first, second, how=how)
    titles = [found[id_]["title"] for id_ in ("k-a1.1", "k-a1.1.1", "k-a1.2", "k-a1.2.1")]
    assert titles == ["Shelves", "Saw", "Glaze", "Mix"]
    assert (found["k-b2"]["notes"], found["k-b2"]["dependencies"]) == ("After:\nk-a1.2.", [needs("k-a1.2")])


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_numbered_comment_is_renumbered(empty, saved):
    sides = (issue(comments=comments((1, text))) for text in ("Hot", "Cold"))
    found = merged(empty, *map(saved, (issue(), *sides)))
    assert found["k-a1"]["comments"] == comments((1, "Hot"), (2, "Cold"))


def test_two_children_stay_apart_if_the_config_forbids_renumbering(empty):
    sides = [issue("k-a1.1", title, labels=[title]) for title in ("Saw", "Mix")]
    texts = (issue() + side for side in ("", *sides))
    diverged(empty, "beads", PATH, *texts, config='on-collision = "conflict"\n')
    empty.git("merge", "feature", status=1)
    empty.mow("resolve", status=1)
    assert all(side in empty.read(PATH) for side in sides)


def test_check_reports_an_id_that_stands_twice(empty):
    empty.commit({".mow-merge.toml": 'profiles = ["beads"]\n', PATH: issue() + issue(title="Wheel")})
    assert "the issue id k-a1 stands 2 times" in str(empty.mow_json("check", status=1)["findings"])


def test_a_reopened_issue_does_not_gain_a_close_reason(empty):
    diverged(empty, "beads", PATH, issue(status="closed", closed_at=EARLY), issue(), issue(**CLOSED))
    assert "would be open with a close_reason" in empty.run("git", "merge", "feature", status=1).stderr


def test_land_renumbers_the_child_of_the_branch(empty, tmp_path):
    diverged(empty, "beads", PATH, issue(), *(issue() + issue("k-a1.1", one) for one in ("Saw", "Mix")))
    empty.add_worktree(tmp_path / "feature", "feature").mow("land")
    assert empty.read(PATH) == issue() + issue("k-a1.1", "Saw") + issue("k-a1.2", "Mix")


def test_a_child_with_one_title_is_never_made_into_two(empty):
    sides = [issue("k-a1.1", "Saw", created_at=time, description=time) for time in (EARLY, LATE)]
    diverged(empty, "beads", PATH, *(issue() + side for side in ("", *sides)))
    empty.git("merge", "feature", status=1)
    [question] = empty.mow_json("resolve", status=1)["questions"]
    assert question["parts"][0]["where"] == "id k-a1.1"
    empty.mow("resolve", "--theirs")
    assert empty.read(PATH) == issue() + sides[1]


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_imports_that_renumbered_the_comments_leave_each_one_once(empty, how):
    def version(*pairs, **fields):
        return issue(comments=[{"id": id_, "author": "a", "text": text} for id_, text in pairs], **fields)

    ours = version((2, "Hot"), (1, "Cold"), (3, "Wet"), updated_at=LATE)
    theirs = version((7, "Hot"), (8, "Cold"), (3, "Dry"), updated_at=EARLY)
    found = merged(empty, version((1, "Hot"), (2, "Cold")), ours, theirs, how=how)["k-a1"]["comments"]
    assert sorted(one["text"] for one in found) == ["Cold", "Dry", "Hot", "Wet"]
    assert len({one["id"] for one in found}) == 4


@pytest.fixture
def tracker(empty):
    diverged(empty, "beads", PATH, issue(), issue(priority=1), issue(notes="Dry it"))
    return empty


def test_the_driver_says_what_to_run(tracker):
    assert "`bd import`" in tracker.run("git", "merge", "feature").stderr


def test_the_hook_says_what_to_run_after_a_fast_forward_of_the_issues_alone(tracker):
    tracker.mow("install")
    tracker.commit({})
    for branch, files, is_said in (("a", {"README": "x"}, False), ("b", {PATH: issue(priority=3)}, True)):
        tracker.git("switch", "--create", branch)
        tracker.commit(files)
        tracker.git("switch", "main")
        assert ("`bd import`" in tracker.run("git", "merge", branch).stderr) == is_said


def test_resolve_says_what_to_run_before_the_commit(empty):
    diverged(empty, "beads", PATH, issue(), *(issue() + issue("k-a1.1", one) for one in ("Saw", "Mix")))
    empty.git("merge", "feature", status=1)
    assert empty.mow("resolve").stdout.split("\n")[-3].startswith("Run `bd import`")
    assert "`bd import`" in empty.mow_json("resolve")["notes"][0]


def test_land_says_what_to_run(tracker, tmp_path):
    [note] = tracker.add_worktree(tmp_path / "feature", "feature").mow_json("land")["notes"]
    assert "`bd import`" in note


@pytest.mark.parametrize(
    ("hook", "config", "says"),
    [
        ("bd hooks run pre-commit", "# export.auto: false\n", "its pre-commit hook"),
        ("bd hooks run pre-commit", "export:\r\n  # Off.\r\n  auto: false\r\n", None),
        ("# bd hooks run pre-commit", "", None),
        ("true", "export: {auto: True}\n", "any `bd` command"),
        ("true", "[broken", None),
        ("true", "export.auto: true\n", "any `bd` command"),
    ],
)
def test_doctor_notices_an_export_that_can_undo_a_merge(tracker, hook, config, says):
    tracker.write(".beads/hooks/pre-commit", f"#!/bin/sh\n{hook}\n")
    tracker.write(".beads/config.yaml", config)
    tracker.git("config", "core.hooksPath", ".beads/hooks")
    checks = tracker.mow_json("doctor", status=None)["checks"]
    notes = [one["message"] for one in checks if one["check"] == "frameworks"]
    assert [says in note for note in notes] == [True] * bool(says)
