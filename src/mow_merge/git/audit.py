"""Replay past merges, and find what they dropped that HEAD still lacks."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import pygit2

from mow_merge.api import merge
from mow_merge.config import Policy, policy_for
from mow_merge.core.formats.markdown.inline import meaning
from mow_merge.core.model.three import Side
from mow_merge.core.project.losses import Contents, Loss, LossKind, dropped
from mow_merge.errors import Unmergeable
from mow_merge.git.history import FileMerge, History


class PastLoss(NamedTuple):
    commit: str
    date: str
    subject: str
    path: str
    where: str
    kind: LossKind
    side: Side
    text: str


class Audit:
    def __init__(self, root: str, policy: Policy) -> None:
        self._policy = policy
        self._history = History(root, policy.covers)
        self._current: dict[str, Contents] = {}
        self._reported: set[tuple[str, str]] = set()
        self.commits = self.conflicts = self.settled = 0
        self.merges: list[pygit2.Commit] = []
        self.losses: list[PastLoss] = []
        for commit in self._history.commits():
            self.commits += 1
            if commit.parent_ids[1:]:
                self.merges.append(commit)

    def replay(self, commit: pygit2.Commit) -> None:
        replayed = self._history.replay(commit)
        if replayed is None:
            return
        for file in replayed.files:
            if file.had_conflict:
                self.conflicts += 1
                self.settled += merge(*file.versions, file.path, self._policy).is_clean
            with suppress(Unmergeable):  # nothing can be said of a version that does not parse
                place = replayed.id, replayed.date, replayed.subject, file.path
                self.losses += (PastLoss(*place, *loss) for loss in self._missing(file))

    def _missing(self, file: FileMerge) -> Iterator[Loss]:
        if file.path not in self._files_now:
            return  # archived or deleted since, so there is nowhere to paste anything
        policy = policy_for(self._policy, file.path)
        if file.path not in self._current:
            self._current[file.path] = Contents(self._files_now[file.path], file.path, policy)
        read = {text: Contents(text, file.path, policy) for text in {*file.versions, file.committed}}
        later = [read[file.committed], self._current[file.path]]
        for node, loss in dropped(file.versions.map(read.__getitem__), later, file.path, policy):
            is_archived = (
                loss.kind is not LossKind.TICK and meaning(node.text).lstrip("-*+ ") in self._archives
            )
            if not is_archived and (file.path, loss.text) not in self._reported:
                self._reported.add((file.path, loss.text))
                yield loss

    @cached_property
    def _files_now(self) -> dict[str, str]:
        return dict(self._history.current_files())

    @cached_property
    def _archives(self) -> str:
        """Pruned entries move to these, and are not missing."""
        names = ("archive", "milestones")
        return meaning(
            " ".join(
                text for path, text in self._files_now.items() if any(name in path.lower() for name in names)
            )
        )
