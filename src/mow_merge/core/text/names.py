"""Names and paths, and the config's patterns for them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import cache, cached_property, lru_cache
from itertools import filterfalse

from mow_merge.core.text.patterns import regex

_WORD = regex(r"[^\W_]+|[#*]")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without case, emoji and punctuation."""
    return " ".join(_WORD.findall(name.casefold().replace("*", " ")))


@lru_cache(maxsize=4096)
def name_matches(pattern: str, name: str) -> bool:
    if "*" not in pattern:
        return _squeezed(pattern) == _squeezed(name)
    return _glob(_plain_pattern(pattern), plain(name))


class Names:
    """A list of name patterns."""

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self.patterns = tuple(patterns)

    def __contains__(self, name: str) -> bool:
        return bool(name and self.patterns) and _is_among(self, name)

    @cached_property
    def _exact(self) -> set[str]:
        return {_squeezed(pattern) for pattern in self.patterns if "*" not in pattern}

    @cached_property
    def _globs(self) -> list[str]:
        return [_plain_pattern(pattern) for pattern in self.patterns if "*" in pattern]


@lru_cache(maxsize=4096)  # The versions of a file have mostly the same names.
def _is_among(names: Names, name: str) -> bool:
    return _squeezed(name) in names._exact or any(_glob(glob, plain(name)) for glob in names._globs)


def path_matches(pattern: str, path: str) -> bool:
    """As in gitattributes, but for letter case: a pattern with no slash matches at any depth."""
    path = path.casefold()
    return _telling_literal(pattern) in path and bool(_path_pattern(pattern).fullmatch(path))


def matching(patterns: Iterable[str], paths: Collection[str]) -> list[str]:
    """The paths that match any of the patterns. This is many times as fast as asking about each."""
    seen, found = _answers(patterns := tuple(patterns))
    rest = {path: path.casefold() for path in filterfalse(seen.__contains__, paths)}
    seen.update(rest)
    for pattern in patterns if rest else ():
        literal = _telling_literal(pattern)
        for path in [path for path, folded in rest.items() if literal in folded]:
            if _path_pattern(pattern).fullmatch(rest[path]):
                found.add(path)
                del rest[path]
    return list(filter(found.__contains__, paths))


@cache
def _answers(patterns: tuple[str, ...]) -> tuple[set[str], set[str]]:
    """The paths that were tried, and those that matched. The versions of a project share nearly all."""
    return set(), set()


@cache
def _telling_literal(pattern: str) -> str:
    """Every match has this text in it, so most paths are ruled out before the pattern is compiled."""
    *others, last = re.split(r"[*?/]", pattern.casefold().partition("[")[0])
    # A file's name rules out more than its folder does, but a mere extension does not.
    return last if last[1:].count(".") else max((*others, last), key=len)


@cache
def _path_pattern(pattern: str) -> re.Pattern[str]:
    *folders, name = (pattern.lstrip("/") if "/" in pattern else f"**/{pattern}").casefold().split("/")
    start = "".join("(?:[^/]*+/)*?" if one == "**" else f"{_segment_pattern(one)}/" for one in folders)
    return re.compile(start + (".+" if name == "**" else _segment_pattern(name)), re.DOTALL)


def _segment_pattern(segment: str) -> str:
    def translated(token: str) -> str:
        if token == "?" or (token[0] == "[" and token[1:]):
            from fnmatch import translate

            return f"(?!/){translate(token)[:-2]}"  # The last two characters anchor the end.
        return re.escape(token)

    parts = [""]
    for token in re.findall(r"(?s)\[!?+\]?+[^\]]*\]|.", segment):
        parts[-1:] = [parts[-1], ""] if token == "*" else [parts[-1] + translated(token)]
    first, *rest = parts
    # The text between two stars is found once and never tried again, so that many stars stay fast.
    return (
        first + "".join(f"(?>[^/]*?{one})" for one in rest[:-1]) + "".join(f"[^/]*{one}" for one in rest[-1:])
    )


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
