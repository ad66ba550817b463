"""Call git. A library would be slow to import, and could not open every repository."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache

from mow_merge.errors import MowMergeError
from mow_merge.files import StrPath, decoded, encoded
from mow_merge.system import ProcessGroup, has_terminal, process_group

# This is set while mow-merge itself has git merge again, to see what that gives. Nothing is logged then.
REPLAY = "MOW_MERGE_REPLAY"
# `land` sets this. Its rebase brings work to the target, rather than the target to a worktree.
LANDING = "MOW_MERGE_LANDING"
# Under `core.safecrlf`, git would refuse a state file that an agent saved with the other line ends.
ANY_LINE_ENDS = ("-c", "core.safecrlf=false")
_GIT_DIR_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")

Answer = subprocess.CompletedProcess[bytes]

_answers: dict[object, Answer] | None = None


class GitError(MowMergeError):
    """A git command failed; the message is git's own."""


@contextmanager
def as_landing() -> Iterator[None]:
    earlier = os.environ.get(LANDING)
    os.environ[LANDING] = "1"
    try:
        yield
    finally:
        if earlier is None:
            del os.environ[LANDING]


def run_git(
    *args: StrPath, cwd: StrPath = ".", stdin: str = "", env: Mapping[str, str] | None = None
) -> Answer:
    return subprocess.run(
        ["git", *args], cwd=cwd, input=encoded(stdin), env=env, capture_output=True, **child_options()
    )


def child_options() -> ProcessGroup:
    """In a landing, a child process gets a group of its own, out of reach of a kill of ours.

    A git that is killed leaves lock files, which would stop every later landing. At a terminal it stays
    with us, since it may have to ask for a passphrase.
    """
    return process_group(is_apart=LANDING in os.environ and not has_terminal())


@contextmanager
def remembering_answers() -> Iterator[None]:
    """Git is asked each question once. This is for work during which no ref and no index changes."""
    global _answers
    outer, _answers = _answers, {}
    try:
        yield
    finally:
        _answers = outer


def _answer(args: tuple[StrPath, ...], cwd: StrPath, stdin: str) -> Answer:
    known, question = {} if _answers is None else _answers, (args, os.path.abspath(cwd), stdin)
    if question not in known:
        known[question] = run_git(*args, cwd=cwd, stdin=stdin)
    return known[question]


def git(*args: StrPath, cwd: StrPath = ".", stdin: str = "", env: Mapping[str, str] | None = None) -> str:
    """The output of a command that must succeed."""
    return output_of(run_git(*args, cwd=cwd, stdin=stdin, env=env) if env else _answer(args, cwd, stdin))


def output_of(done: Answer) -> str:
    if done.returncode:
        complaint = " ".join(decoded(done.stderr or done.stdout).split())
        raise GitError(complaint.removeprefix("fatal: ") or f"git {done.args[1]} failed")
    return decoded(done.stdout)


@lru_cache(maxsize=128)
def lasting_answer(*args: str, cwd: str, stdin: str = "") -> Answer:
    """For a question whose answer holds throughout a command, such as one about commits by their ids."""
    return run_git(*args, cwd=cwd, stdin=stdin)


def ask_git(*args: StrPath, cwd: StrPath = ".") -> str | None:
    """The one-line answer to a query, or None if there is none."""
    done = _answer(args, cwd, "")
    return None if done.returncode else decoded(done.stdout).removesuffix("\n")


def setting(name: str, cwd: StrPath = ".") -> str | None:
    """A value of git's config, by its name in small letters. One answer serves for all the names."""
    listing = decoded(lasting_answer("config", "--list", "-z", cwd=os.path.abspath(cwd)).stdout)
    entries = (one.partition("\n") for one in listing.split("\0"))
    return {key: value for key, _, value in entries}.get(name)


def as_lines(words: Iterable[str]) -> str:
    """For git's `--stdin`. A list that grows with the project must not go on Windows' short command line."""
    return "".join(f"{word}\n" for word in words)


def as_records(words: Iterable[str]) -> str:
    """The same, for `--stdin -z`."""
    return "".join(f"{word}\0" for word in words)


def conflict_style() -> str:
    return setting("merge.conflictstyle") or "merge"


def unset_git_dir_variables() -> None:
    """Unset GIT_DIR and the like, if that is harmless. They would misdirect git in other worktrees."""
    environment = {name: value for name, value in os.environ.items() if name not in _GIT_DIR_VARIABLES}
    if environment != os.environ:
        told, found = (
            run_git("rev-parse", "--absolute-git-dir", env=one).stdout for one in (None, environment)
        )
        for name in _GIT_DIR_VARIABLES if told == found else ():
            os.environ.pop(name, None)
