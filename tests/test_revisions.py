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
    entries = sorted(line[2:] for line in empty.read(LOG).splitlines() if line.startswith("- "))
    assert entries == ["Dark mode", "Older news", "Wide tables", REAL]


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
