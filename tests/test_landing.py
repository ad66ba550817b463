"""The headline use: parallel work lands on main with no person involved."""

import random

import pytest

from support.edits import decision, position
from support.fleet import Fleet
from support.repo import STATE
from support.tools import GSD, WT, needs


def finished_fleet(main, folder, *, uses_gsd):
    fleet = Fleet(main, 8, uses_gsd=uses_gsd)
    for plan in fleet.plans:
        fleet.work(plan, folder)
    return fleet, random.Random(4).sample(fleet.plans, 8)


def test_eight_worktrees_land_through_the_git_commands_of_wt(empty, tmp_path):
    fleet, order = finished_fleet(empty, tmp_path, uses_gsd=False)
    for plan in order:
        fleet.land_as_wt_does(plan)
    fleet.assert_all_landed()


@needs(WT)
@needs(GSD)
@pytest.mark.parametrize("flags", [(), ("--no-squash",)], ids=["squash", "no-squash"])
def test_eight_gsd_agents_land_through_wt(empty, tmp_path, flags):
    fleet, order = finished_fleet(empty, tmp_path, uses_gsd=True)
    said = [fleet.land_with_wt(plan, *flags) for plan in order]
    fleet.assert_all_landed()
    assert "Session Continuity" in said[-1].stdout + said[-1].stderr


@needs(WT)
def test_wt_keeps_a_branch_whose_only_change_would_be_overridden(repo, tmp_path):
    repo.diverge({STATE: position("11:00", "Verifying")}, {STATE: position("10:00", "Building")})
    repo.add_worktree(tmp_path / "feature", "feature")
    repo.run(WT, "step", "prune", "--yes", "--min-age=0s")
    repo.run(WT, "remove", "--yes", "--foreground", "feature")
    assert repo.git("branch", "--list", "feature")


@needs(WT)
@pytest.mark.parametrize(
    "config",
    [
        'pre-merge = "touch ../theirs-ran" # tests\n',
        '[pre-merge]\ntests = "touch ../theirs-ran"\n',
        '[[pre-merge]]\ntests = "touch ../theirs-ran"\n',
    ],
    ids=["string", "table", "steps"],
)
def test_wt_runs_the_hook_beside_the_projects_own(plain, tmp_path, config):
    plain.write(".config/wt.toml", config)
    plain.mow("install", "--worktrunk")
    plain.commit()
    plain.diverge({STATE: position("10:00", "Building")}, {STATE: position("11:00", "Verifying")})
    done = plain.add_worktree(tmp_path / "feature", "feature").run(WT, "merge", "--yes")
    assert (tmp_path / "theirs-ran").exists()
    assert "Current Position: feature won" in done.stdout + done.stderr


@needs(WT)
def test_a_true_conflict_stops_wt_and_resolve_lets_it_go_on(repo, tmp_path):
    repo.commit({".mow-merge.toml": '[files."STATE.md".sections]\nDecisions = "manual"\n'})
    repo.diverge({STATE: decision("Use CSV")}, {STATE: decision("Use PDF")})
    feature = repo.add_worktree(tmp_path / "feature", "feature")
    feature.run(WT, "merge", "--yes", status=1)
    feature.mow("resolve", "--theirs")
    feature.git("rebase", "--continue")
    feature.run(WT, "merge", "--yes")
    assert "Use PDF" in repo.read()
