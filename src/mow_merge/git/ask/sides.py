"""What to call the two sides of a merge. "Ours" and "theirs" mislead: in a rebase, theirs is one's own."""

from __future__ import annotations

from mow_merge.core.model.three import Side
from mow_merge.git.ask.branches import branch_refs, current_branch, default_branch
from mow_merge.git.ask.operation import Operation
from mow_merge.git.ask.repository import Repository


def side_names(repository: Repository, operation: Operation | None) -> dict[Side, str]:
    """Each side's branch, or else its commit. A side that no commit stands for is left out."""
    if operation is None:
        branch = current_branch(repository)
        return {Side.OURS: branch} if branch else {}
    own = {operation.own: operation.branch} if operation.branch else {}
    tips = zip(Side, operation.tips, strict=True)
    return {side: own.get(side) or _name(repository, tip, operation.branch) for side, tip in tips}


def _name(repository: Repository, commit: str, own: str | None) -> str:
    if commit == "HEAD" and (branch := current_branch(repository)):
        return branch
    id_ = repository.commit_of(commit) if commit == "HEAD" else commit
    found = (name.split("/", 2)[2] for name, ref in branch_refs(repository).items() if ref.commit == id_)
    names = [name for name in found if name != own and not name.endswith("/HEAD")]
    if len(names) == 1:
        return names[0]
    # New branches start where the target is, and the target may have moved on since.
    default = default_branch(repository)
    if default and default != own and repository.is_ancestor(commit, f"refs/heads/{default}"):
        return default
    return names[0] if names else repository.git("rev-parse", "--short", commit).strip()
