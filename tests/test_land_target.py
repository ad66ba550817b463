"""A landing loses nothing in the target's worktree, and leaves nothing there that blocks the next."""

import os
import shutil
import signal
import subprocess
from itertools import count

import pytest

from support.fleet import Fleet, start_landing
from support.kills import was_killed
from support.landing import (
    NOTES,
    append_line,
    decide_without_commit,
    decided,
    insert_under_lock,
    orchestrator,
    wait_for,
    with_worktrunk,
)
from support.repo import PROGRAM, STATE, Repo, edited
from support.system import (
    in_sh,
    kill,
    needs_shebangs,
    needs_signals,
    needs_symlinks,
    not_on_windows,
    path_with,
)
from support.tools import on_each_wt

SUBMODULES = ("-c", "protocol.file.allow=always", "submodule")


def assert_decided(repo, *texts):
    assert [repo.read().count(text) for text in texts] == [1] * len(texts), repo.read()


def backups(repo):
    return [file.read_text() for file in repo.path.glob(".git/mow-merge/backups/**/*") if file.is_file()]


@pytest.mark.parametrize("write", [append_line, insert_under_lock])
def test_an_orchestrator_writes_throughout(repo, agent, write):
    with orchestrator(repo, write, pause=0.005):
        agent.mow("land")
        for number in range(3):
            agent.commit(decided(f"Use cache {number}"))
            agent.mow("land")
    assert_decided(repo, "Use queues", "Use tokens", "Use cache 0", "Use cache 1", "Use cache 2")
    assert "Order" not in repo.git("show", f"main:{STATE}")


def test_an_orchestrator_that_edits_faster_than_the_file_can_be_merged(repo, agent):
    history = "".join(f"- Invoice {number} was sent\n" for number in range(1000))
    repo.commit({STATE: f"{repo.read()}\n## History\n\nOrders: |\n\n{history}"})
    agent.git("rebase", "main")
    agent.commit({STATE: [("Invoice 500 was sent", "Invoice 500 was paid")]})
    with orchestrator(repo, lambda repo, line: insert_under_lock(repo, line, ("Orders: |", "Orders: ||"))):
        agent.mow("land")
    assert_decided(repo, "Use queues", "Use tokens", "Invoice 500 was paid")
    assert repo.git("status", "--porcelain") == f"M {STATE}"


@pytest.mark.parametrize(
    "added", ["- Call the bank\n- Order ink\n", "Call the bank.\n", "\nNote: call the bank\n"]
)
def test_lines_that_were_added_to_a_snapshot_outlive_a_newer_one(repo, agent, added):
    session = "\n## Session\n\nLast session: 2026-03-0{} 09:00\nStopped at: {}\n".format
    text = "# State\n\n### Decisions\n\n- Use tokens\n"
    repo.commit({STATE: text + session(1, "Planning")})
    agent.git("reset", "--hard", "main")
    agent.commit({STATE: text + session(3, "Testing")})
    repo.write(STATE, text + session(2, "Reviewing") + added)
    agent.mow("land")
    assert [line for line in repo.read().splitlines() if line] == [
        line for line in (text + session(3, "Testing") + added).splitlines() if line
    ]


@on_each_wt
def test_an_orchestrator_writes_while_worktrunks_hooks_run(repo, agent, tmp_path, wt):
    repo.write(".config/wt.toml", f"pre-merge = 'echo {{{{ target }}}} >> {in_sh(tmp_path)}/before'\n")
    repo.write(tmp_path / "home/.config/worktrunk/config.toml", "post-merge = 'touch ~/{{ branch }}'\n")
    with_worktrunk(repo, agent, wt)
    start = repo.git("rev-parse", "main")
    agent.commit({"app.py": "two\n"})
    with orchestrator(repo):
        agent.mow("land", "--", "--yes")
    assert_decided(repo, "Use queues", "Use tokens")
    assert (tmp_path / "before").read_text() == "main\n"
    assert repo.git("rev-parse", "main^") == start
    assert str(agent.path) not in repo.git("worktree", "list")
    wait_for(tmp_path / "home/work")


