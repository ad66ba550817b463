"""Merge a conflicted file again, from its index stages or else from its markers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mow_merge.core.answers import Answer, recalled, recorded
from mow_merge.core.formats import format_for
from mow_merge.core.merge import merge_texts
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Action, Conflict, Decision, Rule
from mow_merge.core.model.three import Side
from mow_merge.core.outcome import Outcome, refused
from mow_merge.core.policy.project_policy import is_state, policy_for
from mow_merge.core.project.merge import absence, is_across_files, with_dispute
from mow_merge.core.project.objections import objection
from mow_merge.core.text.markers import Hunk, Style, first_marker, trimmed, unmarked
from mow_merge.core.text.saved_form import opened
from mow_merge.errors import MowMergeError, Unmergeable
from mow_merge.files import read_if_present
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.index import Blobs, index_entry, unmerged
from mow_merge.git.ask.operation import stopped
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import conflict_style
from mow_merge.git.ask.worktree import attribute, checked_out, state_texts, tracked
from mow_merge.git.merge.circumstances import in_context
from mow_merge.git.resolve.rearrangement import Rearrangement
from mow_merge.git.store import journal
from mow_merge.git.store.merge_log import MergeLog
from mow_merge.git.store.rewriter import mode_of

_RECENT_MERGES = 200
_NO_BASE = "its markers hold no base, so an item that one side removed within them is back"


class Resolution(NamedTuple):
    path: str
    decisions: list[Decision]
    conflicts: list[Conflict]
    backup: str | None = None


class Clash(NamedTuple):
    """One question for whoever settles a file."""

    path: str
    where: str
    reason: str
    hunk: Hunk
    number: int = 1
    total: int = 1  # This counts the clashes of the one file.
    earlier: Answer | None = None  # An earlier run took this answer, which stands unless another is given.
    objection: Callable[[Answer], str | None] = lambda _: None
    is_about_deletion: bool = False


class Resolver:
    def __init__(
        self, repository: Repository, choose: Callable[[Clash], Answer | None], *, dry_run: bool
    ) -> None:
        self._repository = repository
        self._choose = choose
        self._dry_run = dry_run
        self._policy = read_policy(repository.root)
        self._stages = unmerged(repository)

    def resolve_all(self, wanted: Sequence[str]) -> Iterator[Resolution]:
        """First what concerns several files, and then each file that is still in conflict."""
        rearrangement = Rearrangement(self._repository, self._policy)
        is_asked = not wanted or any(_is_within(path, wanted) for path in rearrangement.files)
        files = rearrangement.files if is_asked else {}
        known = [*files, *self._stages]
        for path in wanted:
            if not (self._file(path).exists() or any(_is_within(one, [path]) for one in known)):
                raise MowMergeError(f"{path}: no such file in this repository")
        backups = rearrangement.carry_out() if files and not self._dry_run else {}
        self._stages = unmerged(self._repository)
        for path, file in files.items():
            if self._dry_run or not file.conflicts:
                yield Resolution(path, file.decisions, file.conflicts, backups.get(path))
        for path in self._conflicted(wanted):
            if not (self._dry_run and path in files):
                done = self._resolve(path, rearrangement)
                notes = (
                    [one for one in files[path].decisions if is_across_files(one)] if path in files else []
                )
                yield done._replace(decisions=notes + done.decisions, backup=backups.get(path, done.backup))

    def _conflicted(self, wanted: Sequence[str]) -> list[str]:
        """The conflicted state files; of `wanted`, if given. A file named outright need be no state file."""
        marked = (
            path for path, text in state_texts(self._repository, self._policy).items() if _is_marked(text)
        )
        routed = attribute(self._repository, "merge", self._stages)
        found = {
            *marked,
            *(path for path in self._stages if is_state(self._policy, path) or routed[path] == "mow"),
        }
        for path in wanted:
            if path in self._stages or (self._file(path).is_file() and _is_marked(self._text(path))):
                found.add(path)
        return sorted(path for path in found if not wanted or _is_within(path, wanted))

    def _resolve(self, path: str, rearrangement: Rearrangement) -> Resolution:
        blobs, present = self._stages.get(path), self._text(path)
        if blobs and (conflict := absence(blobs)):
            return self._keep_or_delete(path, blobs, rearrangement.dispute_over(path) or conflict.reason)
        texts = blobs.map(self._repository.blob) if blobs else unmarked(present)
        if texts is None:
            return _left(path, "its conflict markers do not pair up")
        policy = policy_for(self._policy, path)
        lacks_base = not blobs and "|||||||" not in present
        if lacks_base and not format_for(path, policy).has_sections:
            texts = texts._replace(base="")  # The lines outside the markers are seldom valid JSON.
        operation = blobs and stopped(self._repository)
        texts, setting = in_context(self._repository, operation, path, texts, self._policy)
        try:
            outcome = merge_texts(texts, path, policy, setting)
        except Unmergeable as error:
            # A killed driver leaves ours alone, which must not pass for the merge.
            if blobs and not self._dry_run and present == checked_out(self._repository, path, texts.ours):
                self._write(path, refused(texts, str(error)).marked(self._style(path)))
            return _left(
                path, f"{error}; edit it, or take one side whole with `git checkout --ours` or `--theirs`"
            )
        if blobs and (dispute := rearrangement.dispute_over(path)):
            if not outcome.conflicts:
                # One side's whole file would drop the other's records that nobody disputes.
                return _left(path, f"{dispute}; all else in it is merged, so edit that and `git add` it")
            first, *others = outcome.conflicts
            first = first._replace(reason=with_dispute(first.reason, dispute))
            outcome = outcome._replace(conflicts=[first, *others])
        outcome = self._settled(path, outcome)
        if lacks_base:
            outcome.decisions.append(Decision(WHOLE_FILE, Rule.THREE_WAY, Action.WARNED, _NO_BASE))
        if self._dry_run:
            return Resolution(path, outcome.decisions, outcome.conflicts)
        if outcome.is_notable or any(one.rule is Rule.MANUAL for one in outcome.decisions):
            MergeLog(self._repository).save(path, texts, outcome.decisions, outcome.conflicts)
        backup = self._write(path, outcome.marked(self._style(path)))
        if not outcome.conflicts and tracked(self._repository, [path]):
            self._repository.git("update-index", "--", path)
        return Resolution(path, outcome.decisions, outcome.conflicts, backup)

    def _settled(self, path: str, outcome: Outcome) -> Outcome:
        hunks, decisions = outcome.hunks, self._earlier_decisions(path, outcome)
        for number, (index, piece) in enumerate(hunks.items(), 1):
            hunk, (where, reason, *_) = trimmed(piece)[1], outcome.conflict_at(index)
            earlier = recalled(hunk, decisions)
            objects = partial(objection, outcome.pieces, index, path=path, policy=self._policy)
            clash = Clash(path, where, reason, hunk, number, len(hunks), earlier, objects)
            answer = self._choose(clash) or earlier
            if answer and (problem := objects(answer)):
                outcome = outcome.with_remark(index, f"both cannot stand, since {problem}")
            elif answer:
                outcome = outcome.with_answer(index, answer)
        return outcome

    def _earlier_decisions(self, path: str, outcome: Outcome) -> list[Decision]:
        """Those of the last run, if its answers give just what the file now holds."""
        entries = islice(MergeLog(self._repository).entries(), _RECENT_MERGES if outcome.conflicts else 0)
        own = (one.decisions for one in entries if (one.worktree, one.path) == (self._repository.root, path))
        decisions = [one for one in next(own, []) if one.rule is Rule.MANUAL]
        if not decisions:
            return []
        replayed = outcome.chosen(lambda hunk: recalled(hunk, decisions))
        is_same = opened(replayed.marked(self._style(path))) == opened(self._text(path))
        return decisions if is_same else []

    def _keep_or_delete(self, path: str, blobs: Blobs, reason: str) -> Resolution:
        texts = blobs.map(self._repository.blob)
        side = self._choose(Clash(path, WHOLE_FILE, reason, texts, is_about_deletion=True))
        if not isinstance(side, Side):
            return _left(path, f"{reason}; --ours or --theirs takes that side's file, or its absence")
        decision = recorded(WHOLE_FILE, texts, side)
        if self._dry_run:
            return Resolution(path, [decision], [])
        MergeLog(self._repository).save(path, texts, [decision], [])
        repository, text = self._repository, texts.of(side) if blobs.of(side) else None
        files = {path: text and checked_out(repository, path, text)}
        entries = [index_entry(repository, path, text, mode_of(self._file(path)))]
        done = journal.take(
            repository, journal.Step(files, journal.present_texts(repository, files), entries=entries)
        )
        return Resolution(path, [decision], [], done.backups.get(path))

    def _write(self, path: str, text: str) -> str | None:
        """Returns the backup of what was there."""
        files = {path: checked_out(self._repository, path, text) if path in self._stages else text}
        before = journal.present_texts(self._repository, files)
        return journal.take(self._repository, journal.Step(files, before)).backups.get(path)

    def _style(self, path: str) -> Style:
        size = attribute(self._repository, "conflict-marker-size", [path])[path]
        return Style(int(size) if size.isdecimal() else Style().size, conflict_style())

    def _file(self, path: str) -> Path:
        return Path(self._repository.root, path)

    def _text(self, path: str) -> str:
        return read_if_present(self._file(path)) or ""


def _is_within(path: str, wanted: Sequence[str]) -> bool:
    return any(map(Path(path).is_relative_to, wanted))


def _left(path: str, reason: str) -> Resolution:
    return Resolution(path, [], [Conflict(WHOLE_FILE, reason, "", "", "")])


def _is_marked(text: str) -> bool:
    found = first_marker(text)
    return found is not None and not found.may_be_example
