"""Write a plan to the worktree, after a merge that git finished without stopping."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from mow_merge.config import Policy
from mow_merge.core.merge import merge_file
from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Three
from mow_merge.core.project.merge import MergedFile, is_across_files
from mow_merge.core.project.renumbering import stripped_lines
from mow_merge.core.text.markers import unmarked
from mow_merge.files import read_if_present
from mow_merge.git.ask.committed import States
from mow_merge.git.ask.merge_tree import OldGit, replayed_merge
from mow_merge.git.ask.operation import Operation, finished
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import GitError
from mow_merge.git.ask.worktree import checked_out
from mow_merge.git.merge.commits import is_settled
from mow_merge.git.merge.plan import Plan
from mow_merge.git.store.journal import present_texts


class Amendment(NamedTuple):
    changes: dict[str, str | None]  # These hold together, so either all of them are made or none.
    before: dict[str, str | None]
    files: dict[str, MergedFile]
    undecided: dict[str, str]  # A person must see to each of these paths, for this reason.

    def reasons(self) -> Iterator[tuple[str, str, bool]]:
        """Each path, what is to be said of it, and whether the changes put that right."""
        yield from ((path, reason, False) for path, reason in self.undecided.items())
        steps = [
            (path, one.reason, one.action is not Action.WARNED)
            for path, file in self.files.items()
            for one in file.decisions
            if self.changes and is_across_files(one)
        ]
        default = "git merged it over an older base than the last version that both sides held"
        yield from steps
        if not any(is_change for _, _, is_change in steps):
            yield from ((path, default, True) for path in self.changes)


class _Found(NamedTuple):
    """A file as git's merge gives it, as the plan does, and as it is now."""

    file: MergedFile
    old: str | None
    new: str | None
    present: str | None
    was_asked: bool = False  # Git stopped on it.

    def is_unanswered(self) -> bool:
        is_untouched = self.present is not None and self.present in (self.old, self.new)
        return bool(self.file.conflicts) and is_untouched and not self.was_asked

    def is_stale(self) -> bool:
        """Whether it still has a line that the plan renumbers or moves away."""
        old, present, *planned = (
            set(stripped_lines(text or ""))
            for text in (self.old, self.present, self.new, *self.file.versions)
        )
        return bool((old & present).difference(*planned))

    def amended(self, path: str, policy: Policy) -> tuple[bool, str | None]:
        """Whether the plan fits what a person has made of the file, and its text if so."""
        file, old, new, present, was_asked = self
        answers = unmarked(new) if new and file.conflicts else None
        if present in (answers.sides if answers else [new]):
            return True, present
        if file.conflicts and _is_new(file) and present is None:
            return True, None
        if was_asked or answers or (file.conflicts and None in file.versions.sides and not _is_new(file)):
            return False, None
        if old == new or present == old:
            return True, present if old == new else new
        if old is None or new is None or present is None:
            return False, None
        both = merge_file(Three(old, present, new), path, policy)
        return both.is_clean, both.text


def amendment(repository: Repository, policy: Policy, merged: Operation | None = None) -> Amendment | None:
    """What a merge or rebase still needs. Unless one is given, it is the one that made HEAD."""
    operation = merged or finished(repository)
    if operation is None or not operation.commits.base or is_settled(repository, "HEAD"):
        return None
    plan = Plan(repository, operation, policy, partial(replayed_merge, repository, *operation.commits.sides))
    files = {path: file for path, file in plan.project.files.items() if file.is_rearranged}
    if not files:
        return None
    before = present_texts(repository, files)
    try:
        found = dict(_as_found(repository, policy, plan, before))
    except (OldGit, GitError):
        # A file that one side added is as git left it, which takes no replay to know.
        strays = (path for path, file in files.items() if _is_new(file) and before[path] is not None)
        found = {path: _Found(files[path], before[path], before[path], before[path]) for path in strays}
    undecided = {path: one.file.conflicts[0].reason for path, one in found.items() if one.is_unanswered()}
    for path, number in plan.project.stand_ins:
        if number in (read_if_present(os.path.join(repository.root, path)) or ""):
            undecided[path] = f"{number} stands for something that was removed; take it out, or renumber it"
    changes, hindrances = {}, []
    for path, one in found.items():
        is_possible, text = one.amended(path, policy)
        if not is_possible or any(
            number in (text or "") for at, number in plan.project.stand_ins if at == path
        ):
            hindrances.append(path)
        elif text != one.present:
            changes[path] = text
    if hindrances:
        # The rest must not contradict what a person decides, but neither may it keep its numbers unnoticed.
        reason = f"it has old numbers or an old place; correct it by hand, to agree with {hindrances[0]}"
        stale = (path for path, one in found.items() if one.is_stale() and not one.was_asked)
        changes, undecided = {}, dict.fromkeys(stale, reason) | undecided
    return Amendment(changes, before, {path: one.file for path, one in found.items()}, undecided)


def _as_found(
    repository: Repository, policy: Policy, plan: Plan, before: dict[str, str | None]
) -> Iterator[tuple[str, _Found]]:
    stayed, removed = _whereabouts(repository, plan)
    by_git = States(repository, policy).at(plan.by_git.tree).moved(stayed)
    for path, file in plan.files.items():
        if path in before:
            old, new = (
                text and checked_out(repository, path, text, mode)
                for text, mode in ((by_git.texts.get(path), by_git.mode(path)), (file.text, file.mode))
            )
            was_asked = path in plan.by_git.conflicted and path not in stayed
            if was_asked or not (old is None and before[path] is None and path in removed):
                yield path, _Found(file, old, new, before[path], was_asked)


def _is_new(file: MergedFile) -> bool:
    return file.versions.count(None) == 2


def _whereabouts(repository: Repository, plan: Plan) -> tuple[dict[str, str], set[str]]:
    """The files to be moved that stayed behind, though git's replay moves them, and those that are gone."""
    stayed, removed = {}, set()
    for path, origin in plan.project.origins.items():
        # Git may put a new file in its folder's new place, but under its old name.
        places = [origin, posixpath.join(posixpath.dirname(path), posixpath.basename(origin))]
        place = next((one for one in places if one in plan.by_git.paths), None)
        present = [one for one in places if os.path.lexists(os.path.join(repository.root, one))]
        if place and not present:
            removed.add(path)
        elif place and place != origin and present == [origin]:
            stayed[place] = origin
    return stayed, removed
