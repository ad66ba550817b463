"""Backlog.md's tasks, as a numbered series. Their files have different names, so git sees no conflict."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from mow_merge.core.project.files import Project, Severity
from mow_merge.core.project.mentions import Territory
from mow_merge.core.project.renumbering import Renumbering
from mow_merge.core.project.series import Item, Label, Moves, Series
from mow_merge.core.project.tree import Texts
from mow_merge.core.text.patterns import regex

_FOLDERS = ("tasks", "completed", "drafts")
_FILE = regex(
    rf"(?P<board>.+?/)(?P<archive>archive/)?(?:{'|'.join(_FOLDERS)})/"
    r"(?P<prefix>[A-Za-z]+)-(?P<number>\d{1,9}(?:\.\d{1,9})*) - (?P<title>[^/]*)\.md"
)
# A branch such as task-7-export keeps its name.
_MENTION = regex(r"(?<![\w-])([A-Za-z]+)-(\d{1,9}(?:\.\d{1,9})*+)(?!-?\w)")


def task_series(project: Project) -> Iterator[Series]:
    return map(_Tasks, sorted({found["board"] for found in map(_FILE.fullmatch, project.texts) if found}))


class _Tasks(Series):
    doubled = Severity.WARNING

    def __init__(self, board: str) -> None:
        self._board = board

    def items(self, project: Project) -> Iterator[Item]:
        for found in self._files(project, archived=False):
            origin = re.findall(r"(?m)^(?:title|created_date):.*\S", project.texts[found[0]])
            yield Item(_label(found["prefix"], found["number"]), found[0], (found["title"], *origin))

    def is_unchanged(self, base: Project, side: Project) -> bool:
        return not any(map(_FILE.fullmatch, side.changes_from(base)))

    def retired(self, project: Project) -> Iterator[Label]:
        """Backlog.md itself gives an archived task's id out again, so that is no collision."""
        return (_label(found["prefix"], found["number"]) for found in self._files(project, archived=True))

    def name(self, label: Label) -> str:
        return f"{label.scope[0]}-{'.'.join(label.parts[1:])}"

    def may_be_one(self, own: Sequence[Item], rival: Sequence[Item], others: Iterable[Item]) -> bool:
        return own[0].path == rival[0].path

    def renumbering(self, moves: Moves, trees: Sequence[Texts]) -> Renumbering:
        renamed = partial(_MENTION.sub, partial(_moved, moves))
        territory = Territory(tuple(self._board + folder for folder in _FOLDERS), r"backlog task .*")

        def in_path(path: str) -> str:
            found = _FILE.fullmatch(path)
            if not found or found["board"] != self._board:
                return path
            return path[: found.start("prefix")] + renamed(path[found.start("prefix") :], 1)

        def in_text(path: str, text: str) -> str:
            return territory.rewritten(path, text, renamed) if path.startswith(self._board) else text

        return Renumbering(in_path, in_text)

    def _files(self, project: Project, *, archived: bool) -> Iterator[re.Match[str]]:
        files = filter(None, map(_FILE.fullmatch, sorted(project.texts)))
        return (one for one in files if one["board"] == self._board and bool(one["archive"]) == archived)


def _label(prefix: str, number: str) -> Label:
    return Label.of(*number.split("."), within=prefix.lower())


def _moved(moves: Moves, found: re.Match[str]) -> str:
    """A mention keeps its letter case and its zeros. A subtask follows its parent."""
    label, levels = _label(found[1], found[2]), found[2].split(".")
    new = next(
        (moves[one] for depth in range(len(levels)) if (one := label.up_to(depth + 1)) in moves), label
    )
    padded = (digits.zfill(len(was)) for digits, was in zip(new.parts[1:], levels, strict=False))
    return f"{found[1]}-{'.'.join((*padded, *levels[len(new.number) :]))}"
