"""A landing that has stopped. `resolve` learns from it what to ask, and which command goes on."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mow_merge.core.model.three import Side
from mow_merge.core.questions.asking import Question
from mow_merge.core.questions.grouping import Subject
from mow_merge.core.questions.open_file import Answer, Option, Part
from mow_merge.files import read_if_present, write_atomically
from mow_merge.git.ask.repository import Repository
from mow_merge.git.store.merge_log import MergeLog

VERSION = 1


class Handover(NamedTuple):
    branch: str
    target: str
    command: str  # This runs the landing again.
    onto: str
    tip: str
    has_undone_rebase: bool
    # A landing that undid its rebase has nowhere to write an answer, so each waits here by its clash's id.
    # An answer about the milestone holds for all the commits of the rebase.
    answers: Mapping[str, str] = {}
    attempt: str | None = None
    version: int = VERSION

    @classmethod
    def read(cls, repository: Repository) -> Handover | None:
        """Whoever aborts the rebase gives up the answers too."""
        try:
            found = cls(**json.loads(read_if_present(file_of(repository)) or "null"))
        except (ValueError, TypeError):
            return None
        if found.version != VERSION:
            return None
        return found if found.attempt == MergeLog(repository).attempt else found._replace(answers={})

    def write(self, repository: Repository) -> None:
        stored = self._replace(attempt=MergeLog(repository).attempt)
        write_atomically(file_of(repository), json.dumps(stored._asdict()))

    def with_answers(self, questions: Sequence[Question], chosen: Mapping[Part, Answer]) -> Handover:
        new = {
            key: option
            for question in questions
            for part in question.parts
            if isinstance(option := chosen.get(part), Option)
            for key in _keys(question, part)
        }
        return self._replace(answers={**self.answers, **new})

    def choose(self, questions: Sequence[Question], _branches: Mapping[Side, str]) -> dict[Part, Answer]:
        return {
            part: Option(self.answers[key])
            for question in questions
            for part in question.parts
            for key in _keys(question, part)
            if self.answers.get(key) in question.options
        }


def _keys(question: Question, part: Part) -> list[str]:
    return [*[Subject.MILESTONE] * (question.kind is Subject.MILESTONE), part.clash.id]


def file_of(repository: Repository) -> Path:
    return Path(repository.worktree_dir, "mow-merge-handover.json")
