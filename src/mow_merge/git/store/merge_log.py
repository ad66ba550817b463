"""The record of merges that overrode something: one file each, so parallel merges need no lock.

A file has two lines of JSON: the entry, then the three inputs, which a listing need not read.
"""

import json
import os
import time
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

from mow_merge.core.model.report import Action, Conflict, Decision, Rule
from mow_merge.core.model.three import Side, Three, or_empty
from mow_merge.core.text.patterns import regex
from mow_merge.errors import MowMergeError
from mow_merge.files import write_atomically
from mow_merge.git.ask.branches import steps_of_head
from mow_merge.git.ask.repository import Repository

if TYPE_CHECKING:
    from mow_merge.core.project.merge import MergedFile

# Version 1 lacks the decisions' `ground`, and is read as it is. Later keys may be missing.
VERSION = 2
MAX_AGE = 90 * 24 * 3600
MAX_SIZE = 100 * 2**20

_SUFFIX = ".jsonl"
_RECENT = 1000
_UNDOING = regex(r"reset: |[^:]*\(abort\)")  # A step of the reflog starts so.
# Pruning reads the size of every entry, so it is done hourly, or after a large entry.
_PRUNE_EVERY = 3600
_LARGE = 2**20


class LogEntry(NamedTuple):
    id: str
    time: str  # This is in UTC, as ISO 8601 writes it.
    path: str
    worktree: str
    head: str | None  # This commit was checked out while the merge ran.
    decisions: list[Decision]
    conflicts: list[Conflict]
    branches: Mapping[Side, str] = {}  # A side whose name is not known is left out.
    resolution: str | None = None  # This is the blob of a resolution that a hook found lacking.
    incoming: str | None = None  # With such a resolution, this is the commit that was being merged.


