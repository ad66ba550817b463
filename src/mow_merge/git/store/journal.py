"""Change several files, the index and perhaps HEAD as one step.

The step is written down before it starts. If it fails it is undone, and after a kill the next run recovers.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from mow_merge.core.uncommitted import is_nearer
from mow_merge.errors import MowMergeError
from mow_merge.files import read_text, write_atomically
from mow_merge.git.ask.children import is_in_our_own_hook, run_to_its_end, wait_for_orphans
from mow_merge.git.ask.committed import committed_texts
from mow_merge.git.ask.differences import differences
from mow_merge.git.ask.lock import held
from mow_merge.git.ask.operation import moment
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import GitError, as_records
from mow_merge.git.ask.staging import commit_only, restore
from mow_merge.git.ask.worktree import changed_paths, changed_since, hidden_from_status, tracked
from mow_merge.git.store import checkout
from mow_merge.git.store.backups import back_up
from mow_merge.git.store.rewriter import Rewriter, mode_of, read_file

# Version 1 lacks `modes`, `old_modes`, `head` and `forward`, and is read as it is.
VERSION = 2

_FAST_FORWARD = ("merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore")


class Step(NamedTuple):
    files: Mapping[str, str | None]  # These are the worktree's new texts, with None for a removal.
    before: Mapping[str, str | None]  # These are the texts that they were worked out from.
    modes: Mapping[str, str] = {}  # Any other file keeps its mode.
    entries: Sequence[str] = ()  # These are records for `git update-index --index-info`.
    git_files: Mapping[str, str] = {}  # These are in the git directory, by their absolute paths.
    # The step may end by moving HEAD in one of three ways.
    commit: Sequence[str] = ()  # These paths are committed, with the message.
    message: str = ""
    head: str = ""  # HEAD is set to this commit, which the index already follows.
    forward: str = ""  # Git fast-forwards to this commit, and updates all the other files.


class Done(NamedTuple):
    commit: str | None
    backups: dict[str, str]
    clashes: list[str]  # Somebody edited these meanwhile, in a way that clashed with the step.


def present_texts(repository: Repository, paths: Iterable[str]) -> dict[str, str | None]:
    return {path: read_file(Path(repository.root, path)) for path in paths}


def take(repository: Repository, step: Step) -> Done:
    for path, text in step.files.items():
        file = Path(repository.root, path)
        if file.parent.resolve() != file.parent or (file.is_symlink() and text and path not in step.modes):
            raise MowMergeError(f"{path} lies behind a symlink, so it is left alone")
    old_modes = {path: mode_of(Path(repository.root, path)) for path in step.files}
    record = {"version": VERSION, "moment": moment(repository), "old_modes": old_modes, **step._asdict()}
    write_atomically(repository.step_file, json.dumps(record))
    return _carry_out(repository, step, record)


@contextmanager
def turn(repository: Repository) -> Iterator[None]:
    """Wait for other runs in this worktree, and clear up after one that was interrupted."""
    if is_in_our_own_hook(repository):
        yield
        return
    with held(os.path.join(repository.worktree_dir, "mow-merge.lock")):
        if checkout.is_unfinished(repository):
            wait_for_orphans(repository)
            checkout.clear_up(repository)
        if os.path.exists(repository.step_file):
            wait_for_orphans(repository)
            _recover(repository)
        yield


def _recover(repository: Repository) -> None:
    """After a kill, complete a step that changes the index. Undo any other, since it may be out of date."""
    try:
        record = json.loads(read_text(repository.step_file))
        step = Step(**{name: record[name] for name in Step._fields if name in record})
        is_known = record["version"] in (1, VERSION) and "moment" in record
    except (ValueError, LookupError, TypeError):
        is_known = False
    if not is_known:
        raise MowMergeError(f"{repository.step_file} is damaged, or from a later version; delete it to go on")
    if not ((step.entries or step.forward) and record["moment"] == moment(repository)):
        _undo(repository, step, record)
        return
    present = present_texts(repository, step.files)
    rest = {
        path: new for path, new in step.files.items() if not is_nearer(present[path], new, step.before[path])
    }
    try:
        _carry_out(repository, step._replace(files=rest), record)
    except GitError:
        if not step.forward:
            raise


def _carry_out(repository: Repository, step: Step, record: Mapping[str, Any]) -> Done:
    changed = changed_paths(repository)
    unchanged = set(tracked(repository, list(step.files))) - changed.keys() - hidden_from_status(repository)
    rewriter = Rewriter(repository, unchanged)
    try:
        try:
            # Removals go first, to free their paths. Edited files go last, as they may be in use.
            for path in sorted(step.files, key=lambda path: (step.files[path] is not None, path in changed)):
                rewriter.change(path, step.before[path], step.files[path], step.modes.get(path))
            commit = _tell_git(repository, step)
        finally:
            rewriter.finish(lingers=bool(step.forward))
    except (MowMergeError, OSError):
        # A stopped merge cannot be put back, so the next run finishes that step.
        if step.forward or not step.entries:
            _undo(repository, step._replace(files=record["files"]), record)
        raise
    Path(repository.step_file).unlink(missing_ok=True)
    return Done(commit, rewriter.backups, rewriter.clashes)


def _back_up_staged(repository: Repository, step: Step) -> None:
    """A fast-forward replaces index entries, and so does its undoing. One may hold a text's only copy."""
    paths = [path for path in changed_since(repository, "HEAD") if path in step.before]
    for path, staged in zip(paths, repository.objects([f":0:{path}" for path in paths]), strict=True):
        if staged and staged.text != step.before[path] and not any(staged.id in one for one in step.entries):
            back_up(repository, path, staged.text)


