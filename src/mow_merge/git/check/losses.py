"""Warn of a resolution that lacks lines which did not clash, at its commit or afterwards."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from mow_merge.config import Policy
from mow_merge.core.model.address import shortened
from mow_merge.core.model.report import UNREVIEWED
from mow_merge.core.model.three import or_empty
from mow_merge.core.policy.project_policy import policy_for
from mow_merge.core.project.files import LOST, Finding, Severity
from mow_merge.core.project.tree import Changes
from mow_merge.core.questions.comparison import Shortfall, shortfall
from mow_merge.core.questions.open_file import OpenFile
from mow_merge.core.questions.record import hand_decisions
from mow_merge.core.questions.settling import loss_of
from mow_merge.core.text.markers import first_marker
from mow_merge.git.ask.merge_tree import stopped_merge
from mow_merge.git.ask.operation import Operation, side_names
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import indexed_texts
from mow_merge.git.merge.plan import Plan
from mow_merge.git.merge.resolutions import Logged, committed_by_hand, maybe_edited_paths, moved_texts
from mow_merge.git.store.merge_log import MergeLog

_MOST_QUOTED = 10
_LONGEST_QUOTE = 120


def staged_losses(repository: Repository, policy: Policy, operation: Operation) -> Iterator[Finding]:
    """Warn of lines that the staged resolution lost, and log it, since `resolve` may never be run."""
    plan = Plan(repository, operation, policy, partial(stopped_merge, repository))
    paths = maybe_edited_paths(repository, plan, ())
    staged, logged = indexed_texts(repository, set(paths)), Logged.at_stop(repository)
    # `check --fix` moves a file that git left in its old place.
    unmoved = {path for path in paths if plan.project.origins.get(path) in plan.by_git.paths} - staged.keys()
    texts = {path: staged.get(path) for path in paths if path not in unmoved}
    logged = logged._replace(excused=moved_texts(repository, plan))
    yield from _losses(repository, policy, plan, texts, logged, logs=True)


def committed_losses(repository: Repository, policy: Policy, plan: Plan, *, logs: bool) -> Iterator[Finding]:
    if texts := committed_by_hand(repository, plan):
        yield from _losses(repository, policy, plan, texts, Logged.after(repository, plan), logs=logs)


def _losses(
    repository: Repository, policy: Policy, plan: Plan, texts: Changes, logged: Logged, *, logs: bool
) -> Iterator[Finding]:
    for path, text in texts.items():
        if first_marker(text or ""):
            continue
        merged, known = plan.project.files[path], logged.texts(path, text)
        file = OpenFile.finished(path, merged, text, policy)._replace(rejected=logged.rejected(path))
        if short := shortfall(file, policy_for(policy, path), known):
            yield _finding(path, short)
        loss = [loss_of(short, "it was committed so", UNREVIEWED)] if short else []
        by_hand = (
            hand_decisions(file, [*known, *(part for one in loss for part in (one.kept, one.lost))])
            if logs
            else []
        )
        ruled = merged.decisions if (loss or by_hand) and not merged.is_rearranged else []
        new = [one for one in (*loss, *by_hand, *ruled) if one not in logged.of(path)]
        if logs and any(one.is_notable for one in new):
            head, incoming = map(repository.commit_of, plan.operation.commits.sides)
            log = MergeLog(repository, head, side_names(repository, plan.operation))
            blob = repository.store(text) if short and text is not None else None
            log.save(path, or_empty(merged.versions), new, [], blob, incoming if short else None)


def _finding(path: str, short: Shortfall) -> Finding:
    faults = (
        f"{what}: {_quoted(lines)}"
        for what, lines in (
            ("lacks lines that did not clash", short.lacking),
            ("has removed lines back", short.returned),
        )
        if lines
    )
    return Finding(path, Severity.WARNING, LOST, f"the merge's resolution {'; and it '.join(faults)}")


def _quoted(lines: list[str]) -> str:
    quotes = ", ".join(f'"{shortened(line, _LONGEST_QUOTE)}"' for line in lines[:_MOST_QUOTED])
    return f"{quotes} and {len(lines) - _MOST_QUOTED} more" if lines[_MOST_QUOTED:] else quotes
