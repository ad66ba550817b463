"""A check blames, blocks and repairs only what the change at hand brought."""

import pytest

from support.fleet import ROADMAP, Fleet
from support.repo import PROGRAM, STATE
from support.system import IS_WINDOWS

MARKED = "<<<<<<< a\n=======\n>>>>>>> b\n"
NOTES = ".planning/NOTES.md"
SUMMARY = ".planning/phases/01-part-1/01-01-SUMMARY.md"
HOOK = ("check", "--fix", "--commit", "--after-merge")


@pytest.fixture
def project(empty):
    Fleet(empty, 8, uses_gsd=False)
    return empty


def on_a_branch(project, files):
    project.git("switch", "--create", "feature")
    return project.commit(files)


def test_old_damage_blocks_no_landing(project):
    project.commit({NOTES: MARKED})
    on_a_branch(project, {NOTES: f"# Notes\n\n{MARKED}"})
    assert not project.mow(*HOOK).stdout
    project.mow("check", status=1)


def test_further_markers_in_a_damaged_file_block(project):
    project.commit({NOTES: MARKED})
    on_a_branch(project, {NOTES: MARKED * 2})
    project.mow(*HOOK, status=1)


def test_damage_from_any_commit_of_the_branch_blocks(project):
    on_a_branch(project, {NOTES: MARKED})
    project.commit({"code.py": "pass\n"})
    project.mow(*HOOK, status=1)


def test_an_ignored_file_never_blocks(project):
    on_a_branch(project, {".gitignore": "NOTES.md\n", NOTES: MARKED, SUMMARY: "# Done\n"})
    project.mow(*HOOK)


def test_a_commit_may_touch_a_file_that_was_damaged_before(project):
    project.commit({NOTES: MARKED})
    project.write(NOTES, f"# Notes\n\n{MARKED}")
    project.git("commit", "--all", "--message=Add a title")
    project.write(NOTES, MARKED * 2)
    project.git("commit", "--all", "--message=Add markers", status=1)


def test_a_landing_that_touched_no_state_changes_none(project):
    project.commit({SUMMARY: "# Done\n"})
    head = on_a_branch(project, {"code.py": "pass\n"})
    project.mow(*HOOK)
    assert project.git("rev-parse", "HEAD") == head
    assert not project.git("status", "--porcelain")


def test_a_landing_repairs_only_what_it_made_stale(project):
    project.commit({ROADMAP: [("Part 2 | 0/4", "Part 2 | 0/9")]})
    on_a_branch(project, {SUMMARY: "# Done\n"})
    project.mow(*HOOK)
    assert "Part 1 | 1/4" in project.read(ROADMAP)
    assert "Part 2 | 0/9" in project.read(ROADMAP)


def test_the_size_warning_comes_once(project):
    project.commit({".mow-merge.toml": '[files."ROADMAP.md"]\nmax-lines = 100\n'})
    on_a_branch(project, {ROADMAP: project.read(ROADMAP) + "\nMore.\n" * 80})
    assert "past its budget" in project.mow(*HOOK).stdout
    project.git("switch", "main")
    project.git("merge", "feature")
    project.git("switch", "feature")
    project.commit({ROADMAP: project.read(ROADMAP) + "\nStill more.\n"})
    assert not project.mow(*HOOK).stdout


def test_since_fails_only_on_what_is_new(project):
    project.commit({NOTES: MARKED})
    on_a_branch(project, {"code.py": "pass\n"})
    project.mow("check", "--since", "main")
    project.commit({".planning/config.json": "{"})
    [finding] = project.mow_json("check", "--since", "main", status=1)["findings"]
    assert finding["path"] == ".planning/config.json"
    assert "no branch or commit" in project.mow("check", "--since", "nowhere", status=2).stderr


def test_files_outside_a_sparse_checkout_still_count(project):
    project.commit({SUMMARY: "# Done\n"})
    project.mow("check", "--fix", "--commit", status=None)
    project.git("sparse-checkout", "set", ".planning/phases/02-part-2")
    assert not (project.path / SUMMARY).exists()
    project.mow("check", "--fix")
    assert "completed_plans: 1" in project.read()


