"""Where the merge of the whole project departs from git's own.

`resolve` writes a plan to the index, `check --fix` to the worktree, `refresh` to a commit and `preview` to
the screen.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

from mow_merge.config import Policy
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Action, Decision, Rule
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.project_policy import is_state
from mow_merge.core.project.merge import MergedFile, MergedProject, absence
from mow_merge.git.ask.committed import is_regular
from mow_merge.git.ask.differences import differences
from mow_merge.git.ask.merge_tree import GitMerge
from mow_merge.git.ask.operation import Operation
from mow_merge.git.ask.repository import Repository
from mow_merge.git.merge.commits import merge_commits, subjects

_GONE = MergedFile(Three(None, None, None), None, [], [], is_rearranged=True)
_MOVED_IN = "it was moved here from outside the state files"


class Plan:
    def __init__(
        self,
        repository: Repository,
        operation: Operation,
        policy: Policy,
        merge_in_git: Callable[[], GitMerge],
        *,
        has_driver: bool = True,
    ) -> None:
        """Git's merge is made only if it is needed. Without the driver, it merged state files by line."""
        self._repository, self._policy, self._has_driver = repository, policy, has_driver
        self._merge_in_git = merge_in_git
        self.operation = operation

    @cached_property
    def by_git(self) -> GitMerge:
        return self._merge_in_git()

    @cached_property
    def project(self) -> MergedProject:
        project = merge_commits(self._repository, self.operation, self._policy)
        if warning := self._about_scopes(project):
            noted = (one for one in project.files.values() if Action.RENUMBERED in _actions(one))
            next(noted).decisions.append(Decision(WHOLE_FILE, Rule.THREE_WAY, Action.WARNED, warning))
        return project

    @cached_property
    def files(self) -> dict[str, MergedFile]:
        """The state files that take the place of git's. All the others stand as git has them."""
        files = {path: file for path, file in self.project.files.items() if self._overrules_git(path, file)}
        # Git may have put a new file in a folder where no version has it.
        files |= {path: _GONE for path in self.by_git.conflicted if path not in self.project.files}
        return {path: files[path] for path in sorted(files) if not self.is_left_to_git(path)}

    @cached_property
    def obstacles(self) -> dict[str, str]:
        """The conflicts that no merge of the state can settle, with their reasons."""
        found = {
            path: _MOVED_IN if path in self._moved_in else self._why_git_stops(path)
            for path in self.by_git.conflicted
            if path not in self.files
        }
        files = self.project.files
        return found | {
            path: _MOVED_IN for path in self._moved_in if path in files and files[path].is_rearranged
        }

    def _overrules_git(self, path: str, file: MergedFile) -> bool:
        if file.is_rearranged or path in self.by_git.conflicted:
            return True
        if not self._has_driver and self._policy.covers(path):
            return True
        # Git may have taken a new file for a renamed one, and so lost it or kept the old one.
        if file.conflicts:
            return path not in self.by_git.paths and file.text in self._in_gits_conflicts
        return (file.text is None) == (path in self.by_git.paths)

    @cached_property
    def _in_gits_conflicts(self) -> set[str]:
        """These are the versions in git's conflicts. The plan replaces them, so it must lose none unasked."""
        conflicted = (
            stages for path, stages in self.by_git.conflicted.items() if not self.is_left_to_git(path)
        )
        return set(self._repository.blobs(one.id for stages in conflicted for one in stages if one).values())

    def is_left_to_git(self, path: str) -> bool:
        stages = filter(None, self.by_git.conflicted.get(path, ()))
        is_special = not all(is_regular(stage.mode) for stage in stages)
        return is_special or path in self._moved_in or not is_state(self._policy, path)

    def is_state(self, path: str) -> bool:
        return is_state(self._policy, path)

    def _why_git_stops(self, path: str) -> str:
        missing = absence(self.by_git.conflicted[path].map(lambda entry: entry.id if entry else None))
        return f"it is no state file, and {missing.reason if missing else 'its two versions clash'}"

    @cached_property
    def _moved_in(self) -> set[str]:
        """The state files that hold work from outside the state folders, which the project merge never read.

        Git follows a file that one side moved in while the other edited it, and a new file in such a folder.
        """
        base, *sides = self.operation.commits
        if not base:
            return set()
        changes = [differences(self._repository, base, side) for side in sides]
        outside = [
            {path: new for path, (_, new) in one.items() if not is_state(self._policy, path)}
            for one in changes
        ]
        found = set()
        for mover, own, other in zip(sides, outside, outside[::-1], strict=True):
            if any(own[path] is None and other[path] for path in own.keys() & other.keys()):
                found |= {new for old, new in self._renames(base, mover) if old in other}
        written = {entry.id for one in outside for entry in one.values() if entry}
        for path, stages in self.by_git.conflicted.items():
            if path not in self.project.files and any(stage and stage.id in written for stage in stages):
                found.add(path)
        return {path for path in found if is_state(self._policy, path)}

    def _renames(self, old: str, new: str) -> Iterator[tuple[str, str]]:
        # Git's limit on the search for renames is higher in a merge than in a diff, so it is lifted here.
        options = ("-r", "--name-status", "--find-renames", "-l0", "--diff-filter=R")
        fields = self._repository.records("diff-tree", *options, old, new)
        return zip(fields[1::3], fields[2::3], strict=True)

    def _about_scopes(self, project: MergedProject) -> str | None:
        """GSD finds a plan's work by the scopes of commits, and only a rebase can still correct those."""
        if self.operation.is_pick or not project.renumberings:
            return None
        from mow_merge.git.merge.copies import about_stale_scopes  # Few merges renumber anything.

        target, incoming = self.operation.tips[:: -1 if project.incoming is Side.OURS else 1]
        own = subjects(self._repository, target, incoming)
        if self.operation.own is Side.THEIRS:
            own = list(filter(subjects(self._repository, target, "HEAD").__contains__, own))
        return about_stale_scopes(own, project.renumberings)


def _actions(file: MergedFile) -> set[Action]:
    return {decision.action for decision in file.decisions}