class MergeLog:
    def __init__(
        self, repository: Repository, head: str | None = None, branches: Mapping[Side, str] = {}
    ) -> None:
        """A caller that knows the commit of HEAD may pass it, which saves asking git."""
        self._repository = repository
        self._head = head
        self._branches = branches
        self._folder = os.path.join(repository.own_dir, "log")
        self.unreadable: list[str] = []  # `entries` had to pass over these files.

    def save(
        self,
        path: str,
        inputs: Three[str],
        decisions: Sequence[Decision],
        conflicts: Sequence[Conflict],
        resolution: str | None = None,
        incoming: str | None = None,
    ) -> str:
        now, id_ = time.time_ns(), os.urandom(4).hex()
        entry = LogEntry(
            id_,
            time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(now // 10**9)),
            path,
            self._repository.root,
            self._head or self._repository.commit_of("HEAD"),
            list(decisions),
            list(conflicts),
            dict(self._branches),
            resolution,
            incoming,
        )
        stored = {"version": VERSION, **as_json(entry), "attempt": self.attempt}
        text = f"{json.dumps(stored)}\n{json.dumps(inputs._asdict())}\n"
        os.makedirs(self._folder, exist_ok=True)
        write_atomically(os.path.join(self._folder, f"{now}-{id_}{_SUFFIX}"), text)
        with suppress(OSError):  # The entry is saved, and a parallel merge may be pruning too.
            self._prune_if_due(len(text) > _LARGE)
        return id_

    def save_if_notable(
        self, path: str, inputs: Three[str], decisions: Sequence[Decision], conflicts: Sequence[Conflict]
    ) -> None:
        if any(decision.is_notable for decision in decisions):
            self.save(path, inputs, decisions, conflicts)

    def save_files(self, files: Mapping[str, "MergedFile"]) -> None:
        for path, file in files.items():
            self.save_if_notable(path, or_empty(file.versions), file.decisions, file.conflicts)

    def entries(self) -> Iterator[LogEntry]:
        """The newest first."""
        return (entry for entry, _ in self._with_attempts())

    def of_last_operation(self) -> list[LogEntry]:
        """The entries of this worktree's last merge or rebase.

        A merge ran on the commit that ORIG_HEAD names, and a rebase on the commits since.
        """
        repository = self._repository
        since = (repository.ask("rev-list", "ORIG_HEAD..") or "").split()
        return self.made_on({repository.commit_of("ORIG_HEAD"), *since})

    def of_this_worktree(self) -> list[LogEntry]:
        own = self._with_attempts(_RECENT, lambda one: one["worktree"] == self._repository.root)
        return [entry for entry, _ in own]

    def made_on(self, heads: Container[str | None], *, is_committed: bool = False) -> list[LogEntry]:
        """List this worktree's merges onto these commits, leaving out those before an abort or a reset."""
        root = self._repository.root
        own = list(self._with_attempts(_RECENT, lambda one: one["worktree"] == root and one["head"] in heads))
        if any(attempt not in (None, self.attempt) for _, attempt in own):
            valid = {None, self.attempt, *(self._attempts_since_head() if is_committed else ())}
            return [entry for entry, attempt in own if attempt in valid]
        return [entry for entry, _ in own]

    def _attempts_since_head(self) -> Iterator[str]:
        """`git stash` counts as a reset too, but it undoes nothing that is committed."""
        steps = steps_of_head(self._repository)
        for back, _ in enumerate(takewhile("reset: moving to HEAD".__eq__, steps), 1):
            yield str(int(self.attempt) - back)

    @cached_property
    def attempt(self) -> str:
        """How often work was aborted or reset in this worktree."""
        return str(len(list(filter(_UNDOING.match, steps_of_head(self._repository)))))

    def _with_attempts(
        self, most: int | None = None, is_wanted: Callable[[dict[str, Any]], bool] = bool
    ) -> Iterator[tuple[LogEntry, str | None]]:
        for file in self._files()[:most]:
            try:
                if is_wanted(stored := _line(file, 0)):
                    yield _entry(stored), stored.get("attempt")
            except FileNotFoundError:
                continue
            except (ValueError, LookupError, TypeError):
                self.unreadable.append(file)

    def open(self, id_start: str) -> tuple[LogEntry, Three[str]]:
        files = [file for file in self._files() if file.rpartition("-")[2].startswith(id_start.lower())]
        if len(files) != 1:
            problem = "several merges have an id that starts with" if files else "no merge has the id"
            raise MowMergeError(f"{problem} {id_start!r}; `mow-merge log` lists them")
        try:
            return _entry(_line(files[0], 0)), Three(**_line(files[0], 1))
        except (ValueError, LookupError, TypeError):
            raise MowMergeError(f"{files[0]} is damaged, or from a later version of mow-merge") from None

    def _files(self) -> list[str]:
        names = os.listdir(self._folder) if os.path.isdir(self._folder) else []
        return [os.path.join(self._folder, name) for name in sorted(names)[::-1] if name.endswith(_SUFFIX)]

    def _prune_if_due(self, is_urgent: bool) -> None:
        stamp, now = os.path.join(self._repository.own_dir, "pruned"), time.time()
        if not is_urgent and os.path.exists(stamp) and now - os.path.getmtime(stamp) < _PRUNE_EVERY:
            return
        write_atomically(stamp, "")
        total = 0
        for file in self._files()[1:]:
            status = os.stat(file)
            total += status.st_size
            if total > MAX_SIZE or now - status.st_mtime > MAX_AGE:
                os.remove(file)


def as_json(record: Any) -> Any:
    """Named tuples as objects, at any depth."""
    if hasattr(record, "_asdict"):
        return {name: as_json(value) for name, value in record._asdict().items()}
    return [as_json(item) for item in record] if isinstance(record, list | tuple) else record


def _line(file: str, number: int) -> Any:
    with open(file, "rb") as lines:
        for _ in range(number):
            lines.readline()
        return json.loads(lines.readline())


def _entry(stored: dict[str, Any]) -> LogEntry:
    if stored["version"] not in (1, VERSION):
        raise ValueError("unknown version")
    entry = LogEntry(**{name: stored[name] for name in LogEntry._fields if name in stored})
    return entry._replace(
        decisions=[_decision(Decision(**fields)) for fields in stored["decisions"]],
        conflicts=[Conflict(**fields) for fields in stored["conflicts"]],
    )


def _decision(raw: Decision) -> Decision:
    return raw._replace(
        rule=Rule(raw.rule), action=Action(raw.action), winner=raw.winner and Side(raw.winner)
    )
