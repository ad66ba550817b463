"""The target removed a numbered thing and closed the gap, while the branch kept the old numbers."""

import re

import pytest

from support.landing import NOTES, decided
from support.repo import STATE
from support.shifts import ROADMAP, file, phases, remove_mail, start_on_two_phases
from support.tools import needs_git

pytestmark = needs_git(2, 38)

MAPS = {file(41, "maps", "RESEARCH"): "# Tiles\n"}


@pytest.fixture
def work(repo, tmp_path):
    return start_on_two_phases(repo, tmp_path)


def changed(repo, since):
    return repo.git("diff", "--name-status", since, "--", ".", f":!{STATE}").split()


def test_what_the_branch_deleted_goes(repo, work):
    work.commit({STATE: [("- [Phase 41]: Draw by hand\n", "")], file(41, "maps", "CONTEXT"): None})
    before = remove_mail(repo)
    work.mow("land")
    assert changed(repo, before) == ["D", file(40, "maps", "CONTEXT")]
    assert "Draw by hand" not in repo.read()


def test_what_the_branch_reverted_stays_away(repo, work):
    work.commit(MAPS | decided("[Phase 41]: Use tiles"))
    work.git("revert", "HEAD")
    work.commit({"app.py": "two\n"})
    before = remove_mail(repo)
    work.mow("land")
    assert (changed(repo, before), "Use tiles" in repo.read()) == (["M", "app.py"], False)


def test_a_patch_that_the_target_took_and_reverted_stays_away(repo, work):
    picked = work.commit({"debug.py": "one\n"} | decided("[Phase 41]: Use tiles"))
    work.commit(MAPS)
    repo.commit({"app.py": "two\n"})
    repo.git("cherry-pick", picked)
    repo.git("revert", "HEAD")
    before = remove_mail(repo)
    work.mow("land")
    assert (changed(repo, before), "Use tiles" in repo.read()) == (["A", file(40, "maps", "RESEARCH")], False)


def test_a_line_that_the_branch_below_landed_stands_once(repo, work, tmp_path):
    work.commit(decided("[Phase 41]: Use tiles"))
    upper = repo.add_worktree(tmp_path / "upper", "-b", "upper", "work")
    upper.commit(MAPS)
    repo.commit(decided("Use tokens"))
    work.mow("land")
    remove_mail(repo)
    upper.mow("land")
    assert repo.read().count("Use tiles") == 1


def test_the_scopes_of_a_branch_without_state_follow(repo, work):
    work.commit({"mail.py": "one\n"}, "feat(40-01): mail")
    work.commit({"app.py": "two\n"}, "feat(41-01): maps")
    remove_mail(repo)
    assert "has it as a scope" in " ".join(work.mow("land").stdout.split())
    assert repo.git("log", "--format=%s", "-1", "--", "app.py") == "feat(40-01): maps"


def test_no_commit_keeps_a_made_up_number(repo, work):
    work.commit({ROADMAP: [("Maps works", "Maps works, after Phase 40")]})
    work.commit({ROADMAP: [(", after Phase 40", " offline")]})
    before = remove_mail(repo)
    work.mow("land")
    assert "Maps works offline" in repo.read(ROADMAP)
    assert not repo.git("log", "--oneline", "-SPhase 9000", f"{before}..")


@pytest.mark.parametrize(("note", "is_left"), [("Due at 1798790000177", False), ("After Phase 90000", True)])
def test_only_the_made_up_number_itself_is_reported(repo, work, note, is_left):
    work.commit(MAPS)
    remove_mail(repo)
    repo.git("merge", "work", status=None)
    repo.mow("resolve")
    repo.commit(message="Merge")
    repo.write(ROADMAP, f"{repo.read(ROADMAP)}\n{note}\n")
    assert ("stands for something that was removed" in str(repo.mow_json("check", status=None))) == is_left


def test_a_removed_phase_that_an_answer_keeps_takes_the_next_number(repo, work):
    work.commit({ROADMAP: [("Maps works", "Maps works offline")]})
    remove_mail(repo)
    repo.commit({ROADMAP: [("Maps works", "Maps works online")]})
    work.mow("land", status=1)
    work.git("checkout", "--theirs", ROADMAP)
    work.git("add", ROADMAP)
    work.mow("resolve", "--accept")
    assert "which is now 41" in work.mow("land").stdout
    assert re.findall(r"Phase (\d+): (\w+)", repo.read(ROADMAP))[-2:] == [("41", "Mail"), ("40", "Maps")]


def test_every_commit_follows_a_decision_that_the_target_renumbered(empty):
    log, plan = ".planning/DECISIONS.md", ".planning/PLAN.md"
    empty.mow("install")
    empty.commit({log: "# Decisions\n\n- D-01: Use cron\n- D-02: Use SQLite\n- D-03: Queue the mail\n"})
    empty.diverge(
        {log: [("- D-01: Use cron\n- D-02", "- D-01"), ("D-03: Queue the mail", "D-02: Queue the mail")]},
        {plan: "Queued, as in D-03.\n"},
    )
    empty.commit({log: [("mail\n", "mail\n- D-04: Ship on Fridays\n")]})
    empty.git("switch", "feature")
    empty.commit(
        {log: [("mail\n", "mail\n- D-04: Retry thrice, given D-03\n")], NOTES: "Cron, as in D-01.\n"}
    )
    assert "removed decision D-1" in " ".join(empty.mow("land").stdout.split())
    assert "D-05: Retry thrice, given D-02" in empty.read(log)
    assert empty.git("show", f"main^:{plan}") == "Queued, as in D-02."


def test_one_of_two_notes_with_the_same_words_goes(repo, work):
    repo.commit({ROADMAP: phases("Mail", "Maps", "Logs")} | decided("[Phase 42]: Draw by hand"))
    work.git("rebase", "main")
    work.commit({STATE: [("- [Phase 41]: Draw by hand\n", "")]})
    remove_mail(repo, "Logs")
    work.mow("land")
    assert (repo.read().count("Draw by hand"), repo.read().count("[Phase 42]: Draw")) == (1, 1)


def test_a_line_that_landed_under_a_third_number_can_be_withdrawn(repo, work, tmp_path):
    work.commit({ROADMAP: phases("Mail", "Maps", "Tax")} | decided("[Phase 42]: Round up"))
    upper = repo.add_worktree(tmp_path / "upper", "-b", "upper", "work")
    upper.commit({STATE: [("- [Phase 42]: Round up\n", "")]})
    repo.commit({ROADMAP: phases("Mail", "Maps", "Logs")})
    work.mow("land")
    assert "[Phase 43]: Round up" in repo.read()
    remove_mail(repo, "Logs", "Tax")
    upper.mow("land")
    assert "Round up" not in repo.read()


def test_a_record_of_the_removed_phase_stops(repo, work):
    record = '{\n  "phases": [\n    {\n      "number": "40",\n      "name": "Mail"\n    }\n  ]\n}\n'
    work.commit({".planning/state.json": record} | MAPS)
    remove_mail(repo)
    repo.commit({".planning/state.json": '{\n  "phases": []\n}\n'})
    assert "removed phase 40" in " ".join(work.mow("land", status=1).stdout.split())
    work.git("rebase", "main", status=1)
    for _ in range(2):
        assert "removed phase 40" in " ".join(work.mow("resolve", status=1).stdout.split())
    work.git("checkout", "--ours", ".planning/state.json")
    work.git("add", ".planning/state.json")
    work.mow("land")
    assert "Mail" not in repo.read(".planning/state.json")
