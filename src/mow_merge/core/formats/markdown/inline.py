"""What a line of Markdown is about: its label, its id and its meaning apart from layout."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from mow_merge.core.likeness import words

BULLET = re.compile(r"([ \t]*)([-*+]|\d{1,9}[.)])(?:[ \t]+|$)", re.MULTILINE)
BOX = re.compile(r"\[[ xX]\](?:[ \t]+|$)", re.MULTILINE)

# `Label: value`, `**Label:** value`, `**Label**: value` or `*Label: value*`, perhaps quoted.
_FIELD = re.compile(
    r"[ \t>]*([*_]{0,2})(\w[\w /().&'-]{0,47}?)[*_]{0,2}(?::(?:[*_]{1,2})?(?:\s+|$)|：\**\s*)"
)
_ID = re.compile(
    r"[^\w\n]{0,12}_{0,2}(?:"
    r"(?i:phase) +(?P<phase>\d{1,6}(?:\.\d{1,6})*[a-zA-Z]?)(?:(?:-[\w-]{1,80})? +P(?P<nth>\d{1,6}))?"
    r"|(?i:plan +)?(?P<plan>\d{1,3}(?:\.\d{1,6})*[a-zA-Z]?-\d{1,3}[a-z]?)(?:-[\w-]*PLAN(?:\.md)?)?"
    r"|(?P<series>[A-Z][A-Z0-9]*(?:-[A-Z][A-Z0-9]*)*)-(?P<serial>\d{1,6}(?:\.\d{1,6})*[a-z]?)"
    r"|v(?P<version>\d{1,6}(?:\.\d{1,6})+)"
    r")(?![^\W_]|-\w|\.\d)[*_`\]]*(?P<separator> *(?:[:：(]|[-–—]+ |$))?"
)


class WorkId(NamedTuple):
    """`Phase 4`, `04-02`, `AUTH-01` or `v1.1`, at the start of a text."""

    series: str
    number: str  # without leading zeros
    rest: str
    is_separated: bool  # "Phase 4: Exports" names a phase; "Phase 4 added" only mentions one

    @property
    def key(self) -> str:
        return f"{self.series} {self.number}"

    @property
    def rank(self) -> tuple[str, tuple[int, ...]]:
        # Plan 4-2 sorts before plan 4.1-1.
        parts = self.number.replace("-", ".0.") if self.series == "plan" else self.number
        return self.series, tuple(int(number) for number in re.findall(r"\d+", parts))


def work_id(text: str) -> WorkId | None:
    found = _ID.match(text)
    if not found:
        return None
    if found["nth"]:
        series, number = "plan", f"{found['phase']}-{found['nth']}"
    elif found["series"]:
        series, number = found["series"].lower(), found["serial"]
    else:
        series = next(name for name in ("phase", "plan", "version") if found[name])
        number = found[series]
    return WorkId(series, without_zeros(number), text[found.end() :], found["separator"] is not None)


def without_zeros(number: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", number.lower())


def title_of(rest: str) -> str:
    """The name that follows an id, up to its description or status."""
    return " ".join(words(re.split(r"\*\*|__| [-–—(\[]|\n", rest.lstrip(" *_:"), maxsplit=1)[0]))


def field(text: str) -> tuple[str, int] | None:
    """A field's label and the offset of its value."""
    found = _FIELD.match(text)
    if not found or found[2].isdigit() or (not found[1] and found[2].count(" ") > 4):
        return None
    return found[2].strip(), found.end()


def meaning(text: str) -> str:
    """The text without what formatters change: spacing, wrapping, escapes, dashes, the emphasis mark."""
    if "\\" in text:
        text = re.sub(r"\\([^\w\s]|_)", r"\1", text)
    if "_" in text:
        text = re.sub(r"(?<!\w)__?(?=\S)|(?<=[^\s_])__?(?!\w)", lambda found: "*" * len(found[0]), text)
    if "--" in text or not text.isascii():
        text = re.sub(r"(?<!\S)(?:--|[–—])(?!\S)", "-", unicodedata.normalize("NFC", text))
    return " ".join(text.split())


def is_aside(text: str) -> bool:
    """Whether it is all in italics."""
    text = text.strip()
    return len(text) > 2 and text[0] == text[-1] and text[0] in "*_" and text[1] not in "*_ "


def starts_anew(previous: str, line: str) -> bool:
    """Whether a line is a statement of its own, though no blank line parts it from the text above."""
    if is_aside(line) and not line[0].isspace():
        return True
    if previous.count("\n") > 1:
        return False
    is_sentence = previous.rstrip().endswith(".") and not (BULLET.match(previous) or field(previous))
    return is_aside(previous) or (is_sentence and line[0].isupper())