@pytest.mark.parametrize(
    "writer", ["echo '- Ship on Friday' >&9", "(cat read; echo '- Ship on Friday') > $0"]
)
@not_on_windows("Windows cannot replace a file that a writer has open")
def test_a_writer_that_began_before_the_file_was_replaced(repo, agent, tmp_path, writer):
    """The one has the old file open, and the other saves an edit of the old text."""
    os.mkfifo(tmp_path / "go")
    repo.write(
        ".git/hooks/post-merge", f"#!/bin/sh\necho > {in_sh(tmp_path)}/go; cat {in_sh(tmp_path)}/go\n", 0o755
    )
    script = f'exec 9>>"$0"; cp "$0" read; touch ready; cat go; {writer}; echo > go'
    with subprocess.Popen(["sh", "-c", script, repo.path / STATE], cwd=tmp_path):
        wait_for(tmp_path / "ready")
        agent.mow("land")
    assert_decided(repo, "Use queues", "Use tokens", "Ship on Friday")


def test_a_file_that_is_staged_and_edited_again_keeps_both_versions(repo, agent):
    decide_without_commit(repo, "Ship on Friday")
    repo.git("add", STATE)
    staged = repo.read()
    decide_without_commit(repo, "Test on Monday")
    agent.mow("land")
    assert_decided(repo, "Use queues", "Ship on Friday", "Test on Monday")
    assert staged in backups(repo)


@needs_shebangs
def test_a_version_that_is_staged_during_the_landing_is_kept(repo, agent, tmp_path):
    decide_without_commit(repo, "Test on Monday")
    repo.write(tmp_path / "text", "Only the index has this.\n")
    entry = f"100644,{repo.git('hash-object', '-w', tmp_path / 'text')},{STATE}"
    git = in_sh(shutil.which("git"))
    # The landing's first write to the index meets the lock of somebody who is staging.
    script = f"""#!/bin/sh
case "$*" in *--index-info*) if [ -e {in_sh(tmp_path)}/text ]; then
    rm {in_sh(tmp_path)}/text; {git} update-index --cacheinfo {entry}; exit 128
fi;; esac
exec {git} "$@"
"""
    repo.write(tmp_path / "bin/git", script, 0o755)
    agent.mow("land", env={"PATH": path_with(tmp_path / "bin")})
    assert_decided(repo, "Use queues", "Test on Monday")
    assert "Only the index has this.\n" in backups(repo)


@pytest.mark.parametrize(("path", "status"), [(".planning/LOCAL.md", 1), ("local.env", 2)])
def test_an_ignored_file_in_the_target_is_not_overwritten(repo, agent, path, status):
    agent.commit({path: "The branch's own words.\n"})
    repo.write(".git/info/exclude", f"{path}\n")
    repo.write(path, "Nobody else has this.\n")
    done = agent.mow("land", status=status)
    assert path in done.stdout + done.stderr
    assert (repo.read(path), repo.git("status", "--porcelain")) == ("Nobody else has this.\n", "")


@pytest.mark.parametrize("is_staged", [False, True])
def test_a_task_that_the_target_has_not_committed_keeps_its_number(repo, agent, is_staged):
    theirs, ours = ".planning/quick/40-mail/40-SUMMARY.md", ".planning/quick/40-tax/40-PLAN.md"
    agent.commit({theirs: "# Sent the mail\n"})
    repo.write(ours, "# Work out the tax\n")
    repo.write(".planning/quick/44-logo/44-PLAN.md", "# Draw a logo\n")
    repo.git("add", *[ours] * is_staged)
    stop = agent.mow_json("land", status=1)
    assert (stop["obstacle"], [file["path"] for file in stop["files"]]) == ("target-edits", [ours])
    repo.git("add", ours)
    repo.git("commit", "-m", "Plan the tax")
    agent.mow("land")
    assert sorted(os.listdir(repo.path / ".planning/quick")) == ["40-tax", "41-mail", "44-logo"]


