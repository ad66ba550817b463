"""Run long steps so that killing mow-merge leaves no step of git's half done."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from tempfile import TemporaryFile

from mow_merge.files import decoded
from mow_merge.git.ask.lock import held
from mow_merge.git.ask.objects import stop_reading
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import LANDING, child_options
from mow_merge.system import process_group

# With -P, Python imports nothing from the repository that it is started in.
_KEEPER = (sys.executable, "-P", "-m", "mow_merge.git.ask.keeper")
# This names the git directory of the worktree in which mow-merge is waiting for git.
_WAITED_FOR = "MOW_MERGE_WAITING_IN"


def run_to_its_end(worktree: Repository, *args: str, env: Mapping[str, str] | None = None) -> str | None:
    """Returns git's complaint if it fails. Its output goes to a file, since a pipe breaks when we die."""
    stop_reading()
    folder = worktree.worktree_dir
    environment = os.environ | {"GIT_EDITOR": ":", _WAITED_FOR: folder, **(env or {})}
    start = partial(subprocess.Popen, cwd=worktree.root, env=environment, **child_options())
    with TemporaryFile(dir=folder) as output:
        if is_in_our_own_hook(worktree):
            status = start(["git", *args], stdin=subprocess.DEVNULL, stdout=output, stderr=output).wait()
        else:
            command = [*_KEEPER, "git", _lock(worktree), *args]
            keeper = start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=output)
            assert keeper.stdout
            keeper.communicate(keeper.stdout.readline())  # It has the lock, and may go on.
            status = keeper.returncode
        output.seek(0)
        lines = [line for line in decoded(output.read()).splitlines() if not line.startswith("hint:")]
    return " ".join(" ".join(lines).split()) or "git failed" if status else None


def is_in_our_own_hook(worktree: Repository) -> bool:
    """Whether we run in a hook under `run_to_its_end`. Waiting for our parent's locks would deadlock."""
    return os.environ.get(_WAITED_FOR) == worktree.worktree_dir


def wait_for_orphans(worktree: Repository) -> None:
    """Wait for the git command of a landing that was killed."""
    with held(_lock(worktree)):
        pass


def run_while_alive(worktree: Repository, command: Sequence[str]) -> bool:
    """Run a program, which is stopped if mow-merge is killed. Returns whether it succeeded."""
    stop_reading()
    environment = {name: value for name, value in os.environ.items() if name != LANDING}
    with (
        subprocess.Popen(
            command, cwd=worktree.root, env=environment, stdout=sys.stderr, **child_options()
        ) as child,
        subprocess.Popen(
            [*_KEEPER, "watch", str(child.pid)],
            cwd=worktree.common_dir,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **process_group(is_apart=True),
        ) as watcher,
    ):
        child.wait()
        watcher.communicate(b"\n")
    return child.returncode == 0


def _lock(worktree: Repository) -> str:
    return os.path.join(worktree.worktree_dir, "mow-merge-git.lock")
