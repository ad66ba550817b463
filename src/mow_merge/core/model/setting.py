"""What a merge may know beyond the three texts of its file."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from mow_merge.core.model.three import Side, Three

if TYPE_CHECKING:
    from mow_merge.core.project.files import Project


class Past(NamedTuple):
    """Each side's texts are the latest first. Without a history, all is empty."""

    start: str = ""  # This is the text where the sides parted.
    ours: Sequence[str] = ()
    theirs: Sequence[str] = ()
    ahead: Sequence[str] = ()  # A rebase's later commits will write these, the next one first.


class Setting(NamedTuple):
    home: Side | None = None  # This side is a worktree that takes in the target.
    # This gives the file's folder in the three commits, or None if they are not known.
    projects: "Callable[[], Three[Project] | None]" = lambda: None
    chosen: Side | None = None  # An answer has made this side's snapshots and era the ones that stand.
    past: Callable[[str], Past] = lambda _: Past()  # This gives the earlier texts of the file at a path.
