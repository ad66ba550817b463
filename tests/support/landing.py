"""What the tests of `land` share."""

import os
import threading
import time
from contextlib import contextmanager, suppress

from mow_merge.system import retry_while_in_use
from support.repo import STATE, edited
from support.system import path_with
from support.tools import WT

NOTES = ".planning/NOTES.md"


def decided(text):
    return {STATE: [("### Decisions\n\n", f"### Decisions\n\n- {text}\n")]}


def decide_without_commit(repo, text):
    repo.write(STATE, edited(repo.read(), *decided(text)[STATE]))


def with_worktrunk(repo, agent, wt=WT):
    repo.mow("install", "--worktrunk")
    repo.commit(message="Use Worktrunk")
    agent.env = {**os.environ, "PATH": path_with(wt.parent)}


def wait_for(file):
    deadline = time.monotonic() + 60
    while not file.exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def append_line(repo, line):
    while True:
        # Windows refuses a file for a moment while it is being replaced or removed.
        with suppress(PermissionError), open(repo.path / STATE, "a", newline="") as file:
            file.write(f"- {line}\n")
            return


def insert_under_lock(repo, line, *edits):
    """As GSD writes: it takes a lock, reads the file, and renames a new one into its place."""
    lock, draft = repo.path / f"{STATE}.lock", repo.path.with_name("draft")
    while True:
        with suppress(FileExistsError, PermissionError):
            lock.touch(exist_ok=False)
            break
        time.sleep(0.01)
    draft.write_text(edited(repo.read(), *decided(line)[STATE], *edits), newline="")
    time.sleep(0.01)
    retry_while_in_use(lambda: draft.replace(repo.path / STATE))
    lock.unlink()


@contextmanager
def orchestrator(repo, write=append_line, pause=0.05):
    """Write a new line to STATE.md after every pause. Afterwards each must be there once."""
    lines, is_done = [], threading.Event()

    def work():
        while not (lines and is_done.wait(pause)):
            lines.append(f"Order {len(lines)} was given.")
            write(repo, lines[-1])

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield lines
    finally:
        is_done.set()
        thread.join()
    text = repo.read()
    assert [line for line in lines if text.count(line) != 1] == [], text
    assert "<<<<<<<" not in text
