"""Branches that are stacked on one that Worktrunk has squashed."""

import pytest

from support.landing import NOTES, decided
from support.repo import STATE
from support.system import in_sh
from support.tools import needs_git, on_each_wt

pytestmark = [on_each_wt, needs_git(2, 38)]

task = ".planning/quick/{0}-{1}/{0}-{2}.md".format


@pytest.fixture
def stack(repo, agent, configure, tmp_path):
    """Start a branch on another. Landings squash."""

    def start(name="upper", below="work"):
        worktree = repo.add_worktree(tmp_path / name, "-b", name, below)
        worktree.env = agent.env
        return worktree

    configure("[merge]\nsquash = true\n")
    return start


@pytest.mark.parametrize("has_stopped", [False, True])
def test_a_stacked_branch_brings_only_its_own_commits(repo, agent, configure, tmp_path, has_stopped):
    configure(f"pre-merge = 'test -e {in_sh(tmp_path)}/passes'\n")
    agent.commit({"app.py": "two\n", "debug.py": "one\n"})
    agent.commit({"app.py": "three\n"})
    upper = repo.add_worktree(tmp_path / "upper", "-b", "upper", "work")
    upper.env = agent.env
    upper.commit({"other.py": "one\n"})
    agent.commit({STATE: [("- Use queues\n", "")]})
    if has_stopped:
        agent.mow("land", status=1)
        repo.commit({"main.py": "one\n"})
    (tmp_path / "passes").touch()
    agent.mow("land")
    before = repo.commit({"debug.py": None})
    assert "3 of the commits" in upper.mow("land").stderr
    assert repo.git("diff", "--name-only", before) == "other.py"


def test_commits_that_the_lower_branch_gave_up_are_the_stacked_ones_own(repo, agent, configure, tmp_path):
    configure("pre-merge = 'exit 1'\n")
    agent.commit({"debug.py": "one\n"})
    upper = repo.add_worktree(tmp_path / "upper", "-b", "upper", "work")
    agent.mow("land", "--", "--no-squash", status=1)
    agent.git("reset", "--hard", "HEAD^")
    agent.mow("land", "--", "--no-hooks")
    upper.mow("land")
    assert (repo.read("debug.py"), repo.read().count("Use queues")) == ("one\n", 1)


def test_a_branch_that_the_upper_one_reverted_still_lands(repo, agent, configure, tmp_path):
    configure("[merge]\nsquash = true\n")
    upper = repo.add_worktree(tmp_path / "upper", "-b", "upper", "work")
    upper.env = agent.env
    upper.commit({"other.py": "one\n"})
    upper.git("revert", "work")
    upper.mow("land")
    assert agent.mow_json("land", status=1)["obstacle"] == "landed"
    assert "Use queues" not in repo.read()
    agent.git("rebase", "main")
    agent.mow("land")
    assert "Use queues" in repo.read()


@pytest.mark.parametrize("notes", [None, "Sent on Monday\n"])
def test_what_changed_in_a_renumbered_task_after_the_fork_stands(repo, agent, configure, tmp_path, notes):
    configure("[merge]\nsquash = true\n")
    agent.commit({task(40, "mail", "PLAN"): "# Send the mail\n", task(40, "mail", "NOTES"): "Not yet\n"})
    upper = repo.add_worktree(tmp_path / "upper", "-b", "upper", "work")
    upper.env = agent.env
    upper.commit({"other.py": "one\n"})
    agent.commit({task(40, "mail", "NOTES"): notes})
    repo.commit({task(40, "tax", "PLAN"): "# Work out the tax\n"})
    agent.mow("land")
    before = repo.git("rev-parse", "HEAD")
    upper.mow("land")
    assert repo.git("diff", "--name-only", before) == "other.py"


