"""The opt-in `format = true`, through mdformat."""

from __future__ import annotations

import re
from collections import Counter

import mdformat

from mow_merge.core.text.patterns import regex

# To CommonMark, `- [Phase 4]: TBD` defines a link, and mdformat drops links that nothing uses.
_TAG = regex(r"(?m)^([ \t]*[-*+] +)\[([^\]\n]+)\]:")
_ESCAPED_TAG = regex(r"(?m)^([ \t]*[-*+] +)\\\[([^\]\n]+)\\\]:")


def formatted(text: str) -> str | None:
    """None if formatting would lose a word."""
    escaped = _TAG.sub(r"\1\\[\2\\]:", text)
    result = mdformat.text(escaped, options={"number": True}, extensions={"gfm", "frontmatter"})
    return None if _words(text) - _words(result) else _ESCAPED_TAG.sub(r"\1[\2]:", result)


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", re.sub(r"(?m)^[ \t]*\d+[.)] ", "", text).lower()))
