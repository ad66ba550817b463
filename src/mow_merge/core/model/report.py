"""What a merge tells people and programs. These records are public."""

from enum import StrEnum
from typing import NamedTuple

from mow_merge.core.model.three import Side


class Rule(StrEnum):
    APPEND_UNION = "append-union"
    LAST_WRITE_WINS = "last-write-wins"
    KEEP_OURS = "keep-ours"
    KEEP_THEIRS = "keep-theirs"
    THREE_WAY = "three-way"
    MANUAL = "manual"

    @property
    def keeps(self) -> Side | None:
        return _KEPT.get(self)


_KEPT = {Rule.KEEP_OURS: Side.OURS, Rule.KEEP_THEIRS: Side.THEIRS}


class Action(StrEnum):
    UNITED = "united"  # Both sides' additions or versions were kept.
    COMBINED = "combined"  # Two edits of one node were both applied.
    OVERRODE = "overrode"  # Something that one side did is not in the result.
    RECOUNTED = "recounted"  # A figure was derived anew from the merged content.
    RENUMBERED = "renumbered"  # Something was given another number, across the project.
    MOVED = "moved"  # Work followed a file to its new path, or into an archive.
    WARNED = "warned"


ACROSS_FILES = (Action.RENUMBERED, Action.MOVED)
# A decision has this `ground` if a hook logged lost lines, and nobody has accepted the loss.
UNREVIEWED = "unreviewed"


class Decision(NamedTuple):
    """Read the fields by name: later releases may add more."""

    where: str
    rule: Rule
    action: Action
    reason: str
    winner: Side | None = None
    kept: str = ""
    lost: str = ""
    ground: str = ""

    @property
    def is_notable(self) -> bool:
        """Whether a person may want to know: these merges go in the log."""
        return self.action not in (Action.UNITED, Action.COMBINED)


class Conflict(NamedTuple):
    """Read the fields by name: later releases may add more."""

    where: str
    reason: str
    base: str
    ours: str
    theirs: str


class Result(NamedTuple):
    """Read the fields by name: later releases may add more."""

    text: str
    decisions: list[Decision]
    conflicts: list[Conflict]

    @property
    def is_clean(self) -> bool:
        return not self.conflicts
