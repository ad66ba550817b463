"""Time whole driver processes inside a repository, beside any peers that are on PATH.

    .venv/bin/python bench/run.py [--runs 31] [start-up] [scale] [refusal] [audit]

Commands take turns within each round, so a noisy machine slows them alike. Times are medians.
"""

import argparse
import multiprocessing
import os
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import history
import workloads

PYTHON = shlex.quote(sys.executable)
PROGRAM = shlex.quote(str(Path(sys.executable).with_name("mow-merge")))
MOW_MERGE = f"{PROGRAM} driver base ours theirs 7 {{path}}"
PEERS = {
    "git": "git merge-file ours base theirs",
    "union": "git merge-file --union ours base theirs",
    "mergiraf": "mergiraf merge --git base ours theirs -p {path} -l 7",
    "weave": "weave-driver base ours theirs 7 {path}",
    "git-json-merge": "git-json-merge ours base theirs",
}
PEER_TIMEOUT = 60


def start_up(runs):
    compare("5 KB STATE.md", (workloads.state, 5000), "import markdown_it", runs)
    compare("jit issue", (workloads.issue,), "import json, re, subprocess", runs)


def scale(runs):
    for name, make, small in (("STATE.md", workloads.state, 250_000), ("events", workloads.events, 10**6)):
        times = [
            compare(f"{size:,} bytes of {name}", (make, size), None, max(runs // 10, 1))
            for size in (small, 10 * small)
        ]
        print(f"Ten times the size takes {times[1] / times[0]:.1f} times as long.\n")


def refusal(_runs):
    path = prepare((workloads.oversized,))
    seconds, megabytes, status = measure(MOW_MERGE.format(path=path), memory_cap=512 * 2**20)
    print(f"Past the limit, capped at 512 MB: exit {status} after {seconds:.2f} s, {megabytes:.0f} MB\n")


def audit(_runs):
    for merges in (0, 100):
        history.build(10_000, merges)
        seconds, _, status = measure(f"{PROGRAM} audit")
        print(f"audit of 10,000 commits with {merges} lossy merges: exit {status} after {seconds:.1f} s")


def compare(title, workload, yardstick, runs):
    """Prints a table, and returns mow-merge's time."""
    path = prepare(workload)
    commands = {"mow-merge": MOW_MERGE} | ({yardstick: f"{PYTHON} -c '{yardstick}'"} if yardstick else {})
    for name, command in PEERS.items():
        if shutil.which(command.split()[0]) and (name != "git-json-merge" or path.endswith(".json")):
            commands[name] = command
    rounds = [
        {name: measure(command.format(path=path)) for name, command in commands.items()} for _ in range(runs)
    ]
    times = {name: statistics.median(one[name][0] for one in rounds) for name in commands}
    print(title)
    for name, (_, megabytes, status) in rounds[-1].items():
        ratio = f"{times[name] / times[yardstick]:6.2f} x" if yardstick else ""
        print(f"  {name:<28}{times[name] * 1000:8.0f} ms{megabytes:6.0f} MB  exit {status:<3}{ratio}")
    return times["mow-merge"]


def prepare(workload):
    """In another process, since a child's peak memory starts at its parent's."""
    with multiprocessing.Pool(1) as pool:
        return pool.apply(write_versions, workload)


def write_versions(make, *args):
    path, *texts = make(*args)
    for name, text in zip(("base", "ours.saved", "theirs"), texts, strict=True):
        Path(name).write_text(text)
    return path


def measure(command, memory_cap=None):
    """Seconds, peak megabytes and the exit status."""

    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (PEER_TIMEOUT, PEER_TIMEOUT))
        if memory_cap:
            resource.setrlimit(resource.RLIMIT_AS, (memory_cap, memory_cap))

    if os.path.exists("ours.saved"):
        shutil.copy("ours.saved", "ours")
    start = time.perf_counter()
    process = subprocess.Popen(
        shlex.split(command), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, preexec_fn=limit
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return time.perf_counter() - start, usage.ru_maxrss / 1024, process.returncode


def main():
    parts = {"start-up": start_up, "scale": scale, "refusal": refusal, "audit": audit}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts), help="default: all")
    parser.add_argument("--runs", type=int, default=31)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(HOME=folder, GIT_CONFIG_NOSYSTEM="1")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        subprocess.run(["git", "init", "--quiet"], check=True)
        Path(".git/index.lock").touch()  # as in a real merge, which also writes the merge log
        for name in arguments.parts:
            parts[name](arguments.runs)


if __name__ == "__main__":
    main()