def test_a_repair_that_met_a_busy_index_is_committed_by_the_next_run(project):
    project.commit({SUMMARY: "# Done\n"})
    project.write(".git/index.lock", "")
    project.mow("check", "--fix", "--commit", status=2)
    (project.path / ".git/index.lock").unlink()
    assert not project.git("status", "--porcelain")
    assert project.mow_json("check", "--fix", "--commit")["commit"] == project.git("rev-parse", "HEAD")
    assert not project.git("status", "--porcelain")


def interrupted(project):
    """Kill a repair at its commit. The hook's parent is git, which mow-merge starts through its keeper."""
    if IS_WINDOWS:
        pytest.skip("Git Bash cannot name the parent of a Windows process")
    project.commit({SUMMARY: "# Done\n"})
    kill = '#!/bin/sh\nrm "$0"\nkill -9 $(ps -o ppid= -p $(ps -o ppid= -p $PPID))\nexit 1\n'
    project.write(".git/hooks/prepare-commit-msg", kill, 0o755)
    project.run(PROGRAM, "check", "--fix", "--commit", status=-9)
    project.run("sh", "-c", "while [ -e .git/index.lock ]; do sleep 0.05; done")


def test_a_repair_that_was_killed_is_committed_by_the_next_run(project):
    interrupted(project)
    assert "interrupted" in project.mow("check", status=1).stdout
    project.mow("check", "--fix", "--commit")
    assert not project.git("status", "--porcelain")
    assert "completed_plans: 1" in project.read()


def test_an_edit_made_after_an_interruption_stays(project):
    interrupted(project)
    project.write(STATE, f"{project.read()}\nAn hour of careful work.\n")
    project.mow("check", "--fix", "--commit", status=1)
    assert "careful work" in project.read()
    assert "careful work" not in project.git("show", f"HEAD:{STATE}")


def test_an_interrupted_repair_is_worked_out_anew(project):
    interrupted(project)
    project.git("rm", SUMMARY)
    project.git("commit", "--message=Take the summary back")
    assert project.mow_json("check", "--fix", "--commit")["commit"] is None
    assert "completed_plans: 0" in project.read()


def test_a_repair_made_earlier_is_committed_when_asked(project):
    project.commit({SUMMARY: "# Done\n"})
    project.mow("check", "--fix")
    project.mow("check", "--commit")
    assert not project.git("status", "--porcelain")


def test_committed_counts_follow_only_committed_files(project):
    head = on_a_branch(project, {"code.py": "pass\n"})
    project.write(SUMMARY, "# Done\n")
    project.write(".planning/scratch.json", "{")
    project.mow(*HOOK)
    assert project.git("rev-parse", "HEAD") == head


def test_a_users_hook_cannot_add_to_the_repair(project):
    project.commit({SUMMARY: "# Done\n", "code.py": "0\n"})
    project.write("code.py", "1\n")
    project.write(".git/hooks/pre-commit", "#!/bin/sh\ngit add -u\n", 0o755)
    project.mow("check", "--commit")
    assert project.git("status", "--porcelain") == "M code.py"


def test_nothing_is_committed_in_the_middle_of_a_merge(project):
    project.diverge({"code.py": "1\n"}, {"code.py": "2\n", SUMMARY: "# Done\n"})
    project.git("merge", "feature", status=1)
    assert "middle of a merge" in project.mow("check", "--commit", status=2).stderr


def test_taking_in_the_targets_old_damage_blocks_no_commit(project):
    project.diverge({NOTES: MARKED, "code.py": "1\n"}, {"code.py": "2\n"})
    project.git("switch", "feature")
    project.git("merge", "main", status=1)
    project.git("checkout", "--ours", "code.py")
    project.git("commit", "--all", "--no-edit")


@pytest.mark.parametrize("files", [{NOTES: MARKED}, {NOTES: None, ".planning/old/NOTES.md": MARKED * 2}])
def test_old_damage_may_be_moved_or_partly_repaired(project, files):
    project.commit({NOTES: MARKED * 2})
    on_a_branch(project, files)
    project.mow(*HOOK)


def test_a_second_torn_line_is_new_damage(project):
    project.commit({".jit/events.jsonl": '{"id\n'})
    on_a_branch(project, {".jit/events.jsonl": '{"id\n{"i\n'})
    project.mow(*HOOK, status=1)


def test_a_branch_is_compared_with_the_shared_branch_that_it_left(project):
    project.git("switch", "--create", "develop")
    project.commit({NOTES: MARKED})
    on_a_branch(project, {"code.py": "pass\n"})
    project.mow(*HOOK)
