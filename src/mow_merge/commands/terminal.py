"""Output for people, and as JSON for programs. rich is slow to import, so only a terminal gets it."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from mow_merge.commands.messages import counted, named, printable
from mow_merge.core.model.choice import Ground
from mow_merge.core.model.report import Action, Conflict, Decision
from mow_merge.core.model.three import Side
from mow_merge.core.summary import by_weight, routine_note
from mow_merge.git.store.merge_log import as_json

if TYPE_CHECKING:
    from rich.console import Console

Span = str | tuple[str, str]  # A span is a text, or a text and its style.

_BRIEF_LINES = 4


def show(*parts: Span, indent: int = 0, hang: int = 0, wraps: bool = True) -> None:
    """Print one paragraph. It is never read as rich's markup, and in a pipe it is never wrapped."""
    spans = [
        (printable(part), "") if isinstance(part, str) else (printable(part[0]), part[1]) for part in parts
    ]
    if (sys.stdout and sys.stdout.isatty()) or "FORCE_COLOR" in os.environ or "TTY_COMPATIBLE" in os.environ:
        _show_styled(spans, indent, hang, wraps)
        return
    for number, line in enumerate("".join(text for text, _ in spans).split("\n")):
        print((" " * (indent + hang * bool(number)) + line).expandtabs(), flush=True)


def _show_styled(spans: list[tuple[str, str]], indent: int, hang: int, wraps: bool) -> None:
    from rich.text import Text

    text, console = Text.assemble(*spans), _console()
    is_wrapped = wraps and console.is_terminal
    width = max(console.width - indent - hang, 20)
    for number, line in enumerate(text.wrap(console, width) if is_wrapped else text.split(allow_blank=True)):
        if is_wrapped:
            line.rstrip()
        console.print(Text(" " * (indent + hang * bool(number))) + line)


@cache
def _console() -> Console:
    from rich.console import Console

    return Console(soft_wrap=True)


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        show((note, "yellow"))


def show_json(**fields: Any) -> None:
    print(json.dumps({name: as_json(value) for name, value in fields.items()}, indent=2), flush=True)


def show_decisions(
    decisions: Sequence[Decision],
    conflicts: Sequence[Conflict],
    branches: Mapping[Side, str],
    *,
    in_full: bool,
    most: int | None = None,
) -> None:
    """Unless `in_full`, this leaves out the text that won, and only counts the stamps."""
    weighty, routine = (decisions, 0) if in_full else by_weight(decisions, lambda one: one)
    for decision in weighty[:most]:
        show((decision.where, "bold"), (f" ({_label(decision)})", "dim"), indent=2)
        show(verdict_of(decision, branches), named(decision.reason, branches), indent=4)
        if in_full or decision.action is Action.RECOUNTED:
            _show_excerpt("kept", decision.kept, "green", in_full=in_full)
        _show_excerpt("lost", decision.lost, "red", in_full=in_full)
    if most and weighty[most:]:
        show((f"and {len(weighty) - most} more, in `mow-merge log`", "dim"), indent=2)
    if routine:
        show((routine_note(routine), "dim"), indent=2)
    for conflict in conflicts:
        show((conflict.where, "bold"), indent=2)
        show(("conflict: ", "bold red"), named(conflict.reason, branches), indent=4)
        _show_excerpt("ours", conflict.ours, "cyan", in_full=False)
        _show_excerpt("theirs", conflict.theirs, "magenta", in_full=False)


def _show_excerpt(label: str, text: str, style: str, *, in_full: bool) -> None:
    lines = text.removesuffix("\n").split("\n") if text else []
    shown = lines if in_full or len(lines) <= _BRIEF_LINES + 1 else lines[:_BRIEF_LINES]
    for number, line in enumerate(shown):
        gutter = "" if number else f"{label}: "
        show((f"{gutter:>10}", "dim"), (line.removesuffix("\r"), style), wraps=False)
    if len(shown) < len(lines):
        show((f"and {counted(len(lines) - len(shown), 'more line')}", "dim"), indent=10)


def _label(decision: Decision) -> str:
    """The kind of reason that applied, which need not be the section's rule."""
    return decision.rule if decision.ground in ("", Ground.RULE) else decision.ground


def verdict_of(decision: Decision, branches: Mapping[Side, str]) -> Span:
    if decision.action is Action.WARNED:
        return "warning: ", "yellow"
    return (
        f"{branches.get(decision.winner, decision.winner)} won: "
        if decision.winner
        else f"{decision.action}: "
    )
