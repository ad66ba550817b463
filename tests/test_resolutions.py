"""A resolution that a person made is held against the tool's own merge, however it was made."""

import re

import pytest

from support.repo import STATE
from support.stops import (
    OUR_LINE,
    OURS,
    REMOVED_LINE,
    ROADMAP,
    START,
    THEIR_LINE,
    THEIRS,
    assert_has_both_sides_work,
    lost,
    run_as_printed,
    settle_by_hand,
)


@pytest.fixture
def forked(repo):
    repo.commit({ROADMAP: START})
    repo.diverge(OURS, THEIRS)
    return repo


@pytest.fixture
def landing(forked):
    forked.git("switch", "feature")
    forked.mow("land", status=1)
    return forked


def take_whole(repo, side="theirs"):
    repo.git("checkout", f"--{side}", ROADMAP)
    repo.git("add", ROADMAP)


@pytest.mark.parametrize(
    "by_hand", ["status", "rebase --continue", "commit --no-verify --no-edit --date=2031-01-01"]
)
@pytest.mark.parametrize("remedy", ["--restore", "--accept"])
def test_land_stops_on_a_side_that_was_taken_whole(landing, remedy, by_hand):
    before = landing.git("rev-parse", "main")
    take_whole(landing)
    landing.git(*by_hand.split())
    for _ in range(2):
        stop = landing.mow_json("land", status=1)
        assert stop["losses"] == [{"path": ROADMAP, "lacking": [OUR_LINE], "returned": [REMOVED_LINE]}]
    assert (stop["obstacle"], stop["next"]) == ("loss", "mow-merge resolve --restore")
    assert landing.git("rev-parse", "main") == before
    run_as_printed(landing, landing.mow_json("resolve", remedy)["next"])
    landed = landing.git("show", f"main:{ROADMAP}")
    assert landed.count("safely") == lost(landing).count("quickly") == 3
    assert OUR_LINE in (landed if remedy == "--restore" else lost(landing))
    landing.mow("check")


def test_land_takes_an_edit_that_was_not_added(landing):
    for _ in range(3):
        settle_by_hand(landing, "**Goal**: Something new\n")
    landing.mow("land")
    assert_has_both_sides_work(landing.git("show", f"main:{ROADMAP}"))
    assert lost(landing).count("safely") == 3


def test_land_takes_later_edits_of_the_state_too(landing):
    landing.mow("resolve", "--ours")
    landing.write(ROADMAP, landing.read(ROADMAP).replace("quickly", "quickly and safely"))
    landing.write(STATE, f"{landing.read()}\nBoth goals were kept.\n")
    landing.write(".planning/NOTES.md", "# Notes\n")
    landing.mow("land")
    assert landing.git("show", f"main:{ROADMAP}").count("quickly and safely") == 3
    assert lost(landing).count("quickly") == 3
    assert "Both goals were kept" in landing.git("show", f"main:{STATE}")
    assert not landing.git("status", "--porcelain")


def test_restoring_keeps_the_other_edits(landing):
    for _ in range(3):
        settle_by_hand(landing, "**Goal**: Something new\n")
    landing.write(
        ROADMAP, landing.read(ROADMAP).replace(f"{THEIR_LINE}\n", "").replace("Dark mode", "Dark mode too")
    )
    assert THEIR_LINE in landing.mow("resolve", status=1).stdout
    landing.mow("resolve", "--restore")
    text = landing.git("show", f":{ROADMAP}")
    assert_has_both_sides_work(text)
    assert (text.count("Something new"), text.count("Dark mode too")) == (3, 1)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("**Goal**: One\n=======\n**Goal**: Two\n", "line 16 has a conflict marker"),
        ("**Goal**: One\n\n### Phase 2: Other\n", "twice, in lines 17 and 20"),
    ],
)
def test_a_broken_resolution_is_refused_at_its_place(landing, text, says):
    settle_by_hand(landing, text)
    [refusal] = landing.mow_json("resolve", "--ours", "--accept", status=1)["refusals"]
    assert says in refusal["reason"]
    landing.git("add", ROADMAP)
    assert says in landing.mow("land", status=1).stdout


@pytest.mark.parametrize(
    ("start", "side", "line"),
    [
        ("merge", "ours", THEIR_LINE),
        ("cherry-pick", "theirs", OUR_LINE),
        ("merge --squash", "theirs", OUR_LINE),
    ],
)
def test_the_commit_hook_names_and_logs_the_lines(forked, start, side, line):
    forked.git(*start.split(), "feature", status=1)
    take_whole(forked, side)
    assert line in forked.run("git", "commit", "--no-edit").stderr
    assert line in lost(forked)
    run_as_printed(forked, forked.mow_json("resolve", "--restore")["next"])
    assert_has_both_sides_work(forked.git("show", f"HEAD:{ROADMAP}"))


