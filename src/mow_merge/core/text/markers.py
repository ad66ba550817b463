"""Conflicts as text: hunks, and git's markers around them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from mow_merge.core.model.three import Three
from mow_merge.core.text.patterns import regex
from mow_merge.core.text.saved_form import BOM
from mow_merge.core.text.sequence import align, chunks

Hunk = Three[str]
Piece = str | Hunk

MARKER = regex(r"^(?:<{7,}|>{7,})(?: |\r?$)", re.MULTILINE)

# As in git, a shorter stretch of common lines is not worth a new pair of markers.
_COMMON_LINES_TO_SPLIT = 4


class Style(NamedTuple):
    size: int = 7
    name: str = "merge"  # This is git's merge.conflictStyle: merge, diff3 or zdiff3.


def split_lines(text: str) -> list[str]:
    """Unlike str.splitlines, this breaks at line feeds only, as git does."""
    *lines, last = text.split("\n")
    return [f"{line}\n" for line in lines] + ([last] if last else [])


def dedent(text: str) -> str:
    """The text without the indent that its lines share, and without space at their ends."""
    lines = text.rstrip().split("\n")
    shared = min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)
    return "\n".join(line[shared:].rstrip() for line in lines)


def line_merge(texts: Three[str]) -> list[Piece]:
    merged: list[Piece] = []
    for chunk in chunks(Three[Sequence[str]](*map(split_lines, texts))):
        hunk = chunk.map("".join)
        merged.append(hunk.of(side) if (side := hunk.prevailing()) else hunk)
    return merged


def whole_lines(pieces: Iterable[Piece]) -> list[Piece]:
    """Widen each hunk to whole lines, and join hunks that then touch."""
    result: list[Piece] = []
    for piece in _joined(pieces):
        last = result[-1] if result else ""
        if isinstance(piece, str):
            if not isinstance(last, str) and not all(text.endswith("\n") or not text for text in last):
                rest, newline, piece = piece.partition("\n")
                result[-1] = _concatenated(last, Three(*[rest + newline] * 3))
            result += [piece] if piece else []
            continue
        if result and isinstance(last, str):
            cut = last.rfind("\n") + 1
            result[-1:] = [last[:cut]] if cut else []
            piece = _concatenated(Three(*[last[cut:]] * 3), piece)
        if result and not isinstance(result[-1], str):
            result[-1] = _concatenated(result[-1], piece)
        else:
            result.append(piece)
    return result


def _joined(pieces: Iterable[Piece]) -> Iterator[Piece]:
    text: list[str] = []
    for piece in pieces:
        if isinstance(piece, str):
            text.append(piece)
        else:
            yield from ("".join(text), piece)
            text = []
    yield "".join(text)


def _concatenated(first: Hunk, second: Hunk) -> Hunk:
    return Three(*(a + b for a, b in zip(first, second, strict=True)))


def narrowed(hunk: Hunk, *, split: bool) -> list[Piece]:
    """Take the lines that both sides share out of a hunk: at its ends and, if `split`, inside it."""
    ours, theirs = split_lines(hunk.ours), split_lines(hunk.theirs)
    runs: list[list[int]] = []
    for i, j in align(ours, theirs):
        if runs and (runs[-1][0] + runs[-1][2], runs[-1][1] + runs[-1][2]) == (i, j):
            runs[-1][2] += 1
        else:
            runs.append([i, j, 1])
    pieces: list[Piece] = []
    o = t = 0
    for i, j, length in [*runs, [len(ours), len(theirs), 0]]:
        at_an_end = (i, j) == (0, 0) or (i + length, j + length) == (len(ours), len(theirs))
        if at_an_end or (split and length >= _COMMON_LINES_TO_SPLIT):
            if (o, t) != (i, j):
                pieces.append(Three(hunk.base, "".join(ours[o:i]), "".join(theirs[t:j])))
            pieces.append("".join(ours[i : i + length]))
            o, t = i + length, j + length
    return pieces


def marked(pieces: Iterable[Piece], style: Style, *, split: bool = False) -> str:
    """The text with markers around each hunk. Hunks must be whole lines."""
    return joined_text(
        pieces,
        lambda hunk: joined_text(as_shown(hunk, style, split=split), lambda part: with_markers(part, style)),
    )


def as_shown(hunk: Hunk, style: Style, *, split: bool) -> list[Piece]:
    """The parts of a hunk that get markers, and the lines around them."""
    if hunk.ours == hunk.theirs:
        return [hunk]  # Narrowing would leave this conflict without markers.
    before, hunk, after = trimmed(hunk)
    parts = [hunk] if style.name == "diff3" else narrowed(hunk, split=split and style.name == "merge")
    return [before, *parts, after]


def trimmed(hunk: Hunk) -> tuple[str, Hunk, str]:
    """The lines that all three versions start with, the rest, and the lines that all end with."""

    def shared(versions: Iterable[Iterable[str]]) -> int:
        return sum(1 for _ in takewhile(lambda lines: len(set(lines)) == 1, zip(*versions, strict=False)))

    lines = hunk.map(split_lines)
    start = shared(lines)
    end = shared(reversed(version[start:]) for version in lines)
    middle = lines.map(lambda version: "".join(version[start : len(version) - end]))
    return "".join(lines.ours[:start]), middle, "".join(lines.ours[len(lines.ours) - end :])


def with_markers(hunk: Hunk, style: Style) -> str:
    base, ours, theirs = hunk.map(lambda text: text if text.endswith("\n") or not text else f"{text}\n")
    ancestor = f"{'|' * style.size} base\n{base}" if style.name in ("diff3", "zdiff3") else ""
    return f"{'<' * style.size} ours\n{ours}{ancestor}{'=' * style.size}\n{theirs}{'>' * style.size} theirs\n"


def joined_text(pieces: Iterable[Piece], pick: Callable[[Hunk], str]) -> str:
    return "".join(piece if isinstance(piece, str) else pick(piece) for piece in pieces)


class Marker(NamedTuple):
    line: int
    may_be_example: bool  # It is in a code block, as are all the others.


def first_marker(text: str) -> Marker | None:
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return None
    first, is_fenced = None, False
    for number, line in enumerate(split_lines(text.removeprefix(BOM)), 1):
        is_fenced ^= line.lstrip().startswith(("```", "~~~"))
        if MARKER.match(line):
            if not is_fenced:
                return Marker(number, False)
            first = first or Marker(number, True)
    return first


def unmarked(text: str) -> Three[str] | None:
    """The versions that a text's markers hold; None if it has none, or they do not pair up.

    Markers without a base part leave the base empty there.
    """
    bom, text = BOM * text.startswith(BOM), text.removeprefix(BOM)
    first = re.search(r"^(<{7,})(?: |\r?$)", text, re.MULTILINE)
    if not first:
        return None
    marker = re.compile(rf"([<|=>])\1{{{len(first[1]) - 1}}}(?: |\r?$)")
    allowed = {"": "<", "<": "|=", "|": "=", "=": ">"}
    versions = Three([bom], [bom], [bom])
    receivers = {"": list(versions), "<": [versions.ours], "|": [versions.base], "=": [versions.theirs]}
    state = ""
    for line in split_lines(text):
        found = marker.match(line)
        if found and found[1] in allowed[state]:
            state = found[1].replace(">", "")
        elif found and found[1] in "<>":
            return None
        else:
            for version in receivers[state]:
                version.append(line)
    return None if state else versions.map("".join)
