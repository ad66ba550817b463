"""What a line of STATE.md says about the work: which plans are finished, and where to go next."""

from __future__ import annotations

import re
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from mow_merge.core.model.ids import NUMBER, Number, parse_number
from mow_merge.core.text.patterns import regex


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
_PLAN = regex(
    rf"""(?ix)
    (?<![\w.-]) (?<!phases\ ) (?P<phase>{NUMBER}) - (?P<plan>\d\d[a-z]?) (?![^\W_]|-\d) (?:-[\w-]+(?:\.md)?)?
    | \b (?: phase\ +(?P<named>{NUMBER}) \W{{1,3}} )? (?: plan\ +|(?-i:P) )
      (?P<bare>\d\d?[a-z]?) \b (?![.-]\d|\ of\b|/)
    """
)
_STEP = regex(
    r"(?i)(?:\b(?P<verb>[a-z]+)[- ]|^\W*|(?=phase \S+ (?:\([^()]*\) )?(?:is )?next\b))"
    rf"(?:phase|(?<=verify-)work)[ *`]+(?P<phase>{NUMBER})(?![\w-])"
    r"(?!\W{1,3}(?:plan +|P)\d)"
)
_DOCUMENT = regex(rf"(?<![\w.-])({NUMBER})-(?:CONTEXT|RESEARCH|DISCUSSION-LOG|[A-Z]+-SPEC)\.md")
_VERBS = {
    **dict.fromkeys(("discuss", "research", "plan", "planning", "begin", "start"), Stage.PLAN),
    **dict.fromkeys(
        ("execute", "executing", "continue", "resume", "finish", "to", "with", "for", ""), Stage.EXECUTE
    ),
    "verify": Stage.VERIFY,
}
_DONE = r"(?:completed?|finished|executed|done|shipped|landed|verified)"
_DONE_BEFORE = regex(r"(?i)\b(?:completed|finished|executed)\W*(?:plans?\W*)?$")
_DONE_AFTER = regex(rf"(?i)\W*(?:(?:is|are|was|now) +)?{_DONE}\b(?! +(?:the|it)\b)")
# Only a clause that says no more than "Completed X" or "X complete" is proof. X stands for the plans.
_REPORT = regex(
    rf"""(?ix) \W* (?:phase\ +{NUMBER}\W+)?
    (?: (?:completed|finished|executed) \W* (?:plans?\W*)? X (?:\ plan|\ execution)?
      | (?:plans?\W*)? X \W* (?:(?:is|are|was|now)\ +)? (?!verified){_DONE} )
    [`*]* (?: \ *$ | \ *[^\w\s].* | \ and\ .* )"""
)
_HEDGE = regex(
    r"(?i)\b(?:not|never|partial\w*|partly|almost|nearly|half|once|when|until|if|except|but|only|draft|revert\w*"
    r"|(?:tasks?|steps?) +\d|(\d+)(?: of |/)(?!\1\b)\d+ (?:tasks|steps)|ready to execute(?=\W*$))\b"
)
_LISTED = regex(r"(?i)[`*]*(?:, *|,? +and +| *[+&] *|( (?:through|thru|to) |\.\.\.?))(?:plan +)?[`*]*")
_ONWARD = regex(
    r"(?i)\b(?:next|ready (?:to|for)|continu\w+|proceed\w*|resum\w+|remaining|executing|go on"
    r"|working on|in progress)\b"
)
_BACKWARD = regex(
    r"(?i)\b(?:after|see|since|read|(?:depends|builds?) on|re-?(?:do|run|execute))\W*(?:plan\W*)?$"
)
_CLAUSE_END = regex(r"[;,.](?: |$)| - ")
_HELD = r"blocked|paused|halted|suspended|frozen|parked"
# To wait for the next step of the work itself is no hold.
_OWN_STEP = r"verif|next|plan|execut|wave|phase|milestone|todos|none"
_HOLD = regex(
    rf"""(?ix) (?<!no\ longer\ ) (?<!not\ ) (?<!was\ ) \b (?:
      # "Blocked users" is a subject of the work, and "blocked on users" a hold.
      (?:{_HELD}) (?! \ (?! (?:on|by|at|in|for|until|pending|a?waiting|due|because|after|before|since|while
                            |during|mid|per|and|to|with)\b ) [a-z] )
    | (?-i:{_HELD.upper()}|HOLD|STOPPED) | on\ hold | ^(?:hold|stopped|blocker)(?=\ *(?:$|[^\w\s]))
    | do(?:\ not|n't)\ (?:execute|run|start|continue|proceed)
    | (?:at|awaiting|awaits|pending|waiting\ for)\ (?:an?\ |the\ )? (?:\S+\ )? checkpoint
    | checkpoint\ (?:pending|reached) | ^checkpoint(?=\ *[:—–-]) | can(?:not|'t)\ (?:proceed|continue)
    | (?:awaiting|needs|waiting\ (?:for|on))\ (?:an?\ |the\ )? (?:\w+\ )?
      (?:human|user|approval|decision|sign-off)
    | (?:^|(?<=[—–,;-]\ )) (?:waiting\ (?:for|on)|awaiting) (?!.*(?:{_OWN_STEP}))
    | ^(?:blocked|pending)(?=\ (?!.*(?:{_OWN_STEP})))
    | human\ needed | gaps\ found | found\ gaps | (?:^|(?:verification|uat|execution|\d+-\d\d)\ )failed
    ) \b"""
)
_BEFORE_ANY_PLAN = regex(
    r"(?i)context gathered|spec approved|\bplanned|planning complete|ready to (?:plan|execute)|research"
)
_PHASE = rf"(?:phase +{NUMBER}\W+)?"
_STAGES = (
    (Stage.VERIFY, r".*\b(?:ready (?:for verification|to verify)|awaiting verification)|verifying"),
    (Stage.NONE, rf"(?:{_PHASE}|phase +|milestone +)(?:complete|completed|done|verified)\W*$"),
    (
        Stage.EXECUTE,
        rf"{_PHASE}(?:ready (?:to execute|for execution|to start plan)|executing|in progress|planned)"
        rf"|{_PHASE}(?:ready for (?:the )?next plan|execution started|working on (?:plan )?\d)"
        rf"|{_PHASE}planning complete"
        rf"|{_PHASE}plan +\d[\d-]* +{_DONE}"
        # Any other thing that is in progress is a part of the plans, unless it is one of these.
        r"|(?!.*(?:verif|uat|review|test|planning|research|discuss|milestone|phase|v\d))"
        r"(?:wave +\d|.*\b(?:in progress|executing|under ?way))",
    ),
    (Stage.PLAN, rf"ready to (?:plan|discuss)(?! \w*gap)|(?:not started|planning|discussing)\W*{_PHASE}\W*$"),
)


