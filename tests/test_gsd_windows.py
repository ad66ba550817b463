"""The ledger's counters after parallel work with the real GSD."""

import json

import pytest

from support.gsd import assert_gsd_reads, gsd
from support.tools import GSD, NODE, needs

WINDOWS = ".planning/WINDOWS.md"

pytestmark = needs(GSD)


def append(description):
    return ("append", "--kind", "stub", "--phase", "1", "--description", description)


def merge(repo, ours, theirs, *flags):
    repo.git("switch", "-c", "feature")
    for branch, command in (("feature", theirs), ("main", ours)):
        repo.git("switch", branch)
        gsd(repo, "windows", *command)
        repo.commit()
    repo.git("merge", *flags, "feature")


def assert_counts(repo, *counts):
    ledger = gsd(repo, "windows", "status")["ledger"]
    assert tuple(ledger[f"{name}_count"] for name in ("open", "waived", "fixed", "total")) == counts
    gsd(repo, "windows", *append("The ledger still takes entries"))
    assert_gsd_reads(repo)


@pytest.fixture
def ledger(empty):
    for description in ("The footer overlaps", "Totals round down", "No retry on timeouts"):
        gsd(empty, "windows", *append(description))
    empty.commit({".planning/config.json": "{}\n"})
    return empty


@pytest.mark.parametrize(
    ("ours", "theirs", "counts"),
    [
        (("fixed", "1"), ("fixed", "2"), (1, 0, 2, 3)),
        (("waive", "3", "Out of scope"), ("fixed", "1"), (1, 1, 1, 3)),
        (("fixed", "3"), append("Dates ignore the time zone"), (3, 0, 1, 4)),
    ],
)
def test_the_driver_counts_both_sides_entries(ledger, ours, theirs, counts):
    ledger.mow("install")
    ledger.commit()
    merge(ledger, ours, theirs)
    assert_counts(ledger, *counts)


def test_check_repairs_a_merge_without_the_driver(ledger):
    merge(ledger, ("fixed", "1"), ("fixed", "3"), "-Xours")
    ledger.mow("check", status=1)
    ledger.mow("check", "--fix")
    assert_counts(ledger, 1, 0, 2, 3)


def wave(repo, tmp_path, *executors):
    """Each executor works in a worktree of its own, and GSD merges them all back."""
    base, entries = repo.commit(), []
    for number, work in enumerate(executors):
        branch = f"worktree-agent-{number}"
        worktree = repo.add_worktree(tmp_path / branch, "-b", branch)
        work(worktree)
        worktree.commit()
        entries.append({"worktree_path": str(worktree.path), "branch": branch, "expected_base": base})
    manifest = tmp_path / "manifest.json"
    manifest.write_text(json.dumps({"worktrees": entries}))
    return lambda status=0: repo.run(
        NODE, GSD, "worktree", "cleanup-wave", "--manifest", manifest, status=status
    )


def appending(*descriptions):
    return lambda worktree: [gsd(worktree, "windows", *append(one)) for one in descriptions]


@pytest.mark.parametrize("has_ledger", [False, True])
def test_gsds_merge_back_takes_every_executors_entries(empty, tmp_path, has_ledger):
    empty.commit({".planning/config.json": "{}\n"})
    empty.mow("install")
    appending(*["The footer overlaps"] * has_ledger)(empty)
    work = appending("Totals round down"), appending("No retry", "Dates drift"), appending("The logo blurs")
    wave(empty, tmp_path, *work)()
    entries = gsd(empty, "windows", "status")["ledger"]["entries"]
    assert sorted(one["id"] for one in entries) == list(range(1, 5 + has_ledger))
    assert [one["description"] for one in entries][-3:] == ["No retry", "Dates drift", "The logo blurs"]
    empty.mow("check")
    assert_counts(empty, 4 + has_ledger, 0, 0, 4 + has_ledger)


