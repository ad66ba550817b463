"""Start `mow-merge land` in many worktrees or clones at the same moment, and kill some of them partway.

    .venv/bin/python tests/soak_at_once.py [--worktrees 50] [--seed 1] [--wt]
    .venv/bin/python tests/soak_at_once.py --clones 20

The agents use the real GSD, and every tenth adds a phase under the same number. Among worktrees, an
orchestrator appends a line to the target's STATE.md every 50 ms, and records decisions with GSD meanwhile.
Clones push to one bare remote. It needs the tools that .ci/install-tools fetches.
"""

import argparse
import os
import random
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from support.fleet import ROADMAP, Fleet, start_landing
from support.gsd import gsd
from support.landing import append_line, orchestrator
from support.repo import Repo, isolated_environment
from support.system import kill, url_of
from support.tools import WT


def soak(folder, size, chance, uses_wt, has_clones):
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
    delays = {plan: chance.uniform(0, 3) for plan in chance.sample(fleet.plans, size // 5)}
    report = (among_clones if has_clones else among_worktrees)(fleet, delays, chance)
    fleet.assert_all_landed()
    assert "Plan: 4 of 4\nStatus: Phase complete — ready for verification" in main.read()
    assert_phases_added(main, titles, first=len(fleet.phases) + 1)
    return f"{report}; {len(titles)} took one phase number"


def among_worktrees(fleet, delays, chance):
    main, chosen = fleet.main, []

    def write(repo, line):
        # One orchestrator does one thing at a time, since GSD itself would lose a line that it had not read.
        if chance.random() < 0.02:
            chosen.append(line)
            gsd(repo, "state", "add-decision", "--phase", "1", "--summary", line)
        else:
            append_line(repo, line)

    with orchestrator(main, write) as lines:
        report = land_all(fleet.worktrees, delays, main.path / ".git/mow-merge/queue-holder")
    assert lines[0] not in main.git("show", "HEAD:.planning/STATE.md")
    assert main.git("status", "--porcelain") == "M .planning/STATE.md"
    return f"{report}; the orchestrator wrote {len(lines)} lines, {len(chosen)} of them with GSD"


def among_clones(fleet, delays, chance):
    main, hub = fleet.main, fleet.main.path.with_name("hub.git")
    main.git("clone", "--bare", "--single-branch", ".", hub)
    clones = {plan: Repo(hub.with_name(f"machine-{plan.id}"), main.env) for plan in fleet.plans}
    for plan, clone in clones.items():
        main.git("clone", url_of(hub), clone.path)
        clone.git("fetch", main.path, f"{plan.branch}:{plan.branch}")
        clone.git("switch", plan.branch)
    # All of them work at once, so each is slow, and a kill must wait longer to come midway.
    report = land_all(
        clones, {plan: delay * len(clones) / 2 for plan, delay in delays.items()}, None, "--push"
    )
    main.git("pull", "--ff-only", hub, "main")
    return report


def land_all(agents, delays, queue, *options):
    start = time.monotonic()
    with ThreadPoolExecutor(len(agents)) as pool:
        runs = list(pool.map(lambda plan: land(agents[plan], delays.get(plan), queue, options), agents))
    seconds, (kills, races) = time.monotonic() - start, map(sum, zip(*runs, strict=True))
    return f"{len(agents)} landed in {seconds:.0f} s; {kills} were killed, and {races} attempts lost a race"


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


def land(agent, delay, queue, options):
    """With a delay, the first run is killed that long into its turn. Returns the kills and lost races."""
    landing, is_killed = start_landing(agent, *options, "--", "--yes"), False
    if delay is not None:
        while (
            queue
            and landing.poll() is None
            and not (queue.exists() and f"process {landing.pid})" in queue.read_text())
        ):
            time.sleep(0.1)
        with suppress(subprocess.TimeoutExpired):
            landing.wait(delay)
        if is_killed := landing.poll() is None:
            kill(landing)
            landing.communicate()
            if not (agent.path / ".git").exists():
                return True, 0
            landing = start_landing(agent, *options, "--", "--yes")
    output = landing.communicate()
    assert landing.returncode == 0, (agent.path.name, output)
    return is_killed, output[1].count("rebasing again")


def assert_phases_added(main, titles, first):
    added = re.findall(r"(?m)^### Phase (\d+): (?!Part)(.*)", main.read(ROADMAP))
    assert sorted(title for _, title in added) == sorted(titles), added
    assert sorted(int(number) for number, _ in added) == list(range(first, first + len(titles))), added
    for number, title in added:
        assert (main.path / f".planning/phases/{int(number):02}-{title.lower().replace(' ', '-')}").is_dir()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--worktrees", type=int, default=50)
    parser.add_argument("--clones", type=int, help="land this many clones with --push instead")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--wt", action="store_true", help="land through the real Worktrunk")
    arguments = parser.parse_args()
    with TemporaryDirectory() as name:
        size, chance = arguments.clones or arguments.worktrees, random.Random(arguments.seed)
        print(soak(Path(name).resolve(), size, chance, arguments.wt, bool(arguments.clones)))
