"""What to tell a person about the operation that git has stopped in."""

from __future__ import annotations

from pathlib import Path

from mow_merge.core.model.three import Side
from mow_merge.git.ask.branches import current_branch
from mow_merge.git.ask.operation import stopped
from mow_merge.git.ask.repository import Repository

# A rebase may stop in a pick or a merge of its own, so its signs come before theirs.
_SIGNS = {
    "rebase-apply/applying": "git am --continue",
    "rebase-apply": "git rebase --continue",
    "rebase-merge": "git rebase --continue",
    "CHERRY_PICK_HEAD": "git cherry-pick --continue",
    "REVERT_HEAD": "git revert --continue",
    "MERGE_HEAD": "git merge --continue",
    "SQUASH_MSG": "git commit",
}


def continuation(repository: Repository) -> str | None:
    """None if nothing is waiting, as after `git stash pop`."""
    folder = Path(repository.worktree_dir)
    for sign, command in _SIGNS.items():
        # A reftable repository keeps some of these as refs, and not as files.
        if (folder / sign).exists() or (sign.endswith("_HEAD") and repository.commit_of(sign)):
            return command
    return None


def side_names(repository: Repository) -> dict[Side, str]:
    """Each side's branch, or else its commit. A side that no commit stands for is left out."""
    operation = stopped(repository)
    if operation is None:
        branch = current_branch(repository)
        return {Side.OURS: branch} if branch else {}
    names = dict(zip(Side, (_name(repository, tip) for tip in operation.tips), strict=True))
    return names | ({operation.own: operation.branch} if operation.branch else {})


def _name(repository: Repository, commit: str) -> str:
    if commit == "HEAD" and (branch := current_branch(repository)):
        return branch
    query = ("--count=1", "--format=%(refname:short)", f"--points-at={commit}", "refs/heads", "refs/remotes")
    return repository.ask("for-each-ref", *query) or repository.git("rev-parse", "--short", commit).strip()