def test_the_commit_hook_sees_a_merge_that_git_never_stopped_on(forked):
    forked.git("merge", "--no-commit", "--strategy=ours", "feature")
    assert THEIR_LINE in forked.run("git", "commit", "--no-edit").stderr


def test_the_commit_hook_logs_an_honest_resolution_in_silence(forked):
    forked.git("merge", "feature", status=1)
    for _ in range(3):
        settle_by_hand(forked, "**Goal**: Something new\n")
    forked.git("add", ROADMAP)
    assert forked.run("git", "commit", "--no-edit").stderr == ""
    assert lost(forked).count("safely") == 3


def test_check_reports_a_committed_loss_until_it_is_restored(forked):
    forked.git("merge", "feature", status=1)
    take_whole(forked)
    forked.git("commit", "--no-edit")
    assert [one["code"] for one in forked.mow_json("check", status=1)["findings"]] == ["lost"]
    run_as_printed(forked, forked.mow_json("resolve", "--restore")["next"])
    assert_has_both_sides_work(forked.git("show", f"HEAD:{ROADMAP}"))
    forked.mow("check")


def test_a_side_that_was_taken_whole_is_restored_with_its_new_numbers(repo):
    def phase(name):
        return {
            ROADMAP: f"{START}\n### Phase 4: {name}\n\n**Goal**: {name} works\n",
            f".planning/phases/04-{name.lower()}/04-CONTEXT.md": f"# {name}\n",
        }

    repo.commit({ROADMAP: START})
    repo.diverge(phase("Maps"), phase("Billing"))
    repo.git("merge", "feature", status=1)
    take_whole(repo)
    assert "### Phase 4: Maps" in repo.mow("resolve", status=1).stdout
    repo.mow("resolve", "--restore")
    assert all(text in repo.read(ROADMAP) for text in ("Phase 4: Maps", "Phase 5: Billing"))


@pytest.mark.parametrize("verb", ["merge", "rebase"])
def test_a_loss_that_a_hook_saw_stops_a_later_landing(forked, verb):
    forked.git("switch", "feature")
    forked.git(verb, "main", status=1)
    take_whole(forked, "ours" if verb == "merge" else "theirs")
    forked.git(verb, "--continue")
    forked.commit({ROADMAP: [("- Dark mode\n", "")]})
    assert forked.mow_json("land", status=1)["losses"][0]["lacking"] == [OUR_LINE]
    run_as_printed(forked, forked.mow_json("resolve", "--restore")["next"])
    landed = forked.git("show", f"main:{ROADMAP}")
    assert_has_both_sides_work(landed)
    assert "Dark mode" not in landed


def merge_main_as_ours(repo):
    repo.git("switch", "feature")
    repo.git("merge", "main", status=1)
    take_whole(repo, "ours")
    repo.git("merge", "--continue")


def restore_and_land(repo):
    assert repo.mow_json("land", status=1)["obstacle"] == "loss"
    return run_as_printed(repo, repo.mow_json("resolve", "--restore")["next"])


def on_main(repo, files):
    repo.git("switch", "main")
    repo.commit(files)
    repo.git("switch", "feature")


def test_a_loss_stops_a_landing_though_the_target_has_moved(forked):
    merge_main_as_ours(forked)
    on_main(forked, {"app.py": "one\n"})
    assert "undid" not in restore_and_land(forked).stdout
    assert_has_both_sides_work(forked.git("show", f"main:{ROADMAP}"))


def test_each_of_two_losses_in_one_file_stops_a_landing(forked):
    merge_main_as_ours(forked)
    on_main(forked, {ROADMAP: [("quickly", "at once"), ("- Dark mode", "- Wide tables\n- Dark mode")]})
    merge_main_as_ours(forked)
    assert forked.mow_json("land", status=1)["losses"][0]["lacking"] == [OUR_LINE]
    forked.mow("resolve", "--restore")
    restore_and_land(forked)
    assert all(line in forked.git("show", f"main:{ROADMAP}") for line in (OUR_LINE, "- Wide tables"))


def test_a_resolution_that_deleted_the_file_stops_a_landing(forked):
    forked.git("switch", "feature")
    forked.git("merge", "main", status=1)
    forked.git("rm", "--force", ROADMAP)
    forked.git("merge", "--continue")
    restore_and_land(forked)
    assert_has_both_sides_work(forked.git("show", f"main:{ROADMAP}"))


