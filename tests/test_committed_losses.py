"""A loss that went into a commit stops a landing, and can be restored beneath later work."""

import re
from operator import itemgetter

import pytest

from support.gsd import gsd
from support.stops import (
    OUR_LINE,
    OURS,
    ROADMAP,
    START,
    THEIRS,
    assert_has_both_sides_work,
    run_as_printed,
    settle_by_hand,
    take_one_number,
    take_whole,
)
from support.system import needs_symlinks
from support.tools import GSD, needs

PHASES = ".planning/phases"


@pytest.fixture
def forked(repo):
    repo.commit({ROADMAP: START})
    repo.diverge(OURS, THEIRS)
    return repo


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
    take_one_number(repo)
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


def plan(folder):
    number = folder[:2]
    text = f"---\nphase: {folder}\n---\n\nPhase {int(number)} begins.\n"
    return {f"{PHASES}/{folder}/{number}-01-PLAN.md": text}


def assert_is_planned(repo, folder):
    [(path, text)] = plan(folder).items()
    assert repo.read(path) == text


@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_restoring_renumbers_the_later_work_in_the_folder_that_gives_way(two_fourth_phases, side):
    repo = two_fourth_phases
    repo.git("switch", "feature")
    repo.git("merge", "main", status=1)
    take_whole(repo, side)
    repo.git("merge", "--continue")
    context = {f"{PHASES}/04-billing/04-CONTEXT.md": "# Billing\n\nPhase 4 bills monthly.\n"}
    repo.commit(plan("04-billing") | plan("04-maps") | context)
    restore_and_land(repo)
    assert_is_planned(repo, "05-billing")
    assert_is_planned(repo, "04-maps")
    assert repo.read(f"{PHASES}/05-billing/05-CONTEXT.md") == "# Billing\n\nPhase 5 bills monthly.\n"


NOTES = ".planning/NOTES.md"


@pytest.mark.parametrize(("side", "number"), [("ours", 5), ("theirs", 4)])
def test_a_later_mention_means_the_phase_that_the_resolution_kept(two_fourth_phases, side, number):
    repo = two_fourth_phases
    repo.commit({NOTES: "- Phase 4 draws maps\n"})
    repo.git("switch", "feature")
    repo.git("merge", "main", status=1)
    take_whole(repo, side)
    repo.git("merge", "--continue")
    repo.commit({NOTES: "- Phase 4 draws maps\n- Phase 4 is late\n"})
    restore_and_land(repo)
    assert repo.read(NOTES) == f"- Phase 4 draws maps\n- Phase {number} is late\n"


def test_a_later_phase_makes_room_for_the_restored_one(two_fourth_phases):
    repo = two_fourth_phases
    merge_main_as_ours(repo)
    roadmap = f"{repo.read(ROADMAP)}\n### Phase 5: Routes\n\n**Goal**: Routes works\n"
    repo.commit({ROADMAP: roadmap} | plan("04-billing") | plan("05-routes"))
    restore_and_land(repo)
    assert re.findall(r"Phase ([4-9]): (\w+)", repo.read(ROADMAP)) == [
        ("4", "Maps"),
        ("5", "Billing"),
        ("6", "Routes"),
    ]
    assert_is_planned(repo, "05-billing")
    assert_is_planned(repo, "06-routes")


@pytest.mark.parametrize("how", ["by a merge", "in its folder"])
def test_restoring_is_refused_where_a_later_mention_may_mean_either_phase(two_fourth_phases, how):
    repo, note = two_fourth_phases, {NOTES: "- Phase 4 is late\n"}
    merge_main_as_ours(repo)
    if how == "by a merge":
        on_main(repo, note)
        repo.git("merge", "main")
    else:
        repo.commit(note | plan("04-maps"))
    before = repo.snapshot()
    [refusal] = repo.mow_json("resolve", "--restore", status=1)["refusals"]
    assert "Phase 4 is late" in refusal["reason"]
    assert {path: one for path, one in repo.snapshot().items() if path.startswith(".planning")} == {
        path: one for path, one in before.items() if path.startswith(".planning")
    }


@needs_symlinks
def test_restoring_keeps_the_modes_of_the_files_that_move(two_fourth_phases):
    repo = two_fourth_phases
    merge_main_as_ours(repo)
    repo.write(f"{PHASES}/04-billing/check.sh", "echo fine\n", 0o755)
    (repo.path / PHASES / "04-billing/latest").symlink_to("check.sh")
    repo.commit()
    restore_and_land(repo)
    listed = repo.git("ls-tree", "--format=%(objectmode) %(path)", f"main:{PHASES}/05-billing")
    assert listed.split("\n") == ["100644 05-CONTEXT.md", "100755 check.sh", "120000 latest"]
    assert not repo.git("status", "--porcelain")


