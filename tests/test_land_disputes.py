"""A person must decide on a removed thing. The rest of the work still takes the new numbers."""

import json

import pytest

from support.landing import decide_without_commit, decided
from support.repo import STATE
from support.shifts import ROADMAP, file, phases, remove_mail, start_on_two_phases
from support.tools import needs_git

pytestmark = needs_git(2, 38)

LOG = ".planning/events.jsonl"
STRAY = file(40, "mail", "CONTEXT")
GOAL = {ROADMAP: [("Mail works", "Mail works by SMTP")]}


def events(*records):
    return {LOG: "".join(json.dumps({"id": id_, "phase": phase}) + "\n" for id_, phase in records)}


def said(result):
    return " ".join(result.stdout.split())


@pytest.fixture
def work(repo, tmp_path):
    repo.commit(events(("start", 1)))
    return start_on_two_phases(repo, tmp_path)


def use_tiles(work):
    work.commit(decided("[Phase 41]: Use tiles"), "docs(41): decide on tiles")


@pytest.mark.parametrize("moves_on", [False, True])
def test_the_numbers_follow_after_a_rebase_by_hand(repo, work, moves_on):
    work.commit({STRAY: "# Mail\n"})
    use_tiles(work)
    remove_mail(repo)
    assert "git rebase main" in said(work.mow("land", status=1))
    if moves_on:
        repo.commit({"app.py": "two\n"})
    work.git("rebase", "main")
    work.commit({STRAY: None})
    assert 'with a caveat: the commit "docs(41)' in said(work.mow("land"))
    assert "[Phase 40]: Use tiles" in repo.read()


def test_an_empty_commit_keeps_a_disputed_record(repo, work):
    work.commit(events(("start", 1), ("mail", 40), ("maps", 41)))
    remove_mail(repo)
    work.git("rebase", "main")
    for _ in range(2):
        assert "--allow-empty" in said(work.mow("land", status=1))
    work.git("commit", "--allow-empty", "-m", "Keep the record")
    work.mow("land")
    assert repo.read(LOG) == events(("start", 1), ("mail", 40), ("maps", 40))[LOG]


def test_the_numbers_follow_past_a_conflict_on_the_removed_phase(repo, work):
    work.commit(GOAL)
    use_tiles(work)
    remove_mail(repo)
    work.mow("land", status=1)
    work.mow("resolve", "--ours")
    work.mow("land")
    assert (repo.read(ROADMAP), "[Phase 40]: Use tiles" in repo.read()) == (phases("Maps"), True)
    assert "docs(40): decide on tiles" in repo.git("log", "--format=%s")


@pytest.mark.parametrize("how", ["land", "merge"])
def test_a_removed_phase_comes_back_with_its_files_under_the_next_number(repo, work, how):
    work.commit(GOAL | {STRAY: "# Mail by SMTP\n"})
    remove_mail(repo)
    if how == "land":
        for _ in range(3):
            if not work.mow("land", status=None).returncode:
                break
            work.mow("resolve", "--theirs")
    else:
        repo.git("merge", "work", status=1)
        repo.mow("resolve", "--theirs")
    assert "Phase 41: Mail" in repo.git("show", f":{ROADMAP}")
    assert repo.git("ls-files", ".planning/phases/4*").split() == [
        file(40, "maps", "CONTEXT"),
        file(41, "mail", "CONTEXT"),
    ]


@pytest.mark.parametrize("is_reworded", [False, True])
def test_old_numbers_do_not_pass_a_conflict_that_was_settled_by_hand(repo, work, is_reworded):
    work.commit(GOAL)
    use_tiles(work)
    remove_mail(repo)
    work.git("rebase", "main", status=1)
    work.write(ROADMAP, phases("Maps") + "\nMail may come later.\n" * is_reworded)
    work.git("add", ROADMAP)
    work.git("rebase", "--continue")
    if is_reworded:
        assert f"{STATE}: it may have old numbers" in said(work.mow("land", status=1))
        work.commit({STATE: [("41]: Use", "40]: Use")]})
    work.mow("land")
    assert "[Phase 40]: Use tiles" in repo.read()


def test_check_reports_a_dispute_that_git_let_through_and_renumbers_the_rest(repo, work):
    work.commit(events(("start", 1), ("mail", 40)))
    use_tiles(work)
    remove_mail(repo)
    repo.git("merge", "work")
    assert f"warning: {LOG}: ours removed phase 40" in said(repo.mow("check", "--fix", status=1))
    assert "[Phase 40]: Use tiles" in repo.read()
    repo.write(LOG, events(("start", 1))[LOG])
    repo.mow("check")


