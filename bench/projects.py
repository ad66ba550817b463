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
    run("git", "add", "--all")


def diverged_worktrees(count):
    """Each worktree, named `../agent-N`, has changed STATE.md, and so has main."""
    path, base, ours, theirs = workloads.state(5000)
    _start()
    _commit({path: base})
    for number in range(count):
        folder = f"../agent-{number}"
        run("git", "worktree", "add", "-b", f"agent-{number}", folder)
        _commit({path: theirs.replace("Side 2", f"Agent {number}")}, folder)
    _commit({path: ours})


def two_branches(files, changes_state):
    """The branches `ours` and `theirs` have each changed a file of code and, if asked, STATE.md."""
    path, base, *sides = workloads.state(5000)
    _start()
    _commit({path: base, **(workloads.planning(files) if files else {})})
    for name, text in zip(("ours", "theirs"), sides, strict=True):
        run("git", "switch", "--create", name, "main")
        _commit({f"{name}.py": "pass\n", path: text if changes_state else base})
    run("git", "repack", "-adq")  # Git would do so in the background, in the middle of the timing.


def long_branch(files, commits):
    """Each commit of the worktree `../agent` adds a decision to STATE.md, and main has changed that too."""
    path, base, ours, text = workloads.state(5000)
    _start()
    _commit({path: base, **workloads.planning(files)})
    run("git", "worktree", "add", "-b", "agent", "../agent")
    for number in range(commits):
        text = text.replace("\n\n## Session", f"\n- [Phase 04]: {workloads.sentence(number)}\n\n## Session")
        _commit({path: text, f"src/{number}.py": "pass\n"}, "../agent")
    _commit({path: ours})
    run("git", "repack", "-adq")


def run(*command):
    subprocess.run(command, check=True, capture_output=True)


def _start():
    run("git", "init", "--initial-branch=main")
    run("git", "config", "user.name", "Bench")
    run("git", "config", "user.email", "bench@example.invalid")
    run(PROGRAM, "install")


def _commit(files, folder="."):
    _write(files, folder)
    run("git", "-C", folder, "add", "--all")
    run("git", "-C", folder, "commit", "--no-verify", "--message=Work")


def _write(files, folder="."):
    for path, text in files.items():
        Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, path).write_text(text, encoding="utf-8")
