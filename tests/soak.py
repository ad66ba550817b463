"""Land many GSD agents through the real `wt merge`, while `wt list` simulates merges beside it.

    .venv/bin/python tests/soak.py [--worktrees 50] [--seeds 1 2 3]

It needs the tools that .ci/install-tools fetches.
"""

import argparse
import random
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from support.fleet import Fleet
from support.repo import Repo, isolated_environment
from support.tools import WT


def soak(folder, size, seed):
    chance = random.Random(seed)
    main = Repo(folder / "main", isolated_environment(folder / "home"))
    main.path.mkdir()
    main.git("init")
    fleet = Fleet(main, size, uses_gsd=True)
    for plan in chance.sample(fleet.plans, size):
        fleet.work(plan, folder)
    waiting = chance.sample(fleet.plans, size)
    with listing(main) as listings:
        while waiting:
            fleet.land_with_wt(waiting.pop(), *chance.choice([(), ("--no-squash",)]))
            if len(waiting) % 10 == 5:
                main.run(WT, "step", "prune", "--yes", "--min-age=0s")
            branches = main.git("branch", "--format=%(refname:short)").split()
            assert all(plan.branch in branches for plan in waiting), "an unmerged branch was removed"
    fleet.assert_all_landed()
    return f"{len(listings)} runs of wt list, {whole_log_entries(main)} log entries"


@contextmanager
def listing(main):
    statuses, stop = [], threading.Event()

    def keep_listing():
        while not stop.wait(0.5):
            statuses.append(main.run(WT, "list", status=None).returncode)

    thread = threading.Thread(target=keep_listing)
    thread.start()
    try:
        yield statuses
    finally:
        stop.set()
        thread.join()


def whole_log_entries(main):
    entries = main.mow_json("log", "--limit", "100000")["merges"]
    assert len(entries) == len(list((main.path / ".git/mow-merge/log").iterdir())), "the log is damaged"
    # Every real merge ran in an agent's worktree; `wt list` runs in main's.
    assert all(entry["worktree"] != str(main.path) for entry in entries), "a simulation was recorded"
    return len(entries)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--worktrees", type=int, default=50)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    arguments = parser.parse_args()
    for seed in arguments.seeds:
        start = time.monotonic()
        with TemporaryDirectory() as name:
            summary = soak(Path(name).resolve(), arguments.worktrees, seed)
        print(f"seed {seed}: all landed; {summary}, {time.monotonic() - start:.0f} s", flush=True)
