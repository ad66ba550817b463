"""A stop as an agent reads it: the questions, the losses and the refusals, in JSON or in words."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from mow_merge.commands.messages import ACCEPT, RESTORE, counted, named
from mow_merge.commands.terminal import show
from mow_merge.core.model.address import WHOLE_FILE, shortened
from mow_merge.core.model.three import Side, Three, or_empty
from mow_merge.core.questions.asking import Question
from mow_merge.core.questions.clashes import Extent
from mow_merge.core.questions.open_file import Part
from mow_merge.git.resolve.standing import Standing

COLOURS = {"base": "dim", "ours": "cyan", "theirs": "magenta"}

# All the texts of a stop share this many characters, within these bounds for each.
_ROOM, _SHORTEST, _LONGEST = 9000, 60, 1200
_MOST_LOST_LINES = 40


def as_fields(standing: Standing, next_command: str | None) -> dict[str, Any]:
    room = _room(standing)
    return {
        "questions": [_as_json(one, standing.branches, room) for one in standing.questions],
        "losses": standing.losses,
        "refusals": standing.refusals,
        "next": RESTORE if standing.losses else next_command,
    }


def show_stop(standing: Standing) -> None:
    for number, question in enumerate(standing.questions, 1):
        show()
        show_heading(question, standing.branches, f"Question {number} of {len(standing.questions)}")
        show_parts(question, standing.branches, _room(standing))
        for option, effect in question.options.items():
            command = f"mow-merge resolve --take {question.id}={option}"
            show((command, "bold"), indent=2, wraps=False)
            show(named(effect, standing.branches), indent=6)
        if question.why_not_both and all(part.span for part in question.parts):
            show((f"Here both cannot stand, since {question.why_not_both}.", "dim"), indent=2)
    for path, reason in standing.refusals:
        show()
        show(("Refused: ", "red"), (path, "bold"), f": {reason}. Correct that by hand.", hang=2)
    for loss in standing.losses:
        for what, lines in (
            ("lacks these lines, which did not clash", loss.lacking),
            ("has these lines again, which one side removed", loss.returned),
        ):
            if lines:
                show()
                show((loss.path, "bold"), f" {what}:")
                show(("\n".join(lines[:_MOST_LOST_LINES]), "red"), indent=4, wraps=False)
            if lines[_MOST_LOST_LINES:]:
                show((f"and {counted(len(lines) - _MOST_LOST_LINES, 'more line')}", "dim"), indent=4)
    if standing.questions or standing.refusals or standing.losses:
        show()
    if standing.questions:
        show("Answer each question with one of its commands; --take may be repeated.")
    if standing.losses:
        show(f"`{RESTORE}` puts that right, and keeps your other edits. If you meant it, `{ACCEPT}` logs it.")


def show_heading(question: Question, branches: Mapping[Side, str], title: str) -> None:
    show((f"{title} ({question.id}, {question.kind})", "bold yellow"))
    show(named(question.ask, branches), indent=2)
    for side in Side:
        show((side, f"bold {COLOURS[side]}"), f" ({branches[side]})" if side in branches else "", indent=2)
        for name, fact in question.facts[side].items():
            show((f"{name.replace('_', ' ')}: ", "dim"), str(fact), indent=6, hang=2)


def show_parts(question: Question, branches: Mapping[Side, str], room: int | None) -> None:
    """With no limit to the room, every text is shown in full."""
    for part in question.parts:
        show_place(part, branches)
        for name, text in _texts(question, part, room).items():
            if text or (name != "base" and not part.clash.rival):
                is_absent = getattr(part.clash.texts, name) is None
                show((name, f"bold {COLOURS[name]}"), indent=4)
                empty = "(no such file)" if is_absent else "(nothing)"
                show((text.strip("\n") or empty, COLOURS[name]), indent=6, wraps=False)


def show_place(part: Part, branches: Mapping[Side, str]) -> None:
    clash = part.clash
    where = "" if clash.where == WHOLE_FILE else f", {clash.where}"
    place = f"{clash.path}:{part.line}" if part.line else clash.path
    show((place, "bold"), f"{where}: {named(clash.reason, branches)}", indent=2, hang=2)


def _as_json(question: Question, branches: Mapping[Side, str], room: int) -> dict[str, Any]:
    return {
        "id": question.id,
        "kind": question.kind,
        "ask": named(question.ask, branches),
        "sides": {side: {"branch": branches.get(side), **question.facts[side]} for side in Side},
        "parts": [
            {
                "path": part.clash.path,
                "where": part.clash.where,
                "line": part.line,
                **_texts(question, part, room),
            }
            for part in question.parts
        ],
        "options": {option: named(effect, branches) for option, effect in question.options.items()},
    }


def _room(standing: Standing) -> int:
    parts = sum(len(question.parts) for question in standing.questions)
    return max(_SHORTEST, min(_LONGEST, _ROOM // (3 * parts or 1)))


def _texts(question: Question, part: Part, room: int | None) -> dict[str, str]:
    texts = or_empty(part.clash.texts) if part.clash.extent is Extent.DOCUMENT else part.texts
    # Versions of one document start alike, so an excerpt begins where its side has lines of its own.
    others = Three(None, f"{texts.base}\n{texts.theirs}", f"{texts.base}\n{texts.ours}")
    return {
        name: _excerpt(text, other, room, question.id)
        for name, text, other in zip(texts._fields, texts, others, strict=True)
    }


def _excerpt(text: str, other: str | None, room: int | None, id_: str) -> str:
    if "\0" in text:
        return f"[binary, {counted(len(text), 'character')}]"
    if room is None or len(text) <= room + _SHORTEST:
        return text
    lines, shared = text.splitlines(), set((other or "").splitlines())
    own = "\n".join(line for line in lines if line not in shared or not line.strip()).strip("\n") or text
    own = re.sub(r"\n{3,}", "\n\n", own)
    room = room if other is not None else room // 4
    start = own if len(own) <= room else own[:room].rpartition("\n")[0] or own[:room]
    title = re.search(r"(?m)^#+ (.+)", text)
    about = f'"{shortened(title[1], _SHORTEST)}", ' if title and title[0] not in start else ""
    size = f"{counted(len(lines), 'line')}, {counted(len(text), 'character')}"
    which = "the first lines" if other is None or text.startswith(start) else "this side's own lines"
    return f"{start}\n[{which}, from {about}{size}; `mow-merge resolve --show {id_}` prints all]"
