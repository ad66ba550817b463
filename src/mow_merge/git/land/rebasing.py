"""Rebase a branch for a landing, and settle the state at each stop."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from mow_merge.core.model.three import Side, Three, or_empty
from mow_merge.core.policy.project_policy import is_state
from mow_merge.core.project.merge import MergedProject, is_across_files
from mow_merge.core.text.markers import split_lines
from mow_merge.errors import MowMergeError
from mow_merge.files import read_if_present, write_atomically
from mow_merge.git.ask.children import run_to_its_end
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.differences import differences
from mow_merge.git.ask.operation import PICK, Operation, rebase_folder, stopped
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import as_lines
from mow_merge.git.ask.staging import stage
from mow_merge.git.ask.trees import message_of
from mow_merge.git.ask.worktree import changed_paths
from mow_merge.git.land.picks import picks
from mow_merge.git.land.squash import can_drop_merges, has_merges, last_answer_commit, without_merges
from mow_merge.git.land.stops import Obstacle, Stopped
from mow_merge.git.resolve.resolution import at_stop
from mow_merge.git.resolve.standing import Request
from mow_merge.git.store import journal
from mow_merge.git.store.backups import keep_ignored_files
from mow_merge.git.store.checkout import checking_out
from mow_merge.git.store.merge_log import MergeLog
from mow_merge.git.store.successors import landings
from mow_merge.system import with_slashes

# These settings of the user's would move other branches, or object to the list of commits that we give.
_PLAIN_REBASE = ("-c", "rebase.updateRefs=false", "-c", "rebase.missingCommitsCheck=ignore")
# After a stop git treats the message as an edited one, and would drop its lines that start with "#".
_WHOLE_MESSAGES = ("-c", "commit.cleanup=verbatim", "-c", "commit.status=false")
# Git adds the name of its list, and runs this in its own shell, which it brings along on Windows.
_GIVE_TODO = 'mv -- "$MOW_MERGE_TODO"'
_SHORTEST_ID = 4
_NOT_SETTLED = "mow-merge does not settle this file; edit it, and `git add` it"
_UNSTAGED = "it has changes that are not staged; `git add` it"
_MARKED = "it was added with its conflict markers"


class Rebase:
    """`start` and `finish` return the stop at which the rebase stays open, if there is one."""

    def __init__(
        self,
        repository: Repository,
        git_options: Sequence[str],
        tell: Callable[[str], object],
        request: Request,
    ) -> None:
        self._repository, self._tell = repository, tell
        self._git_options = (*git_options, *_PLAIN_REBASE)
        self._request = request
        self._folder = Path(repository.worktree_dir, "rebase-merge")
        self.landed_paths: set[str] = set()  # The commits that were left out wrote these.

    def start(self, whole: Operation, project: MergedProject) -> Stopped | None:
        """Git replays copies where commits must change, so the branch is untouched until the rebase ends."""
        repository, (base, onto, tip) = self._repository, whole.commits
        for path, backup in keep_ignored_files(repository, onto):
            self._tell(f"the rebase replaces {path}, which is ignored here; it is kept as {backup}")
        policy, replaced = read_policy(repository.root), set(landings(repository, tip, onto))
        old_tip, count = tip, len(replaced)
        changed = {path for one in replaced for path in differences(repository, f"{one}^", one)}
        self.landed_paths = changed | {new for new, old in project.origins.items() if old in changed}
        settlement = last_answer_commit(repository, whole.commits, replaced)
        # Renumbered copies need a history that starts at the base, which one with merges does not.
        if (
            settlement
            or project.renumberings
            or project.has_shifted
            or not can_drop_merges(repository, base, tip)
        ):
            # If the branch took in the target after those had landed, its own merge has settled them.
            replaced -= set(landings(repository, tip, base))
            # A merge may have left two things under one number, which only a later commit told apart.
            through = tip if project.has_shifted and has_merges(repository, base, tip) else settlement
            tip, replaced, squashed = without_merges(repository, policy, whole.commits, replaced, through)
            if squashed > 1:
                self._tell(
                    f"a rebase would undo what was settled, so {squashed} commits up to the last become one"
                )
        log = MergeLog(
            repository, branches={Side.OURS: self._request.target or onto, Side.THEIRS: whole.branch or tip}
        )
        for path, file in project.files.items() if project.renumberings else ():
            if notes := [one for one in file.decisions if is_across_files(one)]:
                log.save(path, or_empty(file.versions), notes, [])
        if count and replaced:
            self._tell(f"{count} of the commits up to {old_tip[:10]} have landed already, and are left out")
        lines = picks(repository, policy, Three(base, onto, tip), project, replaced)
        todo = os.path.join(repository.worktree_dir, "mow-merge-todo")
        write_atomically(todo, "".join(f"pick {line}\n" for line in lines) or "noop\n")
        editor = {"GIT_SEQUENCE_EDITOR": _GIVE_TODO, "MOW_MERGE_TODO": with_slashes(todo)}
        commits = [onto, *(line.partition(" ")[0] for line in lines)]
        self._run(commits, "--quiet", "--interactive", "--empty=drop", onto, env=editor)
        return self.finish()

    def finish(self) -> Stopped | None:
        self._repeat_broken_pick()
        while rebase_folder(self._repository):
            if stop := self._settle():
                return stop
            self._cut_gits_comments()
            self._run(self._commits_ahead(), "--continue")
        return None

    def undo(self, commit: str) -> None:
        if rebase_folder(self._repository):
            self._run([commit], "--abort")
        with checking_out(self._repository, [commit]):
            self._repository.git("reset", "--quiet", "--keep", commit)

    def _run(self, commits: Sequence[str], *args: str, env: dict[str, str] | None = None) -> None:
        """The command may check out the files of these commits."""
        repository, last_step = self._repository, self._steps("done")[-1:]
        options = (*self._git_options, *(() if self._has_squashes() else _WHOLE_MESSAGES))
        with checking_out(repository, commits):
            complaint = run_to_its_end(repository, *options, "rebase", *args, env=env)
        has_gone_on = self._steps("done")[-1:] != last_step
        # Under `rerere.autoUpdate`, git stops on a conflict although it has staged a resolution.
        if complaint and not (
            self._unmerged() or (has_gone_on and repository.git("ls-files", "--resolve-undo"))
        ):
            raise MowMergeError(f"the rebase failed: {complaint}")

    def _repeat_broken_pick(self) -> None:
        """Git counts a pick as done before it starts on it, so one that Ctrl-C broke off would be skipped."""
        last, later = self._steps("done")[-1:], self._steps("git-rebase-todo")
        has_stopped = (self._folder / "stopped-sha").exists()
        if last and last[0].startswith("pick ") and not has_stopped and later[:1] != last:
            self._repository.git("reset", "--quiet", "--merge")
            write_atomically(self._folder / "git-rebase-todo", "".join(f"{step}\n" for step in last + later))

    def _commits_ahead(self) -> list[str]:
        steps = "\n".join(self._steps("git-rebase-todo"))
        names = as_lines(commit for _, commit in re.findall(PICK, steps))
        return self._repository.git("rev-list", "--no-walk", "--stdin", stdin=names).split() if names else []

    def _steps(self, list_name: str) -> list[str]:
        return (read_if_present(self._folder / list_name) or "").splitlines()

    def _has_squashes(self) -> bool:
        """Git puts comments of its own in the message of a squash, which somebody else's rebase may hold."""
        steps = (*self._steps("done"), *self._steps("git-rebase-todo"))
        return any(step.startswith(("s ", "squash ", "f ", "fixup ")) for step in steps)

    def _cut_gits_comments(self) -> None:
        """Git may have added the list of conflicts to the stopped commit's message."""
        file, commit = self._folder / "message", self._repository.commit_of("REBASE_HEAD")
        if commit and (text := read_if_present(file)) and not self._has_squashes():
            length = len(split_lines(message_of(self._repository, commit)))
            write_atomically(file, "".join(split_lines(text)[:length]))

    def _settle(self) -> Stopped | None:
        with journal.turn(self._repository):
            standing = at_stop(self._repository, self._request)
        unstaged = [] if standing.reasons or self._unmerged() else self._stage_state_edits()
        others = dict.fromkeys(self._marked(), _MARKED) | dict.fromkeys(self._unmerged(), _NOT_SETTLED)
        files = dict.fromkeys(unstaged, _UNSTAGED) | others | standing.reasons
        is_loss = files.keys() == {one.path for one in standing.losses}
        return Stopped(Obstacle.LOSS if is_loss else Obstacle.CONFLICT, files, standing) if files else None

    def _stage_state_edits(self) -> list[str]:
        """A rebase starts clean, so each edit of the state belongs to this stop. Returns the other edits."""
        repository, policy = self._repository, read_policy(self._repository.root)
        changes = {path: status for path, status in changed_paths(repository).items() if status[1] != " "}
        own = [
            path
            for path, status in changes.items()
            if (policy.covers(path) if status == "??" else is_state(policy, path))
        ]
        stage(repository, own)
        return repository.records("diff", "--name-only", "--ignore-submodules")

    def _marked(self) -> list[str]:
        """Only a marker that names this stop's commit counts, since a file may hold others as examples."""
        commit = self._repository.commit_of("REBASE_HEAD")
        if commit is None:
            return []
        marker = rf"^>{{7,}} {commit[:_SHORTEST_ID]}[0-9a-f]* \("
        return self._repository.records("diff", "--cached", "--name-only", "--diff-filter=AMR", f"-G{marker}")

    def _unmerged(self) -> list[str]:
        return self._repository.records("diff", "--name-only", "--diff-filter=U")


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
    is_onto_target = repository.is_ancestor(onto, target)
    if not (is_onto_target and name.startswith("refs/heads/")) or os.path.exists(f"{folder}/amend"):
        raise MowMergeError("another rebase is open here; finish it, or run `git rebase --abort`")
    return name.removeprefix("refs/heads/")
