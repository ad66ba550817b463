"""Turn the choices into the decisions and conflicts that people and programs read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from mow_merge.core.formats.base import Format
from mow_merge.core.model.address import Address, shown
from mow_merge.core.model.choice import Choice, Correction, Dispute, Ground, Ruling
from mow_merge.core.model.node import Node
from mow_merge.core.model.report import Action, Conflict, Decision


def decisions_of(root: Choice, format: Format) -> Iterator[Decision]:
    if root.ruling and not root.ruling.is_shared:
        yield from _decision([root], root.address, root.ruling, format)
    blocks: dict[Ruling, list[Choice]] = {}
    for child in root.children or ():
        if child.ruling and child.ruling.is_shared:
            blocks.setdefault(child.ruling, []).append(child)
    for ruling, block in blocks.items():
        yield from _decision(block, root.address, ruling, format)
    for child in root.children or ():
        if child.ruling or child.children:
            yield from decisions_of(child, format)
    yield from (Decision(shown(root.address), root.rule, action, remark) for action, remark in root.remarks)


def decision_of(correction: Correction, format: Format) -> Decision:
    kept, lost = (format.source([node.holding(())]) for node in (correction.new, correction.old))
    reason = f"it follows {correction.source}"
    return Decision(
        shown(correction.address), correction.rule, Action.RECOUNTED, reason, None, kept, lost, "derived"
    )


def conflicts_of(choices: Sequence[Choice], format: Format) -> Iterator[Conflict]:
    """Neighbours that are in dispute for one reason make one conflict."""
    shown_ones = (choice for choice in choices if choice.kept or isinstance(choice.outcome, Dispute))
    for outcome, found in groupby(shown_ones, lambda one: isinstance(one.outcome, Dispute) and one.outcome):
        run = list(found)
        if outcome:
            versions = (
                [node for one in run if (node := _own(one, one.versions[index]))] for index in range(3)
            )
            address = (run[1:] and run[0].address[:-1]) or run[0].address
            yield Conflict(shown(address), outcome.reason, *map(format.source, versions))
        for choice in run:
            yield from conflicts_of(choice.children or (), format)


def _decision(choices: list[Choice], address: Address, ruling: Ruling, format: Format) -> Iterator[Decision]:
    """What was lost is read from the choices themselves, so that no ruling can leave it out."""
    winner, reason, ground = ruling.verdict
    kept: list[Node] = []
    lost: list[Node] = []
    is_news = False
    for choice in choices:
        base, *sides = (_own(choice, node) for node in choice.versions)
        standing = [node for one in choice.kept if (node := _own(choice, one))]
        digests = {node.digest for node in standing}
        missing = [node for node in sides if (node.digest not in digests if node else digests)]
        is_news = is_news or any((node and node.digest) != (base and base.digest) for node in missing)
        kept += standing if missing or not ruling.is_shared else []
        lost += {node.digest: node for node in missing if node}.values()
    if ruling.action is not Action.OVERRODE:
        yield Decision(shown(address), choices[0].rule, ruling.action, reason, winner, format.source(kept))
    elif is_news or ground is Ground.PLACEHOLDER:
        texts = format.source(kept), format.source(lost)
        yield Decision(shown(address), choices[0].rule, ruling.action, reason, winner, *texts, ground)


def _own(choice: Choice, node: Node | None) -> Node | None:
    """The part of a version that the choice is about."""
    return node if node is None or choice.children is None else node.holding(())
