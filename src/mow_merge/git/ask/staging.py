"""Stage, restore and commit some paths, and leave all the others as they are."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from mow_merge.files import write_atomically
from mow_merge.git.ask.children import run_to_its_end
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import ANY_LINE_ENDS, GitError, as_records
from mow_merge.git.ask.worktree import literal


def commit_only(repository: Repository, paths: Sequence[str], message: str) -> str | None:
    """Whatever else is staged stays staged. No hook runs before it, since one might stage more."""
    present = [path for path in paths if os.path.lexists(os.path.join(repository.root, path))]
    repository.git("add", "--intent-to-add", "--force", *_paths_from("-"), stdin=_listed(present))
    file = os.path.join(repository.worktree_dir, "mow-merge-paths")
    write_atomically(file, _listed(paths))
    options = ("--quiet", "--only", "--no-verify", "--message", message, *_paths_from(file))
    complaint = run_to_its_end(repository, *ANY_LINE_ENDS, "commit", *options)
    os.remove(file)
    if complaint:
        raise GitError(complaint)
    return repository.commit_of("HEAD")


def restore(repository: Repository, paths: Iterable[str], *, with_files: bool = False) -> None:
    """Give paths the index entries that HEAD has and, if asked, its files."""
    if listed := _listed(paths):
        command = (
            ("restore", "--source=HEAD", "--staged", "--worktree") if with_files else ("reset", "--quiet")
        )
        repository.git(*command, *_paths_from("-"), stdin=listed)


def stage(repository: Repository, paths: Iterable[str]) -> None:
    """Give the index these files as the worktree has them, or lacks them."""
    options = ("--add", "--remove", "-z", "--stdin")
    repository.git(*ANY_LINE_ENDS, "update-index", *options, stdin=as_records(paths))


def _paths_from(file: str) -> tuple[str, str]:
    return f"--pathspec-from-file={file}", "--pathspec-file-nul"


def _listed(paths: Iterable[str]) -> str:
    return as_records(map(literal, paths))
