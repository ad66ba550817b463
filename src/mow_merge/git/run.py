"""Call git. pygit2 is slow to import and cannot open every repository, so only `audit` uses it."""

from __future__ import annotations

import subprocess
from collections.abc import Mapping

from mow_merge.errors import MowMergeError
from mow_merge.files import StrPath, decoded, encoded

# This is set while mow-merge itself has git merge again, to see what that gives. Nothing is logged then.
REPLAY = "MOW_MERGE_REPLAY"


class GitError(MowMergeError):
    """A git command failed; the message is git's own."""


def run_git(
    *args: StrPath, cwd: StrPath = ".", stdin: str = "", env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["git", *args], cwd=cwd, input=encoded(stdin), env=env, capture_output=True)


def git(*args: StrPath, cwd: StrPath = ".", stdin: str = "", env: Mapping[str, str] | None = None) -> str:
    """The output of a command that must succeed."""
    done = run_git(*args, cwd=cwd, stdin=stdin, env=env)
    if done.returncode:
        complaint = " ".join(decoded(done.stderr or done.stdout).split())
        raise GitError(complaint.removeprefix("fatal: ") or f"git {args[0]} failed")
    return decoded(done.stdout)


def ask_git(*args: StrPath, cwd: StrPath = ".") -> str | None:
    """The one-line answer to a query, or None if there is none."""
    done = run_git(*args, cwd=cwd)
    return None if done.returncode else decoded(done.stdout).removesuffix("\n")


def conflict_style() -> str:
    return ask_git("config", "merge.conflictStyle") or "merge"
