"""A rival file that cannot stay in its place is kept where no framework counts it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Action, Decision, Rule
from mow_merge.core.model.three import Side
from mow_merge.core.questions.asking import Question, sets_aside
from mow_merge.core.questions.open_file import Answer, OpenFile, Option, Part
from mow_merge.core.questions.settling import Settled, written
from mow_merge.core.text.patterns import regex

# A team shares these folders, and Windows can check out neither a long path nor a device's name.
_LONGEST_NAME = 40
_DEVICE = regex(r"(?i)con|prn|aux|nul|(?:com|lpt)[\d¹²³]")


class _Loser(NamedTuple):
    side: Side
    text: str
    leaves: bool = False  # It was in no clash itself, so nothing else takes it from its place.


def set_aside(
    questions: Sequence[Question],
    answers: Mapping[Part, Answer],
    files: Mapping[str, OpenFile],
    results: Mapping[str, Settled],
    texts_within: Callable[[str], Mapping[str, str]],
    branches: Mapping[Side, str],
) -> Iterator[tuple[str, Settled]]:
    """The files that these answers add and remove. `texts_within` gives the files at or below a path."""
    for path, loser in dict(_losers(questions, answers, files, texts_within)).items():
        places = _places(path, branches.get(loser.side, loser.side))
        place = next(one for one in places if texts_within(one).get(one) in (None, loser.text))
        reason = f"the version of {loser.side} is kept as {place}"
        note = Decision(WHOLE_FILE, Rule.MANUAL, Action.MOVED, reason, kept=loser.text)
        yield place, written(place, loser.text, [])
        done = results.get(path)
        if done and not loser.leaves:
            # The answer loses nothing, so its record must not say so.
            rest = [one._replace(lost="") if one.lost == loser.text else one for one in done.decisions]
            yield path, done._replace(decisions=[*rest, note])
        else:
            yield path, written(path, None, [note])


def _losers(
    questions: Sequence[Question],
    answers: Mapping[Part, Answer],
    files: Mapping[str, OpenFile],
    texts_within: Callable[[str], Mapping[str, str]],
) -> Iterator[tuple[str, _Loser]]:
    for question in questions:
        for part in question.parts:
            answer, clash = answers.get(part), part.clash
            is_aside = sets_aside(question.kind, question.parts)
            if not isinstance(answer, Option) or (answer is Option.BOTH and not is_aside):
                continue
            side, text = answer.side.other, _version(files[clash.path], answer.side.other)
            if clash.rival and text is None:
                yield from (
                    (path, _Loser(side, own, True)) for path, own in texts_within(clash.rival).items()
                )
            elif text is not None and (clash.rival or answer is Option.BOTH):
                yield clash.path, _Loser(side, text)


def _version(file: OpenFile, side: Side) -> str | None:
    """A side's text, with any edit that was made between its markers."""
    if not file.is_edited:
        return file.merged.versions.of(side)
    return file.answered(dict.fromkeys(file.parts, Option(side)))[0].text


def _places(path: str, branch: str) -> Iterator[str]:
    """For example, `.planning/set-aside/feature/phases/03-mail/03-01-SUMMARY.md.txt`."""
    top = re.match(r"(?:.*?/)??\.[^/]+/|[^/]+/|", path)
    assert top
    name = re.sub(r"[^\w-]+", "-", branch)[:_LONGEST_NAME].strip("-") or "other"
    name += "-branch" * bool(_DEVICE.fullmatch(name))
    for copy in count(1):
        yield f"{top[0]}set-aside/{name}{f'-{copy}' * (copy > 1)}/{path[top.end() :]}.txt"
