"""Write the repairs that the checks call for, and perhaps commit them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

from mow_merge.config import Policy
from mow_merge.core.merge import merge_file
from mow_merge.core.model.three import Three
from mow_merge.core.project.files import Severity, repaired
from mow_merge.core.project.tree import with_changes
from mow_merge.core.text.saved_form import opened
from mow_merge.errors import MowMergeError
from mow_merge.git.ask.index import unmerged
from mow_merge.git.ask.operation import Operation, side_names
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import changed_paths, state_texts, tracked
from mow_merge.git.check.amendment import amendment
from mow_merge.git.check.examination import Report, finished_plan, reports_of, state_at_head
from mow_merge.git.check.inspection import finder
from mow_merge.git.check.losses import committed_losses
from mow_merge.git.store import journal
from mow_merge.git.store.merge_log import MergeLog

COMMIT_MESSAGE = "chore: repair derived state after a merge"

_MIXED = "it has other changes, so its repair is not committed"


def repair(
    repository: Repository,
    policy: Policy,
    since: str | None,
    *,
    commits: bool,
    merged: Operation | None = None,
) -> tuple[list[Report], str | None]:
    """Returns the commit too. A repair that is committed follows the committed files alone.

    `merged` is the merge or rebase to go by, in case it is not the one that made HEAD.
    """
    if commits:
        _forget_concluded_merge(repository)
    if commits and (
        unmerged(repository) or any(map(repository.commit_of, ("MERGE_HEAD", "CHERRY_PICK_HEAD")))
    ):
        raise MowMergeError("git is in the middle of a merge; finish that before committing repairs")
    with journal.turn(repository):
        plan = finished_plan(repository, policy, merged)
        due = amendment(repository, policy, plan) if plan else None
        losses = list(committed_losses(repository, policy, plan, logs=True)) if plan else []
        amended = due.changes if due else {}
        texts = (state_at_head if commits else state_texts)(repository, policy)
        # The counts follow the files as they will be once they are amended.
        current = with_changes(texts, {path: text for path, text in amended.items() if policy.covers(path)})
        repairs, findings = repaired(current, finder(repository, policy, since, merged))
        before = journal.present_texts(repository, repairs) | (due.before if due else {})
        files = {**amended, **dict(_in_worktree(repairs, current, before | amended, policy))}
        committed = _committable(repository, files, before, repairs, amended) if commits else []
        modes = {path: due.files[path].mode for path in amended} if due else {}
        if plan and due and amended:
            MergeLog(repository, branches=side_names(repository, plan.operation)).save_files(due.files)
        step = journal.Step(files, before, modes, commit=committed, message=COMMIT_MESSAGE)
        commit = journal.take(repository, step).commit if files else None
    reports = [
        *reports_of(due, is_fixed=True),
        *(Report.of(one, is_fixed=one.path in files) for one in findings),
        *map(Report.of, losses),
    ]
    left = (path for path in files if commits and path not in committed)
    return [*reports, *(Report(path, Severity.WARNING, "uncommitted", _MIXED) for path in left)], commit


def _forget_concluded_merge(repository: Repository) -> None:
    """Git removes MERGE_HEAD only after the post-merge hook, and refuses a partial commit until then.

    `git merge --quit` would also move an autostash to the stash list, where git would not apply it.
    """
    merged = repository.commit_of("MERGE_HEAD")
    if merged and merged in repository.parents("HEAD"):
        os.remove(os.path.join(repository.worktree_dir, "MERGE_HEAD"))


def _in_worktree(
    repairs: Mapping[str, str], checked: Mapping[str, str], on_disk: Mapping[str, str | None], policy: Policy
) -> Iterator[tuple[str, str]]:
    """Each repair, beside any uncommitted edit. A file that is not checked out is not brought back."""
    for path, text in repairs.items():
        if (present := on_disk[path]) == checked[path]:
            yield path, text
        elif present is not None:
            both = merge_file(Three(checked[path], present, text), path, policy)
            yield from [(path, both.text)] * both.is_clean


def _committable(
    repository: Repository,
    files: Mapping[str, str | None],
    before: Mapping[str, str | None],
    repairs: Mapping[str, str],
    amended: Mapping[str, str | None],
) -> list[str]:
    changed, known = changed_paths(repository), set(tracked(repository, list(files)))

    def is_repair_alone(path: str) -> bool:
        if path not in changed:
            return path in known or before[path] is None
        return path in known and path not in amended and opened(before[path] or "") == opened(repairs[path])

    paths = list(filter(is_repair_alone, files))
    # Half of a renumbering must not be committed.
    return paths if amended.keys() <= set(paths) else []
