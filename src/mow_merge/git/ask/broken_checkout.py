"""Clear up after git could write only some of a commit's files, as when one is open on Windows.

Git then leaves HEAD where it was, so the files that it did write would pass for somebody's edits.
"""

from __future__ import annotations

import os
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mow_merge.errors import MowMergeError
from mow_merge.git.ask.committed import Entry, differences
from mow_merge.git.ask.operation import rebase_folder
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import as_stored, changed_paths, restore


@contextmanager
def checking_out(repository: Repository, commit: str) -> Iterator[None]:
    """For a git command that starts by checking out this commit. An open rebase has its own way back."""
    start, edited = repository.head(), changed_paths(repository)
    try:
        yield
    except MowMergeError:
        if repository.head() == start and not rebase_folder(repository):
            take_back(repository, start, commit, edited)
        raise


def take_back(repository: Repository, start: str, commit: str, spared: Container[str]) -> None:
    """Only a file that is gone, or holds the commit's own version, is touched. So no edit is lost."""
    status = changed_paths(repository)
    written = {
        path
        for path, (_, new) in differences(repository, start, commit).items()
        if path in status and path not in spared and _is_gone_or_holds(repository, path, new)
    }
    untracked = {path for path in written if status[path] == "??"}
    for path in untracked:
        Path(repository.root, path).unlink()
        with suppress(OSError):  # The folder may hold other files.
            os.removedirs(Path(repository.root, path).parent)
    restore(repository, written - untracked, with_files=True)


def _is_gone_or_holds(repository: Repository, path: str, entry: Entry | None) -> bool:
    file = Path(repository.root, path)
    text = os.readlink(file) if file.is_symlink() else as_stored(repository, path)
    if text is None:
        return not file.exists()
    return entry is not None and repository.store(text) == entry.id
