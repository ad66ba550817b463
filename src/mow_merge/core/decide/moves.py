"""One side moved a node to another section, heading or label, and the other side touched it too."""

from __future__ import annotations

from mow_merge.core.match.entry import Entry
from mow_merge.core.model.choice import Choice, Dispute, Ground, Ruling, Verdict
from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Side


def after_move(entry: Entry, choice: Choice, mover: Side | None, *, is_harmless: bool = False) -> Choice:
    """The mover is None if both sides moved it. A harmless move does not change what the node is about."""
    base = entry.versions.base
    if isinstance(choice.outcome, Dispute) or (choice.ruling and choice.ruling.is_shared):
        return choice
    if base and mover:
        stayed = entry.versions.of(mover.other)
        if stayed is None and entry.scope.policy.anchors.patterns:
            return choice.disputed(f"{mover} put on record what {mover.other} withdrew")
        if stayed is None:
            verdict = Verdict(mover.other, "it removed what the other side moved", Ground.REMOVAL)
            return choice if choice.ruling or choice.kept else choice.taking(verdict)
        is_progress = stayed.tick != base.tick or stayed.children_digest != base.children_digest
        # Without an id, the same words in another place may well be other work.
        if is_progress and not (is_harmless or base.id or base.content):
            return choice.disputed(f"{mover} moved what {mover.other} worked on where it stood")
    verdict = Verdict(None, "the sides have it in different places")
    return choice._replace(ruling=choice.ruling or Ruling(Action.COMBINED, verdict))