@pytest.mark.parametrize("name", ["04-CONTEXT.md", "scratch.md"])
def test_restoring_commits_no_work_in_hand(two_fourth_phases, name):
    repo = two_fourth_phases
    merge_main_as_ours(repo)
    repo.mow("land", status=1)
    repo.write(f"{PHASES}/04-billing/{name}", "# Billing\n\nHalf a thought\n")
    before = repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")
    [refusal] = repo.mow_json("resolve", "--restore", status=1)["refusals"]
    assert name in refusal["reason"]
    assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")) == before
    repo.commit()
    restore_and_land(repo)
    assert "Half a thought" in repo.git("grep", "Half", "main", "--", f"{PHASES}/05-billing")


def test_restoring_overwrites_nothing_that_only_the_index_has(forked):
    merge_main_as_ours(forked)
    text = forked.read(ROADMAP)
    forked.write(ROADMAP, text.replace("Dark mode", "Light mode"))
    forked.git("add", ROADMAP)
    forked.write(ROADMAP, text)
    forked.mow("resolve", "--restore", status=1)
    assert "Light mode" in forked.git("show", f":{ROADMAP}")


def test_a_restored_loss_is_over_though_its_file_has_another_name(forked):
    renamed = ".planning/PLANS.md"
    merge_main_as_ours(forked)
    forked.commit({renamed: forked.read(ROADMAP), ROADMAP: None})
    restore_and_land(forked)
    assert_has_both_sides_work(forked.git("show", f"main:{renamed}"))


@needs(GSD)
def test_a_restored_loss_is_over_though_its_phase_has_another_number(repo):
    context = f"{PHASES}/03-part-3/03-CONTEXT.md"
    repo.commit({ROADMAP: START, context: "# Phase 3\n\nSender: none\n\n## Ideas\n\n- Queue\n"})
    repo.diverge(
        {context: [("none", "us"), ("Queue", "Queue\n- Phase 3 retries")]}, {context: [("none", "them")]}
    )
    repo.git("switch", "feature")
    repo.git("merge", "main", status=1)
    repo.git("checkout", "--ours", context)
    repo.git("commit", "--all", "--no-edit")
    gsd(repo, "phase", "remove", "2", "--force")
    repo.commit()
    restore_and_land(repo)
    assert "- Phase 2 retries" in repo.git("show", f"main:{PHASES}/02-part-3/02-CONTEXT.md")


@needs(GSD)
def test_later_entries_of_a_ledger_do_not_pass_for_the_lost_ones(repo):
    ledger = ".planning/WINDOWS.md"

    def append(description):
        gsd(repo, "windows", "append", "--kind", "stub", "--phase", "1", "--description", description)
        repo.commit()

    append("The footer overlaps")
    repo.git("branch", "feature")
    append("No retry")
    repo.git("switch", "feature")
    append("No paging")
    repo.git("merge", "--no-commit", "main", status=None)
    repo.git("checkout", "HEAD", "--", ledger)
    repo.git("commit", "--no-edit")
    append("The menu flickers")
    gsd(repo, "windows", "fixed", "2")
    repo.commit()
    restore_and_land(repo)
    entries = gsd(repo, "windows", "status")["ledger"]["entries"]
    assert [
        (one["id"], one["description"], one["status"]) for one in sorted(entries, key=itemgetter("id"))[1:]
    ] == [
        (2, "No retry", "open"),
        (3, "No paging", "fixed"),
        (4, "The menu flickers", "open"),
    ]


def test_a_merge_that_no_hook_saw_is_checked_by_the_landing(forked):
    forked.git("config", "core.hooksPath", "none")
    merge_main_as_ours(forked)
    restore_and_land(forked)
    assert_has_both_sides_work(forked.git("show", f"main:{ROADMAP}"))


@needs(GSD)
def test_a_merge_that_was_settled_by_hand_lands_with_no_old_numbers(repo):
    repo.commit({ROADMAP: START, f"{PHASES}/03-part-3/03-CONTEXT.md": "# Mail\n"})
    repo.diverge(
        {ROADMAP: [("Send mail", "Send post")]}, {ROADMAP: [("Send mail", "Send email")]} | plan("03-part-3")
    )
    gsd(repo, "phase", "remove", "2", "--force")
    repo.commit()
    repo.git("switch", "feature")
    repo.git("merge", "main", status=1)
    while "<<<<<<<" in repo.read(ROADMAP):
        settle_by_hand(repo, "**Goal**: Send letters\n")
    repo.git("add", "--all")
    repo.git("commit", "--no-edit")
    [stale] = repo.mow_json("land", status=1)["files"]
    repo.commit({stale["path"]: None} | plan("02-part-3"))
    repo.mow("land")
    assert repo.git("ls-files", "*PLAN.md") == f"{PHASES}/02-part-3/02-01-PLAN.md"