def _tell_git(repository: Repository, step: Step) -> str | None:
    if step.forward and step.entries:
        _back_up_staged(repository, step)
    if step.entries:
        repository.git("update-index", "-z", "--index-info", stdin=as_records(step.entries))
    if step.forward:
        with checkout.checking_out(repository, [step.forward], spared=step.files):
            if complaint := run_to_its_end(repository, *_FAST_FORWARD, step.forward):
                raise GitError(complaint)
    if step.entries:
        repository.ask("update-index", "-q", "--unmerged", "--refresh")
    for path, text in step.git_files.items():
        # The time of MERGE_MSG is what identifies a stop.
        old = os.stat(path) if os.path.exists(path) else None
        write_atomically(path, text)
        if old:
            os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
    if step.head:
        repository.git("update-ref", "-m", "mow-merge: renumber", "HEAD", step.head)
    paths = sorted(changed_paths(repository).keys() & set(step.commit)) if step.commit else []
    return commit_only(repository, paths, step.message) if paths else None


def _undo(repository: Repository, step: Step, record: Mapping[str, Any]) -> None:
    """Take the step's change out of the files again, unless it is committed. Later edits stay."""
    has_arrived = repository.is_ancestor(step.forward, "HEAD") if step.forward else bool(step.entries)
    if not has_arrived:
        start = record["moment"].split()[0]
        has_moved = start != str(repository.commit_of("HEAD"))
        committed = committed_texts(repository, "HEAD", step.files.__contains__) if has_moved else None
        present, rewriter, undone = present_texts(repository, step.files), Rewriter(repository), []
        for path, new in step.files.items():
            old = step.before[path]
            if committed is None or not is_nearer(committed.get(path), new, than=old):
                undone += [path] * (old is None)
                if is_nearer(present[path], new, than=old):
                    rewriter.change(path, new, old, record.get("old_modes", {}).get(path))
        rewriter.finish(lingers=bool(step.forward))
        if step.forward:
            _back_up_staged(repository, step)
        restore(repository, step.files if step.forward else undone)
        if step.forward:
            _clear_leftovers(repository, step, start)
    Path(repository.step_file).unlink(missing_ok=True)


def _clear_leftovers(repository: Repository, step: Step, start: str) -> None:
    """Git updates the files before the branch, so a fast-forward that lost a race leaves them staged."""
    staged = {
        path for path, status in changed_paths(repository).items() if status[0] != "?" and status[1] == " "
    }
    staged -= {*step.files, *repository.records("diff-index", "--cached", "--name-only", step.forward)}
    restore(repository, staged & differences(repository, start, step.forward).keys(), with_files=True)
