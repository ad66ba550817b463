"""Write a plan to the index and the worktree of a stopped merge."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping

from mow_merge.config import Policy
from mow_merge.core.model.three import Side
from mow_merge.core.project.merge import MergedFile
from mow_merge.core.questions.open_file import carried
from mow_merge.core.text.markers import first_marker
from mow_merge.errors import MowMergeError
from mow_merge.files import read_if_present, write_atomically
from mow_merge.git.ask.index import index_entry
from mow_merge.git.ask.operation import PICK, list_of_picks, moment
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import checked_out
from mow_merge.git.merge.commits import whole_branch
from mow_merge.git.merge.copies import is_emptied, renumbered_commits, renumbered_message
from mow_merge.git.merge.plan import Plan
from mow_merge.git.merge.resolutions import LeftByGit
from mow_merge.git.store import journal
from mow_merge.git.store.merge_log import MergeLog

# Git keeps the message of a stopped pick in these.
_MESSAGES = ("MERGE_MSG", "rebase-merge/message", "rebase-apply/final-commit")


class Rearrangement:
    """The files that git's merge by path got wrong or could not settle. It is made once for each stop."""

    def __init__(self, repository: Repository, policy: Policy, plan: Plan | None) -> None:
        self._repository = repository
        self._policy = policy
        self._marker = os.path.join(repository.worktree_dir, "mow-merge-rearranged")
        self._plan = plan
        self._is_due = plan and read_if_present(self._marker) != moment(repository)
        self.files = dict(self._misplaced(plan)) if plan and self._is_due else {}

    def carry_out(self, branches: Mapping[Side, str]) -> dict[str, str]:
        """Returns the backup of each file that had content which git does not hold."""
        if not (self.files and self._plan):
            if self._is_due:
                # A file that goes missing later in this stop was removed by hand, and not by git.
                write_atomically(self._marker, moment(self._repository))
            return {}
        repository, files = self._repository, self.files
        texts = {path: one.text for path, one in files.items()} | dict(self._edited(self._plan))
        head, git_files = self._renumbered_pick(self._plan)
        MergeLog(repository, head or None, branches).save_files(files)
        step = journal.Step(
            {
                path: text and checked_out(repository, path, text, files[path].mode)
                for path, text in texts.items()
            },
            journal.present_texts(repository, files),
            {path: one.mode for path, one in files.items()},
            [entry for path, one in files.items() for entry in _index_entries(repository, path, one)],
            git_files | {self._marker: moment(repository, head)},
            head=head,
        )
        return journal.take(repository, step).backups

    def _edited(self, plan: Plan) -> Iterator[tuple[str, str]]:
        """Carry each edit made by hand over to the plan's file. It is checked for lost lines later."""
        origins = {path: plan.project.origins.get(path, path) for path in self.files}
        by_git, paths = LeftByGit(self._repository), {*origins, *origins.values()}
        edits, old = by_git.edits(paths, plan.by_git.conflicted), by_git.texts(paths)
        for path, file in self.files.items():
            origin = path if path in edits else origins[path]
            edit = edits.get(origin)
            # With no record of what git left, only a file without markers is known to be a person's.
            if (
                edit is None
                or file.text is None
                or (not by_git.tree and (first_marker(edit) or edit in file.originals))
            ):
                continue
            yield path, carried(old[origin], edit, file) if origin in old else edit

    def _misplaced(self, plan: Plan) -> Iterator[tuple[str, MergedFile]]:
        """Yield the plan's files, except the conflicts for which git has staged the right two sides."""
        for path, file in plan.files.items():
            stages = plan.by_git.conflicted.get(path)
            if file.is_rearranged or stages is None:
                is_misplaced = True
            elif None in stages.sides or None in file.versions.sides:
                is_misplaced = not file.conflicts
            else:
                # When a rename collides with another file, git stages a text of its own that holds markers.
                staged = stages.map(lambda entry: self._repository.blob(entry.id if entry else None))
                is_misplaced = staged.sides != file.versions.sides or bool(file.versions.prevailing())
            if is_misplaced:
                yield path, file

    def _renumbered_pick(self, plan: Plan) -> tuple[str, dict[str, str]]:
        """A rebase's other commits take the new numbers too. Returns the new HEAD, and git's own files."""
        repository, renumberings, landed = self._repository, plan.project.renumberings, plan.project.landed
        if not (plan.operation.is_pick and renumberings):
            return "", {}
        files = (os.path.join(repository.worktree_dir, name) for name in _MESSAGES)
        texts = {
            file: renumbered_message(text, renumberings) for file in files if (text := read_if_present(file))
        }
        span = whole_branch(repository, plan.operation)
        if span is None:
            return "", texts
        if text := read_if_present(todo := list_of_picks(repository)):
            later = renumbered_commits(repository, self._policy, span.base, span.theirs, renumberings, landed)

            def copied(pick: re.Match[str]) -> str:
                old = repository.commit_of(pick[2]) or ""
                is_dropped = (
                    landed
                    and old in later
                    and "git-rebase" in todo
                    and is_emptied(repository, old, later[old])
                )
                return ("drop " if is_dropped else pick[1]) + later.get(old, pick[2])

            texts[todo] = re.sub(PICK, copied, text)
        elif "rebase-apply" in todo and span.theirs != plan.operation.commits.theirs:
            raise MowMergeError(
                "the patches of `git rebase --apply` cannot be renumbered; abort it, and rebase with --merge"
            )
        by_line = [one for one in renumberings if one.is_by_line]
        done = renumbered_commits(repository, self._policy, span.ours, "HEAD", by_line, {})
        return done.get(repository.head(), ""), texts


def _index_entries(repository: Repository, path: str, file: MergedFile) -> Iterator[str]:
    yield index_entry(repository, path, None)
    stages = enumerate(file.versions, 1) if file.conflicts else [(0, file.text)]
    yield from (
        index_entry(repository, path, text, file.mode, stage) for stage, text in stages if text is not None
    )
