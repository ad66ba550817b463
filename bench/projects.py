"""Made-up repositories, for timing whole commands. Each function builds one in the current folder."""

import json
import subprocess
import sys
from pathlib import Path

import workloads

PROGRAM = Path(sys.executable).with_name("mow-merge")


def staged_issues(count):
    _start()
    _commit({"README.md": "# Bench\n"})
    issue = json.loads(workloads.issue()[1]) | {"dependencies": []}
    ids = [f"{number:08x}" for number in range(count)]
    _write({f".jit/issues/{id_}.json": json.dumps(issue | {"id": id_}, indent=2) for id_ in ids})
    _write({".jit/index.json": json.dumps({"all_ids": ids})})
    _run("git", "add", "--all")


def diverged_worktrees(count, files=0):
    """Each worktree, named `../agent-N`, has changed STATE.md, and so has main."""
    path, base, ours, theirs = workloads.state(5000)
    _start()
    plans = {
        f".planning/phases/{n // 20 + 1:02}-part/{n // 20 + 1:02}-{n % 20 + 1:02}-PLAN.md": base[-4000:]
        for n in range(files)
    }
    _commit({path: base, **plans})
    for number in range(count):
        folder = f"../agent-{number}"
        _run("git", "worktree", "add", "-b", f"agent-{number}", folder)
        _commit({path: theirs.replace("Side 2", f"Agent {number}")}, folder)
    _commit({path: ours})


def _start():
    _run("git", "init", "--initial-branch=main")
    _run("git", "config", "user.name", "Bench")
    _run("git", "config", "user.email", "bench@example.invalid")
    _run(PROGRAM, "install")


def _commit(files, folder="."):
    _write(files, folder)
    _run("git", "-C", folder, "add", "--all")
    _run("git", "-C", folder, "commit", "--no-verify", "--message=Work")


def _write(files, folder="."):
    for path, text in files.items():
        Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, path).write_text(text)


def _run(*command):
    subprocess.run(command, check=True, capture_output=True)
