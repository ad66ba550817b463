"""A renumbering across a branch's commits, in each command that can make one."""

import os

import pytest

from support.landing import decided
from support.projects import START, commit
from support.repo import STATE
from support.system import needs_symlinks
from support.tools import needs_git

ROADMAP, PHASES = ".planning/ROADMAP.md", ".planning/phases"
EVERY_WAY = pytest.mark.parametrize("how", ["land", "rebase", "merge", "refresh"])

pytestmark = needs_git(2, 38)


def heading(number, title):
    return {
        ROADMAP: [("## Progress", f"### Phase {number}: {title}\n\n**Goal**: {title} works\n\n## Progress")]
    }


def plan(number, title, nth=1):
    text = f"# {title}\n\nPhase {number} starts here.\n\n## Tasks\n\n- Write the code\n"
    return {f"{PHASES}/0{number}-{title.lower()}/0{number}-0{nth}-PLAN.md": text}


@pytest.fixture
def project(empty):
    """Main has Search as phase 3, and `feature`, which is checked out, has not seen it."""
    empty.write(".mow-merge.toml", 'profiles = ["spec-kit"]\n')
    empty.mow("install", "--no-hooks")
    commit(empty, START)
    empty.git("branch", "feature")
    empty.commit(
        heading(3, "Search") | plan(3, "Search") | {"specs/001-weigh/spec.md": "# Weigh\n"},
        "feat(03-01): search",
    )
    empty.git("switch", "feature")
    return empty


def bring(repo, how, branch="feature"):
    """Get the branch's work onto main. Returns what mow-merge said."""
    repo.git("switch", branch if how in ("land", "rebase") else "main")
    said = ""
    if how in ("land", "refresh"):
        said = repo.mow(how, *[branch] * (how == "refresh")).stdout
    else:
        done = repo.run("git", how, "main" if how == "rebase" else branch, status=None)
        while done.returncode:
            said += repo.mow("resolve").stdout
            assert "Nothing to resolve" not in said, done.stderr
            done = repo.run("git", how, "--continue", status=None)
        said += repo.mow("check", "--fix", "--commit", status=None).stdout
    repo.git("switch", "main")
    repo.git("merge", "--ff-only", branch)
    assert not repo.git("status", "--porcelain")
    return " ".join(said.split())


def folders(repo):
    return sorted(os.listdir(repo.path / PHASES))[2:]


@EVERY_WAY
def test_a_folder_that_comes_before_its_heading_and_the_scopes(project, how):
    project.commit({f"{PHASES}/03-mail/03-CONTEXT.md": "# Phase 3\n"}, "docs(03): gather context")
    project.commit(heading(3, "Mail"), "docs(phase-03): add the phase")
    project.commit(plan(3, "Mail"), "feat(03-01): send 3 mails\n\nSee 03-01.")
    project.commit({"app.py": ""}, "fix(02-01): keep the header")
    said = bring(project, how)
    assert folders(project) == ["03-search", "04-mail"]
    assert project.read(f"{PHASES}/04-mail/04-CONTEXT.md") == "# Phase 4\n"
    assert "### Phase 4: Mail" in project.read(ROADMAP)
    subjects = set(project.git("log", "--format=%s").splitlines())
    corrected = {"docs(04): gather context", "docs(phase-04): add the phase", "feat(04-01): send 3 mails"}
    assert {"feat(03-01): search", "fix(02-01): keep the header"} <= subjects
    assert (
        (corrected <= subjects)
        == (how in ("land", "rebase"))
        != ('"docs(03): gather context" and 2 more keep' in said)
    )


@EVERY_WAY
@needs_symlinks
def test_a_program_and_a_symlink_move_with_their_folder(project, how):
    project.write(f"{PHASES}/03-mail/check.sh", "#!/bin/sh\nphase=3\n", 0o755)
    (project.path / PHASES / "03-mail/current.md").symlink_to("03-01-PLAN.md")
    project.commit(heading(3, "Mail") | plan(3, "Mail"))
    bring(project, how)
    assert folders(project) == ["03-search", "04-mail"]
    assert project.git("ls-files", "--stage", f"{PHASES}/04-mail/check.sh").startswith("100755")
    assert project.read(f"{PHASES}/04-mail/check.sh") == "#!/bin/sh\nphase=3\n"
    assert os.readlink(project.path / PHASES / "04-mail/current.md") == "04-01-PLAN.md"


