"""A target in this repository. Its worktree may hold uncommitted state, and an orchestrator at work on it."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from functools import cache
from itertools import count
from pathlib import Path

from mow_merge.core.model.setting import Setting
from mow_merge.core.model.three import Three, or_empty
from mow_merge.core.policy.project_policy import is_state
from mow_merge.core.project.merge import absence
from mow_merge.core.project.tree import SUBMODULE
from mow_merge.core.uncommitted import merge_with_edits
from mow_merge.errors import MowMergeError
from mow_merge.files import read_if_present
from mow_merge.git.ask.branches import default_branch
from mow_merge.git.ask.checkouts import worktree_of
from mow_merge.git.ask.committed import committed_texts, is_regular, projects_around
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.differences import Entry, differences
from mow_merge.git.ask.index import index_entry
from mow_merge.git.ask.objects import stop_reading
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import GitError
from mow_merge.git.ask.worktree import changed_paths, checked_out, hidden_from_status
from mow_merge.git.land.misplaced import misplaced_edits
from mow_merge.git.land.rebasing import refuse_open_merge
from mow_merge.git.land.stops import Obstacle, stop_on
from mow_merge.git.store import journal
from mow_merge.git.store.checkout import CheckoutIncomplete
from mow_merge.git.store.merge_log import MergeLog

_MOST_ATTEMPTS = 6


class LocalTarget:
    def __init__(self, repository: Repository, name: str | None, tell: Callable[[str], object]) -> None:
        name = name or default_branch(repository)
        if name is None:
            raise MowMergeError("no default branch is known; name the target, as in `mow-merge land main`")
        if repository.ask("show-ref", "--verify", f"refs/heads/{name}") is None:
            raise MowMergeError(f"there is no local branch {name!r} to land on")
        self.name = self.shown = name
        self._repository, self._tell = repository, tell

    def tip(self) -> str:
        return self._repository.shared.object(f"refs/heads/{self.name}").id

    def worktree(self) -> Repository | None:
        return worktree_of(self._repository, self.name)

    def recover(self) -> None:
        """Finish what a killed landing left half done."""
        self._put_back_edits_set_aside()
        if worktree := self.worktree():
            with journal.turn(worktree):
                pass

    def advance(self, tip: str, head: str) -> bool:
        """Returns False if the target has moved."""
        for attempt in count(1):
            if self.tip() != tip:
                return self._repository.is_ancestor(head, self.tip())
            try:
                self._fast_forward(tip, head)
            except CheckoutIncomplete as error:
                if self.tip() == tip:
                    raise
                self._tell(str(error))  # The work has landed all the same.
                break
            except GitError as error:
                # Whoever works in the target holds git's locks now and then.
                if attempt == _MOST_ATTEMPTS:
                    raise MowMergeError(f"{self.name} could not be fast-forwarded: {error}") from None
                time.sleep(attempt / 10)
            else:
                break
        if self.tip() == tip != head:
            raise MowMergeError(f"git fast-forwarded another branch than {self.name}")
        return self._repository.is_ancestor(head, self.tip())

    def _fast_forward(self, tip: str, head: str) -> None:
        worktree = self.worktree()
        if worktree is None:
            stop_reading()
            self._repository.git(
                "fetch", "--quiet", "--no-write-fetch-head", ".", f"{head}:refs/heads/{self.name}"
            )
            return
        with journal.turn(worktree):
            refuse_open_merge(worktree)
            self._take(worktree, _step_forward(worktree, tip, head))

    def _take(self, worktree: Repository, step: journal.Step) -> None:
        for path in dict.fromkeys(journal.take(worktree, step).clashes):
            self._tell(f"{path} changed in the target's worktree meanwhile; run `mow-merge resolve` there")

    def _put_back_edits_set_aside(self) -> None:
        """An earlier release took the target's edits out for the fast-forward, and kept them in this file."""
        file = Path(self._repository.own_dir, "landing.json")
        if (text := read_if_present(file)) is None:
            return
        try:
            record = json.loads(text)
            worktree, edits = Repository.around(record["worktree"]), record["edits"]
            old = committed_texts(worktree, record["old"], edits.__contains__)
        except (ValueError, LookupError, TypeError, OSError, GitError):
            raise MowMergeError(
                f"{file} cannot be put back; copy out the edits that it holds, and delete it"
            ) from None
        before = {path: checked_out(worktree, path, old[path]) if path in old else None for path in edits}
        with journal.turn(worktree):
            self._take(worktree, journal.Step(edits, before))
        file.unlink()


