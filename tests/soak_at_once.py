"""Start `mow-merge land` in many worktrees at the same moment, and kill some of them partway.

    .venv/bin/python tests/soak_at_once.py [--worktrees 50] [--seed 1] [--wt]

The agents use the real GSD, and every tenth adds a phase under the same number.
It needs the tools that .ci/install-tools fetches.
"""

import argparse
import os
import random
import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from support.fleet import ROADMAP, Fleet, start_landing
from support.gsd import gsd
from support.repo import Repo, isolated_environment
from support.tools import WT

UNCOMMITTED = "The orchestrator has not committed this"


def soak(folder, size, chance, uses_wt):
    environment = isolated_environment(folder / "home")
    if uses_wt:
        environment["PATH"] = f"{WT.parent}{os.pathsep}{environment['PATH']}"
    main = Repo(folder / "main", environment)
    main.path.mkdir()
    main.git("init")
    fleet = Fleet(main, size, uses_gsd=True)
    for plan in chance.sample(fleet.plans, size):
        fleet.work(plan, folder)
    titles = add_phases(fleet, folder)
    gsd(main, "state", "add-decision", "--phase", "1", "--summary", UNCOMMITTED)
    delays = {plan: chance.uniform(0, 3) for plan in chance.sample(fleet.plans, size // 5)}
    start = time.monotonic()
    with ThreadPoolExecutor(size) as pool:
        kills = sum(pool.map(lambda plan: land(main, fleet.worktrees[plan], delays.get(plan)), fleet.plans))
    seconds = time.monotonic() - start
    assert main.read().count(UNCOMMITTED) == 1
    assert UNCOMMITTED not in main.git("show", "HEAD:.planning/STATE.md")
    assert main.git("status", "--porcelain") == "M .planning/STATE.md"
    fleet.assert_all_landed()
    assert "Plan: 4 of 4\nStatus: Phase complete — ready for verification" in main.read()
    assert_phases_added(main, titles, first=len(fleet.phases) + 1)
    return f"{size} landed in {seconds:.0f} s; {len(titles)} took one phase number, and {kills} were killed"


def add_phases(fleet, folder):
    """GSD passes over the numbers of sibling worktrees, so each adds its phase before it sees the others'."""
    adders = fleet.plans[::10]
    titles = ["Audit trail", "Billing export", "Customer search", "Dark theme", "Email digests"]
    titles = [f"{titles[nth % 5]}{' again' * (nth // 5)}" for nth in range(len(adders))]
    for plan, title in zip(adders, titles, strict=True):
        agent = fleet.worktrees[plan]
        fleet.main.git("clone", "--branch", plan.branch, ".", folder / f"clone-{plan.id}")
        clone = Repo(folder / f"clone-{plan.id}", agent.env)
        assert gsd(clone, "phase", "add", title)["phase_number"] == len(fleet.phases) + 1
        clone.commit(message=f"Add the phase {title}")
        agent.git("pull", "--ff-only", clone.path, plan.branch)
    return titles


def land(main, agent, delay):
    """With a delay, the first attempt is killed that long into its turn. Returns whether it was."""
    landing, is_killed = start_landing(agent, "--", "--yes"), False
    if delay is not None:
        queue = main.path / ".git/mow-merge/queue"
        while landing.poll() is None and not (
            queue.exists() and f"process {landing.pid})" in queue.read_text()
        ):
            time.sleep(0.1)
        with suppress(subprocess.TimeoutExpired):
            landing.wait(delay)
        if is_killed := landing.poll() is None:
            os.killpg(landing.pid, signal.SIGKILL)
            landing.communicate()
            if not (agent.path / ".git").exists():
                return True
            landing = start_landing(agent, "--", "--yes")
    output = landing.communicate()
    assert landing.returncode == 0, (agent.path.name, output)
    return is_killed


def assert_phases_added(main, titles, first):
    added = re.findall(r"(?m)^### Phase (\d+): (?!Part)(.*)", main.read(ROADMAP))
    assert sorted(title for _, title in added) == sorted(titles), added
    assert sorted(int(number) for number, _ in added) == list(range(first, first + len(titles))), added
    for number, title in added:
        assert (main.path / f".planning/phases/{int(number):02}-{title.lower().replace(' ', '-')}").is_dir()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--worktrees", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--wt", action="store_true", help="land through the real Worktrunk")
    arguments = parser.parse_args()
    with TemporaryDirectory() as name:
        print(soak(Path(name).resolve(), arguments.worktrees, random.Random(arguments.seed), arguments.wt))
