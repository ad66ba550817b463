"""Write a plan to the worktree, after a merge that git finished without stopping."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from mow_merge.config import Policy
from mow_merge.core.model.report import Action
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.core.project.merge import MergedFile, is_across_files
from mow_merge.core.project.shifts import has_shifts
from mow_merge.core.project.tree import Changes
from mow_merge.core.text.markers import unmarked
from mow_merge.files import read_if_present
from mow_merge.git.ask.committed import states_of
from mow_merge.git.ask.merge_tree import OldGit
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import GitError
from mow_merge.git.ask.worktree import checked_out
from mow_merge.git.check.found_file import CannotApply, FoundFile, is_new
from mow_merge.git.merge.plan import Plan
from mow_merge.git.merge.resolutions import Logged
from mow_merge.git.store.journal import present_texts

_OLDER_BASE = "git merged it over an older base than the last version that both sides held"
_STALE = "it may have old numbers or an old place; only a person can fit that to the rest"
_STAND_IN = "{} stands for something that was removed; take it out, or renumber it"


class Amendment(NamedTuple):
    changes: dict[str, str | None]  # These hold together, so either all of them are made or none.
    before: dict[str, str | None]
    files: dict[str, MergedFile]
    undecided: dict[str, str]  # A person must see to each of these paths, for this reason.
    unasked: list[str]  # These undecided paths have a conflict that git did not stop on.

    def findings(self) -> Iterator[Finding]:
        """What the changes put right."""
        reasons = [
            (path, f"with a caveat: {one.reason}" if one.action is Action.WARNED else one.reason)
            for path, file in self.files.items()
            for one in file.decisions
            if self.changes and is_across_files(one)
        ]
        for path, reason in reasons or [(path, _OLDER_BASE) for path in self.changes]:
            yield Finding(path, Severity.WARNING, "project", reason)


def amendment(repository: Repository, policy: Policy, plan: Plan) -> Amendment | None:
    """What a finished merge or rebase still needs."""
    files = {path: plan.project.files[path] for path in plan.project.rearranged}
    if not files:
        return None
    try:
        found = dict(_as_found(repository, policy, plan))
    except (OldGit, GitError):
        # A file that one side added is as git left it, which takes no replay to know.
        added = present_texts(repository, (path for path in files if is_new(files[path])))
        found = {path: FoundFile(files[path], text, text, text) for path, text in added.items()}
    unasked = [path for path, one in found.items() if one.is_unanswered()]
    logged = Logged.after(repository, plan) if unasked else Logged([])
    unasked = [path for path in unasked if not logged.has_answer(path)]
    undecided = {path: _question(found[path]) for path in unasked}
    for stand_in in plan.project.stand_ins:
        if stand_in.is_in(read_if_present(os.path.join(repository.root, stand_in.path))):
            undecided[stand_in.path] = _STAND_IN.format(stand_in.number)
    before = {path: one.present for path, one in found.items()}
    try:
        changes = _changes(found, plan, policy)
    except CannotApply:
        # Change nothing. Warn of files with old numbers, unless somebody has renumbered them another way.
        changes = {}
        if not _has_other_numbers(before, found, policy):
            undecided = {path: _STALE for path in found if found[path].is_stale()} | undecided
    return Amendment(changes, before, {path: one.file for path, one in found.items()}, undecided, unasked)


def _question(found: FoundFile) -> str:
    """Word the conflict. A disputed file is not renumbered, so warn if its numbers may be old ones."""
    reason, is_due = (
        found.file.conflicts[0].reason,
        found.present and found.new and found.present != found.new,
    )
    return f"{reason}; its other numbers may be old ones too" if is_due else reason


def _changes(found: dict[str, FoundFile], plan: Plan, policy: Policy) -> dict[str, str | None]:
    texts = {path: one.amended(path, policy) for path, one in found.items()}
    has_stand_in = any(one.is_in(texts.get(one.path)) for one in plan.project.stand_ins)
    if has_stand_in or _has_other_numbers(texts, found, policy):
        raise CannotApply
    return {path: text for path, text in texts.items() if text != found[path].present}


def _has_other_numbers(texts: Changes, found: dict[str, FoundFile], policy: Policy) -> bool:
    """Whether somebody has numbered things in another way than the plan, as by making the other side yield.

    Each file is compared by itself, since a disputed folder may share its number with a listed item.
    """
    return any(
        has_shifts(Project({path: _without_markers(new)}, policy), Project({path: text}, policy))
        for path, text in texts.items()
        if text and (new := found[path].new) and text != new
    )


def _without_markers(text: str) -> str:
    return sides.ours if (sides := unmarked(text)) else text


def _as_found(repository: Repository, policy: Policy, plan: Plan) -> Iterator[tuple[str, FoundFile]]:
    stayed, removed, placed = _locate_moved_files(repository, plan)
    by_git = states_of(repository, policy).at(plan.by_git.tree).moved(stayed)
    files = {
        path: file
        for path, file in plan.files.items()
        if file.is_rearranged and (path in plan.project.files or path in placed)
    }
    # Among renumbered files that are much alike, git may have carried an edit into the wrong one.
    files |= {
        path: file
        for path, file in plan.project.files.items()
        if path not in plan.files
        and file.text
        and file.versions.prevailing()
        and by_git.texts.get(path, file.text) != file.text
    }
    for path, present in present_texts(repository, files).items():
        file = files[path]
        old, new = (
            text and checked_out(repository, path, text, mode)
            for text, mode in ((by_git.texts.get(path), by_git.mode(path)), (file.text, file.mode))
        )
        was_asked = path in plan.by_git.conflicted and path not in stayed and path not in placed
        if was_asked or not (old is None and present is None and path in removed):
            yield path, FoundFile(file, old, new, present, was_asked)


def _locate_moved_files(repository: Repository, plan: Plan) -> tuple[dict[str, str], set[str], set[str]]:
    """Of the files to be moved: those that stayed behind, are gone, or are where git's replay puts them."""
    stayed, removed, placed = {}, set(), set()
    for path, origin in plan.project.origins.items():
        # Git may put a new file in its folder's new place, but under its old name.
        places = [origin, posixpath.join(posixpath.dirname(path), posixpath.basename(origin))]
        place = next((one for one in places if one in plan.by_git.paths), None)
        present = [one for one in places if os.path.lexists(os.path.join(repository.root, one))]
        if place and not present:
            removed.add(path)
        elif place and place != origin and present == [origin]:
            stayed[place] = origin
        elif place and place not in (origin, path) and present == [place]:
            placed.add(place)
    return stayed, removed, placed
