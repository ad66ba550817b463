"""Where branches are: in this repository, or on a remote."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from mow_merge.errors import MowMergeError
from mow_merge.files import decoded, read_if_present
from mow_merge.git.ask.branches import branch_refs, default_branch
from mow_merge.git.ask.objects import stop_reading
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import GitError, as_lines, lasting_answer, run_git
from mow_merge.git.ask.trees import without_hooks

HEADS = "refs/heads/"

USUAL_REMOTE = "origin"

_DEEPENINGS = ("--deepen=64", "--deepen=1024", "--unshallow")


class Refused(GitError):
    """The remote answered a push with a no."""


class Local:
    name = "this repository"

    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def default(self) -> str | None:
        return default_branch(self._repository)

    def tips(self) -> dict[str, str]:
        """Each branch's commit. Symbolic refs are left out, since each is only another name for a branch."""
        refs = branch_refs(self._repository).items()
        return {
            name.removeprefix(HEADS): ref.commit
            for name, ref in refs
            if name.startswith(HEADS) and not ref.target
        }

    def advance(self, branch: str, old: str, new: str) -> None:
        self._repository.git(
            *without_hooks(self._repository),
            "update-ref",
            "-m",
            "mow-merge refresh",
            HEADS + branch,
            new,
            old,
        )

    def is_in_use(self, branch: str) -> bool:
        """Whether a worktree has the branch checked out, or will come back to it from a rebase."""
        if f"branch {HEADS}{branch}" in self._repository.git("worktree", "list", "--porcelain").split("\n"):
            return True
        common = Path(self._repository.common_dir)
        return any(
            read_if_present(folder / kind / "head-name") == f"{HEADS}{branch}\n"
            for folder in (common, *common.glob("worktrees/*"))
            for kind in ("rebase-merge", "rebase-apply")
        )


class Remote:
    """Commits are fetched by id, so the clone's refspecs play no part and none of its branches moves."""

    def __init__(self, repository: Repository, name: str, *, runs_hooks: bool = False) -> None:
        if name not in repository.git("remote").split("\n")[:-1]:
            raise MowMergeError(f"there is no remote {name!r}; `git remote` lists them")
        self._repository = repository
        self._options = [] if runs_hooks else without_hooks(repository)
        self.name = name

    def default(self) -> str | None:
        rows = (line.split("\t") for line in self._talk("ls-remote", "--symref", "--", self.name, "HEAD"))
        heads = (about for about, ref in rows if ref == "HEAD" and about.startswith("ref: "))
        return next((about.removeprefix(f"ref: {HEADS}") for about in heads), None)

    def tips(self, *branches: str) -> dict[str, str]:
        refs = (HEADS + branch for branch in branches)
        rows = (line.split("\t") for line in self._talk("ls-remote", "--heads", "--", self.name, *refs))
        return {ref.removeprefix(HEADS): id_ for id_, ref in rows}

    def fetch(self, commits: Iterable[str], *options: str) -> None:
        quietly = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc")
        wanted = as_lines(commits)
        self._talk("fetch", *quietly, *options, "--stdin", "--", self.name, stdin=wanted)
        # A shallow clone's commits may have parents now.
        lasting_answer.cache_clear()
        stop_reading()

    def advance(self, branch: str, old: str, new: str) -> None:
        # A push would bring back a branch that was deleted, or commits that were taken off it.
        if self.tips(branch).get(branch) != old:
            raise GitError(f"{branch} has moved")
        alone = ("--porcelain", "--no-follow-tags", "--recurse-submodules=no")
        settings = ("-c", f"remote.{self.name}.mirror=false")
        self._talk(*settings, "push", *alone, "--", self.name, f"{new}:{HEADS}{branch}")

    def _talk(self, *args: str, stdin: str = "") -> list[str]:
        done = run_git(*self._options, *args, cwd=self._repository.root, stdin=stdin)
        lines = decoded(done.stdout).split("\n")[:-1]
        if done.returncode:
            refusals = [line.rpartition("\t")[2] for line in lines if line.startswith("!")]
            said = [line.strip().removeprefix("fatal: ") for line in decoded(done.stderr).split("\n")]
            raise (Refused if refusals else GitError)(f"{self.name}: {'; '.join([*refusals, *said[:1]])}")
        return lines


def deepen(repository: Repository, remote: str, target: str, tip: str) -> None:
    """Fetch more history until a shallow clone reaches back to where the two commits really parted."""
    for option in _DEEPENINGS:
        if not (ends := _cut_ends(repository, target, tip)):
            return
        Remote(repository, remote).fetch(ends, option)
    if _cut_ends(repository, target, tip):
        raise GitError(f"{remote} lacks the history back to where the branch and the target parted")


def _cut_ends(repository: Repository, target: str, tip: str) -> set[str]:
    """Find where a shallow clone cuts the histories off. It is empty if both sides share every cut."""
    shallow = set((read_if_present(Path(repository.common_dir, "shallow")) or "").split())
    if not shallow or shallow.isdisjoint(repository.git("rev-list", f"{target}...{tip}").split()):
        return set()
    return shallow & set(repository.git("rev-list", "--max-parents=0", target, tip).split())
