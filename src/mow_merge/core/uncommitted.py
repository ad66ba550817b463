"""Merge a change into a file with uncommitted edits. Those are ours, and no commit could bring them back."""

from __future__ import annotations

from collections.abc import Iterator

from mow_merge.core.merge import merge_file
from mow_merge.core.model.report import Action, Result
from mow_merge.core.model.setting import Setting
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.project_policy import ProjectPolicy
from mow_merge.core.text.likeness import ALIKE, text_likeness
from mow_merge.core.text.markers import split_lines
from mow_merge.core.text.patterns import regex
from mow_merge.core.text.sequence import align, chunks

# This finds the label of a field. That of a list's item may stand many times, so it is none.
_LABEL = regex(r"[ \t*_]*(\w[\w ]*)[*_]*:")


def merge_with_edits(
    texts: Three[str], path: str, policy: ProjectPolicy, setting: Setting | None = None
) -> Result:
    """An edited value may give way to a newer one, as in any merge, but an added line always stays."""
    merged = merge_file(texts, path, policy, setting)
    lines = split_lines(texts.ours)
    lost = (
        set(_lost_additions(texts, merged))
        if merged.is_clean and path.lower().endswith((".md", ".markdown"))
        else ()
    )
    if not lost:
        return merged
    rest = "".join(line for index, line in enumerate(lines) if index not in lost)
    again = merge_file(texts._replace(ours=rest), path, policy, setting)
    text = with_insertions(Three(rest, again.text, texts.ours)) if again.is_clean else None
    return merged if text is None else again._replace(text=text)


def _lost_additions(texts: Three[str], merged: Result) -> Iterator[int]:
    """The places of the lines that ours added and a rule overrode."""
    overridden = " ".join(
        " ".join(one.lost.split()) for one in merged.decisions if one.action is Action.OVERRODE
    )
    kept = {line.strip() for line in split_lines(merged.text)}
    labels = {_label(line) for line in kept} - {None}
    base, ours = split_lines(texts.base), split_lines(texts.ours)
    done = (-1, -1)
    for pair in [*align(base, ours), (len(base), len(ours))]:
        replaced, written = base[done[0] + 1 : pair[0]], range(done[1] + 1, pair[1])
        done = pair
        for index in written if len(written) > len(replaced) else ():
            line = ours[index].strip()
            is_rewording = _label(line) in labels or any(
                text_likeness(line, old) >= ALIKE for old in replaced
            )
            if (
                line not in kept
                and line
                and not is_rewording
                and " ".join(line.lstrip("-*+ ").split()) in overridden
            ):
                yield index


def _label(line: str) -> str | None:
    found = None if line.startswith("* ") else _LABEL.match(line)
    return found[1].lower() if found else None


def with_insertions(texts: Three[str]) -> str | None:
    """If one side only inserted lines, the other side with those lines among the same neighbours."""
    versions = texts.map(lambda text: split_lines(text if text.endswith("\n") else f"{text}\n"))
    new_to_both = (set(versions.ours) & set(versions.theirs)) - set(versions.base)
    inserters = (side for side in Side if len(align(versions.base, versions.of(side))) == len(versions.base))
    side = next(inserters, None)
    if side is None or any(map(str.strip, new_to_both)) or not all(texts):
        return None
    merged: list[str] = []
    for chunk in chunks(Three(*versions)):
        if prevailing := chunk.prevailing():
            merged += chunk.of(prevailing)
            continue
        # Two first entries of a list each bring the blank line above it.
        own = chunk.of(side)[not chunk.base and chunk.ours[0] == chunk.theirs[0] :]
        old = {index for _, index in align(chunk.base, own)}
        first = min(old, default=0)
        merged += [*own[:first], *chunk.of(side.other)]
        merged += (line for index, line in enumerate(own) if index >= first and index not in old)
    return "".join(merged)


def is_nearer(text: str | None, to: str | None, than: str | None) -> bool:
    """Whether a text looks like an edit of one version rather than of another."""
    if None in (text, to, than):
        return (text is None) == (to is None) != (than is None)
    lines, near, far = (set((one or "").splitlines()) for one in (text, to, than))
    return len(lines ^ near) < len(lines ^ far)