def test_an_ignored_file_that_the_rebase_replaces_is_kept(repo, agent):
    repo.commit({"local.env": "shared\n"})
    repo.write(".git/info/exclude", "local.env\n")
    agent.write("local.env", "mine\n")
    assert "local.env" in agent.mow("land").stderr
    assert "mine\n" in backups(repo)


def with_library(repo, agent, tmp_path):
    """Both worktrees have a submodule checked out. Returns its repository."""
    repo.git("init", tmp_path / "library")
    library = Repo(tmp_path / "library")
    library.commit({"lib.py": "0\n"})
    repo.git(*SUBMODULES, "add", library.path, "library")
    repo.commit()
    agent.git("rebase", "main")
    agent.git(*SUBMODULES, "update", "--init")
    return library


def test_submodule_bumps_land_one_after_another(repo, agent, tmp_path):
    library = with_library(repo, agent, tmp_path)
    decide_without_commit(repo, "Ship on Friday")
    for number in (1, 2):
        bump = library.commit({"lib.py": f"{number}\n"})
        agent.git(*SUBMODULES, "update", "--remote")
        agent.commit(decided(f"Use version {number}"))
        agent.mow("land")
        assert repo.git("rev-parse", "main:library") == bump
    assert_decided(repo, "Ship on Friday", "Use version 1", "Use version 2")


@on_each_wt
def test_worktrunk_does_not_set_back_the_targets_submodule(repo, agent, tmp_path, wt):
    bump = with_library(repo, agent, tmp_path).commit({"lib.py": "1\n"})
    repo.git(*SUBMODULES, "update", "--remote")
    with_worktrunk(repo, agent, wt)
    agent.mow("land", "--", "--yes")
    assert repo.git("rev-parse", "main:library") == bump
    assert_decided(repo, "Use queues")


def test_a_separate_git_directory(repo, tmp_path):
    repo.git("clone", "--separate-git-dir", tmp_path / "store", ".", tmp_path / "checkout")
    main = Repo(tmp_path / "checkout")
    agent = main.add_worktree(tmp_path / "agent", "-b", "work")
    agent.commit(decided("Use queues"))
    main.commit(decided("Use tokens"))
    decide_without_commit(main, "Ship on Friday")
    agent.mow("land")
    assert_decided(main, "Use queues", "Use tokens", "Ship on Friday")
    assert main.git("status", "--porcelain") == f"M {STATE}"
    agent.mow("doctor", status=1)


def test_a_fast_forward_that_fails_is_undone(repo, agent):
    decide_without_commit(repo, "Ship on Friday")
    agent.commit({"app.py": "two\n", "new.py": ""})
    before = repo.git("rev-parse", "main"), repo.git("diff"), repo.git("status", "--porcelain")
    repo.write(".git/hooks/reference-transaction", "#!/bin/sh\n! grep -q refs/heads/main\n", 0o755)
    assert "could not be fast-forwarded" in agent.mow("land", status=2).stderr
    assert (repo.git("rev-parse", "main"), repo.git("diff"), repo.git("status", "--porcelain")) == before


def test_a_hook_of_the_fast_forward_may_call_mow_merge(repo, agent, tmp_path):
    repo.write(
        ".git/hooks/post-merge",
        f"#!/bin/sh\n{in_sh(PROGRAM)} check --fix --commit; touch {in_sh(tmp_path)}/ran\n",
        0o755,
    )
    agent.mow("land")
    assert (tmp_path / "ran").exists()


def test_a_kill_at_any_step_loses_nothing(repo, agent):
    decide_without_commit(repo, "Ship on Friday")
    for step in count():
        agent.commit(decided(f"Use cache {step}.") | {NOTES: f"# Notes\n\nStep {step}.\n"})
        repo.git("commit", "--allow-empty", "-m", "Move on")
        if not was_killed(agent, step, "land"):
            break
        append_line(repo, f"Order {step}.")
        agent.mow("land")
        assert repo.git("status", "--porcelain") == f"M {STATE}"
    assert step > 4
    assert_decided(
        repo, "Ship on Friday", *(f"{text} {one}." for one in range(step) for text in ("Use cache", "Order"))
    )


