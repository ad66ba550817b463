"""Take one file as far as its answers go: apply them, hold the result against the merge, and recount."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from mow_merge.core.merge import recounted
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Action, Decision, Rule
from mow_merge.core.policy.project_policy import ProjectPolicy, policy_for
from mow_merge.core.project.setting import Setting
from mow_merge.core.questions.comparison import Shortfall, shortfall
from mow_merge.core.questions.faults import refusal
from mow_merge.core.questions.open_file import Answer, OpenFile, Part
from mow_merge.core.questions.record import hand_decisions, settlements


class Remedy(Enum):
    """What to do about a resolution that lacks text which did not clash."""

    STOP = auto()
    RESTORE = auto()
    ACCEPT = auto()


class Settled(NamedTuple):
    file: OpenFile
    decisions: list[Decision]  # These come on top of the merge's own.
    refusal: str | None = None
    shortfall: Shortfall | None = None

    @property
    def is_done(self) -> bool:
        return not (self.file.parts or self.refusal or self.shortfall)


def settled(
    file: OpenFile,
    answers: Mapping[Part, Answer],
    remedy: Remedy,
    logged: Sequence[str],
    policy: ProjectPolicy,
    setting: Setting | None,
) -> Settled:
    """`logged` has the texts whose fate is in the log already. Without a setting, nothing is recounted."""
    file, decisions = file.answered(answers)
    if file.parts or not (decisions or file.is_edited):
        return Settled(file, decisions)
    known = [*filter(None, file.merged.versions), *settlements(file)]
    if problem := refusal(file.path, file.text or "", known, policy):
        return Settled(file, decisions, problem)
    rules = policy_for(policy, file.path)
    if file.is_edited:
        if short := shortfall(file, rules, _with(logged, decisions)):
            if remedy is Remedy.STOP:
                return Settled(file, decisions, shortfall=short)
            if remedy is Remedy.RESTORE:
                mended = file._replace(text=short.restored)
                again = settled(mended, {}, Remedy.STOP, _with(logged, decisions), policy, setting)
                return again._replace(decisions=[*decisions, _restored(short), *again.decisions])
            decisions.append(loss_of(short, "their loss was accepted"))
        decisions += hand_decisions(file, _with(logged, decisions))
    if (
        setting
        and file.text
        and not any(one.has_two_documents or None in one.texts.sides for one in file.clashes)
    ):
        versions = file.merged.versions.map(lambda text: text or "")
        text, corrections = recounted(file.text, versions, file.path, rules, setting)
        file, decisions = file._replace(text=text), decisions + corrections
    return Settled(file, decisions)


def loss_of(short: Shortfall, fate: str, ground: str = "") -> Decision:
    reason = f"the resolution undid lines that did not clash, and {fate}"
    texts = "\n".join(short.returned), "\n".join(short.lacking)
    return Decision(WHOLE_FILE, Rule.MANUAL, Action.OVERRODE, reason, None, *texts, ground)


def _restored(short: Shortfall) -> Decision:
    reason = "the lines that did not clash were restored"
    return Decision(WHOLE_FILE, Rule.THREE_WAY, Action.COMBINED, reason, None, "\n".join(short.lacking))


def _with(logged: Sequence[str], decisions: list[Decision]) -> list[str]:
    return [*logged, *(text for one in decisions for text in (one.kept, one.lost))]
