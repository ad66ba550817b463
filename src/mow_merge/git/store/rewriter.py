"""Replace a worktree's files while other programs may be writing to them.

A file is replaced only if it still holds what was read. Otherwise the change is merged into what it holds.
A write can still come between the check and the rename, so the old file is kept and read again afterwards.
"""

from __future__ import annotations

import os
import time
from collections import deque
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from mow_merge.core.model.three import Three, or_empty
from mow_merge.core.project.tree import LINK, PLAIN, PROGRAM
from mow_merge.core.uncommitted import is_nearer, merge_with_edits, with_insertions
from mow_merge.errors import MowMergeError
from mow_merge.files import encoded, read_if_present, replacing
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.repository import Repository
from mow_merge.git.store.backups import back_up
from mow_merge.git.store.merge_log import MergeLog
from mow_merge.git.store.old_file import OldFile, OldFiles
from mow_merge.system import retry_while_in_use

_MOST_ATTEMPTS = 50
_MOST_WATCHED = 64  # macOS lets a process have 256 files open.
# These are in seconds. A lock that is older than the last counts as abandoned.
_PAUSE, _GRACE, _LOCK_AGE = 0.01, 0.3, 10


class _Replaced(NamedTuple):
    path: str
    old_file: OldFile
    old: str
    new: str | None


class _Changed(Exception):
    """The file no longer holds what was read."""


