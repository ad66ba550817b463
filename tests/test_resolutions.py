"""A resolution that a person made is held against the tool's own merge, however it was made."""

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
    take_one_number,
    take_whole,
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


def test_an_edit_beside_a_number_that_was_taken_twice_is_renumbered_too(repo):
    take_one_number(repo)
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


def test_accepting_a_side_with_its_old_number_draws_a_warning(repo):
    take_one_number(repo)
    repo.git("merge", "feature", status=1)
    take_whole(repo)
    assert "keeps a number that the merge has changed" in repo.mow("resolve", "--accept").stdout
