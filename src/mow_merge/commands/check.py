"""`mow-merge check`, which is also what the hooks run."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import click

from mow_merge.checks import find_all
from mow_merge.checks.project import Finding, Project, Severity
from mow_merge.checks.syntax import syntax_findings
from mow_merge.commands.messages import counted
from mow_merge.commands.terminal import json_option, show, show_json
from mow_merge.core.config import Policy
from mow_merge.errors import MowMergeError
from mow_merge.files import write_atomically
from mow_merge.git.config_file import read_policy
from mow_merge.git.merge_log import LogEntry, MergeLog
from mow_merge.git.repository import Repository
from mow_merge.git.worktree import changed_paths, staged_texts, state_texts

_COMMIT_MESSAGE = "chore: repair derived state after a merge"
_HOOK_LINES = 5
_RECENT_MERGES = 200


class Report(NamedTuple):
    path: str
    severity: Severity
    code: str
    message: str
    fixable: bool
    fixed: bool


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
    merges = _latest_merges(repository) if after_merge else []
    findings = (
        _staged_findings(repository, policy)
        if staged
        else list(find_all(Project(state_texts(repository, policy), policy)))
    )
    repairs = {one.path: one.repair for one in findings if one.repair and (fix or commit)}
    commit_id, left_out = _repair(repository, repairs, commit) if repairs else (None, [])
    reports = [Report(*one[:4], bool(one.repair), bool(one.repair and repairs)) for one in findings]
    reports += [
        Report(
            path,
            Severity.WARNING,
            "uncommitted",
            "it has other changes, so its repair is not committed",
            False,
            False,
        )
        for path in left_out
    ]
    is_hook = staged or after_merge
    if wants_json:
        show_json(findings=reports, commit=commit_id)
    else:
        _show_overrides(merges)
        _show_reports(reports, commit_id, is_hook)
    return int(any(not one.fixed and (one.severity is Severity.DAMAGE or not is_hook) for one in reports))


def _staged_findings(repository: Repository, policy: Policy) -> list[Finding]:
    left_out = [path for path, status in changed_paths(repository).items() if status[1] != " "]
    return [
        *syntax_findings(Project(staged_texts(repository, policy), policy)),
        *(
            Finding(path, Severity.WARNING, "uncommitted", "its changes are being left out of this commit")
            for path in filter(policy.covers, left_out)
        ),
    ]


def _repair(repository: Repository, repairs: dict[str, str], commit: bool) -> tuple[str | None, list[str]]:
    """The commit, and the files that it leaves out since it would take other changes along."""
    changed = changed_paths(repository)
    tracked = set(repository.records("ls-files", "--", *repairs))
    for path, text in repairs.items():
        write_atomically(os.path.join(repository.root, path), text)
    if not commit:
        return None, []
    clean = [path for path in repairs if path in tracked and path not in changed]
    if clean:
        repository.git("commit", "--only", "--message", _COMMIT_MESSAGE, "--", *clean)
    return repository.commit_of("HEAD") if clean else None, [path for path in repairs if path not in clean]


def _latest_merges(repository: Repository) -> list[LogEntry]:
    """A merge ran on the commit that ORIG_HEAD names, and a rebase on the commits that came since."""
    since = (repository.ask("rev-list", "ORIG_HEAD..HEAD") or "").split()
    heads = {repository.commit_of("ORIG_HEAD"), *since}
    recent = islice(MergeLog(repository).entries(), _RECENT_MERGES)
    return [entry for entry in recent if entry.worktree == repository.root and entry.head in heads]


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
        label, style = (
            ("fixed", "green")
            if one.fixed
            else (one.severity, "red" if one.severity is Severity.DAMAGE else "yellow")
        )
        show((f"{label}: ", style), (one.path, "bold"), f": {one.message}", hang=2)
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
