"""Keep the uncommitted state in the target's worktree through a landing.

The edits are written down, taken out for the fast-forward, and merged back. After a kill, the next landing
finds the record and does the rest.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from mow_merge.config import Policy, is_state
from mow_merge.core.model.three import Three
from mow_merge.core.project.merge import History, MergedFile, merge_project
from mow_merge.core.text.markers import Style
from mow_merge.errors import MowMergeError
from mow_merge.files import read_if_present, write_atomically
from mow_merge.git import journal
from mow_merge.git.children import wait_for_orphans
from mow_merge.git.committed import committed_texts
from mow_merge.git.config_file import read_policy
from mow_merge.git.merge_log import MergeLog
from mow_merge.git.rebasing import refuse_open_merge
from mow_merge.git.repository import Repository
from mow_merge.git.worktree import changed_paths, checked_out

VERSION = 1

Edits = Mapping[str, str | None]  # None is a removal.


class _Record(NamedTuple):
    version: int
    worktree: str
    old: str
    new: str
    edits: Edits


def set_aside(target: Repository, old: str, new: str, policy: Policy) -> dict[str, str]:
    """Clear the way from one commit to the other. If an edit clashes, change nothing and return why."""
    refuse_open_merge(target)
    edits = {path: _read(target, path) for path in _in_the_way(target, old, new, policy)}
    merged = _merged(Three(_texts(target, old, edits), edits, _texts(target, new, edits)), policy)
    if conflicts := {path: file.conflicts[0].reason for path, file in merged.items() if file.conflicts}:
        return conflicts
    write_atomically(_file(target), json.dumps(_Record(VERSION, target.root, old, new, edits)._asdict()))
    _reset(target, list(edits))
    return {}


def put_back(repository: Repository) -> list[str]:
    """Merge back what was set aside, if anything was. Returns the files that now hold markers."""
    record = _stored(repository)
    if record is None:
        return []
    target = Repository.around(record.worktree)
    wait_for_orphans(target)
    _clear_leftovers(target, record)
    present = {path: _read(target, path) for path in record.edits}
    versions = Three(_texts(target, record.old, record.edits), record.edits, present)
    merged = _merged(versions, read_policy(target.root)) if record.edits else {}
    MergeLog(target).save_files(merged)
    for path, file in merged.items():
        journal.write(Path(target.root, path), file.text)
    os.remove(_file(repository))
    return [path for path, file in merged.items() if file.conflicts]


def worktree_of(repository: Repository, branch: str) -> Repository | None:
    line = repository.git("for-each-ref", "--count=1", "--format=%(worktreepath)", f"refs/heads/{branch}")
    folder = line.removesuffix("\n")
    if not folder:
        return None
    if not os.path.isdir(folder):
        raise MowMergeError(f"{folder}, the worktree of {branch}, is gone; run `git worktree prune`")
    worktree = Repository.around(folder)
    # Git names a bare repository as the worktree of the branch that its HEAD points to.
    return None if worktree.is_bare else worktree


def blocking_edits(repository: Repository, branch: str, policy: Policy) -> list[str]:
    """The uncommitted state files for which git and Worktrunk would refuse to move the branch to HEAD."""
    target = worktree_of(repository, branch)
    changed = changed_paths(target).keys() if target else set()
    return [
        path
        for path in _differing(repository, f"refs/heads/{branch}", "HEAD")
        if path in changed and is_state(policy, path)
    ]


def _in_the_way(target: Repository, old: str, new: str, policy: Policy) -> list[str]:
    changes = changed_paths(target)
    paths = sorted(changes.keys() & _differing(target, old, new))
    for path in paths:
        is_plain = (
            changes[path] in ("??", " M", " D", "M ", "A ", "D ") and not Path(target.root, path).is_symlink()
        )
        if not (is_plain and is_state(policy, path)):
            raise MowMergeError(f"{path} has uncommitted changes in {target.root}; commit or stash them")
    if any(changes[path][0] not in " ?" for path in paths) and _holds_another_branch(target):
        raise MowMergeError(
            f"a failed merge left its files in {target.root}; `mow-merge doctor` says what to do"
        )
    return paths


def _holds_another_branch(target: Repository) -> bool:
    """A `wt merge` that lost a race leaves its tree in the index. Kept as edits, it would undo the winner."""
    return target.ask("write-tree") in target.git("for-each-ref", "--format=%(tree)", "refs/heads").split()


def _clear_leftovers(target: Repository, record: _Record) -> None:
    """A fast-forward that broke off leaves files as one of its two commits has them. Those are no edits."""
    paths = changed_paths(target).keys() & _differing(target, record.old, record.new)
    present = {path: _read(target, path) for path in paths}
    known = [_texts(target, commit, present) for commit in (record.old, record.new)]
    _reset(target, [path for path, text in present.items() if any(text == one.get(path) for one in known)])


def _reset(target: Repository, paths: list[str]) -> None:
    if paths:
        target.git("reset", "--quiet", "HEAD", "--", *(f":(literal){path}" for path in paths))
        tracked = committed_texts(target, "HEAD", set(paths).__contains__)
        target.git("checkout-index", "--force", "--index", "-z", "--stdin", stdin="\0".join(tracked))
        for path in set(paths) - tracked.keys():
            journal.write(Path(target.root, path), None)


def _merged(versions: Three[Edits], policy: Policy) -> dict[str, MergedFile]:
    trees = versions.map(lambda tree: {path: text for path, text in tree.items() if text is not None})
    return merge_project(Three(*trees), History({}), policy, (), Style()).files


def _texts(target: Repository, commit: str, paths: Edits) -> Edits:
    texts = committed_texts(target, commit, paths.__contains__) if paths else {}
    return {path: checked_out(target, path, text) for path, text in texts.items()}


def _differing(repository: Repository, old: str, new: str) -> list[str]:
    return repository.records("diff-tree", "-r", "--name-only", "--no-renames", old, new)


def _read(target: Repository, path: str) -> str | None:
    return read_if_present(Path(target.root, path))


def _stored(repository: Repository) -> _Record | None:
    text = read_if_present(_file(repository))
    if text is None:
        return None
    try:
        record = _Record(**json.loads(text))
    except (ValueError, TypeError):
        record = None
    if record is None or record.version != VERSION or not os.path.isdir(record.worktree):
        raise MowMergeError(
            f"{_file(repository)} cannot be put back; copy out the edits that it holds, and delete it"
        )
    return record


def _file(repository: Repository) -> str:
    return os.path.join(repository.own_dir, "landing.json")