@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_no_answer_drops_the_records_that_nobody_disputes(repo, work, side):
    remove_mail(work)
    repo.commit(
        events(("start", 1), ("mail", 40), ("maps", 41)) | {file(41, "maps", "RESEARCH"): "# Tiles\n"}
    )
    work.mow("land", status=1)
    work.mow("resolve", f"--{side}")
    work.mow("land")
    assert repo.read(LOG) == events(("start", 1), *[("mail", 40)] * (side == "ours"), ("maps", 40))[LOG]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("phase", [1, 40])
def test_only_a_new_record_of_the_removed_phase_stops(repo, work, indent, phase):
    path, records = ".planning/runs.json", [{"phase": 40, "id": "a"}]
    repo.commit({path: json.dumps(records, indent=indent)})
    work.git("reset", "--hard", "main")
    work.commit({path: json.dumps([*records, {"phase": phase, "id": "b"}], indent=indent)})
    remove_mail(repo)
    assert ("removed phase 40" in said(work.mow("land", status=None))) == (phase == 40)


@pytest.mark.parametrize("phase", [1, 40, 41])
def test_uncommitted_lines_of_the_target_stop_a_shift_of_what_they_name(repo, work, phase):
    remove_mail(work)
    decide_without_commit(repo, f"[Phase {phase}]: Use tiles")
    work.mow("land", status=int(phase != 1))
    assert f"[Phase {phase}]: Use tiles" in repo.read()
    if phase == 41:
        repo.commit()
        work.mow("land")
        assert "[Phase 40]: Use tiles" in repo.read()


@pytest.mark.parametrize("how", ["skip", "delete"])
def test_work_that_was_dropped_at_a_stop_stays_away(repo, work, how):
    work.commit(GOAL | decided("[Phase 41]: Use tiles"))
    work.commit({"app.py": "two\n"})
    remove_mail(repo)
    work.mow("land", status=1)
    if how == "skip":
        work.git("rebase", "--skip")
    else:
        work.mow("resolve", "--ours")
        work.write(STATE, work.read().replace("- [Phase 40]: Use tiles\n", ""))
        work.git("add", STATE)
        work.mow("resolve", "--accept")
    work.mow("land")
    assert (repo.read("app.py"), "Use tiles" in repo.read()) == ("two\n", False)


def test_a_merge_that_discards_the_branch_takes_nothing_from_it(repo, work):
    use_tiles(work)
    remove_mail(repo)
    repo.git("merge", "--strategy=ours", "work")
    repo.mow("check", "--fix", status=None)
    assert "Use tiles" not in repo.read()


def test_nothing_follows_a_removal_that_was_reverted(repo, work):
    work.commit({STRAY: "# Mail\n"})
    use_tiles(work)
    remove_mail(repo)
    work.mow("land", status=1)
    work.git("rebase", "main")
    work.git("revert", "main")
    work.mow("land", status=1)
    work.git("commit", "--allow-empty", "-m", "Keep the mail")
    work.mow("land")
    assert "[Phase 41]: Use tiles" in repo.read()


def test_a_new_file_that_git_placed_takes_its_new_name(repo, work):
    work.commit({file(41, "maps", "RESEARCH"): "# Tiles\n"})
    remove_mail(repo)
    repo.git("merge", "work", status=1)
    repo.commit()
    repo.mow("check", "--fix", "--commit")
    assert repo.git("ls-files", ".planning/phases/4*").split() == [
        file(40, "maps", "CONTEXT"),
        file(40, "maps", "RESEARCH"),
    ]


@pytest.mark.parametrize("is_committed", [False, True])
def test_an_image_is_left_alone(repo, work, is_committed):
    image, content = ".planning/sketch.png", "PNG\0Phase 41\0`Phase 40`\n"
    remove_mail(work)
    repo.write(image, content)
    if is_committed:
        repo.commit()
    work.mow("land")
    assert repo.read(image) == content


def test_a_collision_that_was_settled_the_other_way_draws_no_warning(repo, work):
    repo.commit({ROADMAP: phases("Mail", "Maps", "Tax"), file(42, "tax", "CONTEXT"): "# Tax\n"})
    work.commit({ROADMAP: phases("Mail", "Maps", "Logs"), file(42, "logs", "CONTEXT"): "# Logs\n"})
    repo.git("merge", "work", status=1)
    moved = {file(42, "tax", "CONTEXT"): None, file(43, "tax", "CONTEXT"): "# Tax\n"}
    repo.commit({ROADMAP: phases("Mail", "Maps", "Logs", "Tax"), **moved})
    assert "project" not in [one["code"] for one in repo.mow_json("check", status=None)["findings"]]
