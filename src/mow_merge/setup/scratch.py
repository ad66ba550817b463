"""A throwaway repository in which two agents have each finished a plan, for `demo` and `doctor`."""

from __future__ import annotations

import os
from pathlib import Path

from mow_merge.files import decoded, read_text, write_atomically
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import git, run_git
from mow_merge.system import GIT_NULL

STATE = ".planning/STATE.md"

_TEMPLATE = """\
# Project State

## Current Position

Phase: 2 of 5 (Exports)
Status: {status}
Last activity: 2026-03-02 {time}

## Decisions

- [Phase 01]: Sessions last 30 days
{decision}
## Blockers

{blockers}
"""
_BLOCKER = "- The tax rates are unconfirmed"
_BASE = {"status": "Ready to execute", "time": "09:00", "decision": "", "blockers": _BLOCKER}
_WORK = {
    "csv": {
        "status": "CSV export done",
        "time": "10:15",
        "decision": "- [Phase 02]: CSV uses semicolons\n",
        "blockers": "None.",
    },
    "pdf": {
        "status": "PDF export done",
        "time": "11:40",
        "decision": "- [Phase 02]: PDF fonts are embedded\n",
        "blockers": f"{_BLOCKER}\n- The PDF library has no licence file",
    },
}


class Scratch:
    """Branch `csv` has landed on main, and `pdf` is about to. The user's git settings play no part."""

    def __init__(self, folder: Path) -> None:
        self.main = folder.resolve() / "main"
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        self.environment |= {"GIT_CONFIG_GLOBAL": GIT_NULL, "GIT_CONFIG_NOSYSTEM": "1"}
        (self.main / STATE).parent.mkdir(parents=True)
        self.git("init", "--initial-branch=main")
        self.git("config", "user.name", "mow-merge")
        self.git("config", "user.email", "demo@example.invalid")
        self._commit(self.main, _BASE, "Plan the exports")
        for branch, work in _WORK.items():
            self.git("worktree", "add", "-b", branch, f"../{branch}")
            self._commit(self.main.with_name(branch), work, work["status"])
        self.git("merge", "csv")

    @property
    def repository(self) -> Repository:
        git_dir = str(self.main / ".git")
        return Repository(str(self.main), git_dir, git_dir, str(self.main / ".git/index"), False)

    @property
    def state(self) -> str:
        return read_text(self.main / STATE)

    @property
    def has_all_work(self) -> bool:
        return all(work["decision"] in self.state for work in _WORK.values())

    def git(self, *args: str) -> str:
        return git(*args, cwd=self.main, env=self.environment)

    def merge(self) -> tuple[bool, str]:
        """Whether the merge of `pdf` went through, and what the driver said."""
        done = run_git("merge", "--no-edit", "pdf", cwd=self.main, env=self.environment)
        return done.returncode == 0, decoded(done.stderr).strip()

    def _commit(self, worktree: Path, values: dict[str, str], subject: str) -> None:
        write_atomically(worktree / STATE, _TEMPLATE.format(**values))
        self.git("-C", str(worktree), "add", "--force", STATE)
        self.git("-C", str(worktree), "commit", "-m", subject)
