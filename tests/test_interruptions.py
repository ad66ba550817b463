"""Commands that run at the same time, or are killed halfway."""

import os
import shutil
import subprocess
import sys
from itertools import count
from tempfile import TemporaryDirectory

import pytest

from mow_merge.git.ask.lock import folder_held, held
from support.kills import was_killed
from support.repo import PROGRAM, STATE, Repo
from support.system import PYTHON

HOOK, ASIDE = ".git/hooks/pre-commit", ".git/hooks/pre-commit.before-mow-merge"
PYTHON_HOOK = f"#!{PYTHON}\nopen('ran', 'w')\n"


def assert_own_hook_runs(repo):
    repo.git("commit", "--allow-empty", "-m", "Sound")
    (repo.path / "ran").unlink()


def at_once(*runs):
    started = [subprocess.Popen([PROGRAM, command], cwd=repo.path) for repo, command in runs]
    assert [process.wait() for process in started] == [0] * len(runs)


@pytest.mark.parametrize("commands", [["install"] * 4, ["install", "uninstall"] * 2], ids=["same", "mixed"])
def test_runs_at_once_keep_the_users_hook(plain, commands):
    plain.write(HOOK, PYTHON_HOOK, 0o755)
    at_once(*((plain, command) for command in commands))
    assert_own_hook_runs(plain)
    plain.mow("uninstall")
    assert plain.read(HOOK) == PYTHON_HOOK


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize("folder", [".git", "shared"])
def test_a_run_waits_for_its_turn_and_says_so(plain, tmp_path, command, folder):
    plain.write(tmp_path / "shared/hooks/pre-commit", PYTHON_HOOK, 0o755)
    plain.git("config", "core.hooksPath", tmp_path / "shared/hooks")
    with folder_held((plain.path if folder == ".git" else tmp_path) / folder, pytest.fail):
        waiter = subprocess.Popen([PROGRAM, command], cwd=plain.path, stderr=subprocess.PIPE, text=True)
        assert "waiting" in waiter.stderr.readline()
        assert "mow" not in plain.read(".git/config")
        assert os.listdir(tmp_path / "shared/hooks") == ["pre-commit"]
    waiter.communicate()
    assert waiter.returncode == 0


def test_killing_the_holder_frees_the_lock(tmp_path):
    code = "from mow_merge.git.ask.lock import held\nwith held('lock'):\n    print(flush=True)\n    input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as one:
        one.stdout.readline()
        with held(tmp_path / "lock", on_wait=one.kill):
            assert one.wait() != 0


def test_install_heals_a_kill_at_any_step(plain, tmp_path):
    plain.write(HOOK, PYTHON_HOOK, 0o755)
    for step in count():
        shutil.copytree(plain.path, tmp_path / str(step), symlinks=True)
        copy = Repo(tmp_path / str(step))
        if not was_killed(copy, step, "install"):
            break
        assert copy.git("status", "--porcelain") in ("", "?? .gitattributes")
        copy.mow("install")
        assert_own_hook_runs(copy)
        assert os.access(copy.path / HOOK, os.X_OK)
    assert step > 5


@pytest.fixture(params=["no hook", "a hook that does not call it"])
def stranded(plain, request):
    if request.param != "no hook":
        plain.mow("install")
    plain.write(ASIDE, PYTHON_HOOK, 0o755)
    return plain


def test_doctor_notices_a_hook_that_nothing_calls(stranded):
    assert "your own pre-commit hook no longer runs" in stranded.mow("doctor", status=1).stdout
    stranded.mow("install")
    stranded.mow("doctor")
    assert_own_hook_runs(stranded)


def test_uninstall_puts_back_a_hook_that_nothing_calls(stranded):
    stranded.mow("uninstall")
    assert stranded.read(HOOK) == PYTHON_HOOK
    assert not (stranded.path / ASIDE).exists()


@pytest.mark.parametrize("is_linked", [False, True], ids=["main worktree", "linked worktree"])
def test_a_kill_leaves_no_draft_in_the_worktree(plain, tmp_path, is_linked):
    worktree = plain.add_worktree(tmp_path / "linked") if is_linked else plain
    worktree.write(STATE, "<<<<<<< ours\n- a\n=======\n- b\n>>>>>>> theirs\n")
    for step in count():
        if not was_killed(worktree, step, "resolve", STATE):
            break
        assert worktree.git("status", "--porcelain", "--ignored") == f"M {STATE}"
    assert "<<<" not in worktree.read()
    assert step > 0


def test_an_abandoned_draft_is_removed_in_time(plain):
    plain.write(".git/.mow-merge-old.tmp", "")
    plain.write(".git/.mow-merge-in-use.tmp", "")
    os.utime(plain.path / ".git/.mow-merge-old.tmp", (0, 0))
    plain.mow("install")
    assert [file.name for file in plain.path.glob(".git/*.tmp")] == [".mow-merge-in-use.tmp"]


@pytest.mark.skipif(not os.access("/dev/shm", os.W_OK), reason="needs a second file system")
def test_a_worktree_on_another_file_system_is_written_too(plain):
    with TemporaryDirectory(dir="/dev/shm") as folder:
        linked = plain.add_worktree(f"{folder}/linked")
        linked.mow("install")
        assert linked.git("status", "--porcelain") == "?? .gitattributes"
