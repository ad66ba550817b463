"""What a caller wants done about a stop."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from mow_merge.core.model.three import Side
from mow_merge.core.questions.asking import Question
from mow_merge.core.questions.open_file import Answer, Part
from mow_merge.core.questions.settling import Remedy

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
