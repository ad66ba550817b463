"""Names and paths, and the config's patterns for them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

_WORD = re.compile(r"[^\W_]+|[#*]")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without case, emoji and punctuation."""
    return " ".join(_WORD.findall(name.casefold().replace("*", " ")))


def name_matches(pattern: str, name: str) -> bool:
    if "*" not in pattern:
        return _squeezed(pattern) == _squeezed(name)
    return _glob(_plain_pattern(pattern), plain(name))


class Names:
    """A list of name patterns."""

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self.patterns = tuple(patterns)
        self._exact = {_squeezed(pattern) for pattern in self.patterns if "*" not in pattern}
        self._globs = [_plain_pattern(pattern) for pattern in self.patterns if "*" in pattern]

    def __contains__(self, name: str) -> bool:
        if not name:
            return False
        return _squeezed(name) in self._exact or any(_glob(glob, plain(name)) for glob in self._globs)


def path_matches(pattern: str, path: str) -> bool:
    """As in gitattributes, but for letter case: a pattern with no slash matches at any depth."""
    patterns, literal = _path_pattern(pattern)
    path = path.casefold()
    return literal in path and _segments_match(patterns, path.split("/"))


@cache
def _path_pattern(pattern: str) -> tuple[list[str], str]:
    """Its segments, and one without wildcards, by which most of a repository's paths are ruled out."""
    segments = (pattern.lstrip("/") if "/" in pattern else f"**/{pattern}").casefold().split("/")
    return segments, next((segment for segment in segments if set(segment).isdisjoint("*?[")), "")


def _segments_match(patterns: Sequence[str], segments: Sequence[str]) -> bool:
    if not patterns or not segments:
        return not patterns and not segments
    if patterns[0] == "**":
        rest = patterns[1:]
        return not rest or any(_segments_match(rest, segments[skip:]) for skip in range(len(segments)))
    return _segment_matches(patterns[0], segments[0]) and _segments_match(patterns[1:], segments[1:])


def _segment_matches(pattern: str, segment: str) -> bool:
    if "?" in pattern or "[" in pattern:
        from fnmatch import fnmatchcase

        return fnmatchcase(segment, pattern)
    return _glob(pattern, segment)


def _glob(pattern: str, text: str) -> bool:
    """Match `*` alone. fnmatch would compile a regular expression for each pattern, on every start."""
    first, *rest = pattern.split("*")
    if not rest or not text.startswith(first):
        return pattern == text
    position = len(first)
    for middle in rest[:-1]:
        position = text.find(middle, position)
        if position < 0:
            return False
        position += len(middle)
    return text.endswith(rest[-1], position)


def _squeezed(name: str) -> str:
    """So that `lastUpdate`, `last_update` and `Last update` are one name."""
    return plain(name).replace(" ", "")


@lru_cache(maxsize=256)
def _plain_pattern(pattern: str) -> str:
    return re.sub(r"[^\w*#]+", " ", pattern.casefold().replace("_", " ")).strip()
