"""Word a position as GSD does, keeping the form that each line already has."""

from __future__ import annotations

import re
from collections.abc import Callable

from mow_merge.core.model.ids import NUMBER, Number, parse_number, spelled
from mow_merge.core.text.patterns import regex
from mow_merge.profiles.gsd.evidence import Work
from mow_merge.profiles.gsd.pointers import Pointer, Role
from mow_merge.profiles.gsd.prose import Mention, Stage, plans_in
from mow_merge.profiles.lines import with_groups

# Each stage has a status for the body, and one for the front matter.
_STATUSES = {
    Stage.PLAN: ("Ready to plan", "planning"),
    Stage.EXECUTE: ("Ready to execute", "executing"),
    Stage.VERIFY: ("Phase complete — ready for verification", "verifying"),
    Stage.NONE: ("Phase complete", "completed"),
}
_NOT_STARTED = "Not started"
_PLACE = r"(?: in (?:current phase|phase [\w.]+))?"
_DONE = r" (?:plans )?(?:completed?|done|executed)"
# Its groups are the plan, the total, and a word that makes the first number a count of finished plans.
_COUNTER = regex(rf"(?i)(\d{{1,3}})(?:(?: of | ?/ ?)(\d{{1,3}}|\?|TBD))?{_PLACE}({_DONE})?")
# This finds the plan of "2 of 3 (Sessions)" or "04-02", unless the rest speaks of finished work.
_AT_WORK = regex(
    rf"(?i)(?!.*(?:complet|done|executed|finished|valid|verif|✓|✅))"
    rf"(?:{NUMBER}-)?(\d\d?)(?![\w.-])"
)
_UNSTARTED = regex(r"(?i)not (?:yet )?(?:started|planned)|none|n/a|tbd|[-–—]+")
_PLAN_NAME = rf"`?{NUMBER}-\d\d[a-z]?(?:-PLAN(?:\.md)?)?`?"


def status(pointer: Pointer, work: Work) -> str:
    # "Ready to execute" would have an agent start such a plan anew.
    if work.open_plans and work.open_plans[0] in work.halted and not pointer.is_key:
        return "Unfinished: the summary of this plan says what is left"
    if work.stage is Stage.VERIFY and work.has_failed_verification and not pointer.is_key:
        return "All plans have run; the last verification did not pass, so close its gaps or verify again"
    return _STATUSES[work.stage][pointer.is_key]


def counter(pointer: Pointer, work: Work, *, is_false: bool) -> str:
    """The plan counter. Words of a person's own stay, unless they are known to be false."""
    old, found = pointer.value, _COUNTER.fullmatch(pointer.value)
    if not work.plans:
        return old
    if not found:
        is_behind = work.has_begun and not (work.is_closed and work.open_plans) and _UNSTARTED.fullmatch(old)
        named = _AT_WORK.match(old)
        is_finished = named and work.has_finished(parse_number(named[1]))
        return _new_counter(pointer, work) if is_false or is_behind or is_finished else old
    number, plans = int(found[1]), work.plans
    if found[3]:
        # "03 complete" may name a plan or count three. It is raised only if both readings are then true.
        in_a_row = plans.index(work.open_plans[0]) if work.open_plans else len(plans)
        is_count = found[2] and not found[1].startswith("0")
        new = max(number, len(plans) - len(work.open_plans) if is_count else in_a_row)
    else:
        by_name = next((plan for plan in plans if plan == ((number, ""),)), None)
        plan = by_name or (plans[number - 1] if 0 < number <= len(plans) else None)
        is_finished = work.has_finished(plan) if plan else work.has_begun and not (number and work.open_plans)
        new = _next_plan(work) if is_finished or is_false else number
        # Where no plan is listed, an earlier one that shows no sign of being finished may not exist.
        new = new if work.listed or is_false else max(new, number)
    stated = int(found[2]) if found[2] and found[2].isdigit() else 0
    if new == number and not 0 < stated < len(plans):
        return old
    all_plans = max(len(plans), new)
    return with_groups(found, {1: _like(new, found[1]), 2: _like(all_plans, found[2] or "")})


def total(old: str, work: Work) -> str:
    return str(max(int(old), len(work.plans))) if old.isdecimal() else old


def within_total(text: str, last_phase: int | None) -> str:
    """Mend "4 of 3"."""
    found = re.match(r"(\d+) of (\d+)", text)
    if found and last_phase and int(found[2]) < int(found[1]) <= last_phase:
        return with_groups(found, {2: last_phase})
    return text


def on_another_phase(pointer: Pointer, number: Number, work: Work, last_phase: int | None) -> str:
    if pointer.role is Role.PHASE:
        return _phase(pointer.value, number, work.name, last_phase)
    if pointer.role is Role.PLAN:
        return _new_counter(pointer, work) if work.plans else _NOT_STARTED
    if pointer.role is Role.STATUS:
        return status(pointer, work)
    if pointer.role is Role.FOCUS:
        return f"Phase {spelled(number)} — {work.name}".removesuffix(" — ")
    return str(len(work.plans)) if pointer.role is Role.TOTAL else work.name


def remaining(pointer: Pointer, phase: Number | None, is_finished: Callable[[Mention], bool]) -> str | None:
    """A bare list of the plans that are left, without the finished ones. None for any other text."""
    if not re.fullmatch(rf"{_PLAN_NAME}(?:, *{_PLAN_NAME})*", pointer.value):
        return None
    names = re.findall(_PLAN_NAME, pointer.value)
    left = [name for name in names if not any(map(is_finished, plans_in(name, phase)))]
    return ", ".join(left) or ("None" if "remaining" in pointer.node.name.lower() else None)


def without_next_step(stop: str) -> str | None:
    """GSD ends a phase with "Phase 1 complete, ready to plan Phase 2". The first half stays true."""
    found = re.fullmatch(rf"(?i)(phase {NUMBER} complete)\W+ready to plan phase {NUMBER}", stop)
    return found and found[1]


def _phase(old: str, number: Number, name: str, last_phase: int | None) -> str:
    found = re.match(rf"({NUMBER})(?: of (\d+))?", old)
    digits, stated = found.groups("") if found else ("", "")
    new = spelled(number, digits)
    if digits == old:
        return new
    # The total is dropped if the new number exceeds it, so "3 of 3" becomes "4" and not "4 of 3".
    all_phases = max(int(stated), last_phase or 0) if stated else 0
    return (
        new + f" of {all_phases}" * (all_phases >= number[0][0] and bool(stated)) + f" ({name})" * bool(name)
    )


def _new_counter(pointer: Pointer, work: Work) -> str:
    """Mowism reads "Current Plan" as a bare number, and keeps the total in a field of its own."""
    is_bare = pointer.value.isdecimal() or pointer.node.name.lower().startswith("current")
    return str(_next_plan(work)) + f" of {len(work.plans)}" * (not is_bare or " of " in pointer.value)


def _next_plan(work: Work) -> int:
    """The first open plan, or the last of all. Its own number is used if that fits the total."""
    if not work.open_plans:
        return len(work.plans)
    plan = work.open_plans[0]
    is_plain = plan == ((plan[0][0], ""),) and 0 < plan[0][0] <= len(work.plans)
    return plan[0][0] if is_plain else work.plans.index(plan) + 1


def _like(number: int, old: str) -> str:
    return str(number).zfill(len(old) if old.startswith("0") else 0)
