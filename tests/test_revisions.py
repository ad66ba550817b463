"""An entry that both sides have through a squash or a pick, and that one of them then revised."""

import json

import pytest

from support.trackers import diverged, settle

LOG = "CHANGELOG.md"
STUB, REAL = "`cloud` is a stub", "`cloud` calls the API"


def log(*entries):
    return "# Changelog\n\n## [Unreleased]\n\n" + "".join(f"- {one}\n" for one in ("Old news", *entries))


def squashed(repo, profile, path, base, ours, shared):
    """The target has work of its own, so the two branches never have the same file."""
    diverged(repo, profile, path, base, ours, shared)
    repo.git("merge", "--squash", "feature")
    repo.commit({})


@pytest.mark.parametrize("how", ["merge", "rebase"])
@pytest.mark.parametrize("reviser", ["main", "feature"])
def test_history_shows_which_wording_is_the_later(empty, how, reviser):
    squashed(empty, "changelog", LOG, log(), log("Dark mode"), log(STUB))
    empty.commit({LOG: [("Old news", "Older news")]})
    empty.git("switch", "feature")
    empty.commit({LOG: log(STUB, "Wide tables")})
    empty.git("switch", reviser)
    empty.commit({LOG: [(STUB, REAL)]})
    empty.git("switch", "main")
    settle(empty, how)
    assert entries(empty) == ["Dark mode", "Older news", "Wide tables", REAL]


def test_a_rebase_passes_over_a_wording_that_its_later_commit_replaces(empty):
    diverged(empty, "changelog", LOG, log(), log("Dark mode", REAL), log(STUB), log(REAL))
    settle(empty, "rebase")
    assert empty.read(LOG) == log("Dark mode", REAL)


def test_resolve_reads_the_same_history_where_no_driver_ran(empty):
    squashed(empty, "changelog", LOG, log(), log("Dark mode"), log(STUB))
    empty.commit({LOG: [(STUB, REAL)]})
    empty.git("switch", "feature")
    empty.commit({LOG: log(STUB, "Wide tables")})
    empty.git("switch", "main")
    empty.git("config", "--remove-section", "merge.mow")
    settle(empty, "merge")
    assert empty.read(LOG) == log("Dark mode", REAL, "Wide tables")


def test_without_a_shared_version_it_is_one_question(empty):
    ours, theirs = (f"**The cache keeps pages.** It holds them for {time}." for time in ("an hour", "a day"))
    diverged(empty, "changelog", LOG, log(), log(ours, "Dark mode"), log("Wide tables", theirs))
    empty.git("merge", "feature", status=1)
    assert len(empty.mow_json("resolve", status=1)["questions"]) == 1
    empty.mow("resolve", "--theirs")
    assert sorted(empty.read(LOG).splitlines()) == sorted(
        log("Dark mode", "Wide tables", theirs).splitlines()
    )


def test_an_issue_that_was_reopened_after_a_squash_stays_open(empty):
    def issues(*records):
        return "".join(json.dumps({"title": one["id"], "status": "open"} | one) + "\n" for one in records)

    path, old, own = ".beads/issues.jsonl", {"id": "k-1"}, {"id": "k-2"}
    closed = {"id": "k-3", "status": "closed", "closed_at": "2026-05-04T09:00:00Z"}
    squashed(empty, "beads", path, issues(old), issues(old, own), issues(old, closed))
    empty.commit({path: issues(old, own, {"id": "k-3"})})
    settle(empty, "merge")
    assert empty.read(path) == issues(old, own, {"id": "k-3"})


def entries(repo):
    return sorted(line[2:] for line in repo.read(LOG).splitlines() if line.startswith("- "))


def on(repo, branch, *texts, path=LOG):
    repo.git("switch", branch)
    for text in texts:
        repo.commit({path: text})
    repo.git("switch", "main")


def test_an_entry_that_was_written_anew_is_followed_by_its_place(empty):
    squashed(empty, "changelog", LOG, log(), log("Dark mode"), log(STUB))
    on(empty, "feature", log("Uploads really work"))
    settle(empty, "merge")
    assert entries(empty) == ["Dark mode", "Old news", "Uploads really work"]


