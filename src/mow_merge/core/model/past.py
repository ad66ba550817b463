"""The texts that a file has had since the sides parted."""

from collections.abc import Sequence
from functools import cached_property

from mow_merge.core.model.three import Side, Three


class _Texts:
    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts

    def have(self, source: str) -> bool:
        """Whether one of them had these very lines, in a row."""
        lines = _lines(source)
        if not self._all_lines.issuperset(lines):
            return False
        return len(lines) == 1 or any(_joined(lines) in text for text in self._plain)

    @cached_property
    def _all_lines(self) -> set[str]:
        return {line for text in self._texts for line in _lines(text)}

    @cached_property
    def _plain(self) -> list[str]:
        return [_joined(_lines(text)) for text in self._texts]


class Past:
    def __init__(
        self, ours: Sequence[str] = (), theirs: Sequence[str] = (), ahead: Sequence[str] = ()
    ) -> None:
        """`ahead` has the texts of a rebase's later commits, which are still to be replayed."""
        self._ours, self._theirs, self._ahead = map(_Texts, (ours, theirs, ahead))

    def reviser(self, sources: Three[str]) -> Side | None:
        """The side whose version of an entry came after the other's, if only one did."""
        is_ours = self._ours.have(sources.theirs) or self._ahead.have(sources.ours)
        is_theirs = self._theirs.have(sources.ours)
        return None if is_ours == is_theirs else Side.OURS if is_ours else Side.THEIRS


def _lines(text: str) -> list[str]:
    """Indents and the commas between records depend on the neighbours, so they are left out."""
    return [line for raw in text.split("\n") if (line := raw.strip("\ufeff \t\r,"))]


def _joined(lines: list[str]) -> str:
    return "\n".join(["", *lines, ""])
