"""Find what `resolve` is being run on. It may be a stop of git's, or one of a landing's own."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from mow_merge.core.model.three import Side
from mow_merge.core.project.merge import MergedProject
from mow_merge.core.questions.asking import Question
from mow_merge.core.questions.open_file import Answer, Part
from mow_merge.git.ask.branches import current_branch
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.operation import Operation, finished, stopped
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import as_landing
from mow_merge.git.land.handover import Handover
from mow_merge.git.land.unexamined import UnexaminedRebase
from mow_merge.git.merge.commits import merge_commits
from mow_merge.git.resolve.resolution import after_merge, at_stop, names
from mow_merge.git.resolve.scene import before_rebase
from mow_merge.git.resolve.settlement import ANSWERS_MESSAGE, Moment
from mow_merge.git.resolve.standing import Request, Resolution, Standing, conflicts_in, questions_in
from mow_merge.git.resolve.stop import waiting


def answer(repository: Repository, request: Request) -> tuple[Standing, str | None]:
    """Also returns the command that goes on once all is settled."""
    landing, operation = Handover.read(repository), stopped(repository)
    if landing and operation and (operation.branch, operation.tips[0]) == (landing.branch, landing.onto):
        with as_landing():
            return at_stop(repository, _noting(repository, request, landing)), landing.command
    standing = at_stop(repository, request)
    if stop := waiting(repository):
        return standing, stop.command
    if standing.files:
        return standing, "jj status" if Path(repository.root, ".jj").is_dir() else None
    if landing and landing.branch == current_branch(repository):
        with as_landing():
            standing = _in_landing(repository, request._replace(target=landing.target), landing)
        if standing.files:
            return standing, landing.command
    standing = after_merge(repository, request, finished(repository), Moment.AFTER_MERGE)
    is_due = standing.reasons or (standing.files and repository.records("diff", "--cached", "--name-only"))
    return standing, f'git commit --message "{ANSWERS_MESSAGE}"' if is_due else None


def _noting(repository: Repository, request: Request, landing: Handover) -> Request:
    """The request, with its answers also kept for the rest of the landing."""

    def choose(questions: list[Question], branches: Mapping[Side, str]) -> Mapping[Part, Answer]:
        chosen = request.choose(questions, branches)
        if chosen and not request.dry_run:
            landing.with_answers(questions, chosen).write(repository)
        return chosen

    return request._replace(choose=choose, target=landing.target)


def _in_landing(repository: Repository, request: Request, landing: Handover) -> Standing:
    head, unexamined = repository.head(), UnexaminedRebase(repository)
    if landing.has_undone_rebase and landing.tip == head:
        return _before_rebase(repository, request, landing)
    rebase, _ = unexamined.find() or (None, None)
    standing = after_merge(repository, request, rebase or finished(repository), Moment.IN_LANDING)
    if rebase and repository.head() != head:
        unexamined.begin(*rebase.tips)  # Our own commit must not count as the user's answer.
    return standing


def unanswered(
    repository: Repository,
    project: MergedProject,
    whole: Operation,
    request: Request,
    landing: Handover | None,
) -> Standing:
    """The disputes about a whole branch for which no answer is waiting."""
    policy = read_policy(repository.root)
    scene = before_rebase(project, whole, policy)
    # Ask only the questions that touch a rearranged file. Git will stop on the other clashes later.
    hidden = {path for path, file in scene.files.items() if file.merged.is_rearranged}
    questions = [
        one
        for one in questions_in(repository, policy, scene)
        if any(part.clash.path in hidden for part in one.parts)
    ]
    noted = landing.choose(questions, {}) if landing else {}
    questions = [one for one in questions if any(part not in noted for part in one.parts)]
    paths = {part.clash.path for question in questions for part in question.parts}
    files = [
        Resolution(path, [], conflicts_in(scene.files[path].parts) * (path in paths))
        for path in sorted(hidden)
    ]
    return Standing(files, questions, branches=names(repository, request, whole) if files else {})


def _before_rebase(repository: Repository, request: Request, landing: Handover) -> Standing:
    whole = Operation.rebase(repository, landing.onto, landing.tip, landing.branch)
    project = merge_commits(repository, whole, read_policy(repository.root))
    standing = unanswered(repository, project, whole, request, landing)
    chosen = request.choose(list(standing.questions), standing.branches) if standing.questions else {}
    landing = landing.with_answers(standing.questions, chosen)
    if not request.dry_run:
        landing.write(repository)
    return unanswered(repository, project, whole, request, landing)
