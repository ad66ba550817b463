"""The lines of STATE.md that send an agent somewhere. Together they are its position."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from mow_merge.core.model.ids import NUMBER, Number, parse_number
from mow_merge.core.model.node import Node
from mow_merge.core.model.report import Rule
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.policy.scope import Scope, with_scopes
from mow_merge.core.text.names import Names, name_matches
from mow_merge.core.text.patterns import regex
from mow_merge.profiles.gsd.prose import (
    Mention,
    Stage,
    finished_in,
    is_hold,
    progress_in,
    stage_of,
    targets_in,
)
from mow_merge.profiles.lines import field_value

PHASE = Names(["phase", "current phase", "active phase"])


class Role(Enum):
    PHASE = auto()
    NAME = auto()
    PLAN = auto()
    TOTAL = auto()
    STATUS = auto()
    FOCUS = auto()
    STOP = auto()
    PAUSE = auto()
    ACTIVITY = auto()
    RESUME_FILE = auto()
    NEXT = auto()  # This is an instruction in free words, or a list of what is left.
    NOTE = auto()  # This is any other line of the position or of a `last-write-wins` section.


_OF_THE_POSITION = {
    Role.PHASE: PHASE,
    Role.NAME: Names(["current phase name", "phase name"]),
    Role.PLAN: Names(["plan", "current plan"]),
    Role.TOTAL: Names(["total plans in phase"]),
    Role.STATUS: Names(["status", "current status"]),
}
_ANYWHERE = {
    Role.FOCUS: Names(["current focus"]),
    Role.STOP: Names(["stopped at"]),
    Role.PAUSE: Names(["paused at"]),
    Role.ACTIVITY: Names(["last activity", "last activity desc*"]),
    Role.RESUME_FILE: Names(["resume file"]),
}
_NEXT = Names(["next", "next *", "* next", "*next step*", "resume", "resume *", "*remaining*", "ready for"])
_COUNTER = regex(r"\W*(\d{1,3})(?: of | ?/ ?)(\d{1,3})\b")


class Pointer(NamedTuple):
    role: Role
    node: Node
    value: str

    @property
    def is_key(self) -> bool:
        """Whether it is a front-matter key, such as `current_phase`, rather than a line of the body."""
        return bool(self.node.prefix)

    @property
    def follows_phase(self) -> bool:
        return self.role in _OF_THE_POSITION or self.role is Role.FOCUS

    @property
    def is_hold(self) -> bool:
        if self.role is Role.PAUSE:
            return self.value.strip(" -–—").lower() not in ("", "none", "null", "n/a")
        return self.role not in (Role.ACTIVITY, Role.NAME, Role.FOCUS) and is_hold(self.value)

    @property
    def is_pause(self) -> bool:
        """Whether it is a hold for no other reason than that a session ended."""
        return self.is_hold and not is_hold(re.sub("(?i)paused", "", self.value))


class Position(NamedTuple):
    pointers: list[Pointer]
    configured: list[Pointer]  # The user gave these a rule, so they are read but never tested.

    def first(self, role: Role, *, is_key: bool | None = None) -> str:
        """The first value with this role. The body goes before the front matter, which repeats it."""
        found = [one for one in (*self.pointers, *self.configured) if one.role is role]
        found.sort(key=lambda one: one.is_key)
        return next((one.value for one in found if is_key in (None, one.is_key)), "")

    @property
    def phase(self) -> Number | None:
        return phase_in(self.first(Role.PHASE))

    @property
    def name(self) -> str:
        found = re.match(rf"(?i)\W*(?:phase )?{NUMBER}(?: of \d+)?[* ]+\((.+?)\)", self.first(Role.PHASE))
        return found[1] if found else self.first(Role.NAME)

    @property
    def stage(self) -> Stage | None:
        return stage_of(self.first(Role.STATUS))

    @property
    def ends_milestone(self) -> bool:
        return self.stage is Stage.NONE and "milestone" in self.first(Role.STATUS).lower()

    @property
    def places(self) -> list[Number]:
        """The phases that the position, its stopping point and its last activity name."""
        stops = filter(None, (progress_in(self.first(role)) for role in (Role.STOP, Role.ACTIVITY)))
        return [one for one in (self.phase, *(stop[0] for stop in stops)) if one]

    @property
    def total(self) -> int:
        found = _COUNTER.match(self.first(Role.PLAN))
        return int(found[2]) if found else int(re.sub(r"\D.*", "", self.first(Role.TOTAL))[:3] or 0)

    @property
    def holds(self) -> list[Pointer]:
        return [one for one in self.pointers if one.is_hold]

    @property
    def finished(self) -> set[Mention]:
        """The plans that it calls finished, as in "Completed 12-01"."""
        reports = (one for one in (*self.pointers, *self.configured) if one.role is not Role.NEXT)
        return {plan for one in reports for plan in finished_in(one.value, self._phase_of(one))}

    @property
    def said(self) -> set[tuple[Role, str]]:
        """The role and value of each pointer, without "Last activity" and free notes."""
        return {(one.role, one.value) for one in self.pointers if one.role not in (Role.ACTIVITY, Role.NOTE)}

    @property
    def blocks(self) -> list[Position]:
        """Split at each "Phase:" line with another number. GSD may write new fields above old ones."""
        blocks = [Position([], self.configured)]
        for one in self.pointers:
            is_field = one.role in _OF_THE_POSITION and not one.is_key
            if is_field and one.role is Role.PHASE:
                phases = {phase_in(one.value), phase_in(blocks[-1].first(Role.PHASE, is_key=False))} - {None}
                if len(phases) > 1:
                    blocks.append(Position([], []))
            blocks[-1 if is_field else 0].pointers.append(one)
        return blocks

    def is_behind(self, other: Position) -> bool:
        """Whether its counter is lower, in the same phase."""
        own, rival = (_COUNTER.match(one.first(Role.PLAN)) for one in (self, other))
        return bool(self.phase == other.phase and own and rival and int(own[1]) < int(rival[1]))

    def targets(self, pointer: Pointer) -> list[Mention]:
        is_instruction = pointer.role in (Role.NEXT, Role.RESUME_FILE)
        phase = self.phase if pointer.role is Role.NEXT else self._phase_of(pointer)
        return targets_in(pointer.value, phase, is_instruction=is_instruction)

    def _phase_of(self, pointer: Pointer) -> Number | None:
        """Other lines may be older than the position, so their bare "Plan 2" may be another phase's."""
        return self.phase if pointer.role in (Role.PLAN, Role.STATUS) and not pointer.is_key else None


