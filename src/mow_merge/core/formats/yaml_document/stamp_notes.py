"""Agents write what they did in a comment behind a stamp. The stamp may give way, but its note must not."""

from __future__ import annotations

from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.patterns import regex
from mow_merge.core.text.stamps import MONTH_FIRST, is_day_of, parse_stamp, year_first

# A line without an indent cannot be a part of another key's text. "PR #12" is no note.
_LINE = regex(r"""(?m)^([\w-]+): +('[^'\n]*'|"[^"\n]*"|\w.*?)([ \t]+#(?!\d).*|)$""")


def with_earlier_notes_below(texts: Three[str], policy: FilePolicy) -> Three[str]:
    """Where both sides renewed a stamp, the earlier one's comment moves below it, with its time."""
    names = {one[1] for one in _LINE.finditer(texts.ours)} if policy.rule.rule is Rule.THREE_WAY else set()
    for name in sorted(names):
        if name in policy.stamps and not policy.key_rule([name]):
            texts = _with_note_below(texts, name, policy)
    return texts


def _with_note_below(texts: Three[str], name: str, policy: FilePolicy) -> Three[str]:
    lines = texts.map(lambda text: next((one for one in _LINE.finditer(text) if one[1] == name), None))
    values, notes = lines.map(lambda one: one[2] if one else ""), lines.map(lambda one: one[3] if one else "")
    said = notes.map(lambda note: note.strip("# \t"))
    loser = _earlier(values.map(year_first) if MONTH_FIRST in policy.stamps else values)
    if not loser or said.ours == said.theirs or (values.base in values.sides and said.prevailing()):
        return texts
    # The later side may have kept that very note already, in a history of its own.
    is_kept = said.of(loser) in ("", said.base) or f" {said.of(loser)}\n" in texts.of(loser.other)
    # Without its time, an old note would pass for the latest news.
    label, time = name.replace("_", " "), values.of(loser).strip("\"'")
    below = f"\n# {label} before that, at {time}\n{notes.of(loser).strip()}"
    endings = Three("", *["" if is_kept else below] * 2)
    endings = endings._replace(**{loser.other: notes.of(loser.other) + endings.ours})
    versions = zip(texts, lines, endings, strict=True)
    return Three(
        *(text[: at.start(3)] + new + text[at.end() :] if at else text for text, at, new in versions)
    )


def _earlier(values: Three[str]) -> Side | None:
    """Of two equal stamps, theirs counts as the earlier, so that the notes stand in the usual order."""
    spans = values.map(parse_stamp)
    for side in Side:
        own, other = spans.of(side), spans.of(side.other)
        if own and other and (other.is_after(own) or is_day_of(values.of(side), values.of(side.other))):
            return side
    return Side.THEIRS if spans.ours and spans.ours == spans.theirs else None