@EVERY_WAY
def test_a_stacked_branch_follows_the_number_under_which_its_phase_landed(project, how):
    project.commit(heading(3, "Mail") | plan(3, "Mail"))
    project.git("switch", "--create", "stacked")
    project.commit(plan(3, "Mail", 2) | {f"{PHASES}/03-mail/03-01-PLAN.md": [("starts", "begins")]})
    project.commit(heading(4, "Mail templates") | plan(4, "Templates"))
    bring(project, "land")
    project.commit({f"{PHASES}/04-mail/04-01-PLAN.md": [("the code", "the code and tests")]})
    bring(project, how, "stacked")
    assert folders(project) == ["03-search", "04-mail", "05-templates"]
    assert (
        project.read(f"{PHASES}/04-mail/04-01-PLAN.md")
        == "# Mail\n\nPhase 4 begins here.\n\n## Tasks\n\n- Write the code and tests\n"
    )
    assert project.read(f"{PHASES}/04-mail/04-02-PLAN.md").startswith("# Mail\n\nPhase 4 starts here.\n")
    headings = [line for line in project.read(ROADMAP).splitlines() if line.startswith("### ")]
    assert headings[2:] == ["### Phase 3: Search", "### Phase 4: Mail", "### Phase 5: Mail templates"]


@EVERY_WAY
def test_a_stacked_branch_follows_its_feature_and_its_quick_task(project, how):
    row = "| 2 | {0} | 2026-03-02 | [2-{0}](./quick/2-{0}/) |\n".format
    for branch, name in (("main", "footer"), ("feature", "cache")):
        project.git("switch", branch)
        project.commit(
            {STATE: project.read() + row(name), f".planning/quick/2-{name}/2-PLAN.md": f"# {name}\n"}
        )
    project.commit({"specs/001-print/spec.md": "# Print\n\nSee specs/001-print/.\n"})
    project.git("switch", "--create", "stacked")
    project.commit(
        {"specs/001-print/plan.md": "# Plan\n", ".planning/quick/2-cache/2-SUMMARY.md": "# Done\n"}
    )
    bring(project, "land")
    bring(project, how, "stacked")
    assert project.git("ls-files", "specs").split() == [
        "specs/001-weigh/spec.md",
        "specs/002-print/plan.md",
        "specs/002-print/spec.md",
    ]
    assert project.git("ls-files", cwd=".planning/quick").split()[1:] == [
        "2-footer/2-PLAN.md",
        "3-cache/3-PLAN.md",
        "3-cache/3-SUMMARY.md",
    ]
    assert project.read().count("| cache |") == 1


def test_a_number_that_the_branch_gave_up_again_needs_nobody(project):
    project.commit(heading(3, "Mail"))
    project.commit({ROADMAP: [("Phase 3: Mail", "Phase 7: Mail")]})
    bring(project, "land")
    assert project.read(ROADMAP).count(": Mail\n") == project.read(ROADMAP).count("Phase 7: Mail") == 1


def test_a_plan_that_was_taken_for_a_date_is_reported(project):
    project.commit(heading(3, "Mail") | plan(3, "Mail") | {".planning/NOTES.md": "It is due 03-01.\n"})
    assert "03-01 was taken for a date" in bring(project, "land")


@pytest.fixture
def stacked(project):
    """`feature` has two plans and a decision for Mail. `stacked`, which is checked out, starts from it."""
    project.commit(heading(3, "Mail") | plan(3, "Mail") | decided("[Phase 03]: Mail goes at night"))
    project.commit(plan(3, "Mail", 2) | plan(3, "Mail", 3))
    project.git("switch", "--create", "stacked")
    return project


