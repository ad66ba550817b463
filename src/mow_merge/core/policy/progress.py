"""Tell a text's progress (counts, statuses and their dates) from its wording."""

from __future__ import annotations

import re
from functools import cache, cached_property

from mow_merge.core.policy.file_policy import FilePolicy, Groups
from mow_merge.core.text.likeness import words
from mow_merge.core.text.names import plain

# This is finished out of total, but not a part of a date or a path.
FRACTION = r"(?<![\w/.-])(\d{1,6}) ?/ ?(\d{1,6}|\?|TBD|tbd|N|n)(?![\w/])"
DATE = r"\d{4}-\d\d-\d\d(?:[Tt ]\d\d:\d\d[\d:.]*[Zz]?)?"

NEGATIONS = frozenset(("not", "cannot", "without", "no", "never", "partially", "partly", "almost", "nearly"))


class Progress:
    def __init__(self, status_order: Groups, count_units: tuple[str, ...]) -> None:
        self._ranks = {_spaced(status): rank for rank, group in enumerate(status_order) for status in group}
        self._last = len(status_order) - 1
        self._units = "|".join(map(re.escape, count_units)) or "(?!)"

    def rank(self, status: str) -> int | None:
        return self._ranks.get(_spaced(status))

    def rank_within(self, text: str) -> int | None:
        """The rank of the first status that the text names, unless it is hedged, as in "not done"."""
        found = self._statuses.search(text)
        if not found or NEGATIONS & set(words(text[: found.start()])[-2:]):
            return None
        return self.rank(found[0])

    def is_finished(self, text: str) -> bool:
        return self.rank_within(text) == self._last

    def wording(self, text: str) -> list[str]:
        """The words that are left without the progress, with their symbols and letter case."""
        text, statuses = self._statuses.subn(" ", self._counts.sub(" ", text))
        # Beside a status, a date says when it was reached. Elsewhere it may be a deadline.
        text = re.sub(DATE, " ", text) if statuses else text
        terms = (term.strip("()[],;:").rstrip(".") for term in re.sub(r"\*\*|\||\ufe0f", " ", text).split())
        return [term for term in terms if term.strip("-–—")]

    @cached_property
    def _counts(self) -> re.Pattern[str]:
        return re.compile(rf"{FRACTION}|(?:\b\d+ )?\b(?i:{self._units})\b|(?<!\d)\d+%")

    @cached_property
    def _statuses(self) -> re.Pattern[str]:
        choices = [
            rf"\b{'[ _-]'.join(map(re.escape, status.split()))}\b" if plain(status) else re.escape(status)
            for status in sorted(self._ranks, key=len, reverse=True)
        ]
        return re.compile("|".join(choices) or "(?!)", re.IGNORECASE)


def progress_of(policy: FilePolicy) -> Progress:
    return _shared(policy.status_order, policy.count_units)


def without_numbers(text: str) -> str:
    return re.sub(r"\d+(?:\.\d+)*", "0", " ".join(text.split()))


def is_figure(text: str) -> bool:
    """Whether it is a measurement, such as "4min" or "~2 tasks", or stands in for one."""
    return bool(re.fullmatch(r"[~<>≈*]*\d[\d.,/%:]* ?\S*(?: \d\S*)?|[-–—?]*", text))


_shared = cache(Progress)


def _spaced(status: str) -> str:
    return " ".join(status.casefold().replace("_", " ").replace("-", " ").split())
