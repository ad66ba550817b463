"""Why a landing stops for somebody to act."""

from enum import StrEnum

from mow_merge.git.resolve.standing import Standing


class Obstacle(StrEnum):
    CONFLICT = "conflict"  # The rebase is open.
    LOSS = "loss"  # A resolution lacks lines that did not clash.
    PROJECT = "project"  # Git would merge it, but the files would contradict each other.
    LANDED = "landed"  # Its commits have landed before, and would change the target again.
    DAMAGE = "damage"
    TARGET_EDITS = "target-edits"
    WORKTRUNK = "worktrunk"


class Stopped(Exception):
    def __init__(
        self,
        obstacle: Obstacle,
        files: dict[str, str],
        standing: Standing | None = None,
        *,
        is_joined: bool = False,
    ) -> None:
        self.obstacle = obstacle
        self.files = files  # Each has its reason.
        self.standing = standing or Standing()
        self.is_joined = is_joined  # The rebase or merge stands, and the user's next commit is the answer.


def stop_on(obstacle: Obstacle, files: dict[str, str]) -> None:
    if files:
        raise Stopped(obstacle, files)
