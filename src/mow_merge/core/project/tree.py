"""The state files of one commit."""

from collections.abc import Mapping
from typing import NamedTuple

Texts = Mapping[str, str]
Changes = Mapping[str, str | None]  # None removes a file.

# These are git's modes.
PLAIN, PROGRAM, LINK = "100644", "100755", "120000"


class Tree(NamedTuple):
    texts: Texts  # A symlink's text is the path that it points to.
    modes: Mapping[str, str] = {}  # A plain file may be left out.
    origins: Mapping[str, str] = {}  # Each file that was moved had this path in the commit.

    def mode(self, path: str) -> str:
        return self.modes.get(path, PLAIN)

    def changed(self, changes: Changes) -> "Tree":
        texts = {path: text for path, text in {**self.texts, **changes}.items() if text is not None}
        return self._replace(texts=texts)

    def moved(self, moves: Mapping[str, str]) -> "Tree":
        """Each file takes its mode to its new path."""
        moves = {old: new for old, new in moves.items() if old in self.texts}
        arrived = {new: self.texts[old] for old, new in moves.items()}
        modes = {**self.modes, **{new: self.mode(old) for old, new in moves.items()}}
        origins = {**self.origins, **{new: self.origins.get(old, old) for old, new in moves.items()}}
        return Tree(self.changed({**dict.fromkeys(moves), **arrived}).texts, modes, origins)
