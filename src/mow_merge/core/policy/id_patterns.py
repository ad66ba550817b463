"""Find the id that a text starts with, by the patterns of the profiles and the config."""

import re
from functools import cache, lru_cache
from itertools import count
from typing import NamedTuple

from mow_merge.core.model.ids import NUMBER, Id
from mow_merge.core.model.node import Node
from mow_merge.core.text.likeness import words

_BEFORE = r"[^\w\n]{0,12}_{0,2}"
_AFTER = r"(?![^\W_]|-\w|\.\d)[*_`\]]*(?P<separator> *(?:[:：(]|[-–—]+ |$))?"


class IdPattern(NamedTuple):
    """The pattern is a regular expression in which each `{n}` stands for a number.

    A group called `series` names the series in place of `name`, and one called `title` finds the title.
    """

    name: str
    pattern: str


class Mention(NamedTuple):
    id: Id
    rest: str
    title: str
    is_naming: bool  # "Sprint 4: Exports" names a sprint, whereas "Sprint 4 was long" only mentions one.


@lru_cache(maxsize=1024)  # The versions of a file share most of their lines.
def leading_id(text: str, series: tuple[IdPattern, ...]) -> Mention | None:
    if not re.search(r"\d", text[:60]):
        return None
    for one in series:
        if found := compiled(one.pattern).match(text):
            groups = found.groupdict()
            numbers = [number for name, number in groups.items() if name.startswith("n_") and number]
            id_ = Id.of((groups.get("series") or one.name).lower(), *numbers)
            rest, title = text[found.end() :], groups.get("title")
            return Mention(id_, rest, title_of(title or rest), bool(title) or found["separator"] is not None)
    return None


def subject_of(entry: Node) -> str:
    """What a numbered entry is about. Two rows of one day are not alike, so a date is passed over."""
    cells = entry.value.split("|")[1:] if entry.columns is not None else []
    return next((cell for cell in cells if re.search(r"[^\W\d]", cell)), entry.title)


def title_of(rest: str) -> str:
    """The name that follows an id, up to its description or status."""
    return " ".join(words(re.split(r"\*\*|__| [-–—(\[]|\n", rest.lstrip(" *_:"), maxsplit=1)[0]))


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Raises re.error."""
    groups = (f"(?P<n_{number}>{NUMBER})" for number in count())
    body = re.sub(r"\{n\}", lambda _: next(groups), pattern)
    return re.compile(f"{_BEFORE}(?i:{body}){_AFTER}")
