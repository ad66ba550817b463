"""How much of a committed resolution's shortfall a later text of the file makes good."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.questions.comparison import Shortfall, shortfall, unnumbered_lines
from mow_merge.core.questions.open_file import OpenFile
from mow_merge.core.questions.record import Excerpts, lines_of
from mow_merge.core.text.saved_form import opened

# A field such as "Last activity: ..." has one value, which later work may replace.
_FIELD = re.compile(r"(?:\*\*)?[A-Za-z][\w ]*(?:\*\*)?:")


def is_made_good(file: OpenFile, later: str | None, policy: FilePolicy, logged: Sequence[str]) -> bool:
    short = shortfall(file, policy, logged)
    if not (short and still_amiss(short, file.text, later)):
        return True
    # Later work that looks like a lost line would pass for a rewording, so only numbers may differ.
    there = Excerpts(unnumbered_lines(opened(later or "")), is_data=True)
    lacking = (line for line in unnumbered_lines("\n".join(short.lacking)) if not _FIELD.match(line))
    if any(line not in there for line in lacking):
        return False
    return not shortfall(file._replace(text=later), policy, logged)


def still_amiss(short: Shortfall, resolution: str | None, later: str | None) -> Shortfall | None:
    """The lost lines that the later text has not gained, and the removed ones that it has not dropped."""
    old, new = (Counter(lines_of(opened(text or ""))) for text in (resolution, later))
    gained, dropped = new - old, old - new
    lacking = [line for line in short.lacking if not set(lines_of(line)) <= gained.keys()]
    returned = [line for line in short.returned if not set(lines_of(line)) <= dropped.keys()]
    return Shortfall(lacking, returned, short.restored) if lacking or returned else None
