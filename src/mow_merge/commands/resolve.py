"""`mow-merge resolve`"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import nullcontext

import click

from mow_merge.commands.cli import json_option
from mow_merge.commands.dialogue import Dialogue
from mow_merge.commands.messages import counted
from mow_merge.commands.questions import as_fields, show_heading, show_parts, show_stop
from mow_merge.commands.terminal import show, show_decisions, show_json, show_notes
from mow_merge.core.model.three import Side
from mow_merge.core.policy.project_policy import reminders_for
from mow_merge.core.questions.asking import Question
from mow_merge.core.questions.open_file import Answer, Option, Part
from mow_merge.core.questions.settling import Remedy
from mow_merge.errors import MowMergeError
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.spelling import typed_paths
from mow_merge.git.ask.worktree import changed_since
from mow_merge.git.land.answering import answer
from mow_merge.git.resolve.standing import Request, Resolution, Standing
from mow_merge.git.store import journal

_MOST_DECISIONS = 4


@click.command(short_help="Merge conflicted state files, and ask what is left.")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path())
@click.option("--take", "takes", multiple=True, metavar="ID=ours|theirs|both", help="Answer one question.")
@click.option("--ours", is_flag=True, help="Answer every other question with ours.")
@click.option("--theirs", is_flag=True, help="Answer every other question with theirs.")
@click.option("--both", is_flag=True, help="Answer every other question with both, where it is allowed.")
@click.option("--interactive", is_flag=True, help="Ask each question at the terminal.")
@click.option("--restore", is_flag=True, help="Put back the lines that a resolution lost.")
@click.option("--accept", is_flag=True, help="Log the loss of those lines, and go on.")
@click.option("--show", "shown", metavar="ID", help="Print one question's texts in full.")
@click.option("--dry-run", is_flag=True, help="Show the outcome, and change nothing.")
@json_option
def resolve(
    paths: Sequence[str],
    takes: Sequence[str],
    shown: str | None,
    dry_run: bool,
    wants_json: bool,
    **flags: bool,
) -> int:
    """Merge the state files that are in conflict, and put what remains as questions.

    Answer with --take, or edit the file and run this again. Every answer is held against the tool's own
    merge, so that nothing is lost unnoticed. Ours is the branch being merged into or rebased onto: under
    `land`, `git rebase main` and `wt merge`, that is main.

    \b
    Examples:
      mow-merge resolve
      mow-merge resolve --take 3fa9c1d2=theirs --take 07be44a1=both
      mow-merge resolve --theirs .planning/ROADMAP.md
    """
    for_all = [option for option in Option if flags[option]]
    if len(for_all) + flags["interactive"] > 1 or (flags["interactive"] and (wants_json or takes)):
        raise MowMergeError(
            "choose one of --ours, --theirs, --both and --interactive; the last takes no --json or --take"
        )
    if flags["restore"] and flags["accept"]:
        raise MowMergeError("choose one of --restore and --accept")
    repository, dry_run = Repository.worktree(), dry_run or shown is not None
    given = _Flags(takes, for_all)
    request = Request(
        Dialogue(repository).choose if flags["interactive"] else given.choose,
        Remedy.RESTORE if flags["restore"] else Remedy.ACCEPT if flags["accept"] else Remedy.STOP,
        typed_paths(repository, paths),
        dry_run,
    )
    with nullcontext() if dry_run else journal.turn(repository):
        standing, next_command = answer(repository, request)
    given.refuse_unused()
    next_command = "mow-merge resolve" if standing.is_partial else next_command
    if shown is not None:
        question = _with_id(shown, standing.questions)
        show_heading(question, standing.branches, "Question")
        show_parts(question, standing.branches, None)
        return 0
    notes = reminders_for(
        read_policy(repository.root),
        lambda: [
            *(one.path for one in standing.files),
            *(changed_since(repository, "HEAD") if next_command else ()),
        ],
    )
    if wants_json:
        show_json(files=standing.files, notes=notes, **as_fields(standing, next_command))
    else:
        asked = {part.clash.path for question in standing.questions for part in question.parts}
        for resolution in standing.files:
            if resolution.decisions or resolution.backup or resolution.path not in asked:
                _show_resolution(resolution, standing.branches, dry_run)
        if not standing.files:
            show("Nothing to resolve: no state file is in conflict.")
        show_stop(standing)
        if not dry_run:
            show_notes(notes)
            _show_next_step(repository, standing, next_command)
    return int(bool(standing.reasons))


class _Flags:
    """The answers that the command line gives."""

    def __init__(self, takes: Sequence[str], for_all: Sequence[Option]) -> None:
        self._for_all = for_all
        self._by_id: dict[str, Option] = {}
        for id_, _, word in (take.strip().lower().partition("=") for take in takes):
            if word not in list(Option):
                raise MowMergeError(
                    "--take needs a question's id and an answer, as in --take 3fa9c1d2=theirs"
                )
            if self._by_id.setdefault(id_, Option(word)) != word:
                raise MowMergeError(f"question {id_} is given two answers")

    def choose(self, questions: list[Question], _: Mapping[Side, str]) -> dict[Part, Answer]:
        by_id, self._by_id = self._by_id, {}
        for id_, option in by_id.items():
            if option not in (question := _with_id(id_, questions)).options:
                raise MowMergeError(f"in question {id_}, both cannot stand, since {question.why_not_both}")
        return {
            part: option
            for question in questions
            for option in ([by_id[question.id]] if question.id in by_id else self._for_all)
            if option in question.options
            for part in question.parts
        }

    def refuse_unused(self) -> None:
        """Raise if --take named an id but no question was open, so that `choose` never ran."""
        self.choose([], {})


def _with_id(id_: str, questions: Sequence[Question]) -> Question:
    question = next((one for one in questions if one.id == id_), None)
    if question is None:
        raise MowMergeError(
            f"no open question has the id {id_!r}, so it is answered or out of date; "
            "`mow-merge resolve` lists those that are open"
        )
    return question


def _show_next_step(repository: Repository, standing: Standing, command: str | None) -> None:
    others = set(repository.records("diff", "--name-only", "--diff-filter=U")) - {
        one.path for one in standing.files
    }
    if standing.refusals or any(part.line for question in standing.questions for part in question.parts):
        show("To write the text yourself, edit the file and run `mow-merge resolve` again.")
    if others:
        show(f"Git still has {counted(len(others), 'other file')} in conflict:")
        show("\n".join(sorted(others)), indent=2, wraps=False)
    if command:
        show(f"{'Then go' if others or standing.reasons else 'Go'} on with `{command}`.", wraps=False)
    elif standing.files and not (others or standing.reasons):
        show("No merge or rebase is waiting, so commit the result when you are ready.")


def _show_resolution(resolution: Resolution, branches: Mapping[Side, str], dry_run: bool) -> None:
    if resolution.conflicts:
        status = ("would still conflict" if dry_run else "still in conflict", "red")
    else:
        status = ("would be resolved" if dry_run else "resolved", "green")
    show((resolution.path, "bold"), ": ", status)
    show_decisions(resolution.decisions, [], branches, in_full=False, most=_MOST_DECISIONS)
    if resolution.backup:
        show((f"backup: {resolution.backup}", "dim"), indent=2, wraps=False)
