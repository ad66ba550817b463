"""Take one file as far as its answers go: apply them, hold the result against the merge, and recount."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from mow_merge.core.merge import outcome_of, recounted
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Action, Decision, Rule
from mow_merge.core.model.setting import Setting
from mow_merge.core.model.three import Side, Three, or_empty
from mow_merge.core.policy.project_policy import ProjectPolicy, policy_for
from mow_merge.core.project.files import Project
from mow_merge.core.project.merge import MergedFile
from mow_merge.core.project.shifts import has_shifts
from mow_merge.core.project.tree import PLAIN
from mow_merge.core.questions.comparison import Shortfall, shortfall
from mow_merge.core.questions.faults import contradiction, refusal
from mow_merge.core.questions.open_file import Answer, OpenFile, Part
from mow_merge.core.questions.record import hand_decisions, texts_for_each_side
from mow_merge.core.text import markers
from mow_merge.core.text.saved_form import SavedForm, opened

_OTHER_NUMBERS = (
    "it keeps a number that the merge has changed, so make the other files and folders agree with it by hand"
)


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
    restored: Shortfall | None = None  # This was put right.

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
    follows: Side | None = None,
) -> Settled:
    """`logged` has the texts whose fate is in the log already. Without a setting, nothing is recounted."""
    file, decisions = file.answered(answers)
    if follows:
        answered = Setting(chosen=follows, past=(setting or Setting()).past)
        file, setting = _following(file, follows, policy, answered), setting and answered
    if file.parts or not (decisions or follows or file.is_edited):
        return Settled(file, decisions)
    known = [*filter(None, file.merged.versions), *texts_for_each_side(file)]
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
                return again._replace(
                    decisions=[*decisions, _restored(file, short), *again.decisions],
                    refusal=again.refusal and f"with the lost lines put back, {again.refusal}",
                    restored=short,
                )
            decisions.append(loss_of(short, "their loss was accepted"))
            if file.is_renumbered and _keeps_old_numbers(file, policy):
                decisions.append(Decision(WHOLE_FILE, Rule.THREE_WAY, Action.WARNED, _OTHER_NUMBERS))
        decisions += hand_decisions(file, _with(logged, decisions))
    if (
        setting
        and file.text
        and not any(one.has_two_documents or None in one.texts.sides for one in file.clashes)
    ):
        versions = or_empty(file.merged.versions)
        text, corrections = recounted(file.text, versions, file.path, rules, setting)
        file, decisions = file._replace(text=text), decisions + corrections
    sides = filter(None, file.merged.versions.sides)
    if decisions and file.text and (problem := contradiction(file.path, file.text, sides, policy)):
        decisions.append(Decision(WHOLE_FILE, Rule.THREE_WAY, Action.WARNED, f"with this answer, {problem}"))
    return Settled(file, decisions)


def written(path: str, text: str | None, decisions: list[Decision], mode: str = PLAIN) -> Settled:
    """A file that was in no clash, but that an answer adds, changes or removes."""
    merged = MergedFile(Three(None, None, None), text, [], [], is_rearranged=True, mode=mode)
    return Settled(OpenFile(path, merged, text, markers.Style(), False, [], []), decisions)


def loss_of(short: Shortfall, fate: str, ground: str = "") -> Decision:
    reason = f"the resolution undid lines that did not clash, and {fate}"
    texts = "\n".join(short.returned), "\n".join(short.lacking)
    return Decision(WHOLE_FILE, Rule.MANUAL, Action.OVERRODE, reason, None, *texts, ground)


def _following(file: OpenFile, side: Side, policy: ProjectPolicy, setting: Setting) -> OpenFile:
    """The file with the side's snapshots wherever a rule chose the other's. An edit of those stays."""
    merged, versions = file.merged, or_empty(file.merged.versions)
    if not (merged.outcome and file.text) or merged.outcome.is_whole:
        return file
    again = outcome_of(versions, file.path, policy_for(policy, file.path), setting)
    if again.is_whole or any(one.where == WHOLE_FILE for one in again.conflicts):
        return file
    texts = Three(merged.outcome.text_for(side), file.text, again.text_for(side)).map(opened)
    text = markers.joined_text(markers.line_merge(texts), lambda hunk: hunk.ours)
    # Without these, the lines that gave way would pass for losses that no rule accounts for.
    asked = {one.where for one in file.clashes}
    decisions = [
        *(one for one in again.decisions if one.where not in asked),
        *(one for one in merged.decisions if one.action is Action.RECOUNTED),
    ]
    return file._replace(merged=merged._replace(decisions=decisions)).holding(
        SavedForm.of(file.text).around(text)
    )


def _keeps_old_numbers(file: OpenFile, policy: ProjectPolicy) -> bool:
    merged, own = (
        Project({file.path: text or ""}, policy) for text in (texts_for_each_side(file)[0], file.text)
    )
    return has_shifts(merged, own)


def _restored(file: OpenFile, short: Shortfall) -> Decision:
    kept, lost = "\n".join(short.lacking), "\n".join(short.returned)
    if file.rejected and not kept:
        return Decision(WHOLE_FILE, Rule.MANUAL, Action.OVERRODE, "it was chosen", Side.OURS, "", lost)
    return Decision(
        WHOLE_FILE, Rule.THREE_WAY, Action.COMBINED, "the lines that did not clash were restored", None, kept
    )


def _with(logged: Sequence[str], decisions: list[Decision]) -> list[str]:
    return [*logged, *(text for one in decisions for text in (one.kept, one.lost))]
