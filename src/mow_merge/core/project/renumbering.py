"""New numbers, as a rewrite of paths, texts and commit messages."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import starmap
from typing import NamedTuple

from mow_merge.core.project.tree import Texts, Tree
from mow_merge.core.text.markers import split_lines
from mow_merge.core.text.patterns import regex

# This finds the "03-01" of "feat(03-01): ...", also where a squash has listed that subject.
_SCOPE = regex(r"(?m)^((?:[-*] +)?(?:[0-9a-f]{7,} +|\w+! )?\w+\()([^()\n]+)(?=\)!?:)")


class Renumbering(NamedTuple):
    path: Callable[[str], str]
    text: Callable[[str, str], str]  # This takes a file's path and text, and must keep the number of lines.
    scope: Callable[[str], str] = str  # This takes the scope of a commit's subject.
    doubts: Callable[[str], Iterable[str]] = lambda _: ()  # This warns of a text's unclear mentions.
    concerns: Callable[[str], bool] = lambda _: True  # Whether a state file speaks of these numbers.
    # In JSON, a line such as `"id": 3,` is not old just because the base has it in some other record.
    is_by_line: bool = True
    is_shift: bool = False  # The things exist in the base already, so old lines and paths are rewritten too.

    def of(self, tree: Tree, base: Texts) -> Tree:
        """The tree renumbered. What it shares with the base is older than the number, and stays."""
        if self.is_shift:
            # A removed thing's files give way where the next one's take their very names.
            arriving = {self.path(path) for path in tree.texts if self.path(path) != path}
            tree, base = tree.changed({path: None for path in arriving if self.path(path) == path}), {}
        texts = {path: self._new_text(path, text, base.get(path)) for path, text in tree.texts.items()}
        moves = {path: self.path(path) for path in texts if path not in base and self.path(path) != path}
        staying = texts.keys() - moves.keys()
        # A file that would replace a different one stays where it is, and `check` reports the double.
        free = {old: new for old, new in moves.items() if new not in staying or texts[new] == texts[old]}
        return tree.changed(texts).moved(free)

    def of_message(self, message: str) -> str:
        return _SCOPE.sub(lambda found: found[1] + self.scope(found[2]), message)

    def line_by_line(self, path: str, text: str, choose: Callable[[str, str], str]) -> str:
        """`choose` gets each line as it is and as renumbered, and returns what is to stand."""
        new = self.text(path, text)
        if not self.is_by_line:
            return new
        return "".join(starmap(choose, zip(split_lines(text), split_lines(new), strict=True)))

    def _new_text(self, path: str, text: str, old: str | None) -> str:
        if text == old or "\0" in text:
            return text
        old_lines = set(stripped_lines(old or ""))
        return self.line_by_line(path, text, lambda line, new: line if line.strip() in old_lines else new)


def stripped_lines(text: str) -> list[str]:
    """A line is the same line whatever its indent and its ending."""
    return [line.strip() for line in split_lines(text)]
