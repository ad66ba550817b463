"""The losses that a hook saw go into a commit, and that nobody has restored or accepted since."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from mow_merge.config import Policy
from mow_merge.core.model.report import UNREVIEWED
from mow_merge.core.model.setting import Setting
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.project_policy import policy_for
from mow_merge.core.project.merge import merged_file
from mow_merge.core.project.moves import moves_in
from mow_merge.core.project.tree import PLAIN
from mow_merge.core.questions.comparison import is_made_good
from mow_merge.core.questions.open_file import OpenFile
from mow_merge.core.questions.record import Excerpts, lines_of, texts_for_each_side
from mow_merge.core.text.markers import Style
from mow_merge.git.ask.branches import current_branch
from mow_merge.git.ask.committed import states_of
from mow_merge.git.ask.merge_tree import replayed_merge
from mow_merge.git.ask.operation import Operation
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import as_stored, stored_state
from mow_merge.git.merge.plan import Plan
from mow_merge.git.merge.resolutions import Logged
from mow_merge.git.store.merge_log import LogEntry, MergeLog
from mow_merge.git.store.successors import authorship


class Source(NamedTuple):
    """Where a resolution comes from."""

    file: OpenFile  # This has the path and the text that the resolution had.
    plan: Plan | None  # This is its merge, if the commits still give that.
    commit: str | None = None  # This holds it. Without one, it is what the worktree has.


class OpenLoss(NamedTuple):
    file: OpenFile  # This has the path and the text as they are now.
    excused: list[str]  # These lines are no part of the loss, so later commits may change them.
    source: Source


def unreviewed(repository: Repository, policy: Policy, since: str | None) -> Iterator[OpenLoss]:
    """The newest first. A loss is over once any later commit has put it right."""
    log = MergeLog(repository)
    entries = log.of_this_worktree()
    for place, entry in enumerate(entries):
        losses = [one for one in entry.decisions if one.ground == UNREVIEWED]
        commit = _commit_of(repository, log, entry, since) if losses else None
        if commit is None:
            continue
        source = _source(
            repository, policy, entry, commit, Three(*(one or None for one in log.open(entry.id)[1]))
        )
        then = source.file._replace(rejected=Logged(entries).rejected(entry.path))
        path, later = _followed(repository, policy, entry.path, commit)
        now = then._replace(path=path, text=as_stored(repository, path))
        lost = Excerpts(text for one in losses for text in (one.lost, one.kept))
        lines = lines_of("\n".join((*filter(None, then.merged.versions), *texts_for_each_side(then))))
        excused = [line for line in lines if line not in lost]
        excused += (
            text for one in {entry.path, path} for text in Logged(entries[:place]).texts(one, now.text)
        )
        rules = policy_for(policy, entry.path)
        texts = (now.text, *repository.blobs(later).values())
        if not any(is_made_good(then, text, rules, excused) for text in texts):
            # The hook has logged what the rules decided.
            now = now._replace(merged=now.merged._replace(decisions=[]))
            yield OpenLoss(now, excused, source._replace(file=then))


def _commit_of(repository: Repository, log: MergeLog, entry: LogEntry, since: str | None) -> str | None:
    """Find the commit that holds a logged resolution. It may have failed, or been reset since."""
    if entry.resolution is None and entry not in log.made_on({entry.head}):
        return None  # After a reset, any later deletion of the file would pass for this one.
    # A side that was taken whole has the same blob in a commit of its own.
    incoming = entry.incoming and repository.commit_of(entry.incoming)
    older = [f"^{commit}" for commit in (entry.head, incoming, since) if commit]
    changes = _changes(repository, entry.path, "HEAD", *older)
    found = next((commit for commit, blob in changes if blob == entry.resolution), None)
    if found or not (incoming and entry.resolution):
        return found
    # A rebase that took the upstream's file whole has no commit that changes it.
    replayed = set(authorship(repository, incoming, f"^{entry.head}").values())
    copies = (one for one, stamp in authorship(repository, "HEAD", *older).items() if stamp in replayed)
    return next((one for one in copies if repository.blob_at(one, entry.path) == entry.resolution), None)


def _source(
    repository: Repository, policy: Policy, entry: LogEntry, commit: str, versions: Three[str | None]
) -> Source:
    plan = _plan_of(repository, policy, entry, commit, versions)
    merged = (
        plan.project.files[entry.path]
        if plan
        else merged_file(versions, PLAIN, entry.path, policy, Setting(), Style())
    )
    text = entry.resolution and repository.blob(entry.resolution)
    return Source(OpenFile.finished(entry.path, merged, text, policy), plan, commit)


def _followed(repository: Repository, policy: Policy, path: str, since: str) -> tuple[str, list[str]]:
    """The file's present path, and the blobs that later commits gave it."""
    states, blobs = states_of(repository, policy), list[str]()
    for commit, blob in _changes(repository, path, "--ancestry-path", f"{since}..HEAD"):
        if blob:
            blobs.append(blob)
        elif moved := moves_in(states.at(f"{commit}^").texts, states.at(commit).texts).get(path):
            path, later = _followed(repository, policy, moved, commit)
            return path, blobs + later
    return moves_in(states.at("HEAD").texts, stored_state(repository, policy).texts).get(path, path), blobs


def _changes(repository: Repository, path: str, *revisions: str) -> Iterator[tuple[str, str | None]]:
    """The commits that differ from a parent in this file, oldest first, each with its blob if it has one."""
    # Given the path, rev-list would leave out a merge that kept the file as one parent has it.
    commits = repository.ask("rev-list", "--reverse", "--topo-order", *revisions, "--")
    options = ("--stdin", "-m", "-r", "--no-renames", "--", f":(literal){path}")
    commit = ""
    for line in repository.git("diff-tree", *options, stdin=f"{commits}\n" if commits else "").splitlines():
        if line.startswith(":"):
            *_, blob, status = line.partition("\t")[0].split()
            yield commit, None if status == "D" else blob
        else:
            commit = line


def _plan_of(
    repository: Repository, policy: Policy, entry: LogEntry, commit: str, versions: Three[str | None]
) -> Plan | None:
    """Only the merge of the whole project knows which numbers and places the file's versions had before."""
    if not (entry.head and entry.incoming and repository.commit_of(entry.incoming)):
        return None
    operation = Operation.merge(repository, entry.head, entry.incoming, current_branch(repository))
    if not repository.is_ancestor(entry.incoming, commit):
        operation = operation._replace(own=Side.THEIRS)
    plan = Plan(repository, operation, policy, partial(replayed_merge, repository, *operation.commits.sides))
    file = plan.project.files.get(entry.path) if operation.commits.base else None
    return plan if file and file.versions == versions else None
