"""Change several files, the index and perhaps HEAD as one step.

The step is written down before it starts. If it is killed, or git's index is busy, the next run finishes it.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mow_merge.errors import MowMergeError
from mow_merge.files import read_if_present, write_atomically
from mow_merge.git.repository import Repository
from mow_merge.git.worktree import back_up, changed_paths, commit_only

VERSION = 1


class Step(NamedTuple):
    files: Mapping[str, str | None]  # These are the worktree's new texts, with None for a removal.
    entries: Sequence[str] = ()  # These are records for `git update-index --index-info`.
    commit: Sequence[str] = ()
    message: str = ""


def take(repository: Repository, step: Step) -> str | None:
    """Returns the commit, if the step makes one."""
    for path in step.files:
        folder = Path(repository.root, path).parent
        if folder.resolve() != folder:
            raise MowMergeError(f"{path} lies behind a symlink, so it is left alone")
    before = {path: read_if_present(Path(repository.root, path)) for path in step.files}
    record = {"version": VERSION, "moment": moment(repository), "before": before, **step._asdict()}
    write_atomically(_file(repository), json.dumps(record))
    return _carry_out(repository, step, before)


def finish_interrupted(repository: Repository) -> str | None:
    """Returns the commit, if there was a step that makes one.

    A step that git has moved on from is dropped.
    """
    text = read_if_present(_file(repository))
    if text is None:
        return None
    record = json.loads(text)
    if record["version"] != VERSION:
        raise MowMergeError(f"{_file(repository)} is from a later version of mow-merge; run that one again")
    if record["moment"] != moment(repository):
        os.remove(_file(repository))
        return None
    return _carry_out(repository, Step(*(record[name] for name in Step._fields)), record["before"])


def is_interrupted(repository: Repository) -> bool:
    text = read_if_present(_file(repository))
    return text is not None and json.loads(text)["moment"] == moment(repository)


def moment(repository: Repository) -> str:
    """What tells this stop of a merge or rebase from any other. Git writes MERGE_MSG anew at each."""
    message = Path(repository.worktree_dir, "MERGE_MSG")
    return f"{repository.commit_of('HEAD')} {message.stat().st_mtime_ns if message.exists() else 0}"


def _carry_out(repository: Repository, step: Step, before: Mapping[str, str | None]) -> str | None:
    for path, text in step.files.items():
        present = read_if_present(Path(repository.root, path))
        if present not in (text, before[path], None):
            back_up(repository, path)
        if present != text:
            _write(Path(repository.root, path), text)
    if step.entries:
        repository.git(
            "update-index", "-z", "--index-info", stdin="".join(f"{one}\0" for one in step.entries)
        )
        repository.ask("update-index", "-q", "--unmerged", "--refresh")
    paths = sorted(changed_paths(repository).keys() & set(step.commit)) if step.commit else []
    commit = commit_only(repository, paths, step.message) if paths else None
    os.remove(_file(repository))
    return commit


def _write(file: Path, text: str | None) -> None:
    if text is None:
        file.unlink()
        with suppress(OSError):  # The folder still holds other files.
            os.removedirs(file.parent)
    else:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, text)


def _file(repository: Repository) -> str:
    return os.path.join(repository.worktree_dir, "mow-merge-step.json")
