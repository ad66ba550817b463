"""The texts that a file has had since the sides parted."""

from collections.abc import Sequence
from typing import NamedTuple


class Past(NamedTuple):
    """Each side's texts are the latest first. Without a history, all is empty."""

    start: str = ""  # This is the text where the sides parted.
    ours: Sequence[str] = ()
    theirs: Sequence[str] = ()
    ahead: Sequence[str] = ()  # A rebase's later commits will write these, the next one first.
