"""What a person has made of a merge's files, and how much of that the log knows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import UNREVIEWED, Action, Decision, Rule
from mow_merge.core.model.three import Side, Three
from mow_merge.core.project.merge import MergedFile
from mow_merge.core.project.tree import LINK
from mow_merge.core.questions.record import Excerpts, lines_of
from mow_merge.core.text.patterns import regex
from mow_merge.git.ask.committed import committed_texts
from mow_merge.git.ask.merge_tree import OldGit
from mow_merge.git.ask.operation import is_unbroken_rebase, was_rebase
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import as_stored, changed_paths
from mow_merge.git.merge.plan import Plan
from mow_merge.git.store.merge_log import LogEntry, MergeLog
from mow_merge.git.store.successors import has_every_commit

_DIGITS = regex(r"\d+")


class Logged(NamedTuple):
    entries: list[LogEntry]
    excused: Sequence[str] = ()  # These texts are accounted for in some other way, in every file.
    excused_in: Mapping[str, Sequence[str]] = {}

    @classmethod
    def at_stop(cls, repository: Repository) -> Logged:
        return cls(MergeLog(repository).made_on({repository.commit_of("HEAD")}))

    @classmethod
    def after(cls, repository: Repository, plan: Plan) -> Logged:
        """The entries of a finished merge or rebase."""
        ours, theirs = plan.operation.commits.sides
        heads = {ours, *repository.git("rev-list", "HEAD", f"^{ours}", f"^{theirs}", "--").split()}
        # Whoever skips a commit of a rebase means to leave its work out.
        has_skipped = was_rebase(repository, plan.operation) and not has_every_commit(
            repository, ours, theirs, "HEAD"
        )
        own = {path: _theirs_to_leave_out(file) for path, file in plan.project.files.items() if has_skipped}
        # A later commit of the rebase may have moved the file.
        entries, origins = (
            MergeLog(repository).made_on(heads, is_committed=True),
            {old: new for new, old in plan.project.origins.items()},
        )
        return cls(
            [*entries, *(one._replace(path=origins[one.path]) for one in entries if one.path in origins)],
            (),
            own,
        )

    def texts(self, path: str, present: str | None) -> list[str]:
        """List the lines that the log accounts for: logged losses, and answers that the file still has."""
        decisions = [one for one in self.of(path) if one.ground != UNREVIEWED]
        there = Excerpts([present or ""])
        answers = (
            line
            for one in decisions
            for line in lines_of(one.kept * (one.rule is Rule.MANUAL))
            if one.action is Action.MOVED or line in there
        )
        lost = (text for entry in self.entries if entry.path == path for text in _known_losses(entry))
        return [*lost, *answers, *self.excused, *self.excused_in.get(path, ())]

    def of(self, path: str) -> list[Decision]:
        return [one for entry in self.entries if entry.path == path for one in entry.decisions]

    def rejected(self, path: str) -> str:
        """The document of theirs that an answer turned down, unless an edit or an acceptance followed."""
        decisions = (one for entry in self.entries if entry.path == path for one in entry.decisions[::-1])
        answers = (one for one in decisions if one.rule is Rule.MANUAL and one.ground != UNREVIEWED)
        last = next((one for one in answers if one.where == WHOLE_FILE), None)
        return last.lost if last and last.winner is Side.OURS else ""

    def has_answer(self, path: str) -> bool:
        return any(one.rule is Rule.MANUAL and one.ground != UNREVIEWED for one in self.of(path))


def _known_losses(entry: LogEntry) -> Iterator[str]:
    """List an entry's lost lines, except those that a hook warned of, even if a hand edit covers them."""
    warned = Excerpts(one.lost for one in entry.decisions if one.ground == UNREVIEWED)
    return (line for one in entry.decisions for line in lines_of(one.lost) if line not in warned)


