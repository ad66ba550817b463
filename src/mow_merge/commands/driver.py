"""What git calls. Start-up is most of its cost, so whatever only some merges need is imported late."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from mow_merge.commands.messages import counted, say
from mow_merge.core.merge import merge_texts, outcome_of, refuse_oversized
from mow_merge.core.model.report import Action, Decision
from mow_merge.core.model.setting import Setting
from mow_merge.core.model.three import Side, Three
from mow_merge.core.outcome import Outcome
from mow_merge.core.policy.project_policy import policy_for, reminders_for
from mow_merge.core.text.markers import Style
from mow_merge.errors import Unmergeable, explained
from mow_merge.files import read_text, write_atomically
from mow_merge.git.ask.caller import calling_git, is_simulation, may_be_hidden_simulation, merge_heads
from mow_merge.git.ask.config_file import current_root, read_policy
from mow_merge.git.ask.objects import stop_reading
from mow_merge.git.ask.run import REPLAY, conflict_style, remembering_answers

if TYPE_CHECKING:
    from mow_merge.config import Policy
    from mow_merge.git.ask.operation import Operation
    from mow_merge.git.ask.repository import Repository

    Running = tuple[Repository, Operation] | None

_MOST_LINES = 10


def drive(base: str, ours: str, theirs: str, marker_size: int, path: str) -> int:
    files = Three(base, ours, theirs)
    try:
        try:
            with remembering_answers():
                return _merge(files, marker_size, path)
        except Exception as error:  # whatever went wrong, ours must not be left alone and unmarked
            cause = explained(error)
        from mow_merge.git.ask.line_merge import leave_conflict

        leave_conflict(files, marker_size)
    except OSError as error:
        say(path, explained(error))
        return 2
    finally:
        stop_reading()
    say(path, f"{cause}; left as an ordinary conflict, for `mow-merge resolve`")
    return 1


def _merge(files: Three[str], marker_size: int, path: str) -> int:
    for name, file in zip(files._fields, files, strict=True):
        refuse_oversized(name, os.path.getsize(file))
    texts = files.map(read_text)
    # Where a rename meets a new file, git merges twice, and marks the first merge's conflicts more widely.
    if (
        any(f"{'<' * (marker_size + 1)} ours\n" in text.replace("\r", "") for text in texts.sides)
        and not texts.base
    ):
        raise Unmergeable("one side moved a file here that has conflicts of its own")
    running, policy = _running(), read_policy(current_root())
    texts, outcome = _outcome(texts, path, policy, running)
    text = outcome.marked(Style(marker_size, conflict_style()) if outcome.conflicts else Style())
    log_id = _record(outcome, texts, text, path, running) if outcome.is_notable else None
    _report(outcome, path, log_id)
    for reminder in reminders_for(policy, lambda: [path]):
        say(path, reminder)
    write_atomically(files.ours, text)
    return int(bool(outcome.conflicts))


def _running() -> Running:
    is_rebase = os.path.isdir(os.path.join(os.environ.get("GIT_DIR", ".git"), "rebase-merge"))
    if not (is_rebase or merge_heads() or calling_git().subcommand == "merge-tree"):
        return None
    from mow_merge.git.ask.operation import running
    from mow_merge.git.ask.repository import Repository

    repository = Repository.around()
    operation = running(repository)
    return operation and (repository, operation)


def _outcome(texts: Three[str], path: str, policy: Policy, running: Running) -> tuple[Three[str], Outcome]:
    """Returns the texts too, since history may show another base."""
    rules, setting = policy_for(policy, path), Setting()
    if running:
        from mow_merge.git.merge.circumstances import in_context, shared_copy

        texts, setting = in_context(*running, path, texts, policy)
    own, notes = texts, list[Decision]()
    if rules.own_numbers:
        from mow_merge.core.project.merge import renumbered_within_file

        own, notes = renumbered_within_file(texts, path, policy, setting.home)
    try:
        outcome = merge_texts(own, path, rules, setting)
    except Unmergeable:
        if rescued := _with_the_project(own, path, policy, setting):
            return texts, rescued
        raise
    if outcome.conflicts:
        outcome = _with_the_project(own, path, policy, setting) or outcome
    if running and outcome.conflicts and (copy := shared_copy(*running, path, texts)):
        return texts, merge_texts(Three(copy, copy, copy), path, rules)
    return texts, outcome._replace(decisions=notes + outcome.decisions)


def _with_the_project(texts: Three[str], path: str, policy: Policy, setting: Setting) -> Outcome | None:
    """GSD's merge-back aborts on any stop, so what `resolve` could do within this file is done here."""
    from mow_merge.core.project.merge import joined_within_file

    joined = joined_within_file(texts, path, policy, setting)
    outcome = joined and outcome_of(joined[0], path, policy_for(policy, path), setting)
    if not (joined and outcome) or outcome.conflicts:
        return None
    return outcome._replace(decisions=joined[1] + outcome.decisions)


def _record(outcome: Outcome, texts: Three[str], text: str, path: str, running: Running) -> str | None:
    from mow_merge.git.ask.operation import side_names
    from mow_merge.git.ask.repository import Repository
    from mow_merge.git.store.merge_log import MergeLog

    repository = Repository.find()
    if repository is None or REPLAY in os.environ:
        return None
    # Worktrunk deletes a branch whose simulated merge changes nothing.
    passes_for_no_op = text == texts.ours and any(map(_overrides_theirs, outcome.decisions))
    if is_simulation(repository.index_file):
        if passes_for_no_op:
            raise Unmergeable("this simulated merge would pass for a no-op, though it overrides theirs")
        return None
    if passes_for_no_op and may_be_hidden_simulation(repository.index_file):
        raise Unmergeable(
            "this merge may be simulated, and would pass for a no-op, though it overrides theirs"
        )
    try:
        branches = side_names(*running) if running else {}
        return MergeLog(repository, branches=branches).save(path, texts, outcome.decisions, outcome.conflicts)
    except OSError as error:
        raise Unmergeable(f"the merge log cannot be saved ({explained(error)})") from None


def _overrides_theirs(decision: Decision) -> bool:
    return decision.action is Action.OVERRODE and decision.winner is not Side.THEIRS


def _report(outcome: Outcome, path: str, log_id: str | None) -> None:
    lines = [f"conflict in {conflict.where}: {conflict.reason}" for conflict in outcome.conflicts]
    lines += [
        f"warning: {one.where}: {one.reason}" for one in outcome.decisions if one.action is Action.WARNED
    ]
    lines += [one.reason for one in outcome.decisions if one.action is Action.RENUMBERED]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"and {len(lines) - _MOST_LINES} more"]
    overridden = sum(decision.action is Action.OVERRODE for decision in outcome.decisions)
    if overridden and log_id:
        lines.append(f"{counted(overridden, 'value')} overridden; see `mow-merge log {log_id}`")
    if outcome.conflicts:
        lines.append("`mow-merge resolve` puts this as a question")
    for line in lines:
        say(path, line)
