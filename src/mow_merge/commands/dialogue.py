"""`resolve --interactive`: the same questions, asked at a terminal."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath

import click

from mow_merge.commands.messages import named
from mow_merge.commands.questions import COLOURS, show_heading, show_place
from mow_merge.commands.terminal import Span, show
from mow_merge.core.model.three import Side
from mow_merge.core.questions.asking import Question
from mow_merge.core.questions.open_file import Answer, Option, Part, Written
from mow_merge.core.text.markers import MARKER, Style, marked
from mow_merge.core.text.saved_form import opened
from mow_merge.core.text.sequence import align
from mow_merge.git.ask.objects import stop_reading
from mow_merge.git.ask.repository import Repository

_GITS_EDITOR = "git --config-env=alias.mow-merge-edit=MOW_MERGE_EDITOR mow-merge-edit"
_EDIT = {"edit": "write the text in git's editor"}
_ALWAYS = {
    "skip": "leave this question open",
    "help": "explain the answers",
    "quit": "keep the answers so far, and ask no more",
}


class Dialogue:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._has_quit = False

    def choose(self, questions: list[Question], branches: Mapping[Side, str]) -> dict[Part, Answer]:
        stop_reading()
        answers: dict[Part, Answer] = {}
        for number, question in enumerate(questions, 1):
            if not self._has_quit:
                show()
                show_heading(question, branches, f"Question {number} of {len(questions)}")
                for part in question.parts:
                    _show_part(part, branches)
                answers |= self._ask(question, branches)
        return answers

    def _ask(self, question: Question, branches: Mapping[Side, str]) -> Mapping[Part, Answer]:
        effects = {str(option): named(effect, branches) for option, effect in question.options.items()}
        effects |= (_EDIT if all(part.span for part in question.parts) else {}) | _ALWAYS
        while (word := _prompt(list(effects))) not in ("skip", "quit"):
            if word == "help":
                for one, effect in effects.items():
                    show((f"{one[0]}, {one:8}", "bold"), effect, indent=2, hang=11)
                if question.why_not_both:
                    show(f"Here both cannot stand, since {question.why_not_both}.", indent=2)
            elif word != "edit":
                return dict.fromkeys(question.parts, Option(word))
            elif written := self._edited(question.parts):
                return written
        self._has_quit = word == "quit"
        return {}

    def _edited(self, parts: list[Part]) -> dict[Part, Written]:
        # The editor is a line for git's shell, so git starts it, as an alias.
        line, written = self._repository.ask("var", "GIT_EDITOR"), {}
        editor, environment = line and _GITS_EDITOR, {"MOW_MERGE_EDITOR": f"!{line}"}
        for part in parts:
            start, suffix = marked([part.texts], Style(name="diff3")), PurePath(part.clash.path).suffix
            try:
                text = opened(
                    click.edit(start, editor, environment, require_save=False, extension=suffix) or ""
                )
            except click.ClickException as error:
                show((error.message, "red"))
                return {}
            if MARKER.search(text):
                show(("That cannot stand: ", "red"), "it still has conflict markers")
                return {}
            written[part] = Written(text)
        return written


def _show_part(part: Part, branches: Mapping[Side, str]) -> None:
    show_place(part, branches)
    texts = part.texts.map(lambda text: "[binary]" if "\0" in text else text.removesuffix("\n"))
    if texts.base:
        show(("base", "dim"), indent=4)
        show((texts.base, "dim"), indent=6)
    for side in Side:
        show((side, f"bold {COLOURS[side]}"), indent=4)
        own, other = texts.of(side), texts.of(side.other)
        show(*(_highlighted(own, other, COLOURS[side]) if own else [("(nothing)", "dim")]), indent=6)


def _prompt(words: list[str]) -> str:
    """Any start of a word will do. An empty line skips, and anything unknown asks for help."""
    menu = ", ".join(f"[{word[0]}]{word[1:]}" for word in words)
    typed = click.prompt(menu, default="skip", show_default=False).strip().lower() or "skip"
    return next((word for word in words if word.startswith(typed)), "help")


def _highlighted(text: str, other: str, colour: str) -> Iterator[Span]:
    """Reverse video marks the words that the other text lacks, since it shows without colour too."""
    words, others = (list(re.finditer(r"\w+|\S", one)) for one in (text, other))
    shared = {index for index, _ in align([one[0] for one in words], [one[0] for one in others])}
    end = 0
    for index, word in enumerate(words):
        style = colour if index in shared else f"reverse {colour}"
        gap = text[end : word.start()]
        yield gap, style if index and index - 1 not in shared and "\n" not in gap else colour
        yield word[0], style
        end = word.end()