def test_two_revisions_of_a_shared_entry_are_a_conflict(empty):
    squashed(empty, "changelog", LOG, log(), log("Dark mode"), log(STUB))
    on(empty, "main", [(STUB, REAL)])
    on(empty, "feature", log("`cloud` is gone"))
    assert "in different words" in empty.run("git", "merge", "feature", status=1).stderr


def test_a_rebase_keeps_the_targets_revision_of_its_last_wording(empty):
    diverged(empty, "changelog", LOG, log(), log("Dark mode"), log(STUB), log(REAL))
    empty.git("merge", "--squash", "feature")
    empty.commit({})
    on(empty, "main", [(REAL, "`cloud` calls the new API")])
    on(empty, "feature", log(REAL, "Wide tables"))
    settle(empty, "rebase")
    assert entries(empty) == ["Dark mode", "Old news", "Wide tables", "`cloud` calls the new API"]


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_an_entry_that_an_old_release_has_too_is_no_earlier_wording(empty, how):
    old = "\n## [1.0.0]\n\n- Update packages\n"
    diverged(empty, "changelog", LOG, log() + old, log("Update docs") + old, log("Update packages") + old)
    on(empty, "main", [("Update docs", "Update the guide")])
    settle(empty, how)
    assert entries(empty) == ["Old news", "Update packages", "Update packages", "Update the guide"]


def test_a_pick_of_a_later_commit_does_not_replace_an_earlier_entry(empty):
    diverged(empty, "changelog", LOG, log(), log("Add tabs"), log("Add grids"), log("Add grids", "Add tabs"))
    on(empty, "main", [("Old news", "Older news")])
    settle(empty, "rebase")
    assert entries(empty) == ["Add grids", "Add tabs", "Older news"]


def test_an_entry_that_was_reverted_is_not_taken_for_revised(empty):
    squashed(empty, "changelog", LOG, log(), log("Dark mode"), log("Fix a crash"))
    on(empty, "main", log("Dark mode"), log("Dark mode", "Fix the colours"))
    settle(empty, "merge")
    assert entries(empty) == ["Dark mode", "Fix a crash", "Fix the colours", "Old news"]


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_both_sides_edits_of_a_squashed_issue_apply(empty, how):
    def issues(*ids, **fields):
        records = [*({"id": id_} for id_ in ids), {"id": "k-3", "title": "Kiln", "labels": ["a"]} | fields]
        return "".join(f"{json.dumps(one)}\n" for one in records)

    path = ".beads/issues.jsonl"
    squashed(empty, "beads", path, '{"id": "k-1"}\n', '{"id": "k-1"}\n{"id": "k-2"}\n', issues("k-1"))
    on(empty, "main", issues("k-1", "k-2", notes="Hot"), path=path)
    on(empty, "feature", issues("k-1", labels=[]), path=path)
    settle(empty, how)
    assert empty.read(path) == issues("k-1", "k-2", labels=[], notes="Hot")


def test_an_older_branch_that_the_target_merged_does_not_lower_the_base(empty):
    def issues(other=0, **fields):
        records = {"id": "k-1", "priority": 2, "labels": []} | fields, {"id": "k-2", "priority": other}
        return "".join(f"{json.dumps(one)}\n" for one in records)

    path = ".beads/issues.jsonl"
    diverged(empty, "beads", path, issues(), issues(labels=["a"]), issues() + '{"id": "k-3"}\n')
    empty.git("branch", "older", "main~")
    on(empty, "older", issues(other=1), path=path)
    on(empty, "feature", [('"priority": 2', '"priority": 0')], path=path)
    empty.git("switch", "feature")
    empty.git("merge", "main")
    empty.git("switch", "main")
    empty.git("merge", "older")
    on(empty, "main", [('["a"]}', '[], "notes": "Cold"}')], path=path)
    settle(empty, "merge")
    assert empty.read(path) == issues(other=1, priority=0, notes="Cold") + '{"id": "k-3"}\n'


def test_a_stand_in_that_both_sides_began_with_links_no_entries(empty):
    diverged(empty, "changelog", LOG, log(), log("Tabs", "WIP"), log("WIP"), log("Wide tables"))
    on(empty, "main", [("WIP", "Dark mode")])
    settle(empty, "merge")
    assert entries(empty) == ["Dark mode", "Old news", "Tabs", "Wide tables"]
