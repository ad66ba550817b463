"""The state files of one commit. A project may have thousands, so a text is read only if it is needed."""

from collections.abc import Callable, ItemsView, Iterable, Iterator, KeysView, Mapping
from typing import NamedTuple, TypeVar

T = TypeVar("T")

Texts = Mapping[str, str]
Changes = Mapping[str, str | None]  # None removes a file.

# These are git's modes.
PLAIN, PROGRAM, LINK, SUBMODULE = "100644", "100755", "120000", "160000"


class Store:
    """Texts by their ids. The versions of a project share one, so that each text is read once."""

    def __init__(self, read: Callable[[Iterable[str]], dict[str, str]]) -> None:
        self._read = read
        self.texts: dict[str, str] = {}

    def load(self, ids: Iterable[str]) -> None:
        if missing := [id_ for id_ in ids if id_ and id_ not in self.texts]:
            self.texts |= self._read(missing)


class StoredTexts(Texts):
    def __init__(self, ids: dict[str, str], store: Store, edited: Texts | None = None) -> None:
        """A file whose text is among the `edited` ones has an empty id."""
        self.ids, self.store, self.edited = ids, store, edited or {}

    def __getitem__(self, path: str) -> str:
        if not (id_ := self.ids[path]):
            return self.edited[path]
        self.store.load([id_])
        return self.store.texts[id_]

    def __contains__(self, path: object) -> bool:
        return path in self.ids

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)

    def keys(self) -> KeysView[str]:
        return self.ids.keys()

    def items(self) -> ItemsView[str, str]:
        self.store.load(self.ids.values())
        return super().items()


def with_changes(texts: Texts, changes: Changes) -> Texts:
    written = {path: text for path, text in changes.items() if text is not None}
    if isinstance(texts, StoredTexts):
        ids = texts.ids | dict.fromkeys(written, "")
        for path in changes.keys() - written.keys():
            ids.pop(path, None)
        return StoredTexts(ids, texts.store, {**texts.edited, **written})
    return {path: text for path, text in {**texts, **changes}.items() if text is not None}


def differing(one: Texts, other: Texts) -> set[str]:
    """The paths at which two versions differ. Files that have the same id in both are not read."""
    if not (isinstance(one, StoredTexts) and isinstance(other, StoredTexts)):
        return {path for path, _ in set(one.items()) ^ set(other.items())}
    edited = {*one.edited, *other.edited}
    found = {path for path, _ in one.ids.items() ^ other.ids.items()} - edited
    return found | {path for path in edited if one.get(path) != other.get(path)}


class OnDemand(Mapping[str, T]):
    """Its paths are known at once, and what belongs to each is worked out when it is first asked for."""

    def __init__(self, paths: Iterable[str], work_out: Callable[[str], T]) -> None:
        self._paths = dict.fromkeys(paths)
        self._work_out = work_out
        self._known: dict[str, T] = {}

    def __getitem__(self, path: str) -> T:
        if path in self._paths and path not in self._known:
            self._known[path] = self._work_out(path)
        return self._known[path]

    def __contains__(self, path: object) -> bool:
        return path in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


class Tree(NamedTuple):
    texts: Texts  # A symlink's text is the path that it points to.
    modes: Mapping[str, str] = {}  # A plain file may be left out.
    origins: Mapping[str, str] = {}  # Each file that was moved had this path in the commit.

    def mode(self, path: str) -> str:
        return self.modes.get(path, PLAIN)

    def changed(self, changes: Changes) -> "Tree":
        return self._replace(texts=with_changes(self.texts, changes)) if changes else self

    def moved(self, moves: Mapping[str, str]) -> "Tree":
        """Each file takes its mode to its new path."""
        moves = {old: new for old, new in moves.items() if old in self.texts}
        arrived = {new: self.texts[old] for old, new in moves.items()}
        modes = {**self.modes, **{new: self.mode(old) for old, new in moves.items()}}
        origins = {**self.origins, **{new: self.origins.get(old, old) for old, new in moves.items()}}
        return Tree(self.changed({**dict.fromkeys(moves), **arrived}).texts, modes, origins)