class Rewriter:
    def __init__(self, repository: Repository, expendable: Container[str] = ()) -> None:
        """Git holds the texts of the expendable paths, so those need no backup."""
        self._repository = repository
        self._expendable = expendable
        self._watched: deque[_Replaced] = deque()
        self._old_files = OldFiles(repository)
        self._last_write = 0.0
        self._holds_lock = False
        self.backups: dict[str, str] = {}
        self.clashes: list[str] = []  # An edit to these clashed with the change, and both are in the file.

    def change(self, path: str, old: str | None, new: str | None, mode: str | None = None) -> None:
        """None stands for a file's absence. Without a mode, the file keeps its own."""
        # Whoever has the file open may be writing to it, so each new try starts by reading it again.
        retry_while_in_use(lambda: self._change(path, old, new, mode))

    def _change(self, path: str, old: str | None, new: str | None, mode: str | None) -> None:
        file, first = Path(self._repository.root, path), old
        for attempt in range(_MOST_ATTEMPTS):
            with self._turn_at(file, locks=attempt > 0), suppress(_Changed):
                present = read_file(file)
                old, new = present, self._merged(path, Three(old, present, new))
                if new == old and (new is None or mode in (None, mode_of(file))):
                    return
                self._replace(path, old, new, mode)
                if old is not None and (old != first or path not in self._expendable):
                    self.backups.setdefault(path, back_up(self._repository, path, old))
                return
        raise MowMergeError(f"{file} is being rewritten without a pause")

    def finish(self, *, lingers: bool) -> None:
        """Take in what others wrote meanwhile. A writer that had a file open may need a moment longer."""
        deadline = time.monotonic() + _LOCK_AGE
        while self._watched:
            is_busy = any(self._is_locked(Path(self._repository.root, one.path)) for one in self._watched)
            is_busy |= lingers and time.monotonic() < self._last_write + _GRACE
            last_write = self._last_write
            for _ in range(len(self._watched)):
                self._watched.append(self._with_late_writes(self._watched.popleft()))
            if time.monotonic() > deadline or not (is_busy or self._last_write > last_write):
                break
            time.sleep(_PAUSE)
        while self._watched:
            self._watched.pop().old_file.close()
        self._old_files.clear()

    @contextmanager
    def _turn_at(self, file: Path, *, locks: bool) -> Iterator[None]:
        """Wait until FILE.lock is free. Only a retry takes it, since a kill would leave it behind."""
        while self._is_locked(file):
            time.sleep(_PAUSE)
        try:
            if locks:
                with suppress(OSError), _lock_of(file).open("x") as lock:
                    self._holds_lock = True
                    lock.write(str(os.getpid()))  # GSD takes over the lock of a process that is dead.
            yield
        finally:
            if self._holds_lock:
                _lock_of(file).unlink(missing_ok=True)
            self._holds_lock = False

    def _is_locked(self, file: Path) -> bool:
        return not self._holds_lock and _is_younger(_lock_of(file), _LOCK_AGE)

    def _with_late_writes(self, replaced: _Replaced) -> _Replaced:
        path, old_file, old, new = replaced
        # Somebody read the old text, and has since saved an edit of that over the new one.
        present = read_file(Path(self._repository.root, path))
        if new is not None and is_nearer(present, old, than=new):
            self.change(path, old, new)
        # Somebody had the old file open, and has written to it.
        if (late := old_file.read()) not in (old, ""):
            self.change(path, old, late)
            return replaced._replace(old=late)
        return replaced

    def _merged(self, path: str, versions: Three[str | None]) -> str | None:
        if side := versions.prevailing():
            return versions.of(side)
        if None in versions.sides:
            self.clashes.append(path)
            return versions.ours if versions.theirs is None else versions.theirs
        texts = or_empty(versions)
        # A merge by structure could take longer than the pause between another program's writes.
        if not path.endswith(".json") and (text := with_insertions(texts)):
            return text
        merged = merge_with_edits(texts, path, read_policy(self._repository.root))
        MergeLog(self._repository).save_if_notable(path, texts, merged.decisions, merged.conflicts)
        self.clashes += [path] * (not merged.is_clean)
        return merged.text

    def _replace(self, path: str, old: str | None, new: str | None, mode: str | None) -> None:
        file = Path(self._repository.root, path)
        if new is None or mode == LINK or file.is_symlink():
            with self._forgetting_on_failure():
                self._watch(path, old, new)
                file.unlink(missing_ok=True)
            with suppress(OSError):  # The folder may still hold other files.
                os.removedirs(file.parent)
            old = None
        if new is not None:
            file.parent.mkdir(parents=True, exist_ok=True)
            # Where git makes no symlinks, as is usual on Windows, it writes the path into a plain file.
            if mode == LINK and not self._repository.is_off("core.symlinks"):
                file.symlink_to(new)
                return
            with self._forgetting_on_failure(), replacing(file, waits=False) as draft:
                draft.write(encoded(new))
                draft.flush()
                draft.write(encoded(self._watch(path, old, new)))
            if mode not in (None, mode_of(file)):
                bits = file.stat().st_mode
                file.chmod(bits | (bits & 0o444) >> 2 if mode == PROGRAM else bits & ~0o111)
        self._last_write = time.monotonic()

    @contextmanager
    def _forgetting_on_failure(self) -> Iterator[None]:
        """If the file could not be replaced, stop watching it for late writes."""
        last = self._watched[-1] if self._watched else None
        try:
            yield
        except OSError:
            if self._watched and self._watched[-1] is not last:
                self._watched.pop().old_file.close()
            raise

    def _watch(self, path: str, old: str | None, new: str | None) -> str:
        """The last check before the file goes. Returns what was just appended, for the new file to take."""
        file = Path(self._repository.root, path)
        if old is None or file.is_symlink() or not file.exists():
            if read_file(file) != old:
                raise _Changed
            return ""
        if len(self._watched) >= _MOST_WATCHED:
            self._watched.popleft().old_file.close()
        old_file = self._old_files.keep(file)
        present = old_file.read()
        can_grow = (
            new is not None and old.endswith("\n") and new.endswith("\n") and not path.endswith(".json")
        )
        if not (present.startswith(old) if can_grow else present == old) or self._is_locked(file):
            old_file.close()
            raise _Changed
        appended = present[len(old) :]
        self._watched.append(_Replaced(path, old_file, present, new and new + appended))
        return appended


def read_file(file: Path) -> str | None:
    """A symlink's text is the path that it points to. A folder is no file."""
    if file.is_symlink():
        return os.readlink(file)
    if not file.is_file():
        return None
    # A program that saves in place empties the file first.
    while (text := read_if_present(file)) == "" and _is_younger(file, _GRACE):
        time.sleep(_PAUSE)
    return text


def mode_of(file: Path) -> str:
    return LINK if file.is_symlink() else PROGRAM if file.is_file() and file.stat().st_mode & 0o100 else PLAIN


def _lock_of(file: Path) -> Path:
    """GSD holds such a lock from reading STATE.md until it has saved it."""
    return Path(f"{file}.lock")


def _is_younger(file: Path, seconds: float) -> bool:
    try:
        return abs(time.time() - file.stat().st_mtime) < seconds
    except OSError:
        return False
