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
_OPTIONS = {"commit": ("", "--allow-empty"), "merge": ("--continue",) * 2, "rebase": ("--continue",) * 2}


class Waiting(NamedTuple):
    verb: str  # After a squash, this is "commit".
    is_emptied: bool  # Nothing is left to commit, which most commands refuse to go on from.

    @property
    def command(self) -> str:
        """It opens no editor, since the caller may have no terminal."""
        usual, if_emptied = _OPTIONS.get(self.verb, ("--continue", "--skip"))
        return f"git -c core.editor=true {self.verb} {if_emptied if self.is_emptied else usual}".strip()


def waiting(repository: Repository) -> Waiting | None:
    """None if nothing is waiting, as after `git stash pop`."""
    folder = Path(repository.worktree_dir)
    for sign, verb in _SIGNS.items():
        # A reftable repository keeps some of these as refs, and not as files.
        if (folder / sign).exists() or (sign.endswith("_HEAD") and repository.commit_of(sign)):
            return Waiting(verb, not repository.records("diff", "--cached", "--name-only"))
    return None
