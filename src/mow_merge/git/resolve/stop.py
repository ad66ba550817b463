"""The command that goes on from the operation that git has stopped in."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from mow_merge.git.ask.repository import Repository

# A rebase may stop in a pick or a merge of its own, so its signs come before theirs.
_SIGNS = {
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "rebase-merge": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "MERGE_HEAD": "merge",
    "SQUASH_MSG": "commit",
}


class Waiting(NamedTuple):
    verb: str  # After a squash, this is "commit".

    @property
    def command(self) -> str:
        """It opens no editor, since the caller may have no terminal."""
        return f"git -c core.editor=true {self.verb}{' --continue' * (self.verb != 'commit')}"


def waiting(repository: Repository) -> Waiting | None:
    """None if nothing is waiting, as after `git stash pop`."""
    folder = Path(repository.worktree_dir)
    for sign, verb in _SIGNS.items():
        # A reftable repository keeps some of these as refs, and not as files.
        if (folder / sign).exists() or (sign.endswith("_HEAD") and repository.commit_of(sign)):
            return Waiting(verb)
    return None
