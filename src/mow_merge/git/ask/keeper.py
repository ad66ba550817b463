"""A small process that sees a step through if mow-merge is killed. `children.py` starts it.

It waits for one line from mow-merge on stdin. If stdin closes first, mow-merge has been killed.
"""

import signal
import subprocess
import sys

from mow_merge.git.ask.lock import held
from mow_merge.system import stop_group


def run_git_locked(lock: str, args: list[str]) -> int:
    """Take the lock, then run git only if mow-merge is still alive. If not, a new run may have begun."""
    with held(lock):
        print(flush=True)
        if not sys.stdin.readline():
            return 1
        return int(subprocess.run(["git", *args], input=b"", stdout=sys.stderr).returncode != 0)


def stop_if_orphaned(leader: int) -> int:
    if not sys.stdin.readline():
        stop_group(leader)
    return 0


def main() -> int:
    # Whether or not git gets such a signal too, its lock must be held until it has ended.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    job, subject, *rest = sys.argv[1:]
    return run_git_locked(subject, rest) if job == "git" else stop_if_orphaned(int(subject))


if __name__ == "__main__":
    sys.exit(main())