@lru_cache(maxsize=256)
def stage_of(status: str) -> Stage | None:
    """None for a status in other words, which may tell what the files cannot."""
    text = _bare(status) + " "
    found = (stage for stage, pattern in _STAGES if re.match(pattern, text, re.IGNORECASE))
    return None if is_hold(status) else next(found, None)


@lru_cache(maxsize=256)  # Each rule asks about the same few lines.
def is_hold(text: str) -> bool:
    """Whether it tells the next agent to wait."""
    return bool(_HOLD.search(_bare(text)))


def plans_in(text: str, phase: Number | None) -> list[Mention]:
    return [one for match in _PLAN.finditer(text) for one in _members([match], phase)]


def phases_in(text: str) -> set[Number]:
    """The phases that it names, by their own number or by that of a plan."""
    named = map(parse_number, re.findall(rf"(?i)\bphase +({NUMBER})", text))
    return {*named, *(one.phase for one in plans_in(text, None))}


def progress_in(stop: str) -> tuple[Number, Number, bool] | None:
    """A stopping point's phase and plan, and whether that is finished. Planning comes before every plan."""
    if plans := plans_in(stop, None):
        return plans[0].phase, plans[0].plan or (), plans[0] in finished_in(stop, None)
    found = re.search(rf"(?i)\bphase +({NUMBER})(?![\w-])", stop)
    return (parse_number(found[1]), (), False) if found and _BEFORE_ANY_PLAN.search(stop) else None


