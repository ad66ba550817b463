"""A landing that has stopped. `resolve` learns from it what to ask, and which command goes on."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from mow_merge.core.model.three import Side
from mow_merge.core.questions.asking import Question
from mow_merge.core.questions.open_file import Answer, Option, Part
from mow_merge.files import read_if_present, write_atomically
from mow_merge.git.ask.repository import Repository


class Handover(NamedTuple):
    branch: str
    target: str
    command: str  # This runs the landing again.
    onto: str
    tip: str
    has_undone_rebase: bool
    # A landing that undid its rebase has nowhere to write an answer, so each waits here by its clash's id.
    answers: Mapping[str, str] = {}

    @classmethod
    def read(cls, repository: Repository) -> Handover | None:
        try:
            return cls(**json.loads(read_if_present(file_of(repository)) or "null"))
        except (ValueError, TypeError):
            return None

    def write(self, repository: Repository) -> None:
        write_atomically(file_of(repository), json.dumps(self._asdict()))

    def choose(self, questions: list[Question], _branches: Mapping[Side, str]) -> dict[Part, Answer]:
        parts = (part for question in questions for part in question.parts)
        return {part: Option(self.answers[part.clash.id]) for part in parts if part.clash.id in self.answers}


def file_of(repository: Repository) -> Path:
    return Path(repository.worktree_dir, "mow-merge-handover.json")