@pytest.fixture
def miscounted(empty, tmp_path):
    """A branch whose landing needs a repair."""
    fleet = Fleet(empty, 4, uses_gsd=False)
    agent = empty.add_worktree(tmp_path / "agent", "-b", "work")
    empty.commit({fleet.plans[0].file("SUMMARY"): "# One\n"})
    agent.commit({fleet.plans[1].file("SUMMARY"): "# Two\n"})
    return agent


def test_a_repair_whose_commit_fails_is_not_blamed_on_the_user(empty, miscounted):
    miscounted.git("rebase", "main")
    empty.git("config", "commit.gpgSign", "true")
    empty.git("config", "gpg.program", "false")
    assert "sign" in miscounted.mow("land", status=2).stderr
    assert not miscounted.git("status", "--porcelain")
    empty.git("config", "commit.gpgSign", "false")
    miscounted.mow("land")
    assert "completed_plans: 2" in empty.read()


@pytest.mark.parametrize("status", [0, 1])
def test_a_kill_at_the_repairs_commit_is_not_blamed_on_the_user(empty, miscounted, tmp_path, status):
    hook = f'grep -q repair "$1" && mkdir {in_sh(tmp_path)}/started || exit 0; sleep 1; exit {status}'
    empty.write(".git/hooks/prepare-commit-msg", f"#!/bin/sh\n{hook}\n", 0o755)
    with start_landing(miscounted) as landing:
        wait_for(tmp_path / "started")
        kill(landing)
    miscounted.mow("land")
    assert "completed_plans: 2" in empty.read()
    assert not miscounted.git("status", "--porcelain")


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_an_edit_that_git_is_told_to_overlook_is_not_overwritten(repo, agent, flag):
    repo.git("update-index", flag, STATE)
    decide_without_commit(repo, "Ship on Friday")
    assert STATE in agent.mow("land", status=2).stderr
    assert_decided(repo, "Ship on Friday")


def test_it_lands_through_a_git_alias(repo, agent):
    agent.commit({"app.py": "two\n"})
    agent.git("-c", f"alias.land=!{in_sh(PROGRAM)} land", "land")
    assert (repo.read("app.py"), repo.git("status", "--porcelain")) == ("two\n", "")


@needs_symlinks
def test_ignored_files_that_the_branch_once_tracked_or_a_symlink_replaces_are_kept(repo, agent):
    agent.commit({"local.env": "first\n"})
    agent.commit({"local.env": None})
    (repo.path / "data").symlink_to("elsewhere")
    repo.commit()
    repo.write(".git/info/exclude", "local.env\ndata/\n")
    agent.write("local.env", "mine\n")
    agent.write("data/rows.csv", "1,2\n")
    agent.mow("land")
    assert {"mine\n", "1,2\n"} <= set(backups(repo))


def test_a_submodule_that_the_target_rolled_back_is_no_change_of_the_users(repo, agent, tmp_path):
    library = with_library(repo, agent, tmp_path)
    library.commit({"lib.py": "1\n"})
    agent.git(*SUBMODULES, "update", "--remote")
    agent.commit()
    agent.mow("land")
    repo.commit()  # Its checkout is still at the old commit.
    for text in ("Use locks", "Use caches"):
        agent.write(STATE, edited(agent.read(), *decided(text)[STATE]))
        agent.git("commit", "-m", text, STATE)
        agent.mow("land")
    assert repo.git("rev-parse", "main:library") == library.git("rev-parse", "HEAD^")


@needs_signals
def test_a_second_run_waits_for_a_fast_forward_that_outlived_an_interrupt(repo, agent, tmp_path):
    agent.commit({"new.py": ""})
    hook = f"grep -q refs/heads/main && mkdir {in_sh(tmp_path)}/started && sleep 3; exit 0"
    repo.write(".git/hooks/reference-transaction", f"#!/bin/sh\n{hook}\n", 0o755)
    with start_landing(agent) as landing:
        wait_for(tmp_path / "started")
        landing.send_signal(signal.SIGINT)
    agent.mow("land")
    assert not repo.git("status", "--porcelain")
    assert_decided(repo, "Use queues")