def finished_in(text: str, phase: Number | None) -> list[Mention]:
    """The plans that it calls finished. A bare "Plan 2" is one of `phase`."""
    lists = [] if is_hold(text) else filter(_is_report, _lists(text))
    return [one for matches in lists for one in _members(matches, phase)]


def targets_in(text: str, phase: Number | None, *, is_instruction: bool) -> list[Mention]:
    """The work that it sends an agent to, in its order. A mere note does so only with a word like "next"."""
    named = (match for matches in _lists(text) if not _looks_back(matches) for match in matches)
    found = [(match, one) for match in named for one in _members([match], phase)]
    found += [
        (match, Mention(parse_number(match[1]), None, Stage.PLAN)) for match in _DOCUMENT.finditer(text)
    ]
    for match in re.finditer(r"(?i)(?<=executing )plan (\d\d?) of \d", text) if phase else ():
        found.append((match, Mention(phase or (), parse_number(match[1]))))
    for match in _STEP.finditer(text):
        stage = _VERBS.get((match["verb"] or "").lower())
        if stage and not _DONE_AFTER.match(text, match.end()):
            found.append((match, Mention(parse_number(match["phase"]), None, stage)))

    def is_target(match: re.Match[str]) -> bool:
        before, after = _clause(match)
        is_record = "SUMMARY" in match[0] or _BACKWARD.search(re.sub(r"\S*/$", "", before))
        return not is_record and (is_instruction or bool(_ONWARD.search(before + match[0] + after)))

    return [one for match, one in sorted(found, key=lambda pair: pair[0].start()) if is_target(match)]


def _bare(text: str) -> str:
    return re.sub(r"^\W+", "", text.replace("_", " "))


@lru_cache(maxsize=256)
def _lists(text: str) -> list[list[re.Match[str]]]:
    """The plans that the text names. Those that it lists together share one verdict."""
    lists: list[list[re.Match[str]]] = []
    for match in _PLAN.finditer(text):
        if lists and _LISTED.fullmatch(text, lists[-1][-1].end(), match.start()) and not _leads_on(match):
            lists[-1].append(match)
        else:
            lists.append([match])
    return lists


def _members(matches: list[re.Match[str]], phase: Number | None) -> list[Mention]:
    """The plans of a list, with those that "04-01 through 04-03" leaves unnamed."""
    found: list[Mention] = []
    for previous, match in zip([None, *matches], matches, strict=False):
        named, plan = match["phase"] or match["named"], parse_number(match["plan"] or match["bare"])
        if own := parse_number(named) if named else phase:
            link = previous and _LISTED.fullmatch(match.string, previous.end(), match.start())
            if link and link[1] and found and found[-1].phase == own and (first := found[-1].plan):
                found += (Mention(own, ((one, ""),)) for one in range(first[0][0] + 1, plan[0][0]))
            found.append(Mention(own, plan))
    return found


def _looks_back(matches: list[re.Match[str]]) -> bool:
    """Whether the plans are named as done in any sense. That is enough to send nobody to them."""
    before, after = _clause(matches[0])[0], _clause(matches[-1])[1]
    is_hedged = _HEDGE.search(f"{before} {' '.join(after.split()[:3])}")
    return bool(_DONE_BEFORE.search(before) or _DONE_AFTER.match(after)) and not is_hedged


def _is_report(matches: list[re.Match[str]]) -> bool:
    before, after = re.split("[—–]|--", _clause(matches[0])[0])[-1], _clause(matches[-1])[1]
    rest_of_sentence = re.split(r";|\. ", matches[-1].string[matches[-1].end() :])[0]
    return bool(_REPORT.fullmatch(f"{before}X{after}")) and not _HEDGE.search(rest_of_sentence)


def _leads_on(match: re.Match[str]) -> bool:
    """In "Completed 04-01, 04-02 is next", the second plan is no part of the list."""
    return bool(
        re.match(r"(?i)\W*(?:is +|up +)?(?:next|in progress|pending|remain|left|to do)", _clause(match)[1])
    )


def _clause(match: re.Match[str]) -> tuple[str, str]:
    """The words before and after a match, as far as its clause goes."""
    text = match.string
    return _CLAUSE_END.split(text[: match.start()])[-1], _CLAUSE_END.split(text[match.end() :])[0]
