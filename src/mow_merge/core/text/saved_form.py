"""How a file was saved: its byte order mark and line ends. The merge works on the text within."""

from __future__ import annotations

from typing import NamedTuple

from mow_merge.core.model.three import Three

BOM = "\ufeff"


class SavedForm(NamedTuple):
    has_bom: bool = False
    has_crlf: bool = False
    has_final_newline: bool = True

    @classmethod
    def of(cls, text: str) -> SavedForm:
        has_crlf = "\r" in text and 2 * text.count("\r\n") > text.count("\n")
        return cls(text.startswith(BOM), has_crlf, text.endswith("\n"))

    @classmethod
    def merged(cls, texts: Three[str]) -> SavedForm:
        """Each trait is ours, unless only they changed it."""
        base, ours, theirs = texts.map(cls.of)
        if not texts.base or not texts.ours:
            return ours if texts.ours else theirs
        return cls(*(Three(*traits).merged() for traits in zip(base, ours, theirs, strict=True)))

    def around(self, text: str) -> str:
        text = text if self.has_final_newline else text.removesuffix("\n")
        return BOM * self.has_bom + (text.replace("\n", "\r\n") if self.has_crlf else text)


def opened(text: str) -> str:
    # Looking for one character is many times faster than looking for two.
    text = (text.replace("\r\n", "\n") if "\r" in text else text).removeprefix(BOM)
    return text if text.endswith("\n") or not text else f"{text}\n"
