"""Bring a stopped merge's index and worktree in line with the merge of the whole project."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from mow_merge.config import Policy, is_state
from mow_merge.core.model.three import Three
from mow_merge.core.project.merge import MergedFile
from mow_merge.files import read_if_present
from mow_merge.git import journal
from mow_merge.git.later_picks import renumber_later_picks
from mow_merge.git.merge_log import MergeLog
from mow_merge.git.operation import stopped
from mow_merge.git.project import merge_commits
from mow_merge.git.repository import Repository
from mow_merge.git.trees import index_entry
from mow_merge.git.versions import Blobs, unmerged
from mow_merge.git.worktree import back_up, checked_out, indexed_ids


class Rearrangement:
    """The files that git's merge by path got wrong or could not settle. It is made once for each stop."""

    def __init__(self, repository: Repository, policy: Policy) -> None:
        self._repository = repository
        self._policy = policy
        self._marker = os.path.join(repository.worktree_dir, "mow-merge-rearranged")
        is_due = read_if_present(self._marker) != journal.moment(repository)
        self._operation = stopped(repository) if is_due else None
        self._project = self._operation and merge_commits(repository, self._operation, policy)
        self.files = dict(self._misplaced())

    def carry_out(self) -> dict[str, str]:
        """Returns the backup of each file that had content which git does not hold."""
        if not (self.files and self._operation and self._project):
            return {}
        repository = self._repository
        texts = {
            path: one.text and checked_out(repository, path, one.text) for path, one in self.files.items()
        }
        backups = {path: back_up(repository, path) for path in texts if self._would_lose(path, texts[path])}
        MergeLog(repository).save_files(self.files)
        entries = [
            entry for path, file in self.files.items() for entry in _index_entries(repository, path, file)
        ]
        notes = {self._marker: journal.moment(repository)}
        notes |= renumber_later_picks(repository, self._operation, self._project.renumberings, self._policy)
        journal.take(repository, journal.AtomicStep(texts, entries, git_files=notes))
        return backups

    def _misplaced(self) -> Iterator[tuple[str, MergedFile]]:
        if self._project is None:
            return
        stages, indexed = unmerged(self._repository), indexed_ids(self._repository)
        for path, file in self._project.files.items():
            if file.is_rearranged:
                yield path, file
            elif path in stages:
                if self._is_staged_otherwise(file, stages[path]):
                    yield path, file
            elif not file.conflicts and (file.text is None) == (path in indexed):
                yield path, file
        # Git may have put a new file in a folder where no version has it.
        strays = (path for path in stages.keys() - self._project.files.keys() if is_state(self._policy, path))
        yield from ((path, MergedFile(Three(None, None, None), None, [], [], True)) for path in strays)

    def _is_staged_otherwise(self, file: MergedFile, blobs: Blobs) -> bool:
        """Where git has one path's own versions, the merge of that one file comes to the same."""
        if None in blobs.sides or None in file.versions.sides:
            return not file.conflicts
        # When a rename collides with another file, git stages a text of its own that holds markers.
        return blobs.map(self._repository.blob).sides != file.versions.sides or bool(
            file.versions.prevailing()
        )

    def _would_lose(self, path: str, text: str | None) -> bool:
        present = read_if_present(Path(self._repository.root, path))
        return present not in (None, text, *self.files[path].versions)


def _index_entries(repository: Repository, path: str, file: MergedFile) -> Iterator[str]:
    yield index_entry(repository, path, None)
    stages = enumerate(file.versions, 1) if file.conflicts else [(0, file.text)]
    yield from (index_entry(repository, path, text, stage) for stage, text in stages if text is not None)