@pytest.mark.parametrize("merger", ["lower", "upper"])
def test_what_the_lower_branch_withdrew_stays_away_beside_merges(repo, agent, configure, tmp_path, merger):
    def merge_main(worktree):
        repo.commit({"main.py": "one\n"})
        worktree.git("merge", "--no-commit", "main")
        worktree.commit({"settled.py": "one\n"}, "Merge main")

    configure("[merge]\nsquash = true\n")
    agent.commit({"debug.py": "one\n"}, "Add a debug page")
    if merger == "lower":
        merge_main(agent)
        agent.commit({"trace.py": "one\n"})
    upper = repo.add_worktree(tmp_path / "upper", "-b", "upper", "work")
    upper.env = agent.env
    upper.commit({"other.py": "one\n"})
    if merger == "upper":
        merge_main(upper)
    agent.git("rm", "--ignore-unmatch", "debug.py", "trace.py")
    agent.commit({"feature.py": "one\n"})
    agent.mow("land")
    before = repo.git("rev-parse", "HEAD")
    upper.mow("land", "--", "--no-squash")
    assert repo.git("diff", "--name-only", before).split() == [
        "other.py",
        *["settled.py"] * (merger != "lower"),
    ]
    assert "debug page" not in repo.git("log", f"{before}..")


@pytest.mark.parametrize("how", ["land", "refresh"])
def test_a_task_whose_every_file_changed_before_the_squash_lands_once(repo, agent, configure, tmp_path, how):
    configure("[merge]\nsquash = true\n")
    agent.commit({task(40, "mail", "PLAN"): "# Send the mail\n"})
    upper = repo.add_worktree(tmp_path / "upper", "-b", "upper", "work")
    upper.env = agent.env
    upper.commit({task(40, "mail", "SUMMARY"): "# Sent\n"})
    agent.commit({task(40, "mail", "PLAN"): "# Send the mail at night\n"})
    repo.commit({task(40, "tax", "PLAN"): "# Work out the tax\n"})
    agent.mow("land")
    before = repo.git("rev-parse", "HEAD")
    if how == "land":
        upper.mow("land")
    else:
        repo.git("worktree", "remove", str(upper.path))
        repo.mow("refresh", "upper")
        repo.git("merge", "--ff-only", "upper")
    assert repo.git("diff", "--name-only", before) == task(41, "mail", "SUMMARY")


def test_a_line_of_its_own_between_two_of_the_lower_branchs_stays(repo, agent, stack):
    agent.commit({task(40, "mail", "PLAN"): "# Send the mail\n"})
    upper = stack()
    upper.commit({STATE: [("in cents\n", "in cents\n- Round half up\n")]})
    agent.commit(decided("Try a fax"))
    upper.git("merge", "work")
    agent.commit({STATE: [("- Try a fax\n", "")]})
    repo.commit({task(40, "tax", "PLAN"): "# Work out the tax\n"})
    agent.mow("land")
    upper.mow("land")
    assert (repo.read().count("Round half up"), repo.read().count("fax")) == (1, 0)


def test_a_line_that_it_took_in_and_the_target_then_removed_stays_away(repo, agent, stack):
    agent.commit({task(40, "mail", "PLAN"): "# Send the mail\n"})
    upper = stack()
    repo.commit({task(40, "tax", "PLAN"): "# Work out the tax\n"})
    upper.git("merge", "main")
    upper.mow("check", "--fix", "--commit")
    agent.commit({STATE: [("- Use queues\n", "")]})
    repo.commit({STATE: [("- Use tokens\n", "")], task(41, "map", "PLAN"): "# Draw a map\n"})
    agent.mow("land")
    upper.mow("land")
    assert ("Use queues" in repo.read(), "Use tokens" in repo.read()) == (False, False)


def test_two_answers_to_one_conflict_do_not_cancel_out(repo, agent, stack):
    week, hour = (repo.read(NOTES).replace("a day", time) for time in ("a week", "an hour"))
    agent.commit({NOTES: week})
    upper = stack()
    repo.commit({NOTES: hour})
    upper.git("merge", "main", status=1)
    upper.commit({NOTES: week})
    agent.mow("land", status=1)
    agent.git("checkout", "main", "--", NOTES)
    agent.mow("land")
    upper.mow("land")
    assert repo.read(NOTES) == week


