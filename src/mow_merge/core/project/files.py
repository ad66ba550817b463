"""The state files of a worktree, and what a check says about them."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar, cast

from mow_merge.core.formats import format_for
from mow_merge.core.formats.base import Format
from mow_merge.core.model.node import Node
from mow_merge.core.model.three import Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.policy.project_policy import ProjectPolicy, named_functions, policy_for
from mow_merge.core.project.tree import Texts, differing, with_changes
from mow_merge.core.text.markers import MARKER, first_marker, split_lines
from mow_merge.core.text.names import matching
from mow_merge.core.text.saved_form import SavedForm, opened
from mow_merge.errors import Unmergeable

LOST = "lost"  # This is the code of a finding about lines that a resolution lacks.

# One repair may call for another, as a tick does for a count.
_MOST_ROUNDS = 4
_LARGE = 2**18  # The tree of a longer text takes too much memory to outlive its project.

T = TypeVar("T")


class Severity(StrEnum):
    DAMAGE = "damage"  # Other tools will misread the file, so the hooks block on it.
    WARNING = "warning"


class Finding(NamedTuple):
    path: str
    severity: Severity
    code: str
    message: str
    repair: str | None = None  # This is the file's whole text. Findings that hold together share it.


class Project:
    def __init__(
        self,
        texts: Texts,
        policy: ProjectPolicy,
        is_elsewhere: Callable[[str], bool] = lambda _: False,
        merged_from: Callable[[], Three[Project] | None] = lambda: None,
    ) -> None:
        """`is_elsewhere` says whether the default branch or the main worktree has a path.

        `merged_from` gives the base and the two sides, if the files are the result of a merge.
        """
        self.merged_from = merged_from
        self.texts = texts
        self.is_elsewhere = is_elsewhere
        self.config = policy
        # Whoever wants only new faults narrows this to the paths that differ from the earlier version.
        self.changed: Collection[str] = texts.keys()
        self._trees: dict[str, Node | None] = {}
        self._views: dict[Hashable, Any] = {}

    def policy(self, path: str) -> FilePolicy:
        return policy_for(self.config, path)

    def format(self, path: str) -> Format:
        return format_for(path, self.policy(path))

    def matching(self, pattern: str) -> list[str]:
        return self.view(_matching, pattern)

    def changed_files(self, pattern: str = "**") -> list[str]:
        """A check that looks at one file at a time need look only at these."""
        return [path for path in matching([pattern], sorted(self.changed)) if path in self.texts]

    def changes_from(self, other: Project) -> set[str]:
        return self.view(_changes_from, other)

    def view(self, make: Callable[..., T], *arguments: Hashable) -> T:
        """What `make(self, *arguments)` gives. It is worked out once, however many steps and checks ask."""
        if (make, arguments) not in self._views:
            self._views[make, arguments] = make(self, *arguments)
        return cast(T, self._views[make, arguments])

    def read(self, path: str) -> Node:
        """Raises Unmergeable."""
        text = self.texts[path]
        return (_parsed if len(text) < _LARGE else _parsed.__wrapped__)(self.config, path, text)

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


def _changes_from(project: Project, other: Project) -> set[str]:
    return differing(project.texts, other.texts)


def _matching(project: Project, pattern: str) -> list[str]:
    return matching([pattern], project.texts)


@lru_cache(maxsize=64)  # The versions of a project, and the steps of its merge, share most of their texts.
def _parsed(policy: ProjectPolicy, path: str, text: str) -> Node:
    return format_for(path, policy_for(policy, path)).read(opened(text))


Finder = Callable[[Texts], list[Finding]]


def find_all(project: Project) -> Iterator[Finding]:
    """What a file-by-file merge cannot see, by the checks of every profile that is on."""
    for name, check in named_functions(project.config, "checks").items():
        # A check that is named by a pattern is not even loaded unless such a file has changed.
        if "/" not in name or matching([name], project.changed):
            yield from check(project)


def repaired(texts: Texts, find: Finder) -> tuple[dict[str, str], list[Finding]]:
    """The files that repairs change, and the findings: first those that were repaired, then the rest."""
    changes: dict[str, str] = {}
    fixed: list[Finding] = []
    found = find(texts)
    for _ in range(_MOST_ROUNDS):
        repairs: dict[str, str] = {}
        for one in found:
            old = changes.get(one.path, texts.get(one.path, ""))
            if one.repair and (new := _with_repair(Three(old, repairs.get(one.path, old), one.repair))):
                repairs[one.path] = new
                fixed.append(one)
        if not repairs:
            break
        changes |= repairs
        found = find(with_changes(texts, changes))
    return changes, [*fixed, *(one._replace(repair=None) for one in found)]


def _with_repair(texts: Three[str]) -> str | None:
    """Both repairs of one text, if they change different lines. Otherwise one waits for the next round."""
    if side := texts.prevailing():
        return texts.of(side)
    versions = texts.map(split_lines)
    lines = list(map(Three, *versions)) if len(set(map(len, versions))) == 1 else []
    return (
        "".join(line.merged() for line in lines)
        if lines and all(line.prevailing() for line in lines)
        else None
    )


def new_findings(
    now: Project, found: Iterable[Finding], then: Project, old: Iterable[Finding]
) -> list[Finding]:
    """An old finding counts too if it shares its repair with a new one, since half a repair does harm."""
    found, known, present = list(found), Counter[Hashable](), Counter[Hashable]()
    for counts, findings, project in ((known, old, then), (present, found, now)):
        for one in findings:
            counts[_identity(one)] += (
                len(MARKER.findall(project.texts[one.path])) if one.code == "markers" else 1
            )
    new = [one for one in found if present[_identity(one)] > known[_identity(one)]]
    repairs = {one.repair for one in new} - {None}
    return [one for one in found if one in new or one.repair in repairs]


def _identity(finding: Finding) -> Hashable:
    """A fault stays the same when its line number changes, or when its file is moved."""
    if finding.code in ("markers", "unparsable", "size"):
        return posixpath.basename(finding.path), finding.code, finding.severity
    return finding.path, finding.message