@EVERY_WAY
def test_what_either_side_removed_from_the_landed_work_stays_away(stacked, how):
    stacked.commit({f"{PHASES}/03-mail/03-02-PLAN.md": None} | decided("[Phase 03]: Bounces are kept"))
    bring(stacked, "land")
    stacked.commit(
        {f"{PHASES}/04-mail/04-03-PLAN.md": None, STATE: [("- [Phase 04]: Mail goes at night\n", "")]}
    )
    bring(stacked, how, "stacked")
    assert os.listdir(stacked.path / PHASES / "04-mail") == ["04-01-PLAN.md"]
    assert "at night" not in stacked.read()
    assert stacked.read().count("[Phase 04]: Bounces are kept") == 1


def test_refresh_leaves_a_branch_alone_that_landed_under_another_number(stacked):
    bring(stacked, "land")
    stacked.commit(
        {f"{PHASES}/04-mail/04-03-PLAN.md": None, STATE: [("- [Phase 04]: Mail goes at night\n", "")]}
    )
    assert stacked.mow_json("refresh", "stacked")["branches"][0]["status"] == "landed"


@EVERY_WAY
def test_a_stacked_branch_with_a_phase_of_its_own_follows_a_merge(stacked, how):
    stacked.commit(plan(3, "Mail", 4), "feat(03-04): retry")
    stacked.commit(heading(4, "Tax") | plan(4, "Tax"))
    bring(stacked, "refresh")
    said = bring(stacked, how, "stacked")
    assert folders(stacked) == ["03-search", "04-mail", "05-tax"]
    assert (stacked.path / PHASES / "04-mail/04-04-PLAN.md").exists()
    assert how == "rebase" or "feat(04-04)" in stacked.git("log") or '"feat(03-04): retry" keeps' in said


def test_each_commit_of_a_range_of_cherry_picks_follows(stacked):
    stacked.git("switch", "main")
    stacked.git("cherry-pick", "main..feature", status=1)
    stacked.mow("resolve")
    stacked.git("cherry-pick", "--continue")
    assert folders(stacked) == ["03-search", "04-mail"]


def test_a_rebase_by_patches_is_not_renumbered_by_half(stacked):
    stacked.git("rebase", "--apply", "main", status=1)
    assert "rebase with --merge" in stacked.mow("resolve", status=2).stderr


def test_another_workstreams_commit_keeps_its_scope(project):
    project.commit(heading(3, "Mail"), "docs(03): add mail")
    project.commit({".planning/workstreams/tax/phases/03-vat/03-01-PLAN.md": "# VAT\n"}, "docs(03): plan VAT")
    bring(project, "land")
    assert {"docs(04): add mail", "docs(03): plan VAT"} <= set(project.git("log", "--format=%s").splitlines())


@EVERY_WAY
def test_what_a_stacked_branch_takes_back_is_not_taken_for_landed(stacked, how):
    file = f"{PHASES}/03-mail/03-01-PLAN.md"
    stacked.git("switch", "feature")
    stacked.commit({file: [("Write the code", "Drop the table")]} | decided("[Phase 03]: Bounces are kept"))
    stacked.git("switch", "--force-create", "stacked")
    stacked.git("revert", "--no-edit", "HEAD")
    bring(stacked, "land")
    bring(stacked, how, "stacked")
    assert "Write the code" in stacked.read(f"{PHASES}/04-mail/04-01-PLAN.md")
    assert ("Bounces" in stacked.read(), stacked.read().count("at night")) == (False, 1)


def test_the_code_of_landed_commits_is_not_replayed(project):
    project.commit(heading(3, "Mail") | plan(3, "Mail") | {"mail.py": "1\n", "debug.py": ""})
    project.commit(plan(3, "Mail", 2) | {"mail.py": "2\n", "debug.py": None})
    project.git("switch", "--create", "stacked")
    project.commit(plan(3, "Mail", 3), "Plan the third")
    bring(project, "land")
    landed = project.git("rev-parse", "main")
    bring(project, "land", "stacked")
    assert project.git("log", "--format=%s", f"{landed}..", "--", "*.py", PHASES) == "Plan the third"