def test_a_stop_in_the_middle_of_a_stack_is_not_met_again(repo, agent, stack):
    middle = stack("middle")
    middle.commit({"app.py": "two\n", "debug.py": "one\n"})
    upper = stack(below="middle")
    upper.commit({"other.py": "one\n"})
    middle.commit({"debug.py": None})
    repo.commit({"app.py": "three\n"})
    agent.mow("land")
    middle.mow("land", status=1)
    middle.write("app.py", "four\n")
    middle.git("add", "app.py")
    middle.mow("land")
    before = repo.git("rev-parse", "HEAD")
    upper.mow("land")
    assert repo.git("diff", "--name-only", before) == "other.py"


def test_a_branch_on_two_landed_ones_brings_only_its_own(repo, agent, stack):
    agent.commit({"lib.py": "one\n"})
    left, right = stack("left"), stack("right")
    left.commit({"lib.py": "two\n"})
    right.commit({"right.py": "one\n"})
    upper = stack(below="left")
    upper.git("merge", "--no-commit", "right")
    upper.commit({"other.py": "one\n"})
    for lower in (agent, left, right):
        lower.mow("land")
    before = repo.commit({"lib.py": "three\n"})
    upper.mow("land")
    assert repo.git("diff", "--name-only", before) == "other.py"


@pytest.mark.parametrize(("change", "status"), [({"other.py": "two\n"}, 0), ({"debug.py": None}, 1)])
def test_a_branch_that_the_upper_one_carried_along_changes_nothing(repo, agent, stack, change, status):
    agent.commit({"debug.py": "one\n"})
    upper = stack()
    upper.commit({"other.py": "one\n"})
    upper.mow("land")
    before = repo.commit(change)
    agent.mow("land", status=status)
    assert repo.git("diff", "--name-only", before) == ""


@pytest.mark.parametrize("squash", ["--squash", "--no-squash"])
@pytest.mark.parametrize("text", ["# Use a relay\n", "# Use a queue\n"])
@pytest.mark.parametrize("merges_first", [False, True])
def test_a_withdrawn_file_that_it_wrote_again_lands(repo, agent, stack, squash, text, merges_first):
    agent.commit(
        {task(40, "mail", "PLAN"): "# Send the mail\n", task(40, "mail", "NOTES"): "# Use a relay\n"}
    )
    agent.commit({task(40, "mail", "NOTES"): None})
    upper = stack()
    upper.commit({task(40, "mail", "NOTES"): text})
    repo.commit({task(40, "tax", "PLAN"): "# Work out the tax\n"})
    agent.mow("land", "--", squash)
    before = repo.git("rev-parse", "HEAD")
    if merges_first:
        upper.git("merge", "main")
        upper.mow("check", "--fix", "--commit")
    upper.mow("land")
    assert repo.git("diff", "--name-only", before, "--", ".planning/quick") == task(41, "mail", "NOTES")
    assert repo.read(task(41, "mail", "NOTES")) == text


@pytest.mark.parametrize("is_rebased", [False, True])
@pytest.mark.parametrize("is_taken", [False, True])
def test_a_task_that_it_merged_under_another_number_stays_whole(repo, agent, stack, is_rebased, is_taken):
    upper = stack(below="main")
    upper.commit({task(40, "maps", "PLAN"): "# Draw the maps\n"})
    agent.git("reset", "--hard", "main")
    agent.commit({task(40, "mail", "PLAN"): "# Send the mail\n"})
    upper.git("merge", "work")
    upper.mow("check", "--fix", "--commit")
    if is_rebased:
        repo.commit({"app.py": "two\n"})
    agent.mow("land")
    repo.commit(
        {task(40, "mail", "SUMMARY"): "# Sent\n"} | ({task(41, "tax", "PLAN"): "# Tax\n"} if is_taken else {})
    )
    upper.mow("land")
    folders = sorted(one.name.split("-") for one in (repo.path / ".planning/quick").iterdir())
    assert sorted(name for _, name in folders) == ["mail", "maps", *["tax"] * is_taken]
    numbers = {name: number for number, name in folders}
    assert len(set(numbers.values())) == len(folders)
    assert repo.read(task(numbers["mail"], "mail", "SUMMARY")) == "# Sent\n"
