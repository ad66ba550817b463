"""Which commits a merge, a rebase or a pick is joining. Git tells a driver none of this outright."""

import os
import re
from itertools import dropwhile, takewhile
from typing import NamedTuple

from mow_merge.core.model.three import Side, Three
from mow_merge.core.text.patterns import regex
from mow_merge.files import read_if_present
from mow_merge.git.ask.branches import (
    branch_refs,
    current_branch,
    default_branch,
    rebased_onto,
    steps_of_head,
)
from mow_merge.git.ask.caller import calling_git, merge_heads
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import LANDING, setting

# This matches a line of a rebase's list that replays a commit. Its groups are the command and the commit.
PICK = r"(?m)^((?:p|pick|e|edit|r|reword|s|squash|f|fixup)(?: -[cC])? )([0-9a-f]{7,})"
_BY_HAND = regex(r"commit|[^:]*\(continue\)")


class Operation(NamedTuple):
    commits: Three[str]  # The base is empty if the sides share no history.
    tips: tuple[str, str]  # These end the two histories. In a rebase, they are the upstream and the branch.
    branch: str | None  # This is the one being worked on.
    own: Side  # This is the side which that branch's work is on.
    is_pick: bool = False  # Theirs is one commit that is being copied, message and all.

    @classmethod
    def merge(cls, repository: Repository, ours: str, theirs: str, branch: str | None) -> "Operation":
        base = next(iter(repository.merge_bases(ours, theirs)), "")
        return cls(Three(base, ours, theirs), (ours, theirs), branch, Side.OURS)

    @classmethod
    def rebase(cls, repository: Repository, onto: str, tip: str, branch: str | None) -> "Operation":
        """A whole rebase, seen as one merge."""
        return cls.merge(repository, onto, tip, branch)._replace(own=Side.THEIRS)

    @classmethod
    def pick(cls, repository: Repository, commit: str) -> "Operation":
        folder = rebase_folder(repository)
        onto, tip, name = (
            (folder and read_if_present(f"{folder}/{file}")) or ""
            for file in ("onto", "orig-head", "head-name")
        )
        commits = Three(repository.commit_of(f"{commit}^") or "", "HEAD", commit)
        branch = name.strip().removeprefix("refs/heads/") if name.startswith("refs/") else None
        tip = tip.strip()
        if not (tip and repository.is_ancestor(commit, tip)):
            # This is a range of cherry-picks, or a rebase that replays copies of the branch's commits.
            later = re.findall(PICK, read_if_present(list_of_picks(repository)) or "")
            last = repository.commit_of(later[-1][1]) if later else None
            tip = last if last and repository.is_ancestor(commit, last) else commit
        return cls(commits, (onto.strip() or "HEAD", tip), branch, Side.THEIRS, is_pick=True)

    def takes_in_target(self, repository: Repository) -> bool:
        """Whether a branch is taking in the default branch or its own upstream."""
        if self.branch is None or (self.own is Side.THEIRS and os.environ.get(LANDING)):
            return False
        default, other = default_branch(repository), self.tips[self.own is Side.OURS]
        names = (f"refs/heads/{default}", f"refs/remotes/origin/{default}") if default != self.branch else ()
        targets = [name for name in names if name in branch_refs(repository)]
        if setting(f"branch.{self.branch}.merge", repository.root):
            targets.append(f"{self.branch}@{{upstream}}")
        return any(repository.is_ancestor(other, one) for one in targets)


def rebase_folder(repository: Repository) -> str | None:
    folders = (os.path.join(repository.worktree_dir, name) for name in ("rebase-merge", "rebase-apply"))
    return next(filter(os.path.isdir, folders), None)


def list_of_picks(repository: Repository) -> str:
    """The file in which a rebase or a cherry-pick lists the commits that it has yet to replay."""
    folder = rebase_folder(repository)
    return f"{folder}/git-rebase-todo" if folder else f"{repository.worktree_dir}/sequencer/todo"


def running(repository: Repository) -> Operation | None:
    """The operation that is calling the driver. Its caller must check that the files are this one's."""
    heads = merge_heads()
    if len(heads) == 1:
        return Operation.merge(repository, "HEAD", heads[0], current_branch(repository))
    caller = calling_git()
    if caller.subcommand == "merge-tree":
        commits = list(filter(None, map(repository.commit_of, caller.operands)))
        return Operation.merge(repository, commits[0], commits[1], None) if len(commits) == 2 else None
    done = read_if_present(os.path.join(repository.worktree_dir, "rebase-merge", "done")) or ""
    pick = re.search(rf"{PICK}.*\n?\Z", done)
    return Operation.pick(repository, pick[2]) if pick else None


def stopped(repository: Repository) -> Operation | None:
    """None for what no commit stands for, such as a stash, and for an octopus or a revert."""
    folder = repository.worktree_dir
    squashed = re.findall(r"(?m)^commit ([0-9a-f]{40,})$", read_if_present(f"{folder}/SQUASH_MSG") or "")
    heads = (read_if_present(f"{folder}/MERGE_HEAD") or "").split() or squashed[:1]
    if heads:
        return (
            None if heads[1:] else Operation.merge(repository, "HEAD", heads[0], current_branch(repository))
        )
    picked = repository.commit_of("CHERRY_PICK_HEAD") or (
        rebase_folder(repository) and repository.commit_of("REBASE_HEAD")
    )
    return Operation.pick(repository, picked) if picked and not _is_rescheduled(repository, picked) else None


def _is_rescheduled(repository: Repository, commit: str) -> bool:
    """A pick whose files git could not write has merged nothing. A rebase puts it back on its list."""
    steps = read_if_present(list_of_picks(repository)) if rebase_folder(repository) else None
    following = re.match(PICK, steps or "")
    return bool(following and commit.startswith(following[2]))


def finished(repository: Repository) -> Operation | None:
    """The merge or rebase that made HEAD, seen as one merge of the two histories."""
    branch = current_branch(repository)
    parents = repository.parents("HEAD")
    if len(parents) == 2:
        # Ours is the parent that holds the branch's previous tip. After a fast-forward it may come second.
        if (previous := repository.commit_of(f"{branch}@{{1}}")) not in (None, parents[0]):
            parents.sort(key=lambda one: not repository.is_ancestor(str(previous), one))
        return Operation.merge(repository, parents[0], parents[1], branch)
    if (onto := rebased_onto(repository)) and (before := repository.commit_of(f"{branch}@{{1}}")):
        return Operation.rebase(repository, onto, before, branch)
    return None


def was_rebase(repository: Repository, finished: Operation) -> bool:
    return finished.own is Side.THEIRS and not repository.is_ancestor(finished.commits.theirs, "HEAD")


def is_unbroken_rebase(repository: Repository, finished: Operation) -> bool:
    """Whether it was a rebase that never went on from a stop, and during which nobody committed."""
    if not was_rebase(repository, finished):
        return False
    steps = dropwhile(lambda step: "(finish)" not in step, steps_of_head(repository))
    return not any(map(_BY_HAND.match, takewhile(lambda step: "(start)" not in step, steps)))


def moment(repository: Repository, head: str | None = None) -> str:
    """Identify this stop by HEAD and the time of MERGE_MSG, which git writes anew at every stop."""
    message = os.path.join(repository.worktree_dir, "MERGE_MSG")
    written = os.stat(message).st_mtime_ns if os.path.exists(message) else 0
    return f"{head or repository.commit_of('HEAD')} {written}"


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
