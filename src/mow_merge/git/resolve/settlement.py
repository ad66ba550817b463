"""Put a scene's questions, and write what comes of the answers as one step."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from enum import Enum, auto
from functools import partial

from mow_merge.config import Policy
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Action, Decision, Rule
from mow_merge.core.model.three import Side, or_empty
from mow_merge.core.project.revival import revived
from mow_merge.core.project.tree import PLAIN, differing
from mow_merge.core.questions.asking import Question, in_place, leaders_of
from mow_merge.core.questions.comparison import still_amiss
from mow_merge.core.questions.open_file import Answer, OpenFile, Part
from mow_merge.core.questions.set_aside import set_aside
from mow_merge.core.questions.settling import Settled, settled, written
from mow_merge.git.ask.index import index_entry
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import as_stored, checked_out, stored_state, tracked
from mow_merge.git.resolve.recount import repair_after_answers
from mow_merge.git.resolve.restoring import carried_forward
from mow_merge.git.resolve.scene import Scene, with_followers
from mow_merge.git.resolve.standing import (
    Loss,
    Refusal,
    Request,
    Resolution,
    Standing,
    conflicts_left,
    questions_in,
)
from mow_merge.git.store import journal
from mow_merge.git.store.merge_log import MergeLog

ANSWERS_MESSAGE = "chore: settle the state after a merge"


class Moment(Enum):
    AT_STOP = auto()
    AFTER_MERGE = auto()  # What is settled is staged, for the user to commit.
    IN_LANDING = auto()  # The rebase is over, and what is settled is committed.


class Settlement:
    def __init__(
        self,
        repository: Repository,
        policy: Policy,
        request: Request,
        branches: Mapping[Side, str],
        moment: Moment,
    ) -> None:
        self._repository, self._policy, self._request = repository, policy, request
        self._branches = branches
        self._moment = moment

    def of(self, gather: Callable[[], Scene]) -> Standing:
        scene, dry_run = gather(), self._request.dry_run
        questions = self._questions(scene)
        answers = self._request.choose(questions, self._branches) if questions else {}
        results = self._results(scene, questions, answers)
        backups = {} if dry_run else self._write(scene, results)
        files = {
            path: Resolution(
                path, done.file.merged.decisions + done.decisions, conflicts_left(done), backups.get(path)
            )
            for path, done in results.items()
            if path in scene.files or done.decisions or done.file.merged.decisions
        }
        if not all(done.is_done for done in results.values()):
            left = scene._replace(files={path: done.file for path, done in results.items()})
            return Standing(
                list(files.values()),
                # The answers have moved the other markers, so those are read again.
                self._questions(left if dry_run else gather()) if answers else questions,
                [Loss(path, *done.shortfall[:2]) for path, done in results.items() if done.shortfall],
                [Refusal(path, done.refusal) for path, done in results.items() if done.refusal],
                self._branches,
            )
        is_answered = any(one.decisions for one in results.values())
        for path, decisions in () if dry_run else self._afterwards(scene, is_answered=is_answered):
            old = files.get(path, Resolution(path, [], []))
            files[path] = old._replace(decisions=old.decisions + decisions)
        return Standing(list(files.values()), branches=self._branches)

    def _afterwards(self, scene: Scene, *, is_answered: bool) -> Iterator[tuple[str, list[Decision]]]:
        """What follows from the answers in other places, once none is open."""
        repository, stand_ins = self._repository, scene.project.stand_ins if scene.project else ()
        is_due = any(one.is_in(as_stored(repository, one.path)) for one in stand_ins)
        if is_due and self._moment is not Moment.AFTER_MERGE:
            old = stored_state(repository, self._policy).texts
            for new, path, reason in revived(old, stand_ins, self._policy):
                note = Decision(
                    WHOLE_FILE, Rule.THREE_WAY, Action.RENUMBERED, reason, ground=Action.RENUMBERED
                )
                changed = sorted(differing(old, new))
                self._write(
                    scene, {one: written(one, new.get(one), [note] * (one == path)) for one in changed}
                )
                yield path, [note]
                old = new
        if is_answered and self._moment is Moment.AT_STOP:
            yield from repair_after_answers(repository, self._policy, scene.operation, self._branches)

    def _questions(self, scene: Scene) -> list[Question]:
        """Ids are worked out before the paths filter the questions, so `resolve PATH` shows the same ids."""
        narrowed = (
            one._replace(parts=[part for part in one.parts if self._request.covers(part.clash.path)])
            for one in questions_in(self._repository, self._policy, scene)
        )
        return [one for one in narrowed if one.parts]

    def _results(
        self, scene: Scene, questions: list[Question], answers: Mapping[Part, Answer]
    ) -> dict[str, Settled]:
        leaders, own = leaders_of(questions, answers), in_place(questions, answers)
        # After a merge, `check` sees to the counts and to any damage.
        setting = scene.setting if self._moment is Moment.AT_STOP else None
        results, logged = {}, scene.logged.texts
        for path, file in with_followers(self._repository, self._policy, scene, leaders).files.items():
            if self._request.covers(path) or path in leaders:
                settle = partial(
                    settled,
                    answers=own,
                    remedy=self._request.remedy,
                    logged=logged(path, file.text),
                    policy=self._policy,
                    setting=setting,
                    follows=leaders.get(path),
                )
                source = scene.sources.get(path)
                done = (
                    _for_present_text(settle(source.file), source.file, file)
                    if source and source.commit
                    else settle(file)
                )
                needs_no_report = (
                    file.is_edited and done.is_done and not (done.decisions or path in scene.unstaged)
                )
                if not (needs_no_report or (done.refusal and not (setting or done.decisions))):
                    results[path] = done
        restored = {
            path: one
            for path, one in results.items()
            if one.restored and one.is_done and path in scene.sources
        }
        if restored:
            results |= carried_forward(self._repository, self._policy, restored, scene.sources)
        return results | dict(
            set_aside(questions, answers, scene.files, results, self._texts_within, self._branches)
        )

    def _texts_within(self, path: str) -> dict[str, str]:
        texts = ((one, as_stored(self._repository, one)) for one in tracked(self._repository, [path]))
        return {one: text for one, text in texts if text is not None}

    def _write(self, scene: Scene, results: Mapping[str, Settled]) -> dict[str, str]:
        """The log comes first. Returns the backup of each file that may have held a person's edits."""
        repository = self._repository
        # No markers go into a file that git does not know to be in conflict.
        ready = {
            path: done for path, done in results.items() if done.is_done or self._moment is Moment.AT_STOP
        }
        self._log(scene, ready)
        texts = {
            path: done.file.text and checked_out(repository, path, done.file.text, done.file.merged.mode)
            for path, done in ready.items()
            if done.file.text != as_stored(repository, path)
        }
        modes = {path: mode for path in texts if (mode := ready[path].file.merged.mode) != PLAIN}
        step = journal.Step(texts, journal.present_texts(repository, texts), modes)
        if self._moment is Moment.IN_LANDING:
            step = step._replace(commit=list(texts), message=ANSWERS_MESSAGE)
        else:
            untracked = (
                scene.files.keys() - tracked(repository, list(scene.files)) if not scene.operation else ()
            )
            staged = (
                (path, done.file) for path, done in ready.items() if done.is_done and path not in untracked
            )
            step = step._replace(
                entries=[index_entry(repository, path, one.text, one.merged.mode) for path, one in staged]
            )
        backups = journal.take(repository, step).backups if texts or step.entries else {}
        return {
            path: one for path, one in backups.items() if ready[path].file.is_edited or not scene.operation
        }

    def _log(self, scene: Scene, results: Mapping[str, Settled]) -> None:
        log = MergeLog(self._repository, branches=self._branches)
        for path, done in results.items():
            merged, known = done.file.merged, scene.logged.of(path)
            new = [one for one in (*merged.decisions, *done.decisions) if one not in known]
            if any(one.is_notable or one.rule is Rule.MANUAL for one in new):
                log.save(path, or_empty(merged.versions), new, conflicts_left(done))


def _for_present_text(done: Settled, then: OpenFile, now: OpenFile) -> Settled:
    """A committed resolution is judged as it was made. Later commits may have put part of it right."""
    if done.restored:
        return done._replace(file=done.file._replace(merged=now.merged))
    rest = done.shortfall and still_amiss(done.shortfall, then.text, now.text)
    return done._replace(file=now, shortfall=rest or done.shortfall)
