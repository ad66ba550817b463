"""Where in a text a series' ids can be meant. Addresses, other folders' paths and code are someone else's."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from mow_merge.core.text.patterns import regex

_WORD = r"""[^\s`'"()\[\]<>|,;*]+"""
_NOTHING = "(?!)"
_FENCE = regex(r"(?ms)^[ \t>]*(`{3,}|~{3,})([^\n`]*)\n(.*?)(?:^[ \t>]*\1|\Z)")
_PROSE_FILE = regex(r"(?i)\.(?:md|mdx|markdown|txt|json|jsonl|ndjson|ya?ml)\Z")
_NO_LANGUAGE = ("", "text", "txt", "plaintext", "md", "markdown", "mermaid")
_ADDRESS = regex(r"://|\w@\w|^www\.")
_BEFORE_PATH = regex(r"^(?:\w\w+[:=])?@?(?:\.\.?/)*")
_ABSOLUTE = regex(r"[/~${]|\w:/")
_VARIABLE = regex(r"^(?:\$\w+|\$?\{\w+\})/")
# A path may start with an id, as "03-mail/03-01-PLAN.md" does, or be a list such as "task-2/task-3".
_STARTS_WITH_ID = regex(r"(?:[A-Z]+-)?\d|([a-z]+-)[\d.]+/\1\d")
# A text that holds this character is binary, and is never renumbered.
_HIDDEN = "\0"


class Territory(NamedTuple):
    folders: tuple[str, ...] = ()  # The numbered files and folders lie in these.
    in_code: str = _NOTHING  # This finds what is a mention even in code, such as the framework's own command.
    in_drawing: str = _NOTHING  # This finds more in a fence that names no language.

    def rewritten(self, path: str, text: str, rewrite: Callable[[str], str], *, has_code: bool = True) -> str:
        """The text after a rewrite from which every number that is someone else's was hidden."""
        if _HIDDEN in text:
            return text  # Only a binary file, such as an image, has this character.
        hidden: list[str] = []

        def hide(is_code: bool, found: re.Match[str]) -> str:
            word = found[0].replace("\\", "/") if path.endswith(".md") else found[0]
            if found["meant"] or not re.search(r"\d", word) or self._owns(word, is_code):
                return found[0]
            hidden.append(found[0])
            return _HIDDEN

        shown = "".join(
            re.sub(f"(?P<meant>{meant or _NOTHING})|{_WORD}", partial(hide, bool(meant)), part)
            for part, meant in (self._parts(path, text) if has_code else [(text, None)])
        )
        words = iter(hidden)
        return re.sub(_HIDDEN, lambda _: next(words), rewrite(shown))

    def _parts(self, path: str, text: str) -> list[tuple[str, str | None]]:
        """Cut the text up. Prose comes with None, and code with the pattern that finds mentions in it."""
        if not _PROSE_FILE.search(path):
            return [(text, self.in_code)]
        parts: list[tuple[str, str | None]] = []
        end = 0
        for fence in _FENCE.finditer(text):
            is_drawing = fence[2].strip().lower() in _NO_LANGUAGE
            meant = f"{self.in_code}|{self.in_drawing}" if is_drawing else self.in_code
            parts += [(text[end : fence.start(3)], None), (fence[3], meant)]
            end = fence.end(3)
        return [*parts, (text[end:], None)]

    def _owns(self, word: str, is_code: bool) -> bool:
        if _ADDRESS.search(word) and not word.startswith("@"):
            return False
        if "/" not in word:
            return not is_code
        path = _BEFORE_PATH.sub("", word)
        if any(f"/{folder}/" in path for folder in self.folders) and _ABSOLUTE.match(path):
            return True
        path = _VARIABLE.sub("", path)
        # A path may start at any of the folders above, as "phases/03-mail" does.
        tails = (folder[found.start() :] for folder in self.folders for found in re.finditer("[^/]+", folder))
        return bool(_STARTS_WITH_ID.match(path)) or any(path.startswith(f"{tail}/") for tail in tails)
