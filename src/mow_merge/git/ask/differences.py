"""The paths at which two commits differ. Only the folders that differ are read, and no git is started."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mow_merge.core.project.tree import PLAIN, PROGRAM
from mow_merge.files import decoded, encoded
from mow_merge.git.ask.objects import Object
from mow_merge.git.ask.repository import Repository

_FOLDER = "40000"
_Record = tuple[bytes, bytes, bytes]  # A tree has a mode, a name and a binary id for each entry.


class Entry(NamedTuple):
    mode: str
    id: str


# This is what a path is before and after. None means that there is no such file.
Change = tuple[Entry | None, Entry | None]


def differences(repository: Repository, old: str, new: str, within: str = "") -> dict[str, Change]:
    """The same as `git diff-tree -r --no-renames`, in the same order. `within` is a folder's path."""
    start, found = encoded(f"{within}/" if within else ""), dict[bytes, Change]()
    before, after = (Entry(_FOLDER, repository.object(f"{name}^{{tree}}").id) for name in (old, new))
    folders: dict[bytes, Change] = {b"": (before, after)}
    while folders:
        trees = repository.contents(one.id for change in folders.values() for one in change if one)
        changes = {
            folder + name: change
            for folder, versions in folders.items()
            for name, change in _changes(*(_records(trees[one.id]) if one else set() for one in versions))
            if (folder + name).startswith(start) or (name.endswith(b"/") and start.startswith(folder + name))
        }
        folders = {path: change for path, change in changes.items() if path.endswith(b"/")}
        found |= {path: change for path, change in changes.items() if path not in folders}
    return {decoded(path): found[path] for path in sorted(found)}


def _changes(old: set[_Record], new: set[_Record]) -> Iterator[tuple[bytes, Change]]:
    """A folder's name ends in a slash, so that it is never taken for a file of that name."""
    before, after = (
        {name + b"/" * mode.endswith(encoded(_FOLDER)): _entry(mode, id_) for mode, name, id_ in records}
        for records in (old - new, new - old)
    )
    changes = ((name, (before.get(name), after.get(name))) for name in {*before, *after})
    return ((name, change) for name, change in changes if change[0] != change[1])


def _records(tree: Object) -> set[_Record]:
    return set(re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(tree.id) // 2), tree.data))


def _entry(mode: bytes, id_: bytes) -> Entry:
    """Early versions of git stored modes such as 100664, of which only the run bit counts."""
    if mode.startswith(b"100"):
        return Entry(PROGRAM if int(mode, 8) & 0o100 else PLAIN, id_.hex())
    return Entry(decoded(mode), id_.hex())
