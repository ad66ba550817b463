"""Run the long steps of a landing so that killing mow-merge leaves no step of git's half done."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence

from mow_merge.files import decoded
from mow_merge.git.lock import held
from mow_merge.git.repository import Repository
from mow_merge.git.run import LANDING, is_sheltered

# The shell keeps the lock, as its input, until git has finished. A daemon that git starts does not get it.
_HOLD_LOCK = 'git "$@" </dev/null; exit $?'
# The line never comes if mow-merge dies. Git removes its lock files on this signal, but not on a kill.
_STOP_ORPHAN = 'read -r line || kill -s TERM -- "-$0"'


def run_to_its_end(worktree: Repository, *args: str) -> str | None:
    """Returns git's complaint if it fails. Its output goes to a file, since a pipe breaks when we die."""
    with held(_lock(worktree)) as lock, open(f"{_lock(worktree)}.out", "w+b") as output:
        status = subprocess.call(
            ["sh", "-c", _HOLD_LOCK, "sh", *args],
            cwd=worktree.root,
            env=os.environ | {"GIT_EDITOR": "true"},
            stdin=lock,
            stdout=output,
            stderr=output,
            start_new_session=is_sheltered(),
        )
        output.seek(0)
        lines = [line for line in decoded(output.read()).splitlines() if not line.startswith("hint:")]
    return " ".join(" ".join(lines).split()) or "git failed" if status else None


def wait_for_orphans(worktree: Repository) -> None:
    """Wait for the git command of a landing that was killed."""
    with held(_lock(worktree)):
        pass


def run_while_alive(worktree: Repository, command: Sequence[str]) -> bool:
    """Run a program that must not outlive our turn in the queue. Returns whether it succeeded."""
    environment = {name: value for name, value in os.environ.items() if name != LANDING}
    with (
        subprocess.Popen(
            command, cwd=worktree.root, env=environment, stdout=sys.stderr, start_new_session=is_sheltered()
        ) as child,
        subprocess.Popen(
            ["sh", "-c", _STOP_ORPHAN, str(child.pid)],
            cwd=worktree.common_dir,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as watcher,
    ):
        child.wait()
        watcher.communicate(b"\n")
    return child.returncode == 0


def _lock(worktree: Repository) -> str:
    return os.path.join(worktree.worktree_dir, "mow-merge-git.lock")
