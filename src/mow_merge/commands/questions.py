"""The dialogue of `resolve --interactive`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePath

import click

from mow_merge.commands.terminal import Part, show
from mow_merge.core.answers import Answer, Written, both
from mow_merge.core.model.three import Side
from mow_merge.core.text.markers import Style, marked
from mow_merge.core.text.saved_form import opened
from mow_merge.core.text.sequence import align
from mow_merge.git.ask.repository import Repository
from mow_merge.git.resolve.resolution import Clash
from mow_merge.git.resolve.stop import side_names

_ANSWERS = {
    "ours": "keep our version",
    "theirs": "keep their version",
    "both": "keep ours, and then theirs",
    "edit": "write the text in git's editor",
    "skip": "leave this clash as it is",
    "help": "explain the answers",
    "quit": "keep the answers so far, and ask no more",
}
_NEED_TEXT = ("both", "edit")
_COLOURS = {Side.OURS: "cyan", Side.THEIRS: "magenta"}


class Dialogue:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._names = side_names(repository)
        self._has_quit = False

    def ask(self, clash: Clash) -> Answer | None:
        if self._has_quit:
            return None
        self._show(clash)
        words = [word for word in _ANSWERS if not (clash.is_about_deletion and word in _NEED_TEXT)]
        while (word := _prompt(words)) not in ("skip", "quit"):
            if word in ("ours", "theirs"):
                return Side(word)
            if word == "help":
                for one in words:
                    show((f"{one[0]}, {one:8}", "bold"), _ANSWERS[one], indent=2)
            elif answer := both(clash.hunk) if word == "both" else self._edited(clash):
                if not (problem := clash.objection(answer)):
                    return answer
                show(("That cannot stand: ", "red"), problem, hang=2)
        self._has_quit = word == "quit"
        return None

    def _show(self, clash: Clash) -> None:
        show()
        show((f"{clash.number} of {clash.total}", "bold yellow"), " in ", (clash.path, "bold"), hang=2)
        show((clash.where, "bold"), f": {clash.reason}", hang=2)
        if clash.hunk.base:
            show(("base", "dim"), indent=2)
            show((clash.hunk.base.removesuffix("\n"), "dim"), indent=4)
        for side, colour in _COLOURS.items():
            show((side, f"bold {colour}"), f" ({self._names[side]})" if side in self._names else "", indent=2)
            own, other = (clash.hunk.of(one).removesuffix("\n") for one in (side, side.other))
            show(*(_highlighted(own, other, colour) if own else [("(nothing)", "dim")]), indent=4)
        if clash.earlier:
            name = clash.earlier if isinstance(clash.earlier, Side) else "with a text of your own"
            name = "both" if clash.earlier == both(clash.hunk) else name
            show(f"You answered {name} before; skip keeps that.")

    def _edited(self, clash: Clash) -> Written | None:
        editor, start = self._repository.ask("var", "GIT_EDITOR"), marked([clash.hunk], Style(name="diff3"))
        try:
            text = click.edit(start, editor, require_save=False, extension=PurePath(clash.path).suffix)
        except click.ClickException as error:
            show((error.message, "red"))
            return None
        return Written(opened(text or ""))


def _prompt(words: list[str]) -> str:
    """Any start of a word will do. An empty line skips, and anything unknown asks for help."""
    menu = ", ".join(f"[{word[0]}]{word[1:]}" for word in words)
    typed = click.prompt(menu, default="skip", show_default=False).strip().lower() or "skip"
    return next((word for word in words if word.startswith(typed)), "help")


def _highlighted(text: str, other: str, colour: str) -> Iterator[Part]:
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