def test_a_line_that_was_restored_may_be_deleted_later(forked):
    merge_main_as_ours(forked)
    run_as_printed(forked, forked.mow_json("resolve", "--restore")["next"])
    forked.commit({ROADMAP: [(f"{OUR_LINE}\n", "")]})
    forked.mow("land")
    assert OUR_LINE not in forked.git("show", f"main:{ROADMAP}")


def test_a_loss_whose_commit_was_undone_stops_nothing(forked):
    merge_main_as_ours(forked)
    forked.git("reset", "--hard", "HEAD^")
    forked.commit({ROADMAP: [("- Dark mode\n", "")]})
    assert forked.mow_json("land", status=1)["losses"] == []


@pytest.fixture
def two_fourth_phases(repo):
    def work(name, how):
        phase = f"\n### Phase 4: {name}\n\n**Goal**: {name} works\n"
        folder = f".planning/phases/04-{name.lower()}/04-CONTEXT.md"
        return {ROADMAP: START.replace("Sign in", f"Sign in {how}") + phase, folder: f"# {name}\n"}

    repo.commit({ROADMAP: START})
    repo.diverge(work("Maps", "quickly"), work("Billing", "safely"))
    return repo


def assert_both_phases_landed(repo):
    roadmap = repo.git("show", f"main:{ROADMAP}")
    assert re.findall(r"Phase ([45]): (\w+)", roadmap) == [("4", "Maps"), ("5", "Billing")]
    assert repo.git("ls-tree", "-r", "--name-only", "main:.planning/phases").split() == [
        "04-maps/04-CONTEXT.md",
        "05-billing/05-CONTEXT.md",
    ]


@pytest.mark.parametrize("edit", ["Dark mode", "Dark mode too"])
def test_a_loss_in_a_file_that_the_landing_renumbered_stops_it(two_fourth_phases, edit):
    repo = two_fourth_phases
    repo.git("switch", "feature")
    repo.mow("land", status=1)
    take_whole(repo)
    repo.write(ROADMAP, repo.read(ROADMAP).replace("Dark mode", edit))
    repo.git("add", ROADMAP)
    assert "Phase 4: Maps" in repo.run("git", "rebase", "--continue").stderr
    restore_and_land(repo)
    assert_both_phases_landed(repo)
    assert edit in repo.read(ROADMAP)


@pytest.mark.parametrize("when", ["at once", "at the landing", "after more work"])
def test_restoring_after_a_merge_renumbers_the_folders_too(two_fourth_phases, when):
    repo = two_fourth_phases
    merge_main_as_ours(repo)
    if when == "after more work":
        repo.commit({ROADMAP: [("- Dark mode\n", "")]})
    if when == "at once":
        run_as_printed(repo, repo.mow_json("resolve", "--restore")["next"])
        repo.mow("land")
    else:
        restore_and_land(repo)
    assert_both_phases_landed(repo)
    assert ("Dark mode" in repo.read(ROADMAP)) == (when != "after more work")


def test_restoring_takes_later_work_along_to_the_new_number(two_fourth_phases):
    repo = two_fourth_phases
    merge_main_as_ours(repo)
    plan = {".planning/phases/04-billing/04-01-PLAN.md": "# Send invoices\n"}
    repo.commit({ROADMAP: [("Billing works", "Billing works monthly")], **plan})
    restore_and_land(repo)
    assert "### Phase 5: Billing\n\n**Goal**: Billing works monthly" in repo.read(ROADMAP)
    assert repo.git("ls-files", "*PLAN.md") == ".planning/phases/05-billing/05-01-PLAN.md"


def test_restoring_follows_a_file_that_has_moved_since(forked):
    archive = ".planning/milestones/v1.0/ROADMAP.md"
    merge_main_as_ours(forked)
    forked.commit({archive: forked.read(ROADMAP), ROADMAP: None})
    restore_and_land(forked)
    assert_has_both_sides_work(forked.read(archive))
    assert not (forked.path / ROADMAP).exists()


def test_restoring_is_refused_where_later_work_clashes(repo):
    repo.commit({ROADMAP: START})
    repo.diverge({ROADMAP: [*OURS[ROADMAP], ("Team 3", "Team Mail")]}, THEIRS)
    merge_main_as_ours(repo)
    before = repo.commit({ROADMAP: [("Team 3", "Nobody")]})
    [refusal] = repo.mow_json("resolve", "--restore", status=1)["refusals"]
    assert "Owner" in refusal["reason"]
    assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")) == (before, "")
    repo.mow("resolve", "--accept")
    repo.mow("land")


