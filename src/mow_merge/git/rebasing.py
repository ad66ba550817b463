"""Rebase a branch for a landing, and settle the state at each stop."""

from __future__ import annotations

import os
from collections.abc import Sequence

from mow_merge.errors import MowMergeError
from mow_merge.files import read_if_present, write_atomically
from mow_merge.git import journal
from mow_merge.git.children import run_to_its_end
from mow_merge.git.operation import rebase_folder, stopped
from mow_merge.git.repository import Repository
from mow_merge.git.resolution import Resolver

# These settings of the user's would move other branches, or merge commits that nobody asked to merge.
_PLAIN_REBASE = ("-c", "rebase.updateRefs=false", "-c", "rebase.autoSquash=false")
_SHORTEST_ID = 4
_NOT_SETTLED = "mow-merge does not settle this file"
_MARKED = "it was added with its conflict markers"


class Rebase:
    """Each method returns the files that stay in conflict, with the reason. The rebase is then open."""

    def __init__(self, repository: Repository, git_options: Sequence[str]) -> None:
        self._repository = repository
        self._git_options = (*git_options, *_PLAIN_REBASE)
        self._handed_over = os.path.join(repository.worktree_dir, "mow-merge-stopped")

    def start(self, onto: str) -> dict[str, str]:
        self._flatten(onto)
        self._run("--quiet", "--merge", onto)
        return self.finish()

    def finish(self) -> dict[str, str]:
        while rebase_folder(self._repository):
            if conflicts := self._settle():
                write_atomically(self._handed_over, journal.moment(self._repository))
                return conflicts
            self._run("--continue")
        return {}

    def undo(self, commit: str) -> None:
        if rebase_folder(self._repository):
            self._run("--abort")
        self._repository.git("reset", "--quiet", "--keep", commit)

    def _run(self, *args: str) -> None:
        complaint = run_to_its_end(self._repository, *self._git_options, "rebase", *args)
        if complaint and not self._unmerged():
            raise MowMergeError(f"the rebase failed: {complaint}")

    def _settle(self) -> dict[str, str]:
        repository, reasons = self._repository, {}
        with journal.turn(repository):
            # Once a stop is the user's, merging its files again would overwrite their edits.
            if self._unmerged() and read_if_present(self._handed_over) != journal.moment(repository):
                resolver = Resolver(repository, lambda *_: None, dry_run=False)
                reasons = {
                    one.path: one.conflicts[0].reason for one in resolver.resolve_all([]) if one.conflicts
                }
        return (
            dict.fromkeys(self._marked(), _MARKED) | dict.fromkeys(self._unmerged(), _NOT_SETTLED) | reasons
        )

    def _marked(self) -> list[str]:
        """Only a marker that names this stop's commit counts, since a file may hold others as examples."""
        commit = self._repository.commit_of("REBASE_HEAD")
        if commit is None:
            return []
        marker = rf"^>{{7,}} {commit[:_SHORTEST_ID]}[0-9a-f]* \("
        return self._repository.records("diff", "--cached", "--name-only", "--diff-filter=AMR", f"-G{marker}")

    def _unmerged(self) -> list[str]:
        return self._repository.records("diff", "--name-only", "--diff-filter=U")

    def _flatten(self, onto: str) -> None:
        """Squash a branch that holds merge commits, since a rebase drops what was settled in them."""
        repository = self._repository
        if not repository.git("rev-list", "--merges", "--max-count=1", f"{onto}..HEAD"):
            return
        subjects = repository.git("log", "--reverse", "--no-merges", "--format=%s", f"{onto}..HEAD")
        first, *others = subjects.splitlines() or ["Merged work"]
        message = "\n".join([first, "", *(f"- {subject}" for subject in others)])
        base = repository.git("merge-base", onto, "HEAD").strip()
        commit = repository.git("commit-tree", "-p", base, "HEAD^{tree}", stdin=message).strip()
        repository.git("update-ref", "-m", "mow-merge land: squash", "HEAD", commit)


def refuse_open_merge(worktree: Repository) -> None:
    """Its files are no edits: committing them would land markers, and unstaging them would lose a side."""
    if stopped(worktree) or worktree.records("ls-files", "--unmerged"):
        raise MowMergeError(f"a merge or a pick is unfinished in {worktree.root}; finish it, or abort it")


def rebased_branch(repository: Repository, target: str) -> str | None:
    """The branch of an open rebase. Only a plain rebase onto the target is one that `land` may finish."""
    folder = rebase_folder(repository)
    if folder is None:
        return None
    onto, name = ((read_if_present(f"{folder}/{file}") or "").strip() for file in ("onto", "head-name"))
    is_onto_target = repository.ask("merge-base", "--is-ancestor", onto, target) is not None
    if not (is_onto_target and name.startswith("refs/heads/")) or os.path.exists(f"{folder}/amend"):
        raise MowMergeError("another rebase is open here; finish it, or run `git rebase --abort`")
    return name.removeprefix("refs/heads/")
