"""`mow-merge check`, which is also what the hooks run."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import click

from mow_merge.commands.messages import counted
from mow_merge.commands.terminal import json_option, show, show_json
from mow_merge.config import Policy
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.core.project.syntax import syntax_findings
from mow_merge.errors import MowMergeError
from mow_merge.files import write_atomically
from mow_merge.git.config_file import read_policy
from mow_merge.git.merge_log import LogEntry, MergeLog
from mow_merge.git.repository import Repository
from mow_merge.git.worktree import changed_paths, commit_only, staged_texts, state_texts, unchanged
from mow_merge.profiles import find_all

_COMMIT_MESSAGE = "chore: repair derived state after a merge"
_HOOK_LINES = 5
_LEFT_OUT = "its changes are being left out of this commit"
_MIXED = "it has other changes, so its repair is not committed"
_STYLES = {"fixed": "green", Severity.WARNING: "yellow", Severity.DAMAGE: "red"}


class Report(NamedTuple):
    path: str
    severity: Severity
    code: str
    message: str
    fixable: bool = False
    fixed: bool = False


@click.command(short_help="Find what a file-by-file merge cannot see.")
@click.option("--fix", is_flag=True, help="Repair what can be derived: counts, and jit's index.")
@click.option("--commit", is_flag=True, help="Repair, and commit the repairs alone.")
@click.option("--staged", is_flag=True, help="For a commit hook: check only the staged files' syntax.")
@click.option("--after-merge", is_flag=True, help="For a merge hook: also sum up what was overridden.")
@json_option
def check(fix: bool, commit: bool, staged: bool, after_merge: bool, wants_json: bool) -> int:
    """Check the state files for damage, and for counts that disagree with the plans on disk.

    Exits 1 if a finding remains; with --staged or --after-merge, only if damage does.

    \b
    Examples:
      mow-merge check
      mow-merge check --fix --commit
    """
    if staged and (fix or commit):
        raise MowMergeError("--staged repairs nothing; leave out --fix and --commit")
    repository = Repository.worktree()
    policy = read_policy(repository.root)
    merges = MergeLog(repository).of_last_operation() if after_merge else []
    findings = _findings(repository, policy, staged)
    repairs = {one.path: one.repair for one in findings if one.repair and (fix or commit)}
    reports = [Report(*one[:4], bool(one.repair), bool(one.repair and repairs)) for one in findings]
    committed = unchanged(repository, list(repairs)) if commit else []
    for path, text in repairs.items():
        write_atomically(os.path.join(repository.root, path), text)
        if commit and path not in committed:
            reports.append(Report(path, Severity.WARNING, "uncommitted", _MIXED))
    commit_id = commit_only(repository, committed, _COMMIT_MESSAGE) if committed else None
    is_hook = staged or after_merge
    if wants_json:
        show_json(findings=reports, commit=commit_id)
    else:
        _show_overrides(merges)
        _show_reports(reports, commit_id, is_hook)
    return int(any(not one.fixed and (one.severity is Severity.DAMAGE or not is_hook) for one in reports))


def _findings(repository: Repository, policy: Policy, staged: bool) -> list[Finding]:
    if not staged:
        return list(find_all(Project(state_texts(repository, policy), policy)))
    unstaged = (path for path, status in changed_paths(repository).items() if status[1] != " ")
    return [
        *syntax_findings(Project(staged_texts(repository, policy), policy)),
        *(
            Finding(path, Severity.WARNING, "uncommitted", _LEFT_OUT)
            for path in unstaged
            if policy.covers(path)
        ),
    ]


def _show_overrides(merges: Sequence[LogEntry]) -> None:
    # A merge that was aborted and made again is in the log twice.
    latest = {
        (entry.path, one): entry.id for entry in reversed(merges) for one in entry.decisions if one.is_notable
    }
    for (path, decision), id_ in islice(latest.items(), _HOOK_LINES):
        what = f"{decision.winner} won" if decision.winner else decision.action
        show((f"{id_} ", "yellow"), (path, "bold"), f": {decision.where}: {what}: {decision.reason}", hang=2)
    if latest:
        more = f"And {len(latest) - _HOOK_LINES} more. " if len(latest) > _HOOK_LINES else ""
        show((f"{more}`mow-merge log` shows the values that lost.", "dim"))


def _show_reports(reports: Sequence[Report], commit_id: str | None, is_hook: bool) -> None:
    ordered = sorted(reports, key=lambda one: (one.severity is not Severity.DAMAGE, one.fixed))
    shown = ordered[:_HOOK_LINES] if is_hook else ordered
    for one in shown:
        label = "fixed" if one.fixed else one.severity
        show((f"{label}: ", _STYLES[label]), (one.path, "bold"), f": {one.message}", hang=2)
    if len(shown) < len(ordered):
        show((f"And {len(ordered) - len(shown)} more.", "dim"))
    if commit_id:
        show(f"Committed the repairs as {commit_id[:10]}.")
    if fixable := sum(one.fixable and not one.fixed for one in reports):
        show(f"`mow-merge check --fix` repairs {counted(fixable, 'finding')}.")
    if any(one.code == "markers" and one.severity is Severity.DAMAGE for one in reports):
        show("Edit the marked lines, or run `mow-merge resolve`.")
    if not reports and not is_hook:
        show("The state files are sound.")
