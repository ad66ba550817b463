"""What a line of STATE.md says about the work: which plans are finished, and where to go next."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from mow_merge.core.model.ids import NUMBER, Number, parse_number


class Stage(IntEnum):
    """The step that a phase needs next."""

    PLAN = auto()
    EXECUTE = auto()
    VERIFY = auto()
    NONE = auto()


class Mention(NamedTuple):
    """A plan, or a step of a whole phase."""

    phase: Number
    plan: Number | None
    stage: Stage = Stage.EXECUTE


# This finds "04-02", "Phase 4 Plan 2" and "Plan 02", but not a date, "Phases 10-12" or "Plan 2 of 3".
_PLAN = re.compile(
    rf"""(?ix)
    (?<![\w.-]) (?<!phases\ ) (?P<phase>{NUMBER}) - (?P<plan>\d\d[a-z]?) (?![^\W_]|-\d) (?:-[\w-]+(?:\.md)?)?
    | \b (?: phase\ +(?P<named>{NUMBER}) \W{{1,3}} )? (?: plan\ +|(?-i:P) )
      (?P<bare>\d\d?[a-z]?) \b (?![.-]\d|\ of\b|/)
    """
)
_STEP = re.compile(
    rf"(?i)(?:\b(?P<verb>[a-z]+)[- ]|^\W*)(?:phase|(?<=verify-)work)[ *`]+(?P<phase>{NUMBER})(?![\w-])"
    r"(?!\W{1,3}(?:plan +|P)\d)"
)
_DOCUMENT = re.compile(rf"(?<![\w.-])({NUMBER})-(?:CONTEXT|RESEARCH|DISCUSSION-LOG|[A-Z]+-SPEC)\.md")
_VERBS = {
    **dict.fromkeys(("discuss", "research", "plan", "planning", "begin", "start"), Stage.PLAN),
    **dict.fromkeys(
        ("execute", "executing", "continue", "resume", "finish", "to", "with", "for", ""), Stage.EXECUTE
    ),
    "verify": Stage.VERIFY,
}
_DONE = r"(?:completed?|finished|executed|done|shipped|landed|verified)"
_DONE_BEFORE = re.compile(r"(?i)\b(?:completed|finished|executed)\W*(?:plans?\W*)?$")
_DONE_AFTER = re.compile(rf"(?i)\W*(?:(?:is|are|was|now) +)?{_DONE}\b(?! +(?:the|it)\b)")
_HEDGE = re.compile(
    r"(?i)\b(?:not|never|partial\w*|partly|almost|nearly|half|once|when|until|if|tasks? +\d)\b"
)
_LISTED = re.compile(r"(?i)[`*]*(?:, *|,? +and +| *[+&] *)(?:plan +)?[`*]*")
_ONWARD = re.compile(
    r"(?i)\b(?:next|ready (?:to|for)|continu\w+|proceed\w*|resum\w+|remaining|executing|go on)\b"
)
_BACKWARD = re.compile(
    r"(?i)\b(?:after|see|since|read|(?:depends|builds?) on|re-?(?:do|run|execute))\W*(?:plan\W*)?$"
)
_CLAUSE_END = re.compile(r"[;,.](?: |$)| - ")
_HOLD = re.compile(
    r"(?i)(?<!no longer )(?<!not )(?<!was )\b(?:blocked|paused|on hold|halted|suspended|frozen"
    r"|do(?: not|n't) (?:execute|run|start|continue|proceed)"
    r"|(?:at|awaiting|awaits|pending|waiting for) (?:an? |the )?(?:\S+ )?checkpoint"
    r"|checkpoint (?:pending|reached)"
    r"|(?:awaiting|waiting (?:for|on)) (?:an? |the )?(?:\w+ )?(?:human|user|approval|decision|sign-off))\b"
)
_PHASE = rf"(?:phase +{NUMBER}\W+)?"
_STAGES = (
    (Stage.VERIFY, r".*\b(?:ready (?:for verification|to verify)|awaiting verification)|verifying"),
    (Stage.NONE, rf"(?:{_PHASE}|phase +)(?:complete|completed|done|verified)\W*$"),
    (
        Stage.EXECUTE,
        rf"{_PHASE}(?:ready (?:to execute|for execution|to start plan)|executing|in progress|planned)"
        rf"|{_PHASE}planning complete"
        rf"|{_PHASE}plan +\d[\d-]* +{_DONE}",
    ),
    (Stage.PLAN, rf"ready to (?:plan|discuss)(?! \w*gap)|(?:not started|planning|discussing)\W*{_PHASE}\W*$"),
)


def stage_of(status: str) -> Stage | None:
    """None for a status in other words, which may tell what the files cannot."""
    text = re.sub(r"^\W+", "", status.replace("_", " ")) + " "
    found = (stage for stage, pattern in _STAGES if re.match(pattern, text, re.IGNORECASE))
    return None if is_hold(status) else next(found, None)


def is_hold(text: str) -> bool:
    """Whether it tells the next agent to wait."""
    return bool(_HOLD.search(text.replace("_", " ")))


def plans_in(text: str, phase: Number | None) -> list[Mention]:
    return [mention for mention, _, _ in _plans(text, phase)]


def finished_in(text: str, phase: Number | None) -> list[Mention]:
    """The plans that it calls finished. A bare "Plan 2" is one of `phase`."""
    return [] if is_hold(text) else [one for one, _, is_done in _plans(text, phase) if is_done]


def targets_in(text: str, phase: Number | None, *, is_instruction: bool) -> list[Mention]:
    """The work that it sends an agent to, in its order. A mere note does so only with a word like "next"."""
    found = [(match, one) for one, match, is_done in _plans(text, phase) if not is_done]
    found += [
        (match, Mention(parse_number(match[1]), None, Stage.PLAN)) for match in _DOCUMENT.finditer(text)
    ]
    for match in _STEP.finditer(text):
        stage = _VERBS.get((match["verb"] or "").lower())
        if stage and not _DONE_AFTER.match(text, match.end()):
            found.append((match, Mention(parse_number(match["phase"]), None, stage)))

    def is_target(match: re.Match[str]) -> bool:
        before, after = _clause(match)
        is_record = "SUMMARY" in match[0] or _BACKWARD.search(re.sub(r"\S*/$", "", before))
        return not is_record and (is_instruction or bool(_ONWARD.search(before + match[0] + after)))

    return [one for match, one in sorted(found, key=lambda pair: pair[0].start()) if is_target(match)]


def _plans(text: str, phase: Number | None) -> Iterator[tuple[Mention, re.Match[str], bool]]:
    """Each plan that the text names, and whether it calls it finished. A list shares one verdict."""
    lists: list[list[re.Match[str]]] = []
    for match in _PLAN.finditer(text):
        if lists and _LISTED.fullmatch(text, lists[-1][-1].end(), match.start()) and not _leads_on(match):
            lists[-1].append(match)
        else:
            lists.append([match])
    for matches in lists:
        before, after = _clause(matches[0])[0], _clause(matches[-1])[1]
        is_done = _DONE_BEFORE.search(before) or _DONE_AFTER.match(after)
        is_hedged = _HEDGE.search(f"{before} {' '.join(after.split()[:3])}")
        for match in matches:
            named = match["phase"] or match["named"]
            if own := parse_number(named) if named else phase:
                mention = Mention(own, parse_number(match["plan"] or match["bare"]))
                yield mention, match, bool(is_done and not is_hedged)


def _leads_on(match: re.Match[str]) -> bool:
    """In "Completed 04-01, 04-02 is next", the second plan is no part of the list."""
    return bool(
        re.match(r"(?i)\W*(?:is +|up +)?(?:next|in progress|pending|remain|left|to do)", _clause(match)[1])
    )


def _clause(match: re.Match[str]) -> tuple[str, str]:
    """The words before and after a match, as far as its clause goes."""
    text = match.string
    return _CLAUSE_END.split(text[: match.start()])[-1], _CLAUSE_END.split(text[match.end() :])[0]
