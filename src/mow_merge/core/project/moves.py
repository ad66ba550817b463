"""One side moved files that the other worked on. That work follows them."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Side
from mow_merge.core.project.draft import Draft
from mow_merge.core.project.tree import Texts
from mow_merge.core.text.likeness import ALIKE, text_likeness


def follow_moves(draft: Draft) -> Draft:
    moves = {side: moves_in(draft.trees.base, draft.trees.of(side)) for side in Side}
    for mover in Side:
        base, own, other = draft.trees.base, draft.trees.of(mover), draft.trees.of(mover.other)
        for old, new in (_of_new_files(moves[mover], base, own, other) | moves[mover]).items():
            is_shared = moves[mover.other].get(old) == new
            # A moved copy outlives a deletion, and a file that the other side left alone needs no help.
            follows = old in other and other[old] != base.get(old) and new not in other
            if old in base and (is_shared or follows):
                draft = draft.with_moves(None, {old: new})
            if follows:
                draft = draft.with_moves(mover.other, {old: new})
                reason = f"{mover} moved it or its folder, so the work of {mover.other} follows"
                draft = draft.noting(new, Action.MOVED, reason, new, old)
    return draft


def moves_in(base: Texts, side: Texts) -> dict[str, str]:
    """Where the side's missing files went, as far as only one of its new files can be each."""
    gone, new = base.keys() - side.keys(), side.keys() - base.keys()
    if not (gone and new):
        return {}
    moves = _paired(gone, new, lambda path: path.split("/")[-2:], lambda path: path.split("/")[-2:])
    moves = _paired(gone - moves.keys(), new - set(moves.values()), base.get, side.get) | moves
    for old in sorted(gone - moves.keys()):
        namesakes = (
            path for path in new - set(moves.values()) if posixpath.basename(path) == posixpath.basename(old)
        )
        alike = [path for path in namesakes if text_likeness(base[old], side[path]) >= ALIKE]
        moves |= {old: alike[0]} if len(alike) == 1 else {}
    return moves


def _paired(
    old: Iterable[str],
    new: Iterable[str],
    old_trait: Callable[[str], object],
    new_trait: Callable[[str], object],
) -> dict[str, str]:
    groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for index, (paths, trait) in enumerate(((old, old_trait), (new, new_trait))):
        for path in sorted(paths):
            groups[repr(trait(path))][index].append(path)
    return {olds[0]: news[0] for olds, news in groups.values() if len(olds) == len(news) == 1}


def _of_new_files(moves: dict[str, str], base: Texts, own: Texts, other: Texts) -> dict[str, str]:
    """A new file follows its folder, if that moved whole and kept its name, a number in front apart.

    A folder that was only emptied, as a queue of pending work is, keeps its new files.
    """
    if not moves:
        return {}
    targets: dict[str, set[str]] = defaultdict(set)
    for old, new in moves.items():
        # The folders above it have moved too, as far up as their names agree.
        while "/" in old and "/" in new:
            old, new = posixpath.dirname(old), posixpath.dirname(new)
            targets[old].add(new)
            if posixpath.basename(old) != posixpath.basename(new):
                break
    remaining = {path[: found.start()] for path in own for found in re.finditer("/", path)}
    folders = {
        old: new
        for old, (new, *others) in sorted(targets.items())
        if not others and old not in remaining and _numbered(old)[1] == _numbered(new)[1]
    }
    return {
        path: _within(folder, folders[folder], path) + _added_ending(folder, moves)
        for path in sorted(other.keys() - base.keys())
        for folder in folders
        if path.startswith(f"{folder}/") and path not in own
    }


def _added_ending(folder: str, moves: dict[str, str]) -> str:
    """What every file of the folder gained at the end of its name, as ".txt" when it was set aside."""
    names = (map(posixpath.basename, pair) for pair in moves.items() if pair[0].startswith(f"{folder}/"))
    ending, *others = {new.removeprefix(old) if new.startswith(old) else "" for old, new in names}
    return "" if others else ending


def _numbered(folder: str) -> tuple[str, str]:
    """The number that its name starts with, as the "03-" of "03-mail", and the rest."""
    name = posixpath.basename(folder)
    number = found[0] if (found := re.match(r"\d+(?:\.\d+)*-(?=\D)", name)) else ""
    return number, name.removeprefix(number)


def _within(old: str, new: str, path: str) -> str:
    """A file that is named with its folder's number takes the new one."""
    rest, number = path.removeprefix(f"{old}/"), _numbered(old)[0]
    return (
        f"{new}/{_numbered(new)[0]}{rest.removeprefix(number)}"
        if number and rest.startswith(number)
        else f"{new}/{rest}"
    )
