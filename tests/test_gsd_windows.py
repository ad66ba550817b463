"""The ledger's counters after parallel work with the real GSD."""

import pytest

from support.gsd import assert_gsd_reads, gsd
from support.tools import GSD, needs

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