@EVERY_WAY
def test_a_plan_that_a_stacked_branch_struck_from_the_roadmap_stays_away(project, how):
    project.commit(heading(3, "Mail"))
    project.commit(
        {ROADMAP: [("Mail works\n", "Mail works\n\nPlans:\n- [ ] 03-01: Post\n- [ ] 03-02: Fax\n")]}
    )
    project.git("switch", "--create", "stacked")
    project.commit({ROADMAP: [("- [ ] 03-02: Fax\n", "")]})
    bring(project, "land")
    bring(project, how, "stacked")
    assert ("04-01: Post" in project.read(ROADMAP), "Fax" in project.read(ROADMAP)) == (True, False)


def test_a_file_that_was_removed_after_the_renumbering_stays_away(project):
    project.commit({"app.py": "two\n"} | heading(3, "Mail") | plan(3, "Mail") | plan(3, "Mail", 2))
    project.git("switch", "main")
    project.commit({"app.py": "three\n"})
    project.git("switch", "feature")
    project.mow("land", status=1)
    project.write("app.py", "four\n")
    project.git("add", "app.py")
    project.git("rebase", "--continue")
    project.commit(dict.fromkeys(plan(4, "Mail", 2)))
    project.mow("land")
    assert os.listdir(project.path / PHASES / "04-mail") == ["04-01-PLAN.md"]


@pytest.fixture(params=["phases/03-mail/03", "milestones/v1.0-phases/04-mail/04"])
def place(project, request):
    """Main has shifted or archived phase 4, which `feature` still has."""
    place = request.param
    project.git("switch", "main")
    project.commit(heading(4, "Mail") | plan(4, "Mail") | {"app.py": "one\n"})
    project.git("branch", "--force", "feature")
    moved = dict.fromkeys(plan(4, "Mail")) | {f".planning/{place}-01-PLAN.md": project.read(*plan(4, "Mail"))}
    if place.startswith("phases"):
        search = "### Phase 3: Search\n\n**Goal**: Search works\n\n### Phase 4"
        moved |= dict.fromkeys(plan(3, "Search")) | plan(3, "Mail") | {ROADMAP: [(search, "### Phase 3")]}
    project.commit(moved | {"app.py": "three\n"})
    project.git("switch", "feature")
    return place


def test_a_file_follows_its_phase_where_git_left_it_behind(project, place):
    project.commit(plan(4, "Mail", 2))
    project.git("-c", "merge.directoryRenames=false", "rebase", "main")
    project.mow("land")
    assert project.git("ls-files", "*-mail/*").split() == [f".planning/{place}-0{n}-PLAN.md" for n in (1, 2)]


def test_a_file_that_was_removed_after_following_its_phase_stays_away(project, place):
    project.commit(plan(4, "Mail", 2) | plan(4, "Mail", 3) | {"app.py": "two\n"})
    project.mow("land", status=1)
    project.write("app.py", "four\n")
    project.git("add", "app.py")
    project.git("rm", "--force", f".planning/{place}-02-PLAN.md")
    assert project.mow_json("land", status=1)["obstacle"] == "loss"
    project.mow("resolve", "--accept")
    project.mow("land")
    assert [
        path for path in project.git("ls-tree", "-r", "--name-only", "main").split() if "-mail/" in path
    ] == [f".planning/{place}-0{nth}-PLAN.md" for nth in (1, 3)]


def test_a_stacked_branch_that_took_in_its_landed_phase_needs_nobody(stacked):
    stacked.commit(plan(3, "Mail", 4))
    bring(stacked, "land")
    stacked.mow("refresh", "stacked")
    before = stacked.commit({"app.py": "two\n"})
    bring(stacked, "land", "stacked")
    assert stacked.git("diff", "--name-only", before, "--", PHASES) == f"{PHASES}/04-mail/04-04-PLAN.md"
