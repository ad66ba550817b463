"""Numbered entries that both sides added under one number: quick tasks, decisions and ledger entries."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mow_merge.core.model.node import Node
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.file_policy import Collision
from mow_merge.core.policy.series import subject_of
from mow_merge.core.project.draft import Draft, Renumbering, Texts
from mow_merge.core.project.files import Project
from mow_merge.core.text.likeness import are_alike, words
from mow_merge.core.text.names import plain
from mow_merge.profiles.gsd.ledger import LEDGER
from mow_merge.profiles.gsd.numbers import DOCUMENT_NAME, is_own, with_cells
from mow_merge.profiles.gsd.renumbering import folders_of
from mow_merge.profiles.lines import is_row

_DOCUMENTS = ("STATE.md", "PROJECT.md", "DECISIONS.md", "BACKLOG.md", LEDGER)
_QUICK = "quick task"
# A longer number is a date, as in the quick task "260301-k2p".
_HIGHEST = 9999


class _Series(NamedTuple):
    path: str  # This is the document that lists it.
    noun: str
    prefix: str = ""  # This is the "D" of "D-02".

    @property
    def is_ledger(self) -> bool:
        return posixpath.basename(self.path) == LEDGER


class _Entry(NamedTuple):
    series: _Series
    digits: str
    title: str
    node: Node | None = None  # A folder has none.

    @property
    def number(self) -> int:
        return int(self.digits)


def renumber_colliding_entries(draft: Draft) -> Draft:
    for folder in folders_of(draft):
        draft = _renumbered(draft, folder)
    return draft


def _renumbered(draft: Draft, folder: str) -> Draft:
    projects = draft.projects()
    found = projects.map(lambda project: _by_series(project, folder))
    ahead = _by_series(Project(draft.ahead, draft.policy), folder)
    for series in sorted(found.ours.keys() & found.theirs.keys()):
        entries = Three(*(version[series] for version in found))
        colliding = _colliding(series, entries)
        if not colliding or projects.base.policy(series.path).on_collision is not Collision.RENUMBER:
            continue
        highest = max(one.number for version in (*entries, ahead[series]) for one in version)
        moves = {old: new for new, old in enumerate(colliding, highest + 1)}
        own = [one for one in (*entries.of(draft.incoming), *ahead[series]) if one.number in moves]
        mover = _EntryMover(folder, own, moves, {**draft.ahead, **draft.trees.of(draft.incoming)})
        name = f"{series.noun} {series.prefix}".strip()
        said = ", ".join(f"{old} became {new}" for old, new in moves.items())
        reason = f"both sides took one number, so in {draft.incoming} {name} {said}"
        draft = draft.renumbered(Renumbering(mover.path, mover.text), series.path, reason)
    return draft


def _by_series(project: Project, folder: str) -> dict[_Series, list[_Entry]]:
    found = defaultdict(list)
    for entry in _entries(project, folder):
        if entry.number <= _HIGHEST:
            found[entry.series].append(entry)
    return found


def _entries(project: Project, folder: str) -> Iterator[_Entry]:
    for path in project.texts:
        if task := _quick_folder(folder, path):
            yield _Entry(_Series(f"{folder}/STATE.md", _QUICK), task[1], task[2])
    for path in (f"{folder}/{name}" for name in _DOCUMENTS):
        root = project.tree(path)
        references = project.policy(path).reference_keys
        for section in root.children if root else ():
            for node in (section, *section.children):
                label, noun = _label(node), _noun(path, section, node)
                if label and noun and label[0] not in references:
                    series = _Series(path, noun, label[0].upper())
                    yield _Entry(series, label[1], _title(series, node), node)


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


def _title(series: _Series, node: Node) -> str:
    if not series.is_ledger:
        return subject_of(node)
    # An entry stays the same when it is fixed or waived.
    named = dict(zip(_columns(node), node.value.split("|"), strict=False))
    return f"{named.get('file')}|{named.get('description')}"


def _colliding(series: _Series, entries: Three[list[_Entry]]) -> list[int]:
    old = {one.number for one in entries.base}

    def titles(side: Side, number: int) -> set[str]:
        return {one.title for one in entries.of(side) if one.number == number}

    def is_one_entry(number: int) -> bool:
        ours, theirs = (titles(side, number) for side in Side)
        folders = [
            {one.title for one in side if one.number == number and not one.node} for side in entries.sides
        ]
        if all(folders):
            return bool(folders[0] & folders[1])
        return ours == theirs if series.is_ledger else are_alike(ours, theirs)

    our_numbers, their_numbers = ({one.number for one in side} - old for side in entries.sides)
    return sorted(number for number in our_numbers & their_numbers if not is_one_entry(number))


class _EntryMover:
    """Gives new numbers to some entries of one series."""

    def __init__(self, folder: str, entries: list[_Entry], moves: Mapping[int, int], texts: Texts) -> None:
        self._folder = folder
        self._series = entries[0].series
        self._moves = moves
        self._folders = {(one.digits, one.title) for one in entries if one.node is None}
        self._headers = [_columns(one.node) for one in entries if one.node and is_row(one.node)]
        self._reference = re.compile(self._reference_pattern())
        # A phase may number its own decisions in the same way, and then its folder speaks of those.
        self._closed = tuple(
            f"{posixpath.dirname(path)}/"
            for path, text in texts.items()
            if self._series.prefix and path.endswith("-CONTEXT.md") and self._reference.search(text)
        )

    def path(self, old: str) -> str:
        task = _quick_folder(self._folder, old)
        if not task or task.groups() not in self._folders:
            return old
        return self._folder + re.sub(rf"(?<=/){task[1]}(?=-)", self._moved, old.removeprefix(self._folder))

    def text(self, path: str, old: str) -> str:
        if path == self._series.path:
            return with_cells(self._reference.sub(self._moved, old), self._number_column, self._cell)
        if self._series.is_ledger or not is_own(self._folder, path) or path.startswith(self._closed):
            return old
        new = self._reference.sub(self._moved, old)
        if self.path(path) != path and (task := _quick_folder(self._folder, path)):
            # In the task's own folder, "2-SUMMARY.md" is its own summary rather than a phase's.
            return re.sub(rf"(?<![\w./-]){task[1]}(?=-{DOCUMENT_NAME})", self._moved, new)
        return new

    def _reference_pattern(self) -> str:
        """It matches the digits alone."""
        if self._series.is_ledger:
            return r'(?<="id": )\d+'
        if self._series.noun == _QUICK:
            # "quick-2", "quick task 2" and "Quick 002" are references, but "a quick 2 minute job" is none.
            patterns = [r"(?i:(?<=quick-)|(?<=quick[ -]task[ -])|(?<=quick task #)|(?<=quick )(?=0))\d+\b"]
            for digits, name in sorted(self._folders):
                patterns.append(rf"(?<![\w.-]){digits}(?=-{re.escape(name)}(?![a-z\d]))")
                patterns.append(rf"(?<=-{re.escape(name)}/){digits}(?=-)")
            return "|".join(patterns)
        if not self._series.prefix.isalpha():
            return "(?!)"
        prefix = self._series.prefix
        return rf"(?i:(?<=\b{prefix}[ -])|(?<=\b{prefix}))\d+\b"

    def _number_column(self, names: Sequence[str]) -> int | None:
        return 0 if names in self._headers else None

    def _cell(self, cell: str) -> str:
        return re.sub(r"\d+", self._moved, cell) if re.fullmatch(r"\W*\d+\W*", cell) else cell

    def _moved(self, found: re.Match[str]) -> str:
        return str(self._moves.get(int(found[0]), found[0])).zfill(len(found[0]))