def position_in(root: Node, policy: FilePolicy) -> Position:
    found = list(_pointers(root, policy))
    is_position_configured = any(one.role is Role.PHASE and not is_built_in for one, is_built_in in found)
    position = Position([], [])
    for one, is_built_in in found:
        is_tested = is_built_in and not (is_position_configured and one.follows_phase)
        (position.pointers if is_tested else position.configured).append(one)
    return position


def is_position(section: Node) -> bool:
    return name_matches("Current Position*", section.name)


@lru_cache(maxsize=256)
def phase_in(text: str) -> Number | None:
    """The phase of a field. A folder's name or "Exports (2 of 5)" will do, but not a range such as "3-5"."""
    found = re.match(rf"(?i)\W*(?:phase\W+)?({NUMBER})(?!\w|-\d|\.\d| phases)", text) or re.fullmatch(
        rf"(?i)[^\d(]+\((?:phase |(?=\d+ of ))({NUMBER})(?: of \d+)?\)", text
    )
    return parse_number(found[1]) if found else None


def _pointers(root: Node, policy: FilePolicy) -> Iterator[tuple[Pointer, bool]]:
    """Each pointer, and whether its rule is a built-in one."""
    file, seen = Scope.of_file(policy), set()
    has_phase = [one for one in root.children if any(node.name in PHASE for node in one.children)]
    # Mowism finds its fields anywhere, so without a section of that name they may stand under the title.
    home = next(filter(is_position, root.children), None) or next(
        (one for one in has_phase if not one.kind.has_keys and _may_hold_position(one, file)), None
    )
    for section in root.children:
        scope, children = file.around(section), set(section.children)
        is_snapshot = section is home or scope.rule is Rule.LAST_WRITE_WINS
        instructions = {section} if is_snapshot and section.name in _NEXT else set()
        # Of a section that collects entries, only the fields can point anywhere.
        fields = ((node, scope.around(node)) for node in section.children if node.content and node.name)
        for node, inner in with_scopes(section, scope) if is_snapshot or section.kind.has_keys else fields:
            is_field = node in children and bool(node.content)
            role = _role(node.name, section is home or section.kind.has_keys) if is_field else None
            # A second "Stopped at" belongs to an earlier session.
            if role in _ANYWHERE and (role, node.key) in seen:
                continue
            is_led = section in instructions or node in instructions or node.lead in instructions
            if role is None and (is_snapshot or section.kind.has_keys) and (is_led or node.name in _NEXT):
                role = Role.NEXT
                instructions.update(node.walk())
            if role or (is_snapshot and not node.kind.is_frame and inner.rule is scope.rule):
                seen.update([] if section.kind.has_keys else [(role, node.key)])
                value = field_value(node) if role and node.content and node.name else node.said
                yield Pointer(role or Role.NOTE, node, value), inner.given.is_built_in


def _may_hold_position(section: Node, file: Scope) -> bool:
    return section.depth <= 1 or file.around(section).rule is not Rule.APPEND_UNION


@lru_cache(maxsize=256)
def _role(name: str, is_in_position: bool) -> Role | None:
    roles = {**_OF_THE_POSITION, **_ANYWHERE} if is_in_position else _ANYWHERE
    return next((role for role, names in roles.items() if name in names), None)
