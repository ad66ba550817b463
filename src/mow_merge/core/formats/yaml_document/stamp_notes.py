"""Agents write what they did in a comment behind a stamp. The stamp may give way, but its note must not."""

from __future__ import annotations

import re

from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.stamps import MONTH_FIRST, is_day_of, parse_stamp, year_first

# A line without an indent cannot be a part of another key's text.
_LINE = re.compile(r"""(?m)^(?P<name>[\w-]+): +(?P<value>'[^'\n]*'|"[^"\n]*"|\w.*?)(?P<note>[ \t]+#.*)?$""")


def with_earlier_notes_below(texts: Three[str], policy: FilePolicy) -> Three[str]:
    """Where both sides renewed a stamp, the earlier one's comment moves to a line of its own."""
    lines = texts.map(lambda text: {one["name"]: one for one in _LINE.finditer(text)})
    for name in lines.ours if policy.rule.rule is Rule.THREE_WAY else ():
        if name not in policy.stamps or name not in lines.theirs or policy.key_rule([name]):
            continue
        found = Three(lines.base.get(name), lines.ours[name], lines.theirs[name])
        values, notes = (found.map(lambda one: (one and one[part]) or "") for part in ("value", "note"))  # noqa: B023
        loser = _earlier(values.map(year_first) if MONTH_FIRST in policy.stamps else values)
        is_clash = values.base not in values.sides or not notes.map(str.strip).prevailing()
        if loser and is_clash and notes.ours.strip() != notes.theirs.strip():
            old, note = lines.of(loser)[name][0], notes.of(loser).strip()
            new = old.removesuffix(notes.of(loser)) + notes.of(loser.other)
            new += f"\n{note}" if note not in ("", notes.base.strip()) else ""
            texts = texts._replace(
                **{loser: f"\n{texts.of(loser)}".replace(f"\n{old}\n", f"\n{new}\n", 1)[1:]}
            )
    return texts


def _earlier(values: Three[str]) -> Side | None:
    """Of two equal stamps, theirs counts as the earlier, so that the notes stand in the usual order."""
    spans = values.map(parse_stamp)
    for side in Side:
        own, other = spans.of(side), spans.of(side.other)
        if own and other and (other.is_after(own) or is_day_of(values.of(side), values.of(side.other))):
            return side
    return Side.THEIRS if spans.ours and values.ours == values.theirs else None