class LeftByGit:
    """The files as git wrote them at this stop, markers included. Some commands keep no such record."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    @cached_property
    def tree(self) -> str | None:
        return self._repository.id_of("AUTO_MERGE^{tree}")

    def texts(self, paths: Iterable[str]) -> dict[str, str]:
        return committed_texts(self._repository, self.tree or "", set(paths).__contains__)

    def edits(self, paths: Iterable[str], unmerged: Iterable[str]) -> dict[str, str | None]:
        """The present text of each file that somebody has changed since."""
        repository, wanted = self._repository, set(paths)
        changed = repository.records("diff", "--name-only", "--no-renames", *filter(None, [self.tree]))
        suspects = wanted & {*changed, *unmerged}
        old = self.texts(suspects)
        present = {
            path: as_stored(repository, path)
            for path in suspects
            if not Path(repository.root, path).is_symlink()
        }
        return {path: text for path, text in present.items() if not self.tree or text != old.get(path)}


def maybe_edited_paths(repository: Repository, plan: Plan, unstaged: Iterable[str]) -> list[str]:
    """The state files whose text may be a person's, and so may differ from the tool's merge."""
    by_git, files = LeftByGit(repository), plan.project.files
    changed = set(
        repository.records("diff-index", "--cached", "--name-only", by_git.tree) if by_git.tree else files
    )
    # A file that the merge leaves as ours has it may have had unrelated edits beforehand.
    changed.update(
        path for path in unstaged if path in files and files[path].text != files[path].originals[1]
    )
    # A conflict may be staged just as git left it, as when a deleted file is kept.
    changed.update(
        by_git.texts(path for path, file in files.items() if file.conflicts and not file.is_rearranged)
    )
    return [
        path
        for path in files
        if path in changed and files[path].mode != LINK and not plan.is_left_to_git(path)
    ]


def moved_texts(repository: Repository, plan: Plan) -> list[str]:
    """What a person has moved to a new file is not lost, even if it has other numbers there."""
    files, added = (
        plan.project.files,
        (path for path, status in changed_paths(repository).items() if status[0] in "A?"),
    )
    new = [as_stored(repository, path) or "" for path in added if path not in files and plan.is_state(path)]
    bare = {_DIGITS.sub("", text) for text in new}
    return [
        *new,
        *(one.text for one in files.values() if bare and one.text and _DIGITS.sub("", one.text) in bare),
    ]


def committed_by_hand(repository: Repository, plan: Plan) -> dict[str, str | None]:
    """The files that both sides changed, and that a finished merge or rebase left unlike the tool's merge."""
    if not plan.project.contested or is_unbroken_rebase(repository, plan.operation):
        return {}
    files = {
        path: file
        for path in plan.project.contested
        if (file := plan.project.files[path]).outcome and file.mode != LINK
    }
    if not files:
        return {}
    committed = committed_texts(repository, "HEAD", files.__contains__)
    differing = {
        path: as_stored(repository, path) for path in files if committed.get(path) != files[path].text
    }
    # `check --fix` sees to the old numbers and old places that git left, but not to what a person wrote.
    return {
        path: text
        for path, text in differing.items()
        if not files[path].is_rearranged or _is_one_side(text, files[path]) or _stops_git(plan, path)
    }


def _theirs_to_leave_out(file: MergedFile) -> list[str]:
    """List the lines that `git rebase --skip` may account for: all but those that only ours changed."""
    base, ours, theirs = (set(lines_of(text or "")) for text in file.versions)
    return list((theirs ^ base) | (theirs & ours))


def _is_one_side(text: str | None, file: MergedFile) -> bool:
    originals = Three(*file.originals)
    return (
        text is not None and text in (*originals.sides, *file.versions.sides) and not originals.prevailing()
    )


def _stops_git(plan: Plan, path: str) -> bool:
    with suppress(OldGit):
        stages = plan.by_git.conflicted.get(path)
        return bool(stages and all(stages.sides))
    return False
