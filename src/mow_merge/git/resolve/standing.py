"""How a stop stands after a run: what was settled, and what somebody must still do."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from mow_merge.config import Policy
from mow_merge.core.model.report import Conflict, Decision
from mow_merge.core.model.three import Side
from mow_merge.core.project.merge import whole
from mow_merge.core.questions.asking import Question, questions_about
from mow_merge.core.questions.open_file import Answer, Part
from mow_merge.core.questions.settling import Remedy, Settled
from mow_merge.git.ask.repository import Repository
from mow_merge.git.resolve.scene import Scene


class Resolution(NamedTuple):
    path: str
    decisions: list[Decision]
    conflicts: list[Conflict]
    backup: str | None = None


class Loss(NamedTuple):
    path: str
    lacking: list[str]
    returned: list[str]


class Refusal(NamedTuple):
    path: str
    reason: str


class Standing(NamedTuple):
    files: Sequence[Resolution] = ()
    questions: Sequence[Question] = ()
    losses: Sequence[Loss] = ()
    refusals: Sequence[Refusal] = ()
    branches: Mapping[Side, str] = {}
    is_partial: bool = False  # The paths left out something that is still to be settled.

    @property
    def reasons(self) -> dict[str, str]:
        """Why each file that is not settled is not."""
        return {one.path: one.conflicts[0].reason for one in self.files if one.conflicts}


def conflicts_left(done: Settled) -> list[Conflict]:
    """There is one for each pair of markers in the file."""
    if done.refusal or done.shortfall:
        return [whole(done.refusal or "its resolution undoes lines that did not clash")]
    return conflicts_in(done.file.parts)


def conflicts_in(parts: list[Part]) -> list[Conflict]:
    return [Conflict(one.clash.where, one.clash.reason, *one.texts) for one in parts]


def questions_in(repository: Repository, policy: Policy, scene: Scene) -> list[Question]:
    def with_commits(question: Question) -> Question:
        paths = [f":(literal){part.clash.path}" for part in question.parts]
        for side, tip in zip(Side, scene.operation.commits.sides if scene.operation else (), strict=False):
            options = (
                "-1",
                "--no-show-signature",
                "--format=%ad %<(100,trunc)%s",
                "--date=format:%Y-%m-%d %H:%M",
            )
            if last := repository.ask("log", *options, tip, "--", *paths[:1]):
                question.facts[side]["last_commit"] = last.strip()
        return question

    return list(map(with_commits, questions_about(scene.files, scene.setting.projects(), policy)))


# It gets the open questions and the sides' names, and may answer any of them.
Chooser = Callable[[list[Question], Mapping[Side, str]], Mapping[Part, Answer]]


class Request(NamedTuple):
    choose: Chooser = lambda *_: {}
    remedy: Remedy = Remedy.STOP
    paths: Sequence[str] = ()  # Only these files and folders are settled, if any are given.
    dry_run: bool = False
    target: str | None = None  # This is what a landing calls ours.

    def covers(self, path: str) -> bool:
        return not self.paths or any(map(PurePath(path).is_relative_to, self.paths))
