"""Put a scene's questions, and write what comes of the answers as one step."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mow_merge.config import Policy
from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Side
from mow_merge.core.questions.asking import Question, leaders_of
from mow_merge.core.questions.open_file import Answer, Part
from mow_merge.core.questions.set_aside import set_aside
from mow_merge.core.questions.settling import Remedy, Settled, settled
from mow_merge.errors import MowMergeError
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.index import index_entry, unmerged
from mow_merge.git.ask.merge_tree import stopped_merge
from mow_merge.git.ask.operation import Operation, stopped
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.sides import side_names
from mow_merge.git.ask.worktree import as_stored, checked_out, tracked
from mow_merge.git.check.amendment import finished_plan
from mow_merge.git.merge.plan import Plan
from mow_merge.git.resolve.rearrangement import Rearrangement
from mow_merge.git.resolve.recount import repair_after_answers
from mow_merge.git.resolve.scene import Scene, after_merge, at_stop, with_followers
from mow_merge.git.resolve.standing import Loss, Refusal, Resolution, Standing, conflicts_left, questions_in
from mow_merge.git.store import journal
from mow_merge.git.store.merge_log import MergeLog

ANSWERS_MESSAGE = "chore: settle the state after a merge"

Chooser = Callable[[list[Question], Mapping[Side, str]], Mapping[Part, Answer]]


class Request(NamedTuple):
    choose: Chooser = lambda *_: {}  # It gets the questions and the sides' names.
    remedy: Remedy = Remedy.STOP
    paths: Sequence[str] = ()  # Only these files and folders are settled, if any are given.
    dry_run: bool = False
    target: str | None = None  # This is what a landing calls ours.


class Resolver:
    def __init__(self, repository: Repository, request: Request) -> None:
        self._repository, self._request = repository, request
        self._policy: Policy = read_policy(repository.root)

    def at_stop(self) -> Standing:
        """First what concerns several files, and then each file that is in conflict or was edited."""
        repository, request, operation = self._repository, self._request, stopped(self._repository)
        plan = operation and Plan(repository, operation, self._policy, partial(stopped_merge, repository))
        branches, rearrangement = self.names(operation), Rearrangement(repository, self._policy, plan)
        moved = rearrangement.files if any(map(self._is_wanted, rearrangement.files)) else {}
        known = [*moved, *unmerged(repository), *(plan.project.files if plan else ())]
        for path in request.paths:
            if not (Path(repository.root, path).exists() or any(_is_within(one, [path]) for one in known)):
                raise MowMergeError(f"{path}: no such file in this repository")
        backups = (
            rearrangement.carry_out(branches) if moved == rearrangement.files and not request.dry_run else {}
        )
        gather = partial(
            at_stop, repository, self._policy, plan, request.paths, moved if request.dry_run else {}
        )
        standing = self._settle(gather, branches, commits=False)
        files = {path: Resolution(path, file.decisions, []) for path, file in moved.items()}
        for one in standing.files:
            notes = [note for note in files.get(one.path, one).decisions if note not in one.decisions]
            files[one.path] = one._replace(decisions=notes + one.decisions)
        return standing._replace(
            files=[one._replace(backup=backups.get(one.path, one.backup)) for one in files.values()]
        )

    def after_merge(self, operation: Operation | None, *, commits: bool) -> Standing:
        """Unless an operation is given, it is the merge or rebase that made HEAD."""
        plan = finished_plan(self._repository, self._policy, operation)
        if plan is None:
            return Standing()
        gather = partial(after_merge, self._repository, self._policy, plan)
        return self._settle(gather, self.names(plan.operation), commits=commits, is_finished=True)

    def names(self, operation: Operation | None) -> dict[Side, str]:
        target = self._request.target
        return side_names(self._repository, operation) | ({Side.OURS: target} if target else {})

    def _settle(
        self,
        gather: Callable[[], Scene],
        branches: dict[Side, str],
        *,
        commits: bool,
        is_finished: bool = False,
    ) -> Standing:
        repository, request, scene = self._repository, self._request, gather()
        questions = self._questions(scene)
        answers, logged = request.choose(questions, branches) if questions else {}, scene.logged.texts
        leaders = leaders_of(questions, answers)
        scene = with_followers(repository, self._policy, scene, leaders)
        results = {
            path: settled(
                file,
                answers,
                request.remedy,
                logged,
                self._policy,
                None if is_finished else scene.setting,
                leaders.get(path),
            )
            for path, file in scene.files.items()
            if self._is_wanted(path) or path in leaders
        }
        if is_finished:
            # What is committed is held only to its losses. `check` reports its damage.
            results = {path: done for path, done in results.items() if not done.refusal}
        # A staged resolution that an earlier run has passed is no news.
        results = {
            path: done
            for path, done in results.items()
            if done.decisions
            or not (done.is_done and done.file.is_edited)
            or path in {*scene.unmerged, *leaders}
        }
        results |= set_aside(questions, answers, results, self._texts_within, branches)
        backups: dict[str, str] = {}
        if not request.dry_run:
            self._log(scene, results, branches)
            backups = self._write(scene, results, commits=commits, is_finished=is_finished)
        files = {
            path: Resolution(
                path, done.file.merged.decisions + done.decisions, conflicts_left(done), backups.get(path)
            )
            for path, done in results.items()
            if path in scene.files or done.decisions
        }
        is_done = all(done.is_done for done in results.values())
        if answers and not is_done:
            left = scene._replace(files={path: done.file for path, done in results.items()})
            questions = self._questions(left if request.dry_run else gather())
        if (
            is_done
            and any(done.decisions for done in results.values())
            and not (request.dry_run or is_finished)
        ):
            for path, decisions in repair_after_answers(repository, self._policy, scene.operation, branches):
                old = files.get(path, Resolution(path, [], []))
                files[path] = old._replace(decisions=old.decisions + decisions)
        return Standing(
            list(files.values()),
            [] if is_done else questions,
            [Loss(path, *done.shortfall[:2]) for path, done in results.items() if done.shortfall],
            [Refusal(path, done.refusal) for path, done in results.items() if done.refusal],
            branches,
        )

    def _questions(self, scene: Scene) -> list[Question]:
        """The paths narrow a question only once it has its id."""
        narrowed = (
            one._replace(parts=[part for part in one.parts if self._is_wanted(part.clash.path)])
            for one in questions_in(self._repository, self._policy, scene)
        )
        return [one for one in narrowed if one.parts]

    def _texts_within(self, path: str) -> dict[str, str]:
        texts = ((one, as_stored(self._repository, one)) for one in tracked(self._repository, [path]))
        return {one: text for one, text in texts if text is not None}

    def _log(self, scene: Scene, results: Mapping[str, Settled], branches: Mapping[Side, str]) -> None:
        log = MergeLog(self._repository, branches=branches)
        for path, done in results.items():
            merged, known = done.file.merged, scene.logged.of(path)
            new = [one for one in (*merged.decisions, *done.decisions) if one not in known]
            if any(one.is_notable or one.rule is Rule.MANUAL for one in new):
                log.save(path, merged.versions.map(lambda text: text or ""), new, conflicts_left(done))

    def _write(
        self, scene: Scene, results: Mapping[str, Settled], *, commits: bool, is_finished: bool
    ) -> dict[str, str]:
        """Returns the backup of each file that may have held a person's edits."""
        repository = self._repository
        # No markers go into a file that git does not know to be in conflict.
        ready = {path: done for path, done in results.items() if done.is_done or not is_finished}
        texts = {
            path: done.file.text and checked_out(repository, path, done.file.text)
            for path, done in ready.items()
            if done.file.text != as_stored(repository, path)
        }
        known = {*tracked(repository, list(ready)), *(ready if scene.operation else ())}
        entries = [
            index_entry(repository, path, done.file.text, done.file.merged.mode)
            for path, done in ready.items()
            if done.is_done and path in known
        ]
        step = journal.Step(texts, journal.present_texts(repository, texts))
        step = (
            step._replace(commit=list(texts), message=ANSWERS_MESSAGE)
            if commits
            else step._replace(entries=entries)
        )
        backups = journal.take(repository, step).backups if texts or step.entries else {}
        return {
            path: backup
            for path, backup in backups.items()
            if ready[path].file.is_edited or not scene.operation
        }

    def _is_wanted(self, path: str) -> bool:
        return not self._request.paths or _is_within(path, self._request.paths)


def _is_within(path: str, wanted: Sequence[str]) -> bool:
    return any(map(Path(path).is_relative_to, wanted))
