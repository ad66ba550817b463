"""The numbered entries of GSD's documents: quick tasks, decisions, backlog items and ledger entries."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from mow_merge.core.model.node import Node
from mow_merge.core.policy.id_patterns import subject_of
from mow_merge.core.project.files import Project
from mow_merge.core.project.mentions import Territory
from mow_merge.core.project.renumbering import Renumbering
from mow_merge.core.project.series import Item, Label, Moves, Series
from mow_merge.core.project.tree import Texts
from mow_merge.core.text.likeness import are_alike, words
from mow_merge.core.text.names import plain
from mow_merge.profiles.gsd.numbers import DOCUMENT_NAME, LEDGER, is_own, with_cells
from mow_merge.profiles.gsd.project import planning_in
from mow_merge.profiles.lines import is_row

_DOCUMENTS = ("STATE.md", "PROJECT.md", "DECISIONS.md", "BACKLOG.md", LEDGER)
_QUICK = "quick task"
# A longer number is a date, as in the quick task "260301-k2p".
_HIGHEST = 9999


class _Kind(NamedTuple):
    path: str  # This is the document that lists it.
    noun: str
    prefix: str = ""  # This is the "D" of "D-02".

    @property
    def is_ledger(self) -> bool:
        return posixpath.basename(self.path) == LEDGER


class _Entry(NamedTuple):
    kind: _Kind
    digits: str
    title: str
    node: Node | None = None  # A folder has none.

    @property
    def number(self) -> int:
        return int(self.digits)


def entry_series(project: Project) -> Iterator[Series]:
    for folder in (planning.folder for planning in planning_in(project)):
        for kind in sorted({entry.kind for entry in _entries(project, folder)}):
            yield _Entries(folder, kind)


class _Entries(Series):
    def __init__(self, folder: str, kind: _Kind) -> None:
        self._folder = folder
        self._kind = kind
        self._headers: list[
            list[str]
        ] = []  # These are the headers of the tables in which entries were found.

    def items(self, project: Project) -> Iterator[Item]:
        entries = [one for one in _entries(project, self._folder) if one.kind == self._kind]
        self._headers += (_columns(one.node) for one in entries if one.node and is_row(one.node))
        with_folder = {one.number for one in entries if one.node is None}
        for one in entries:
            # A quick task that has a folder is known by that alone.
            mark = None if one.node and one.number in with_folder else _mark(one)
            if one.number <= _HIGHEST:
                yield Item(Label.of(one.digits), self._kind.path, mark, one.title)

    def name(self, label: Label) -> str:
        return f"{self._kind.noun} {self._kind.prefix}{'-' * bool(self._kind.prefix)}{label.parts[0]}"

    def renumbering(self, moves: Moves, trees: Sequence[Texts]) -> Renumbering:
        numbers = {old.number[0][0]: new.number[0][0] for old, new in moves.items()}
        texts = {path: text for tree in trees[::-1] for path, text in tree.items()}
        mover = _EntryMover(self._folder, self._kind, self._headers, numbers, texts)
        return Renumbering(mover.path, mover.text, mover.scope, concerns=partial(is_own, self._folder))

    def may_be_one(self, own: Sequence[Item], rival: Sequence[Item], others: Iterable[Item]) -> bool:
        titles, rivals = ({one.title for one in side} for side in (own, rival))
        if self._kind.is_ledger:
            return titles == rivals
        have_folders = all(any(isinstance(one.mark, tuple) for one in side) for side in (own, rival))
        return not have_folders and are_alike(titles, rivals)


def _entries(project: Project, folder: str) -> Iterator[_Entry]:
    for path in project.texts:
        if task := _quick_folder(folder, path):
            yield _Entry(_Kind(f"{folder}/STATE.md", _QUICK), task[1], task[2])
    for path in (f"{folder}/{name}" for name in _DOCUMENTS):
        root = project.tree(path)
        references = project.policy(path).reference_keys
        for section in root.children if root else ():
            for node in (section, *section.children):
                label, noun = _label(node), _noun(path, section, node)
                if label and noun and label[0] not in references:
                    kind = _Kind(path, noun, label[0].upper())
                    yield _Entry(kind, label[1], _title(kind, node), node)


def _quick_folder(folder: str, path: str) -> re.Match[str] | None:
    return re.match(rf"{re.escape(folder)}/quick/(\d+)-([^/]+)/", path)


def _label(node: Node) -> tuple[str, str] | None:
    """The prefix and the number of an entry. A row may have a bare number in its first cell."""
    if is_row(node) and (first := plain(node.value.partition("|")[0])).isdecimal():
        return ("", first) if _columns(node)[0] in ("", "#", "id", "no", "number") else None
    if node.id and len(node.id.numbers) == len(node.id.numbers[0]) == 1:
        return node.id.series, str(node.id.numbers[0][0][0])
    return None


def _noun(path: str, section: Node, node: Node) -> str | None:
    """What the entries in this place are, by the names of their file and their headings."""
    name = posixpath.basename(path)
    about = set(words(f"{name} {section.name} {section.lead.name if section.lead else ''}"))
    if name == LEDGER:
        return "entry"
    if "quick" in about and is_row(node):
        return _QUICK
    if about & {"decision", "decisions"}:
        return "decision"
    return "item" if "backlog" in about else None


def _columns(row: Node) -> list[str]:
    return list(map(plain, row.columns or ("",)))


def _title(kind: _Kind, node: Node) -> str:
    if not kind.is_ledger:
        return subject_of(node)
    return _cells(node, "file", "description")


def _mark(entry: _Entry) -> Hashable:
    if entry.node is None:
        return "folder", entry.title
    # A ledger's entry stays the same when it is fixed or waived.
    return _cells(entry.node, "file", "line", "description") if entry.kind.is_ledger else entry.title or None


def _cells(row: Node, *names: str) -> str:
    named = dict(zip(_columns(row), row.value.split("|"), strict=False))
    return "|".join(named.get(name, "") for name in names)


class _EntryMover:
    """Gives new numbers to some entries of one series."""

    def __init__(
        self, folder: str, kind: _Kind, headers: list[list[str]], moves: Mapping[int, int], texts: Texts
    ) -> None:
        self._folder = folder
        self._kind = kind
        self._moves = moves
        self._headers = headers
        tasks = filter(None, (_quick_folder(folder, path) for path in texts if kind.noun == _QUICK))
        self._folders = {(task[1], task[2]) for task in tasks if int(task[1]) in moves}
        self._territory = Territory((f"{folder}/quick",) * (kind.noun == _QUICK))
        self._reference = re.compile(self._reference_pattern(texts.get(kind.path, "")))
        # A phase may number its own decisions in the same way, and then its folder speaks of those.
        self._closed = tuple(
            f"{posixpath.dirname(path)}/"
            for path, text in texts.items()
            if self._kind.prefix and path.endswith("-CONTEXT.md") and self._reference.search(text)
        )

    def path(self, old: str) -> str:
        task = _quick_folder(self._folder, old)
        if not task or task.groups() not in self._folders:
            return old
        return self._folder + re.sub(rf"(?<=/){task[1]}(?=-)", self._moved, old.removeprefix(self._folder))

    def text(self, path: str, old: str) -> str:
        if self._kind.is_ledger:
            return self._mentions(path, old)
        return self._territory.rewritten(path, old, partial(self._mentions, path))

    def scope(self, old: str) -> str:
        return self._reference.sub(self._moved, old) if self._kind.noun == _QUICK else old

    def _mentions(self, path: str, old: str) -> str:
        if path == self._kind.path:
            return with_cells(self._reference.sub(self._moved, old), self._number_column, self._cell)
        if self._kind.is_ledger or not is_own(self._folder, path) or path.startswith(self._closed):
            return old
        new = self._reference.sub(self._moved, old)
        if self.path(path) != path and (task := _quick_folder(self._folder, path)):
            # In the task's own folder, "2-SUMMARY.md" is its own summary rather than a phase's.
            return re.sub(rf"(?<![\w./-]){task[1]}(?=-{DOCUMENT_NAME})", self._moved, new)
        return new

    def _reference_pattern(self, listing: str) -> str:
        """It matches the digits alone."""
        if self._kind.is_ledger:
            return r'(?<="id": )\d+'
        if self._kind.noun == _QUICK:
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