def test_a_merge_back_that_stops_is_finished_as_the_manual_says(ledger, tmp_path):
    ledger.mow("install")
    waivers = (
        lambda one, why=why: gsd(one, "windows", "waive", "1", why) for why in ("Too rare", "Old browser")
    )
    fixer = lambda one: gsd(one, "windows", "fixed", "2")  # noqa: E731
    assert (
        "merge_failed"
        in wave(ledger, tmp_path, next(waivers), lambda one: (next(waivers)(one), fixer(one)))(1).stdout
    )
    ledger.git("merge", "--no-ff", "worktree-agent-1", status=1)
    ledger.mow("resolve", "--ours")
    ledger.git("merge", "--continue")
    assert_counts(ledger, 1, 1, 1, 3)


def test_a_rebase_follows_its_own_renumbered_entry(ledger):
    ledger.mow("install")
    ledger.commit()
    ledger.git("switch", "-c", "feature")
    for command in (append("Dates drift"), ("fixed", "4"), append("The logo blurs")):
        gsd(ledger, "windows", *command)
        ledger.commit()
    ledger.git("switch", "main")
    gsd(ledger, "windows", *append("Sums overflow"))
    ledger.commit()
    ledger.git("rebase", "main", "feature")
    entries = gsd(ledger, "windows", "status")["ledger"]["entries"][3:]
    assert [(one["id"], one["description"], one["status"]) for one in entries] == [
        (4, "Sums overflow", "open"),
        (5, "Dates drift", "fixed"),
        (6, "The logo blurs", "open"),
    ]


@pytest.fixture
def clashed(ledger):
    """One side fixed the entry that the other waived, and each added one."""
    ledger.mow("install")
    ledger.commit()
    ledger.git("switch", "-c", "feature")
    for branch, command in (("feature", ("waive", "1", "Too rare")), ("main", ("fixed", "1"))):
        ledger.git("switch", branch)
        gsd(ledger, "windows", *command)
        gsd(ledger, "windows", *append(f"Found on {branch}"))
        ledger.commit()
    ledger.git("merge", "feature", status=1)
    return ledger


@pytest.mark.parametrize(("side", "counts"), [("ours", (4, 0, 1, 5)), ("theirs", (4, 1, 0, 5))])
def test_one_answer_keeps_the_table_and_the_entries_alike(clashed, side, counts):
    [question] = clashed.mow_json("resolve", status=1)["questions"]
    assert "both" not in question["options"]
    clashed.mow("resolve", f"--{side}")
    assert_counts(clashed, *counts)


@pytest.mark.parametrize(("verb", "own"), [("merge", "--ours"), ("land", "--theirs")])
def test_restoring_after_the_commit_leaves_a_ledger_that_gsd_takes(clashed, verb, own):
    clashed.git("merge", "--abort")
    clashed.git("switch", "feature")
    if verb == "land":
        clashed.mow("land", status=1)
    else:
        clashed.git("merge", "main", status=1)
    clashed.git("checkout", own, WINDOWS)
    clashed.git("add", WINDOWS)
    clashed.git("rebase" if verb == "land" else "merge", "--continue")
    assert clashed.mow_json("land", status=1)["obstacle"] == "loss"
    clashed.mow("resolve", "--restore")
    clashed.mow("land")
    assert_counts(clashed, 4, 1, 0, 5)


def test_restoring_keeps_what_gsd_has_done_to_the_ledger_since(clashed):
    clashed.git("checkout", "--theirs", WINDOWS)
    clashed.git("add", WINDOWS)
    clashed.git("merge", "--continue")
    gsd(clashed, "windows", "fixed", "4")
    clashed.commit()
    clashed.mow("resolve", "--restore")
    entries = gsd(clashed, "windows", "status")["ledger"]["entries"]
    status = {one["description"]: one["status"] for one in entries}
    assert (status["Found on main"], status["Found on feature"]) == ("open", "fixed")
    assert_counts(clashed, 3, 1, 1, 5)


def test_restoring_brings_an_entry_back_into_the_json_too(clashed):
    clashed.git("checkout", "--theirs", WINDOWS)
    clashed.write(WINDOWS, clashed.read(WINDOWS).replace("Too rare", "Far too rare", 1))
    assert "disagree about entry 1" in clashed.mow("resolve", status=1).stdout
    clashed.write(WINDOWS, clashed.read(WINDOWS).replace("Too rare", "Far too rare"))
    assert "Found on main" in clashed.mow("resolve", status=1).stdout
    clashed.mow("resolve", "--restore")
    assert_counts(clashed, 4, 1, 0, 5)
