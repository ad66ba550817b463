"""Read the version that a heading or a link names, so that releases can be put in order."""

import re

from mow_merge.core.model.ids import Number, parse_number

_VERSION = (
    r"(?<![\d.])(\d{1,9}(?:\.\d{1,9})+)(?:[-.]?((?i:alpha|beta|rc|pre|dev|next|canary|[ab](?=\d))[\w.]*))?"
)
_LAST = 10**9


def version_in(text: str) -> tuple[Number, Number] | None:
    """The first version in the text. A candidate such as `1.2.0-rc.1` sorts before its release."""
    found = re.search(_VERSION, text)
    if not found:
        return None
    stages = re.findall(r"(\d{1,9})|([a-z]+)", (found[2] or "").lower())
    return parse_number(found[1]), tuple((int(digits or 0), word) for digits, word in stages) or (
        (_LAST, ""),
    )
