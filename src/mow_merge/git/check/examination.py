"""Check a worktree's state. A hook does so after most merges, so what only some need is imported late."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from mow_merge.config import Policy
from mow_merge.core.project.files import Finding, Severity
from mow_merge.core.project.tree import Texts, with_changes
from mow_merge.core.text.patterns import regex
from mow_merge.git.ask.branches import steps_of_head
from mow_merge.git.ask.merge_tree import replayed_merge
from mow_merge.git.ask.operation import Operation, finished, is_unbroken_rebase
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import setting
from mow_merge.git.ask.worktree import attribute, committed_state, ignored_state, state_texts
from mow_merge.git.check.inspection import finder
from mow_merge.git.merge.commits import is_refresh_commit
from mow_merge.git.merge.plan import Plan

if TYPE_CHECKING:
    from mow_merge.git.check.amendment import Amendment

_BY_GIT = regex(r"(?:merge|pull)\b[^:]*: Merge made by the '(?:ort|recursive)' strategy\.")
_INTERRUPTED = "an earlier run was interrupted while it changed the state files"


class Report(NamedTuple):
    path: str
    severity: Severity
    code: str
    message: str
    fixable: bool = False
    fixed: bool = False

    @classmethod
    def of(cls, finding: Finding, *, is_fixed: bool = False) -> Report:
        return cls(*finding[:4], bool(finding.repair), bool(finding.repair) and is_fixed)


def examine(repository: Repository, policy: Policy, since: str | None, *, of_head: bool) -> list[Report]:
    plan = finished_plan(repository, policy)
    due = None
    if plan and plan.project.rearranged:
        from mow_merge.git.check.amendment import amendment

        due = amendment(repository, policy, plan)
    texts = (state_at_head if of_head else state_texts)(repository, policy)
    reports = [*reports_of(due, is_fixed=False), *map(Report.of, finder(repository, policy, since)(texts))]
    if plan and _may_have_losses(repository, plan, is_hook=of_head):
        from mow_merge.git.check.losses import committed_losses

        reports += map(Report.of, committed_losses(repository, policy, plan, logs=of_head))
    is_pending = os.path.exists(repository.step_file)
    return reports + [Report(".", Severity.WARNING, "uncommitted", _INTERRUPTED, fixable=True)] * is_pending


def state_at_head(repository: Repository, policy: Policy) -> Texts:
    texts = committed_state(repository, policy)
    ignored = ignored_state(repository, policy, texts)
    return with_changes(texts, {path: text for path, text in ignored.items() if path not in texts})


def reports_of(due: Amendment | None, *, is_fixed: bool) -> Iterator[Report]:
    if due:
        yield from (Report(path, Severity.WARNING, "project", why) for path, why in due.undecided.items())
        yield from (Report(*one[:4], fixable=True, fixed=is_fixed) for one in due.findings())


def finished_plan(repository: Repository, policy: Policy, merged: Operation | None = None) -> Plan | None:
    """The plan for a merge or a rebase. Unless one is given, it is the one that made HEAD."""
    operation = merged or finished(repository)
    if operation is None or not operation.commits.base or is_refresh_commit(repository, "HEAD"):
        return None
    return Plan(repository, operation, policy, partial(replayed_merge, repository, *operation.commits.sides))


def _may_have_losses(repository: Repository, plan: Plan, *, is_hook: bool) -> bool:
    if not plan.project.contested or is_unbroken_rebase(repository, plan.operation):
        return False
    return not (is_hook and _is_the_drivers_work(repository, plan))


def _is_the_drivers_work(repository: Repository, plan: Plan) -> bool:
    """Whether git has just finished this merge with no stop, and gave the driver every file to be merged.

    Only a hook can tell, since the config and the attributes may be different later on.
    """
    if not _BY_GIT.fullmatch(steps_of_head(repository)[0]):
        return False
    # Where git merges by line, `-X ours` drops lines with no stop.
    routes = set(attribute(repository, "merge", plan.project.contested).values())
    return routes == {"mow"} and "mow-merge" in (setting("merge.mow.driver", repository.root) or "")
