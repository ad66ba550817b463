"""After the last answer of a merge, bring the counts and the position up to the files that now stand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from mow_merge.config import Policy
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Action, Decision, Rule
from mow_merge.core.model.three import Side, Three
from mow_merge.core.project.files import repaired
from mow_merge.core.text.markers import split_lines
from mow_merge.core.text.sequence import chunks
from mow_merge.git.ask.operation import Operation
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.staging import stage
from mow_merge.git.ask.worktree import changed_paths, state_texts, tracked
from mow_merge.git.check.inspection import finder
from mow_merge.git.store import journal
from mow_merge.git.store.merge_log import MergeLog

_UNTRUE = ("position", "count")


def repair_after_answers(
    repository: Repository, policy: Policy, operation: Operation | None, branches: Mapping[Side, str]
) -> Iterable[tuple[str, list[Decision]]]:
    """A rebase's later commits may bring the files that the counts follow, so only its last is repaired."""
    if operation is None or operation.commits.theirs != operation.tips[1]:
        return []
    texts, changed = state_texts(repository, policy), changed_paths(repository)
    if any(
        policy.covers(path) and ("U" in status or status in ("AA", "DD")) for path, status in changed.items()
    ):
        return []
    repairs, findings = repaired(texts, finder(repository, policy, "HEAD", operation))
    # A file with edits that are not staged is no part of the merge's commit.
    staged = [path for path in tracked(repository, list(repairs)) if changed.get(path, "  ")[1] == " "]
    decisions = defaultdict(list)
    for path in staged:
        hunks = [
            one
            for one in chunks(
                Three[Sequence[str]](*map(split_lines, (texts[path], texts[path], repairs[path])))
            )
            if one.ours != one.theirs
        ]
        kept, lost = (
            "".join(line for hunk in hunks for line in hunk.of(side)) for side in (Side.THEIRS, Side.OURS)
        )
        reason = "it follows the files that the answers leave"
        decisions[path].append(
            Decision(WHOLE_FILE, Rule.THREE_WAY, Action.RECOUNTED, reason, None, kept, lost, "derived")
        )
    for one in findings:
        if one.code in _UNTRUE and not (one.repair and one.path in staged):
            decisions[one.path].append(Decision(WHOLE_FILE, Rule.THREE_WAY, Action.WARNED, one.message))
    for path, own in decisions.items():
        MergeLog(repository, branches=branches).save(path, Three(*[texts.get(path, "")] * 3), own, [])
    if staged:
        files = {path: repairs[path] for path in staged}
        journal.take(repository, journal.Step(files, {path: texts[path] for path in staged}))
        stage(repository, staged)
    return decisions.items()
