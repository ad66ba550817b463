"""Edits that reach a file while it is being replaced. These are by line, since they must be quick."""

from __future__ import annotations

from mow_merge.core.model.three import Side, Three
from mow_merge.core.text.markers import split_lines
from mow_merge.core.text.sequence import align


def with_insertions(texts: Three[str]) -> str | None:
    """If one side only inserted lines, the other side with those lines beneath the same neighbours."""
    if not all(text.endswith("\n") for text in texts):
        return None
    versions = texts.map(split_lines)
    places = versions.map(lambda lines: dict(align(versions.base, lines)))
    for side in (Side.THEIRS, Side.OURS):
        own, other = versions.of(side), versions.of(side.other)
        old, kept = {new: old for old, new in places.of(side).items()}, places.of(side.other)
        new_to_both = (set(own) & set(other)) - set(versions.base)
        if len(old) < len(versions.base) or any(map(str.strip, new_to_both)):
            continue
        merged, done = list[str](), 0
        for index, line in enumerate(own):
            if index not in old:
                merged.append(line)
            elif old[index] in kept:
                merged += other[done : kept[old[index]] + 1]
                done = kept[old[index]] + 1
        return "".join(merged + other[done:])
    return None


def is_nearer(text: str | None, to: str | None, than: str | None) -> bool:
    """Whether a text looks like an edit of one version rather than of another."""
    if None in (text, to, than):
        return (text is None) == (to is None) != (than is None)
    lines, near, far = (set((one or "").splitlines()) for one in (text, to, than))
    return len(lines ^ near) < len(lines ^ far)
