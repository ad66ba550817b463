"""What a line of Markdown is about: its label, and its meaning apart from layout."""

from __future__ import annotations

import re
import unicodedata

from mow_merge.core.text.markers import dedent
from mow_merge.core.text.patterns import regex

BULLET = regex(r"([ \t]*)([-*+]|\d{1,9}[.)])(?:[ \t]+|$)", re.MULTILINE)
BOX = regex(r"\[[ xX]\](?:[ \t]+|$)", re.MULTILINE)

# `Label: value`, `**Label:** value`, `**Label**: value` or `*Label: value*`, perhaps quoted.
_FIELD = regex(r"[ \t>]*([*_]{0,2})(\w[\w /().&'-]{0,47}?)[*_]{0,2}(?::(?:[*_]{1,2})?(?:\s+|$)|：\**\s*)")
# A link's definition, as in `[1.2.0]: https://example.com/v1.2.0`.
LINK = regex(r" {0,3}\[([^\[\]\n]+)\]: +((?:https?://|[./#<])\S+)[ \t]*$", re.MULTILINE)
_CODE = regex(r"(?s)(?<![`\\])(`++)(?:[^`]++|(?!\1(?!`))`++)++\1(?!`)")


def field(text: str) -> tuple[str, int] | None:
    """A field's label and the offset of its value."""
    found = _FIELD.match(text)
    if not found or found[2].isdigit() or (not found[1] and found[2].count(" ") > 4):
        return None
    return found[2].strip(), found.end()


def meaning(text: str) -> str:
    """The text without what formatters change. Within code, that is only the wrapping."""
    if "`" not in text:
        return _of_prose(text)
    spans = [_of_code(found[0]) for found in _CODE.finditer(text)]
    # No text with a NUL is ever merged, so one can stand in for each span.
    return re.sub("\0", lambda _: spans.pop(0) if spans else "", _of_prose(_CODE.sub("\0", text)))


def _of_code(span: str) -> str:
    first, _, rest = span.partition("\n")
    return f"{first}\n{dedent(rest)}" if span.startswith("```") and rest else re.sub(r" *\n[ \t]*", " ", span)


def _of_prose(text: str) -> str:
    """Spacing, wrapping, escapes, the kind of dash and the emphasis mark are layout."""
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
    if (is_aside(line) and not line[0].isspace()) or (LINK.match(line) and LINK.match(previous)):
        return True
    if previous.count("\n") > 1:
        return False
    is_sentence = previous.rstrip().endswith(".") and not (BULLET.match(previous) or field(previous))
    return is_aside(previous) or (is_sentence and line[0].isupper())
