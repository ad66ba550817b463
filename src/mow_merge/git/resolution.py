"""Merge a conflicted file again, from its index stages or else from its markers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from mow_merge.config import policy_for
from mow_merge.core.formats import format_for
from mow_merge.core.merge import merge_texts
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Action, Conflict, Decision, Rule
from mow_merge.core.model.three import Side
from mow_merge.core.outcome import refused
from mow_merge.core.text.markers import Hunk, Style, first_marker, unmarked
from mow_merge.errors import MowMergeError, Unmergeable
from mow_merge.files import read_if_present, write_atomically
from mow_merge.git.config_file import read_policy
from mow_merge.git.merge_log import MergeLog
from mow_merge.git.repository import Repository
from mow_merge.git.run import conflict_style
from mow_merge.git.versions import removal_conflict, unmerged
from mow_merge.git.worktree import attribute, back_up, checked_out, state_texts, tracked

_NO_BASE = "its markers hold no base, so an item that one side removed within them is back"


class Resolution(NamedTuple):
    path: str
    decisions: list[Decision]
    conflicts: list[Conflict]
    backup: str | None = None


class Resolver:
    def __init__(
        self, repository: Repository, choose: Callable[[str, Hunk], Side | None], *, dry_run: bool
    ) -> None:
        self._repository = repository
        self._choose = choose
        self._dry_run = dry_run
        self._policy = read_policy(repository.root)
        self._stages = unmerged(repository)

    def conflicted(self, wanted: Sequence[str]) -> list[str]:
        """The conflicted state files; of `wanted`, if given. A file named outright need be no state file."""
        marked = (
            path for path, text in state_texts(self._repository, self._policy).items() if _is_marked(text)
        )
        routed = attribute(self._repository, "merge", self._stages)
        found = {
            *marked,
            *(path for path in self._stages if self._policy.covers(path) or routed[path] == "mow"),
        }
        for path in wanted:
            if path in self._stages or (self._file(path).is_file() and _is_marked(self._text(path))):
                found.add(path)
            elif not self._file(path).exists():
                raise MowMergeError(f"{path}: no such file in this repository")
        return sorted(path for path in found if not wanted or any(map(Path(path).is_relative_to, wanted)))

    def resolve(self, path: str) -> Resolution:
        blobs, present = self._stages.get(path), self._text(path)
        if blobs and (conflict := removal_conflict(blobs)):
            return _left(path, f"{conflict.reason}; `git add` keeps it, `git rm` deletes it")
        texts = blobs.map(self._repository.blob) if blobs else unmarked(present)
        if texts is None:
            return _left(path, "its conflict markers do not pair up")
        policy = policy_for(self._policy, path)
        lacks_base = not blobs and "|||||||" not in present
        if lacks_base and not format_for(path, policy).has_sections:
            texts = texts._replace(base="")  # the lines outside the markers are seldom valid JSON
        try:
            outcome = merge_texts(texts, path, policy)
        except Unmergeable as error:
            # A killed driver leaves ours alone, which must not pass for the merge.
            if blobs and not self._dry_run and present == checked_out(self._repository, path, texts.ours):
                self._write(path, refused(texts, str(error)).marked(self._style(path)))
            return _left(
                path, f"{error}; edit it, or take one side whole with `git checkout --ours` or `--theirs`"
            )
        outcome = outcome.chosen(lambda hunk: self._choose(path, hunk))
        if lacks_base:
            outcome.decisions.append(Decision(WHOLE_FILE, Rule.THREE_WAY, Action.WARNED, _NO_BASE))
        if self._dry_run:
            return Resolution(path, outcome.decisions, outcome.conflicts)
        if outcome.is_notable:
            MergeLog(self._repository).save(path, texts, outcome.decisions, outcome.conflicts)
        backup = self._write(path, outcome.marked(self._style(path)))
        if not outcome.conflicts and tracked(self._repository, [path]):
            self._repository.git("update-index", "--", path)
        return Resolution(path, outcome.decisions, outcome.conflicts, backup)

    def _write(self, path: str, text: str) -> str | None:
        """Returns the backup of what was there."""
        text = checked_out(self._repository, path, text) if path in self._stages else text
        if text == self._text(path):
            return None
        backup = back_up(self._repository, path) if self._file(path).exists() else None
        self._file(path).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self._file(path), text)
        return backup

    def _style(self, path: str) -> Style:
        size = attribute(self._repository, "conflict-marker-size", [path])[path]
        return Style(int(size) if size.isdecimal() else Style().size, conflict_style())

    def _file(self, path: str) -> Path:
        return Path(self._repository.root, path)

    def _text(self, path: str) -> str:
        return read_if_present(self._file(path)) or ""


def _left(path: str, reason: str) -> Resolution:
    return Resolution(path, [], [Conflict(WHOLE_FILE, reason, "", "", "")])


def _is_marked(text: str) -> bool:
    found = first_marker(text)
    return found is not None and not found.may_be_example
