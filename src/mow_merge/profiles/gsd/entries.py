"""The numbered entries of GSD's documents: quick tasks, decisions, backlog items and ledger entries."""

from __future__ import annotations

import posixpath
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from mow_merge.core.model.node import Node
from mow_merge.core.policy.id_patterns import subject_of
from mow_merge.core.project.files import Project
from mow_merge.core.project.renumbering import Renumbering
from mow_merge.core.project.series import Item, Label, Moves, Series
from mow_merge.core.project.tree import Texts
from mow_merge.core.text.likeness import are_alike, words
from mow_merge.core.text.names import plain
from mow_merge.profiles.gsd.entry_numbers import QUICK, EntryMover, Kind, quick_folder
from mow_merge.profiles.gsd.numbers import LEDGER, is_own
from mow_merge.profiles.gsd.project import numbered_folders
from mow_merge.profiles.lines import is_row

_DOCUMENTS = ("STATE.md", "PROJECT.md", "DECISIONS.md", "BACKLOG.md", LEDGER)
# A longer number is a date, as in the quick task "260301-k2p".
_HIGHEST = 9999


class _Entry(NamedTuple):
    kind: Kind
    digits: str
    title: str
    node: Node | None = None  # A folder has none.
    file: str = ""  # This one of a folder's files stands for it.

    @property
    def number(self) -> int:
        return int(self.digits)


def entry_series(project: Project) -> Iterator[Series]:
    for folder in numbered_folders(project):
        entries = (*project.view(_listed, folder), *islice(_quick_files(project, folder), 1))
        for kind in sorted({entry.kind for entry in entries}):
            yield _Entries(folder, kind)


class _Entries(Series):
    def __init__(self, folder: str, kind: Kind) -> None:
        self._folder = folder
        self._kind = kind
        self._headers: list[list[str]] = []  # Entries were found in tables with these headers.

    def items(self, project: Project) -> Iterator[Item]:
        files = _quick_files(project, self._folder) if self._kind.noun == QUICK else ()
        entries = [one for one in (*files, *project.view(_listed, self._folder)) if one.kind == self._kind]
        self._headers += (_columns(one.node) for one in entries if one.node and is_row(one.node))
        with_folder = {one.number for one in entries if one.node is None}
        for one in entries:
            # A quick task that has a folder is known by that alone.
            mark = None if one.node and one.number in with_folder else _mark(one)
            if one.number <= _HIGHEST:
                yield Item(Label.of(one.digits), self._kind.path, mark, one.title, _wording(project, one))

    def is_unchanged(self, base: Project, side: Project) -> bool:
        def listed(project: Project) -> list[tuple[str, str, int]]:
            entries = (one for one in project.view(_listed, self._folder) if one.kind == self._kind)
            return [(one.digits, one.title, one.node.digest) for one in entries if one.node]

        changes = side.changes_from(base)
        if self._kind.noun == QUICK and any(quick_folder(self._folder, path) for path in changes):
            return False
        return self._kind.path not in changes or listed(base) == listed(side)

    def name(self, label: Label) -> str:
        return f"{self._kind.noun} {self._kind.prefix}{'-' * bool(self._kind.prefix)}{label.parts[0]}"

    def renumbering(self, moves: Moves, trees: Sequence[Texts]) -> Renumbering:
        numbers = {old.number[0][0]: new.number[0][0] for old, new in moves.items()}
        texts = {path: text for tree in trees[::-1] for path, text in tree.items()}
        mover = EntryMover(self._folder, self._kind, self._headers, numbers, texts)
        return Renumbering(mover.path, mover.text, mover.scope, concerns=partial(is_own, self._folder))

    def may_be_one(self, own: Sequence[Item], rival: Sequence[Item], others: Iterable[Item]) -> bool:
        titles, rivals = ({one.title for one in side} for side in (own, rival))
        if self._kind.is_ledger:
            return titles == rivals
        have_folders = all(any(isinstance(one.mark, tuple) for one in side) for side in (own, rival))
        return not have_folders and are_alike(titles, rivals)


def _quick_files(project: Project, folder: str) -> Iterator[_Entry]:
    start, kind = f"{folder}/quick/", Kind(f"{folder}/STATE.md", QUICK)
    for path in project.texts:
        if path.startswith(start) and (task := quick_folder(folder, path)):
            yield _Entry(kind, task[1], task[2], file=path)


def _listed(project: Project, folder: str) -> list[_Entry]:
    found = []
    for path in (f"{folder}/{name}" for name in _DOCUMENTS):
        root = project.tree(path)
        references = project.policy(path).reference_keys
        for section in root.children if root else ():
            for node in (section, *section.children):
                label, noun = _label(node), _noun(path, section, node)
                if label and noun and label[0] not in references:
                    kind = Kind(path, noun, label[0].upper())
                    found.append(_Entry(kind, label[1], _title(kind, node), node))
    return found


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
        return QUICK
    if about & {"decision", "decisions"}:
        return "decision"
    return "item" if "backlog" in about else None


def _columns(row: Node) -> list[str]:
    return list(map(plain, row.columns or ("",)))


def _title(kind: Kind, node: Node) -> str:
    if not kind.is_ledger:
        return subject_of(node)
    return _cells(node, "file", "description")


def _mark(entry: _Entry) -> Hashable:
    if entry.node is None:
        return "folder", entry.title
    # A ledger's entry stays the same when it is fixed or waived.
    return _cells(entry.node, "file", "line", "description") if entry.kind.is_ledger else entry.title or None


def _wording(project: Project, entry: _Entry) -> str:
    """The entry's full text, since a title such as "High" or a folder's name may fit two entries."""
    if entry.node is None:
        return project.texts[entry.file]
    return "" if entry.kind.is_ledger else "\n".join(node.value for node in entry.node.walk())


def _cells(row: Node, *names: str) -> str:
    named = dict(zip(_columns(row), row.value.split("|"), strict=False))
    return "|".join(named.get(name, "") for name in names)
