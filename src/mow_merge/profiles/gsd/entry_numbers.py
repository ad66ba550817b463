"""Where GSD writes the number of a quick task, a decision or another entry, and how to give it another."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from mow_merge.core.project.mentions import Territory
from mow_merge.core.project.tree import Texts
from mow_merge.profiles.gsd.numbers import DOCUMENT_NAME, LEDGER, is_own, with_cells

QUICK = "quick task"


class Kind(NamedTuple):
    path: str  # This is the document that lists it.
    noun: str
    prefix: str = ""  # This is the "D" of "D-02".

    @property
    def is_ledger(self) -> bool:
        return posixpath.basename(self.path) == LEDGER


def quick_folder(folder: str, path: str) -> re.Match[str] | None:
    return re.match(rf"{re.escape(folder)}/quick/(\d+)-([^/]+)/", path)


class EntryMover:
    """Gives new numbers to some entries of one series."""

    def __init__(
        self, folder: str, kind: Kind, headers: list[list[str]], moves: Mapping[int, int], texts: Texts
    ) -> None:
        self._folder = folder
        self._kind = kind
        self._moves = moves
        self._headers = headers
        tasks = filter(None, (quick_folder(folder, path) for path in texts if kind.noun == QUICK))
        self._folders = {(task[1], task[2]) for task in tasks if int(task[1]) in moves}
        self._territory = Territory((f"{folder}/quick",) * (kind.noun == QUICK))
        self._reference = re.compile(self._reference_pattern(texts.get(kind.path, "")))
        # If a phase's CONTEXT.md has ids like "D-02" too, mentions in its folder are not renumbered.
        self._folders_with_own_ids = tuple(
            f"{posixpath.dirname(path)}/"
            for path, text in texts.items()
            if self._kind.prefix and path.endswith("-CONTEXT.md") and self._reference.search(text)
        )

    def path(self, old: str) -> str:
        task = quick_folder(self._folder, old)
        if not task or task.groups() not in self._folders:
            return old
        return self._folder + re.sub(rf"(?<=/){task[1]}(?=-)", self._moved, old.removeprefix(self._folder))

    def text(self, path: str, old: str) -> str:
        if self._kind.is_ledger:
            return self._mentions(path, old)
        return self._territory.rewritten(path, old, partial(self._mentions, path))

    def scope(self, old: str) -> str:
        return self._reference.sub(self._moved, old) if self._kind.noun == QUICK else old

    def _mentions(self, path: str, old: str) -> str:
        if path == self._kind.path:
            return with_cells(self._reference.sub(self._moved, old), self._number_column, self._cell)
        if (
            self._kind.is_ledger
            or not is_own(self._folder, path)
            or path.startswith(self._folders_with_own_ids)
        ):
            return old
        new = self._reference.sub(self._moved, old)
        if self.path(path) != path and (task := quick_folder(self._folder, path)):
            # In the task's own folder, "2-SUMMARY.md" is its own summary rather than a phase's.
            return re.sub(rf"(?<![\w./-]){task[1]}(?=-{DOCUMENT_NAME})", self._moved, new)
        return new

    def _reference_pattern(self, listing: str) -> str:
        """It matches the digits alone."""
        if self._kind.is_ledger:
            return r'(?<="id": )\d+'
        if self._kind.noun == QUICK:
            # "quick-2", "quick task 2" and "Quick 002" are references, but "a quick 2 minute job" is none.
            patterns = [
                r"(?i:(?<=quick-)|(?<=quick[ -]task[ -])|(?<=quick task #)|(?<=quick )(?=0))\d+\b(?!-[a-z])"
            ]
            for digits, name in sorted(self._folders):
                patterns.append(rf"(?<![\w.-]){digits}(?=-{re.escape(name)}(?![a-z\d]))")
                patterns.append(rf"(?<=-{re.escape(name)}/){digits}(?=-)")
            return "|".join(patterns)
        if not self._kind.prefix.isalpha():
            return "(?!)"
        prefix = self._kind.prefix
        # "D3" is a library, unless the entries themselves are spelled without a hyphen.
        joined = rf"|(?<=\b{prefix})" if re.search(rf"(?m)^\W*{prefix}\d", listing) else ""
        return rf"(?:(?i:(?<=\b{prefix}[ -])){joined})\d+\b(?!\.[a-z])"

    def _number_column(self, names: Sequence[str]) -> int | None:
        return 0 if names in self._headers else None

    def _cell(self, cell: str) -> str:
        return re.sub(r"\d+", self._moved, cell) if re.fullmatch(r"\W*\d+\W*", cell) else cell

    def _moved(self, found: re.Match[str]) -> str:
        return str(self._moves.get(int(found[0]), found[0])).zfill(len(found[0]))
