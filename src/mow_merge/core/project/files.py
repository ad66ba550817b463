"""The state files of a worktree, and what a check says about them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from mow_merge.config import Policy, policy_for
from mow_merge.core.formats import format_for
from mow_merge.core.formats.base import Format
from mow_merge.core.model.node import Node
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.markers import first_marker
from mow_merge.core.text.names import path_matches
from mow_merge.core.text.saved_form import SavedForm, opened
from mow_merge.errors import Unmergeable

# Each check repairs the file as it found it, so a file that several would repair takes a round for each.
_MOST_ROUNDS = 4


class Severity(StrEnum):
    DAMAGE = "damage"  # Other tools will misread the file, so the hooks block on it.
    WARNING = "warning"


class Finding(NamedTuple):
    path: str
    severity: Severity
    code: str
    message: str
    repair: str | None = None  # This is the file's whole text, with all its repairs made.


class Project:
    def __init__(
        self, texts: Mapping[str, str], policy: Policy, is_elsewhere: Callable[[str], bool] = lambda _: False
    ) -> None:
        """`is_elsewhere` says whether the default branch or the main worktree has a path."""
        self.texts = texts
        self.is_elsewhere = is_elsewhere
        self.config = policy
        self._trees: dict[str, Node | None] = {}

    def policy(self, path: str) -> FilePolicy:
        return policy_for(self.config, path)

    def format(self, path: str) -> Format:
        return format_for(path, self.policy(path))

    def matching(self, pattern: str) -> Iterator[str]:
        return (path for path in self.texts if path_matches(pattern, path))

    def read(self, path: str) -> Node:
        """Raises Unmergeable."""
        return self.format(path).read(opened(self.texts[path]))

    def tree(self, path: str) -> Node | None:
        """None for a file that is missing or damaged: nothing can be derived from that."""
        if path not in self._trees:
            is_sound = path in self.texts and not first_marker(self.texts[path])
            try:
                self._trees[path] = self.read(path) if is_sound else None
            except Unmergeable:
                self._trees[path] = None
        return self._trees[path]

    def written(self, path: str, root: Node) -> str:
        """A changed tree as text, saved the way that the file was."""
        return SavedForm.of(self.texts[path]).around(self.format(path).text_of(root))


Finder = Callable[[dict[str, str]], list[Finding]]


def repaired(texts: dict[str, str], find: Finder) -> tuple[dict[str, str], list[Finding]]:
    """The files that repairs change, and the findings: first those that were repaired, then the rest."""
    changes: dict[str, str] = {}
    fixed: list[Finding] = []
    found = find(texts)
    for _ in range(_MOST_ROUNDS):
        repairs = {one.path: one.repair for one in found if one.repair}
        if not repairs:
            break
        fixed += (one for one in found if one.repair and one.repair == repairs[one.path])
        changes |= repairs
        found = find(texts | changes)
    return changes, [*fixed, *(one._replace(repair=None) for one in found)]