def _step_forward(worktree: Repository, tip: str, head: str) -> journal.Step:
    """The step writes the state files that are on disk, with their edits merged in. Git writes the rest."""
    policy, changes = read_policy(worktree.root), differences(worktree, tip, head)
    state = {path for path in changes if is_state(policy, path)} - hidden_from_status(worktree)
    present = journal.present_texts(worktree, sorted(state))
    # A file that is still unchanged now was so when it was read.
    status = changed_paths(worktree)
    _refuse_other_changes(worktree, {path: status[path] for path in changes.keys() & status.keys()}, changes)
    edited = {path for path in status if is_state(policy, path)}
    added = {path for path in edited - changes.keys() if set(status[path]) & {"?", "A"}}
    stop_on(Obstacle.TARGET_EDITS, misplaced_edits(worktree, edited, added, tip, head))
    files, modes, entries, clashes = dict[str, str | None](), {}, [], dict[str, str]()
    for path, (old, new) in changes.items():
        is_edited = path in status or (old is None and present.get(path) is not None)
        is_rewritten = None not in (old, new, present.get(path))
        if path not in present or not _is_file(worktree, path, old, new) or not (is_edited or is_rewritten):
            continue
        files[path] = _text(worktree, path, new)
        if is_edited:
            versions = Three(_text(worktree, path, old), present[path], files[path])
            files[path], clash = _with_edits(worktree, path, versions, head)
            clashes |= {path: clash} if clash else {}
        if old and new and old.mode != new.mode:
            modes[path] = new.mode
        entries.append(f"{new.mode} {new.id} 0\t{path}" if new else index_entry(worktree, path, None))
    stop_on(Obstacle.TARGET_EDITS, clashes)
    return journal.Step(files, {path: present[path] for path in files}, modes, entries, forward=head)


def _with_edits(
    worktree: Repository, path: str, versions: Three[str | None], head: str
) -> tuple[str | None, str | None]:
    """The merged text, and the reason if the edits clash with the branch."""
    if side := versions.prevailing():
        return versions.of(side), None
    if conflict := absence(versions):
        return None, conflict.reason
    texts = or_empty(versions)
    policy = read_policy(worktree.root)
    projects = cache(lambda: projects_around(worktree, Three("HEAD", "HEAD", head), policy, path))
    merged = merge_with_edits(texts, path, policy, Setting(projects=projects))
    if merged.conflicts:
        return None, merged.conflicts[0].reason
    MergeLog(worktree).save_if_notable(path, texts, merged.decisions, [])
    return merged.text, None


def _refuse_other_changes(
    worktree: Repository, status: dict[str, str], changes: dict[str, tuple[Entry | None, Entry | None]]
) -> None:
    policy = read_policy(worktree.root)
    for path in sorted(status):
        # Git leaves a submodule's checkout alone, so one that is behind is in nobody's way.
        is_submodule = status[path] == " M" and any(one and one.mode == SUBMODULE for one in changes[path])
        if not (is_submodule or (is_state(policy, path) and _is_file(worktree, path, *changes[path]))):
            raise MowMergeError(f"{path} has uncommitted changes in {worktree.root}; commit or stash them")
    if any(letters[0] not in " ?" for letters in status.values()) and _holds_another_branch(worktree):
        raise MowMergeError(
            f"a failed merge left its files in {worktree.root}; `mow-merge doctor` says what to do"
        )


def _holds_another_branch(worktree: Repository) -> bool:
    """Whether the index is a branch's tree, left by a failed `wt merge`. Keeping it would undo work."""
    return (
        worktree.ask("write-tree") in worktree.git("for-each-ref", "--format=%(tree)", "refs/heads").split()
    )


def _is_file(worktree: Repository, path: str, *entries: Entry | None) -> bool:
    file = Path(worktree.root, path)
    return (
        file.resolve() == file and not file.is_dir() and all(is_regular(one.mode) for one in entries if one)
    )


def _text(worktree: Repository, path: str, entry: Entry | None) -> str | None:
    return worktree.git("cat-file", "--filters", f"--path={path}", entry.id) if entry else None
