"""`mow-merge check`, which is also what the hooks run."""

from __future__ import annotations

import re
from collections.abc import Sequence

import click

from mow_merge.commands.messages import counted
from mow_merge.commands.terminal import json_option, show, show_json
from mow_merge.core.model.report import Action, Decision, Rule
from mow_merge.core.project.files import Severity
from mow_merge.errors import MowMergeError
from mow_merge.git.ask.branches import before_last_work, default_branch
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.repository import Repository
from mow_merge.git.check.inspection import staged_findings
from mow_merge.git.check.repair import Report, examine, repair
from mow_merge.git.land.local_target import blocking_edits
from mow_merge.git.store.merge_log import LogEntry, MergeLog

_HOOK_LINES = 5
_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+(?:Z|[+-]\d\d:?\d\d)?)?|\d\d:\d\d(?::\d\d)?")
_BY_WEIGHT = (Action.RENUMBERED, Action.MOVED, Action.OVERRODE, Action.WARNED, Action.RECOUNTED)
_STYLES = {"fixed": "green", Severity.WARNING: "yellow", Severity.DAMAGE: "red"}


@click.command(short_help="Find what a file-by-file merge cannot see.")
@click.option("--fix", is_flag=True, help="Repair what can be derived: counts, statuses and jit's graph.")
@click.option("--commit", is_flag=True, help="Repair, and commit the repairs alone.")
@click.option("--staged", is_flag=True, help="For a commit hook: check only the staged files' syntax.")
@click.option(
    "--after-merge", is_flag=True, help="For a merge hook: check only what is new, and sum up overrides."
)
@click.option("--since", metavar="COMMIT", help="For CI: leave out what was already wrong at this commit.")
@json_option
def check(
    fix: bool, commit: bool, staged: bool, after_merge: bool, since: str | None, wants_json: bool
) -> int:
    """Check the state files for damage, and for counts that disagree with the plans on disk.

    Exits 1 if a finding remains; with --staged or --after-merge, only if new damage does.

    \b
    Examples:
      mow-merge check
      mow-merge check --fix --commit
      mow-merge check --since origin/main
    """
    if staged and (fix or commit or since):
        raise MowMergeError("--staged repairs nothing; leave out --fix, --commit and --since")
    repository = Repository.worktree()
    merges = MergeLog(repository).of_last_operation() if after_merge else []
    start = _fork_point(repository, since) if since else before_last_work(repository) if after_merge else None
    policy, commit_id = read_policy(repository.root), None
    if staged:
        reports = list(map(Report.of, staged_findings(repository, policy)))
    elif fix or commit:
        reports, commit_id = repair(repository, policy, start, commits=commit)
    else:
        reports = examine(repository, policy, start, of_head=after_merge)
    is_hook = staged or after_merge
    if wants_json:
        show_json(findings=reports, commit=commit_id)
    else:
        show_overrides(merges)
        show_reports(reports, commit_id, is_hook)
        target = default_branch(repository) if after_merge and commit else None
        for path in blocking_edits(repository, target) if target else ():
            show((path, "bold"), f" has uncommitted changes on {target}; `mow-merge land` merges them.")
    return int(any(not one.fixed and (one.severity is Severity.DAMAGE or not is_hook) for one in reports))


def _fork_point(repository: Repository, name: str) -> str:
    commit = repository.commit_of(name)
    if commit is None:
        raise MowMergeError(f"there is no branch or commit {name!r}")
    return repository.ask("merge-base", commit, "HEAD") or commit


def show_overrides(merges: Sequence[LogEntry]) -> None:
    # A merge that was aborted and made again is in the log twice.
    latest = {
        (entry.path, one): entry.id for entry in reversed(merges) for one in entry.decisions if one.is_notable
    }
    ordered = sorted(latest, key=lambda one: _rank(one[1]))
    shown = ([one for one in ordered if not _is_routine(one[1])] or ordered)[:_HOOK_LINES]
    for path, decision in shown:
        what = f"{decision.winner} won" if decision.winner else decision.action
        summary = f": {decision.where}: {what}: {decision.reason}"
        show((f"{latest[path, decision]} ", "yellow"), (path, "bold"), summary, hang=2)
    if latest:
        more = f"And {len(latest) - len(shown)} more. " if len(latest) > len(shown) else ""
        show((f"{more}`mow-merge log` shows the values that lost.", "dim"))


def _rank(decision: Decision) -> tuple[bool, int, bool, bool]:
    """Agents act on numbers, paths and the position, so changes to those come first."""
    is_position = "position" in decision.where.lower()
    is_snapshot = decision.rule is Rule.LAST_WRITE_WINS
    return _is_routine(decision), _BY_WEIGHT.index(decision.action), not is_position, not is_snapshot


def _is_routine(decision: Decision) -> bool:
    """Whether only a time was replaced, or the rule always keeps one side, as for a lock file."""
    is_stamp = bool(decision.lost) and _TIME.sub("", decision.kept) == _TIME.sub("", decision.lost)
    return decision.action is Action.OVERRODE and (is_stamp or decision.rule.keeps is not None)


def show_reports(reports: Sequence[Report], commit_id: str | None, is_hook: bool) -> None:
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
