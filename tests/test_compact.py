import re

import pytest

from support.edits import decision
from support.gsd import assert_gsd_reads, gsd
from support.repo import STATE, edited
from support.tools import GSD, needs

ARCHIVE = ".planning/STATE-ARCHIVE.md"
DECISIONS = [
    f"- [Phase 0{phase}]: {text}\n"
    for phase, texts in enumerate(
        [("Use Postgres", "Ids are UUIDs"), ("Login by email", "Tokens last a day"), ("Round half up",)], 1
    )
    for text in texts
]
ROWS = [
    "| 01 | 2 | 9min |\n",
    "| 02 | 3 | 8min |\n",
    "| Phase 01 P01 | 4min |\n",
    "| Phase 02 P01 | 5min |\n",
]
RESOLVED = "- ~~Phase 2: no mail server~~\n"
FINISHED = [*DECISIONS, *ROWS, RESOLVED]
OPEN = [
    "- [Phase 01]: Backups are untested\n",
    "- ~~Phase 1: no disk~~ but still slow\n",
    "- Phase 1: tidy up\n",
]
TABLE = "- Total plans completed: 5\n\n| Phase | Plans | Total |\n|---|---|---|\n"


@pytest.fixture
def long(repo):
    changes = [
        ("- [Phase 03]: Amounts", "".join(DECISIONS) + "- [Phase 03]: Amounts"),
        ("| Plan | Duration |", f"{TABLE}{ROWS[0]}{ROWS[1]}\n| Plan | Duration |"),
        ("| Phase 04 P01", f"{ROWS[2]}{ROWS[3]}| Phase 04 P01"),
        ("- Tax rates", f"{RESOLVED}{OPEN[0]}{OPEN[1]}- Tax rates"),
        ("None yet.\n", OPEN[2]),
    ]
    repo.commit({STATE: changes})
    return repo


def compact(repo, excess, *args, status=0):
    budget = repo.read().count("\n") - excess
    repo.write(".mow-merge.toml", f'[files."STATE.md"]\nmax-lines = {budget}\n')
    done = repo.mow("compact", *args, status=status)
    (repo.path / ".mow-merge.toml").unlink()
    return done.stdout


def assert_each_once(repo):
    text = repo.read() + repo.read(ARCHIVE)
    assert [line for line in FINISHED + OPEN if text.count(line) != 1] == [], text
    assert "<<<" not in text


def test_the_oldest_entries_move_and_no_more(long):
    before = long.read()
    compact(long, 4)
    assert long.read() == edited(before, *((line, "") for line in (*DECISIONS[:2], ROWS[0], ROWS[2])))
    assert_each_once(long)
    assert_gsd_reads(long)


def test_open_work_stays_whatever_the_budget(long):
    assert "raise max-lines" in compact(long, 40, status=1)
    assert all(line in long.read() for line in [*OPEN, "Exports stream", "Phase 04 P01"])
    assert all(line in long.read(ARCHIVE) for line in FINISHED)


def test_an_earlier_phase_that_is_still_open_stays(long):
    long.commit({".planning/phases/01-store/01-01-PLAN.md": "# Plan\n"})
    compact(long, 2)
    assert "Phase 01" not in long.read(ARCHIVE)


def test_two_runs_give_what_one_does(long):
    compact(long, 7)
    once = long.read(), long.read(ARCHIVE)
    long.git("stash", "--include-untracked")
    compact(long, 1)
    compact(long, 6)
    assert (long.read(), long.read(ARCHIVE)) == once


def test_a_dry_run_lists_the_entries_and_changes_nothing(long):
    assert "Use Postgres" in compact(long, 1, "--dry-run")
    assert long.git("status", "--porcelain") == ""


def test_the_size_warning_names_the_command(long):
    long.commit({".mow-merge.toml": '[files."STATE.md"]\nmax-lines = 20\n'})
    assert "`mow-merge compact`" in long.mow("check", status=1).stdout
    long.mow("compact", status=1)
    assert "size" not in [one["code"] for one in long.mow_json("check", status=None)["findings"]]


def test_crlf_and_a_bom_are_kept(long):
    long.write(STATE, "\ufeff" + long.read().replace("\n", "\r\n"))
    compact(long, 3)
    for text in (long.read(), long.read(ARCHIVE)):
        assert text.startswith("\ufeff")
        assert text.count("\n") == text.count("\r\n")


def test_markers_are_refused(long):
    long.write(ARCHIVE, "<<<<<<< ours\n")
    compact(long, 3, status=2)
    assert long.git("diff") == ""


@needs(GSD)
def test_the_archive_is_what_gsd_writes(long):
    # GSD takes a blocker for resolved if any part of it is struck out.
    long.commit({STATE: [(OPEN[1], "")]})
    compact(long, 3)
    ours = long.read(ARCHIVE)
    long.git("stash", "--include-untracked")
    gsd(long, "state", "prune", "--keep-recent", "3")
    assert ours.rstrip() == long.read(ARCHIVE).rstrip()


def test_a_branch_cut_earlier_revives_nothing_and_keeps_the_total(long):
    late = [(ROWS[1], f"{ROWS[1]}| 03 | 4 | 7min |\n"), ("completed: 5", "completed: 9")]
    long.diverge({}, {STATE: decision("PDF fonts are embedded") + late})
    compact(long, 9)
    long.commit()
    long.git("merge", "feature")
    assert_each_once(long)
    assert "PDF fonts" in long.read()
    assert "Total plans completed: 9" in long.read()


@pytest.mark.parametrize("verb", ["merge", "rebase"])
@pytest.mark.parametrize("is_same_day", [True, False])
@pytest.mark.parametrize(("earlier", "ours", "theirs"), [(0, 6, 6), (0, 1, 10), (0, 9, 3), (1, 2, 8)])
def test_two_branches_that_compacted_merge(long, verb, is_same_day, earlier, ours, theirs):
    compact(long, earlier)
    long.commit()
    old = long.read(ARCHIVE) if earlier else ""
    long.git("switch", "--create", "feature")
    compact(long, theirs)
    if not is_same_day:
        dated = re.sub(r"Pruned \d\S+", "Pruned 2020-01-02", long.read(ARCHIVE)[len(old) :])
        long.write(ARCHIVE, long.read(ARCHIVE)[: len(old)] + dated)
    long.commit({STATE: decision("PDF fonts are embedded")})
    long.git("switch", "main")
    compact(long, ours)
    long.commit()
    long.git(verb, "feature")
    assert_each_once(long)
    assert long.read(ARCHIVE).count("(phases 1-1,") == 1
    assert [one for one in long.mow_json("check", status=None)["findings"] if one["path"] == ARCHIVE] == []


@needs(GSD)
def test_resolve_settles_a_branch_that_gsd_pruned(long):
    long.git("switch", "--create", "feature")
    gsd(long, "state", "prune", "--keep-recent", "1")
    long.commit()
    long.git("switch", "main")
    compact(long, 5)
    long.commit()
    long.git("merge", "feature", status=1)
    long.mow("resolve")
    assert_each_once(long)
