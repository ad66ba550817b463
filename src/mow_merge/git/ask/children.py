"""Run long steps so that killing mow-merge leaves no step of git's half done."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from tempfile import TemporaryFile

from mow_merge.files import decoded
from mow_merge.git.ask.lock import held
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import LANDING, is_sheltered

# The shell keeps the lock, as its input, until git has finished. A daemon that git starts does not get it.
_HOLD_LOCK = 'git "$@" </dev/null; exit $?'
# mow-merge sends this shell a line once the program has ended. If mow-merge dies first, the read fails,
# and the shell stops the program. It sends TERM, on which git removes its lock files.
_STOP_ORPHAN = 'read -r line || kill -s TERM -- "-$0"'
# This names the git directory of the worktree in which mow-merge is waiting for git.
_WAITED_FOR = "MOW_MERGE_WAITING_IN"


def run_to_its_end(worktree: Repository, *args: str, env: Mapping[str, str] | None = None) -> str | None:
    """Returns git's complaint if it fails. Its output goes to a file, since a pipe breaks when we die."""
    folder = worktree.worktree_dir
    turn = nullcontext(subprocess.DEVNULL) if is_called_back(worktree) else held(_lock(worktree))
    with turn as lock, TemporaryFile(dir=folder) as output:
        # `subprocess.call` would kill the shell on Ctrl-C, and so free the lock while git runs on.
        status = subprocess.Popen(
            ["sh", "-c", _HOLD_LOCK, "sh", *args],
            cwd=worktree.root,
            env=os.environ | {"GIT_EDITOR": "true", _WAITED_FOR: folder, **(env or {})},
            stdin=lock,
            stdout=output,
            stderr=output,
            start_new_session=is_sheltered(),
        ).wait()
        output.seek(0)
        lines = [line for line in decoded(output.read()).splitlines() if not line.startswith("hint:")]
    return " ".join(" ".join(lines).split()) or "git failed" if status else None


def is_called_back(worktree: Repository) -> bool:
    """Whether a hook of such a git command started this process, which must not wait for its own parent."""
    return os.environ.get(_WAITED_FOR) == worktree.worktree_dir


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