def test_a_loss_stops_a_landing_though_the_hook_logged_edits_around_it(two_fourth_phases):
    repo = two_fourth_phases
    repo.git("switch", "feature")
    repo.commit({ROADMAP: f"{repo.read(ROADMAP)}\n### Phase 5: Routes\n\n**Goal**: Routes works\n"})
    repo.mow("land", status=1)
    take_whole(repo, "ours")
    repo.git("rebase", "--continue")
    assert "lost" in [one["code"] for one in repo.mow_json("check", status=1)["findings"]]
    restore_and_land(repo)
    assert sorted(re.findall(r"Phase [4-6]: (\w+)", repo.read(ROADMAP))) == ["Billing", "Maps", "Routes"]


def test_a_rebase_that_loses_lines_in_a_file_which_the_target_moved_is_caught(forked):
    moved = ".planning/milestones/v1.0/ROADMAP.md"
    forked.commit({moved: forked.read(ROADMAP), ROADMAP: None})
    forked.git("rebase", "main", "feature", status=1)
    forked.git("checkout", "--theirs", moved)
    forked.git("add", moved)
    assert OUR_LINE in forked.run("git", "rebase", "--continue").stderr
    restore_and_land(forked)
    assert_has_both_sides_work(forked.read(moved))


def test_a_rebase_that_deletes_a_renumbered_file_is_caught(two_fourth_phases):
    repo = two_fourth_phases
    repo.git("switch", "feature")
    repo.mow("land", status=1)
    repo.git("rm", "--force", ROADMAP)
    repo.git("rebase", "--continue")
    restore_and_land(repo)
    assert_both_phases_landed(repo)


def test_a_person_may_give_the_new_number_to_the_other_side(two_fourth_phases):
    repo = two_fourth_phases
    repo.git("switch", "feature")
    own = repo.read(ROADMAP)
    repo.git("merge", "main", status=1)
    repo.write(ROADMAP, f"{own}\n### Phase 5: Maps\n\n**Goal**: Maps works\n")
    repo.git("mv", ".planning/phases/04-maps", ".planning/phases/05-maps")
    repo.git("add", ROADMAP)
    assert "lacks" not in repo.run("git", "commit", "--no-edit").stderr
    repo.mow("land")


def test_a_deletion_is_not_taken_for_one_that_was_reset(forked):
    forked.git("switch", "feature")
    forked.git("merge", "main", status=1)
    forked.git("rm", "--force", ROADMAP)
    forked.git("merge", "--continue")
    forked.git("reset", "--hard", "HEAD^")
    forked.git("merge", "main", status=1)
    run_as_printed(forked, forked.mow_json("resolve", "--ours")["next"])
    forked.commit({ROADMAP: None})
    forked.mow("land")


def test_an_acceptance_ends_with_its_attempt(landing):
    take_whole(landing)
    landing.mow("resolve", "--accept")
    landing.git("rebase", "--abort")
    landing.mow("land", status=1)
    take_whole(landing)
    landing.git("rebase", "--continue")
    assert landing.mow_json("land", status=1)["obstacle"] == "loss"


def test_a_line_that_lost_in_one_file_must_stay_in_another(repo):
    one, other = ".planning/ONE.md", ".planning/OTHER.md"
    repo.commit(dict.fromkeys((one, other), "Review: none\n\nOwner: nobody\n"))
    theirs = {one: [("none", "later")], other: [("nobody", "finance")]}
    repo.diverge({path: [("none", "required")] for path in (one, other)}, theirs)
    repo.git("merge", "feature", status=1)
    repo.mow("resolve", "--theirs")
    repo.git("checkout", "feature", "--", other)
    assert repo.mow_json("resolve", status=1)["losses"][0]["lacking"] == ["Review: required"]


def test_an_edit_beside_a_number_that_was_taken_twice_is_renumbered_too(two_fourth_phases):
    repo = two_fourth_phases
    repo.git("merge", "feature", status=1)
    settle_by_hand(repo, "**Goal**: Sign in with one tap\n")
    repo.mow("resolve")
    assert all(text in repo.read(ROADMAP) for text in ("one tap", "Phase 4: Maps", "Phase 5: Billing"))


def test_markers_that_were_committed_earlier_are_no_part_of_a_stop(forked):
    old = "<<<<<<< a\n- One\n=======\n- Two\n>>>>>>> b\n"
    forked.commit({".planning/OLD.md": old})
    forked.git("merge", "feature", status=1)
    forked.mow("resolve", "--ours")
    assert forked.read(".planning/OLD.md") == old
