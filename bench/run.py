"""Time whole processes inside a repository: the driver beside any peers on PATH, git, and commands.

    .venv/bin/python bench/run.py [--runs 31] [PART...]

Commands take turns within each round, so a noisy machine slows them alike. Times are medians.
"""

import argparse
import multiprocessing
import os
import resource
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import chdir, contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import history
import projects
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
YARDSTICK = "import markdown_it"
# This git runs no hook, and merges state by keeping the lines of both sides.
PLAIN_GIT = "git -c core.hooksPath=/dev/null -c 'merge.mow.driver=git merge-file --union %A %O %B'"
CPU_SECONDS = 120


def start_up(runs):
    compare("5 KB STATE.md", (workloads.state, 5000), YARDSTICK, runs)
    compare("jit issue", (workloads.issue,), "import json, re, subprocess", runs)


def merge(runs):
    added_to("merge", "main ours", "theirs", runs)


def rebase(runs):
    added_to("rebase", "work theirs", "ours", runs)


def added_to(operation, start, other, runs):
    """What the driver and the hooks add to git's own time."""
    commands = {
        "with": f"git {operation} {other}",
        "without": f"{PLAIN_GIT} {operation} {other}",
        YARDSTICK: f"{PYTHON} -c '{YARDSTICK}'",
    }
    reset = partial(projects.run, "git", "checkout", "--force", "-B", *start.split())
    for changes_state, files in product((False, True), (0, 4000)):
        title = (
            f"git {operation} of {'STATE.md' if changes_state else 'no state'}, {files:,} other state files"
        )
        with project(projects.two_branches, files, changes_state):
            times = in_turns(title, commands, YARDSTICK, runs, reset)
        print(f"  mow-merge adds {(times['with'] - times['without']) / times[YARDSTICK]:.2f} x\n")


def scale(runs):
    small, large = (
        compare(f"{size:,} bytes of STATE.md", (workloads.state, size), None, max(runs // 10, 1))
        for size in (80_000, 800_000)
    )
    print(f"Ten times the size takes {large / small:.1f} times as long.\n")


def log(runs):
    issue = compare("jit issue", (workloads.issue,), None, runs)
    events = compare("10 MB of events", (workloads.events, 10**7), None, max(runs // 4, 1))
    print(f"The log takes {events / issue:.1f} times as long as the issue.\n")


def hook(runs):
    with project(projects.staged_issues, 5000):
        commands = {"pre-commit hook": ".git/hooks/pre-commit", "check": f"{PROGRAM} check"}
        in_turns("5,000 staged issues", commands, "check", max(runs // 10, 1))


def wt_list(runs):
    if not shutil.which("wt"):
        print("wt is not on PATH, so `wt list` is left out.\n")
        return
    # Worktrunk caches its verdicts, so each run removes them first.
    listing = "sh -c 'rm -rf .git/wt/cache; exec wt list'"
    by_line = "env GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=merge.mow.driver"
    by_line += " 'GIT_CONFIG_VALUE_0=git merge-file %A %O %B'"
    with project(projects.diverged_worktrees, 30):
        commands = {"with the driver": listing, "without": f"{by_line} {listing}"}
        in_turns("wt list over 30 worktrees", commands, "without", max(runs // 10, 1))


def land(_runs):
    for files, commits in product((400, 4000), (5, 50)):
        with project(projects.long_branch, files, commits):
            seconds, megabytes, status = measure(f"env -C ../agent {PROGRAM} land")
        print(f"land, {files:,} files, {commits} commits: exit {status}, {seconds:.1f} s, {megabytes:.0f} MB")


def limits(_runs):
    for extension, kind in product(workloads.AT_THE_LIMIT, workloads.SIGNS):
        path = prepare((workloads.at_the_limit, extension, kind))
        seconds, megabytes, status = measure(MOW_MERGE.format(path=path), memory_cap=2**30)
        print(f"{extension}, {kind}, capped at 1 GB: exit {status} after {seconds:.0f} s, {megabytes:.0f} MB")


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
    commands = {name: command.format(path=path) for name, command in commands.items()}
    return in_turns(title, commands, yardstick, runs)["mow-merge"]


def in_turns(title, commands, yardstick, runs, reset=lambda: None):
    rounds = [{} for _ in range(runs)]
    for results, (name, command) in product(rounds, commands.items()):
        reset()
        results[name] = measure(command)
    times = {name: median(one[name][0] for one in rounds) for name in commands}
    print(title)
    for name, (_, megabytes, status) in rounds[-1].items():
        ratio = f"{times[name] / times[yardstick]:6.2f} x" if yardstick else ""
        print(f"  {name:<28}{times[name] * 1000:8.0f} ms{megabytes:6.0f} MB  exit {status:<3}{ratio}")
    return times


@contextmanager
def project(build, *args):
    with TemporaryDirectory() as folder:
        Path(folder, "main").mkdir()
        with chdir(Path(folder, "main")):
            apart(build, *args)
            yield


def prepare(workload):
    return apart(write_versions, *workload)


def apart(function, *args):
    """In another process, since a child's peak memory starts at its parent's."""
    with multiprocessing.Pool(1) as pool:
        return pool.apply(function, args)


def write_versions(make, *args):
    path, *texts = make(*args)
    for name, text in zip(("base", "ours.saved", "theirs"), texts, strict=True):
        Path(name).write_text(text, encoding="utf-8")
    return path


def measure(command, memory_cap=None):
    """Seconds, peak megabytes and the exit status."""

    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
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
    works = (start_up, merge, rebase, scale, log, hook, wt_list, land, limits, refusal, audit)
    parts = {work.__name__.replace("_", "-"): work for work in works}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "parts", nargs="*", default=list(parts), help=f"any of {', '.join(parts)}; default: all"
    )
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