def rebase_as_main(repo):
    repo.commit({ROADMAP: START})
    repo.diverge(OURS, THEIRS | {"app.py": "one\n"})
    repo.git("rebase", "main", "feature", status=1)
    take_whole(repo, "ours")
    repo.git("rebase", "--continue")


def test_a_rebase_that_took_the_target_whole_stops_a_landing_after_more_work(repo):
    rebase_as_main(repo)
    repo.commit({"app.py": "two\n"})
    restore_and_land(repo)
    assert_has_both_sides_work(repo.git("show", f"main:{ROADMAP}"))


def test_a_branch_that_starts_anew_owes_nothing_for_its_rebase(repo):
    rebase_as_main(repo)
    repo.git("reset", "--hard", "main")
    repo.git("commit", "--allow-empty", "--message=Other work", "--date=2031-01-01")
    repo.mow("land")


def test_a_later_line_that_is_alike_does_not_pass_for_the_lost_one(repo):
    lines = ("- The key for payments is missing in staging", "- The key for mail is missing in staging")
    repo.commit({ROADMAP: START})
    repo.diverge(
        {ROADMAP: [("Sign in", "Sign in quickly"), ("change\n", f"change\n{lines[0]}\n")]},
        {ROADMAP: [("Sign in", "Sign in safely")]},
    )
    merge_main_as_ours(repo)
    repo.commit({ROADMAP: [("change\n", f"change\n{lines[1]}\n")]})
    restore_and_land(repo)
    assert all(line in repo.git("show", f"main:{ROADMAP}") for line in lines)


def test_a_loss_is_made_good_by_hand_though_a_field_has_moved_on(repo):
    repo.commit({ROADMAP: START})
    repo.diverge({ROADMAP: [*OURS[ROADMAP], ("Team 3", "Team Mail")]}, THEIRS)
    merge_main_as_ours(repo)
    repo.commit({ROADMAP: [("- Voice input", OUR_LINE), ("Team 3", "Nobody")]})
    repo.mow("land")


def test_a_later_mention_of_a_later_plan_takes_the_new_number(two_fourth_phases):
    repo = two_fourth_phases
    merge_main_as_ours(repo)
    repo.commit(plan("04-billing") | {NOTES: "- Completed 04-01-PLAN.md\n"}, "feat(04-01): send invoices")
    assert 'the commit "feat(04-01): send invoices" keeps' in restore_and_land(repo).stdout
    assert repo.read(NOTES) == "- Completed 05-01-PLAN.md\n"


def test_restoring_is_refused_where_work_went_on_in_a_phase_that_the_roadmap_lost(two_fourth_phases):
    repo = two_fourth_phases
    repo.git("switch", "feature")
    repo.git("merge", "main", status=1)
    take_whole(repo, "theirs")
    repo.git("merge", "--continue")
    repo.commit(plan("04-billing") | {NOTES: "- Completed 04-01-PLAN.md\n"})
    [refusal] = repo.mow_json("resolve", "--restore", status=1)["refusals"]
    assert "Completed 04-01-PLAN.md" in refusal["reason"]


@pytest.mark.parametrize("verb", ["merge", "rebase"])
def test_a_restored_loss_is_not_replayed_over_the_targets_later_work(two_fourth_phases, verb):
    repo = two_fourth_phases
    repo.git("switch", "feature")
    repo.git(verb, "main", status=1)
    take_whole(repo, "ours" if verb == "merge" else "theirs")
    repo.git(verb, "--continue")
    on_main(repo, {ROADMAP: [("Maps works", "Maps works offline")]})
    restore_and_land(repo)
    assert_both_phases_landed(repo)
    assert "Maps works offline" in repo.read(ROADMAP)


def test_a_question_about_the_branchs_own_merge_calls_the_branch_ours(repo):
    repo.commit({ROADMAP: START})
    repo.diverge(
        {f"{PHASES}/03-mail/03-CONTEXT.md": "# Mail\n"}, {f"{PHASES}/03-post/03-CONTEXT.md": "# Post\n"}
    )
    repo.git("switch", "feature")
    repo.git("merge", "main")
    [question] = repo.mow_json("land", status=1)["questions"]
    assert [question["sides"][side]["branch"] for side in ("ours", "theirs")] == ["feature", "main"]
    run_as_printed(repo, repo.mow_json("resolve", "--ours")["next"])
    assert repo.git("ls-tree", "--name-only", f"main:{PHASES}") == "03-post"


def test_a_stash_does_not_take_back_an_acceptance(forked):
    forked.git("merge", "feature", status=1)
    take_whole(forked)
    run_as_printed(forked, forked.mow_json("resolve", "--accept")["next"])
    forked.write(ROADMAP, "An edit\n")
    forked.git("stash")
    assert "lost" not in {one["code"] for one in forked.mow_json("check", status=None)["findings"]}
