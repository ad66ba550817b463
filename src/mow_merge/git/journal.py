"""Change several files, the index and perhaps HEAD as one step.

The step is written down before it starts. If it is killed, or git's index is busy, the next run recovers.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from mow_merge.errors import MowMergeError
from mow_merge.files import read_if_present, read_text, write_atomically
from mow_merge.git.lock import held
from mow_merge.git.repository import Repository
from mow_merge.git.worktree import back_up, changed_paths, commit_only

VERSION = 1


class AtomicStep(NamedTuple):
    files: Mapping[str, str | None]  # These are the worktree's new texts, with None for a removal.
    entries: Sequence[str] = ()  # These are records for `git update-index --index-info`.
    commit: Sequence[str] = ()
    message: str = ""
    git_files: Mapping[str, str] = {}  # These are in the git directory, by their absolute paths.


def take(repository: Repository, step: AtomicStep) -> str | None:
    """Returns the commit, if the step makes one."""
    for path in step.files:
        folder = Path(repository.root, path).parent
        if folder.resolve() != folder:
            raise MowMergeError(f"{path} lies behind a symlink, so it is left alone")
    before = {path: read_if_present(Path(repository.root, path)) for path in step.files}
    record = {"version": VERSION, "moment": moment(repository), "before": before, **step._asdict()}
    write_atomically(_file(repository), json.dumps(record))
    return _carry_out(repository, step, before)


@contextmanager
def turn(repository: Repository) -> Iterator[None]:
    """Wait for other runs in this worktree, and clear up after one that was interrupted."""
    with held(os.path.join(repository.worktree_dir, "mow-merge.lock")):
        if is_interrupted(repository):
            _recover(repository)
        yield


def is_interrupted(repository: Repository) -> bool:
    return os.path.exists(_file(repository))


def _recover(repository: Repository) -> None:
    """A step that changes the index is finished. A repair is undone instead, since it may be out of date."""
    try:
        record = json.loads(read_text(_file(repository)))
        version, before, step = (
            record["version"],
            record["before"],
            AtomicStep(*(record[name] for name in AtomicStep._fields)),
        )
    except (ValueError, LookupError, TypeError):
        version = None
    if version != VERSION:
        raise MowMergeError(f"{_file(repository)} is damaged, or from a later version; delete it to go on")
    if step.entries and record["moment"] == moment(repository):
        _carry_out(repository, step, before)
        return
    changed = changed_paths(repository)
    for path, text in step.files.items():
        file = Path(repository.root, path)
        if not step.entries and path in changed and read_if_present(file) == text != before[path]:
            write(file, before[path])
            if before[path] is None:
                repository.git("update-index", "--remove", "--", path)
    os.remove(_file(repository))


def moment(repository: Repository) -> str:
    """What tells this stop of a merge or rebase from any other. Git writes MERGE_MSG anew at each."""
    message = Path(repository.worktree_dir, "MERGE_MSG")
    return f"{repository.commit_of('HEAD')} {message.stat().st_mtime_ns if message.exists() else 0}"


def _carry_out(repository: Repository, step: AtomicStep, before: Mapping[str, str | None]) -> str | None:
    for path, text in step.files.items():
        present = read_if_present(Path(repository.root, path))
        if present not in (text, before[path], None):
            back_up(repository, path)
        if present != text:
            write(Path(repository.root, path), text)
    if step.entries:
        repository.git(
            "update-index", "-z", "--index-info", stdin="".join(f"{one}\0" for one in step.entries)
        )
        repository.ask("update-index", "-q", "--unmerged", "--refresh")
    for path, text in step.git_files.items():
        write_atomically(path, text)
    paths = sorted(changed_paths(repository).keys() & set(step.commit)) if step.commit else []
    commit = commit_only(repository, paths, step.message) if paths else None
    os.remove(_file(repository))
    return commit


def write(file: Path, text: str | None) -> None:
    """Without a text, this removes the file and the folders that it leaves empty."""
    if text is None:
        file.unlink(missing_ok=True)
        with suppress(OSError):  # The folder still holds other files.
            os.removedirs(file.parent)
    else:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, text)


def _file(repository: Repository) -> str:
    return os.path.join(repository.worktree_dir, "mow-merge-step.json")
