"""Read the version that a heading or a link names, so that releases can be put in order."""

import re

from mow_merge.core.model.ids import Number, parse_number

_VERSION = r"(?<![\d.])(\d{1,9}(?:\.\d{1,9})+)(-\w[\w.]*|\.?(?:a|b|rc|dev|post)\d[\w.]*|)"
_RELEASE = (10**9, "")
# Other words sort by the alphabet, as "alpha", "beta" and "rc" should.
_STAGES = {"dev": (0, "-"), "post": (10**9, "post")}


def version_in(text: str) -> tuple[Number, Number] | None:
    """The first version in the text. A candidate such as `1.2.0-rc.1` sorts before its release."""
    found = re.search(_VERSION, text.lower())
    if not found:
        return None
    parts = re.findall(r"(\d{1,9})|([a-z]+)", found[2].partition("..")[0])
    stages = tuple(_STAGES.get(word, (int(digits or 0), word)) for digits, word in parts)
    return parse_number(found[1]), stages or (_RELEASE,)
