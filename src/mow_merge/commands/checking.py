"""What `mow-merge check` does. The hooks come straight here, since click is slow to import.

What only a repair needs is imported late, for the same reason.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext

from mow_merge.commands.messages import ACCEPT, RESTORE, counted, named
from mow_merge.commands.terminal import show, show_json, show_notes, verdict_of
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.choice import Ground
from mow_merge.core.model.report import UNREVIEWED, Decision, Rule
from mow_merge.core.policy.project_policy import reminders_for
from mow_merge.core.project.files import LOST, Severity
from mow_merge.core.summary import by_weight, routine_note
from mow_merge.errors import MowMergeError
from mow_merge.git.ask.branches import before_last_work, default_branch
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import remembering_answers
from mow_merge.git.ask.worktree import changed_since
from mow_merge.git.check.examination import Report, examine
from mow_merge.git.check.inspection import staged_findings
from mow_merge.git.store.merge_log import LogEntry, MergeLog

_HOOK_LINES = 5
_STYLES = {"fixed": "green", Severity.WARNING: "yellow", Severity.DAMAGE: "red"}


def run_check(
    *,
    fix: bool = False,
    commit: bool = False,
    staged: bool = False,
    after_merge: bool = False,
    since: str | None = None,
    wants_json: bool = False,
) -> int:
    if staged and (fix or commit or since):
        raise MowMergeError("--staged repairs nothing; leave out --fix, --commit and --since")
    with nullcontext() if fix or commit else remembering_answers():
        repository = Repository.worktree()
        merges = MergeLog(repository).of_last_operation() if after_merge else []
        start = (
            _fork_point(repository, since) if since else before_last_work(repository) if after_merge else None
        )
        policy, commit_id = read_policy(repository.root), None
        if staged:
            reports = list(map(Report.of, staged_findings(repository, policy)))
        elif fix or commit:
            from mow_merge.git.check.repair import repair

            reports, commit_id = repair(repository, policy, start, commits=commit)
        else:
            reports = examine(repository, policy, start, of_head=after_merge)
    is_hook = staged or after_merge
    notes = reminders_for(policy, lambda: changed_since(repository, "ORIG_HEAD")) if after_merge else []
    if wants_json:
        show_json(findings=reports, commit=commit_id, **({"notes": notes} if after_merge else {}))
    else:
        show_overrides(merges)
        show_reports(reports, commit_id, is_hook)
        show_notes(notes)
        if after_merge and commit and (target := default_branch(repository)):
            _show_blocking_edits(repository, target)
    return int(any(not one.fixed and (one.severity is Severity.DAMAGE or not is_hook) for one in reports))


def _show_blocking_edits(repository: Repository, target: str) -> None:
    from mow_merge.git.ask.checkouts import blocking_edits

    for path in blocking_edits(repository, target):
        show((path, "bold"), f" has uncommitted changes on {target}; `mow-merge land` merges them.")


def _fork_point(repository: Repository, name: str) -> str:
    commit = repository.commit_of(name)
    if commit is None:
        raise MowMergeError(f"there is no branch or commit {name!r}")
    return repository.ask("merge-base", commit, "HEAD") or commit


def overrides(merges: Sequence[LogEntry]) -> tuple[list[tuple[LogEntry, Decision]], int]:
    """Return the notable decisions, weightiest first and without repeats, and a count of routine ones."""
    # A loss that a hook saw has a warning of its own while it lasts.
    latest = {
        (entry.path, one): (entry, one)
        for entry in reversed(merges)
        for one in entry.decisions
        if one.ground != UNREVIEWED
    }
    # An answer about a place takes the place of what a rule had decided there.
    answered = {
        (entry.head, entry.path, one.where): entry.id
        for entry, one in latest.values()
        if one.winner and one.where != WHOLE_FILE and (one.rule is Rule.MANUAL or one.ground == Ground.ANSWER)
    }
    standing = (
        (entry, one)
        for entry, one in latest.values()
        if one.rule is Rule.MANUAL or answered.get((entry.head, entry.path, one.where), entry.id) == entry.id
    )
    return by_weight(standing, lambda found: found[1])


def show_overrides(merges: Sequence[LogEntry]) -> None:
    weighty, routine = overrides(merges)
    for entry, decision in weighty[:_HOOK_LINES]:
        said = verdict_of(decision, entry.branches), named(decision.reason, entry.branches)
        show((f"{entry.id} ", "yellow"), (entry.path, "bold"), f": {decision.where}: ", *said, hang=2)
    if weighty or routine:
        more = f"And {len(weighty) - _HOOK_LINES} more. " if weighty[_HOOK_LINES:] else ""
        stamps = f"{routine_note(routine)}. " if routine else ""
        show((f"{more}{stamps}`mow-merge log` shows the values that lost.", "dim"))


def show_reports(reports: Sequence[Report], commit_id: str | None, is_hook: bool) -> None:
    ordered = sorted(
        reports, key=lambda one: (one.severity is not Severity.DAMAGE, one.code != LOST, one.fixed)
    )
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
    if any(one.code == LOST for one in reports):
        show(f"`{RESTORE}` puts those lines back. If you meant it, `{ACCEPT}` logs that.")
    if not reports and not is_hook:
        show("The state files are sound.")
