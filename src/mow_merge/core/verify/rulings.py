"""Check that each ruling does only what it says. One that is not logged as an override may lose no word."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from mow_merge.core.model.address import shortened
from mow_merge.core.model.choice import Choice, Correction, Dispute, Write
from mow_merge.core.model.node import Node, Versions
from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.likeness import words
from mow_merge.core.verify.accounts import allowed


def unfounded_rulings(root: Choice) -> Iterator[str]:
    for choice in root.walk():
        if isinstance(choice.outcome, Dispute) or choice.ruling is None:
            continue
        if choice.ruling.action is Action.OVERRODE and not isinstance(choice.outcome, Write):
            continue
        if not choice.kept and all(_says_nothing(node) for node in choice.versions.sides if node):
            continue
        is_whole = choice.children is None
        base, ours, theirs = choice.versions.map(lambda node: _words([node] if node else [], is_whole))  # noqa: B023
        kept = _words(choice.kept, is_whole)
        for word in kept.keys() - ours.keys() - theirs.keys():
            yield f'"{shortened(word)}" would be made up'
        if isinstance(choice.outcome, Write) and _is_shuffled(choice.outcome.line, choice.versions):
            yield f'a cell of "{shortened(choice.outcome.line.said)}" would be in the wrong place'
        for word in ours + theirs if choice.ruling.action is not Action.OVERRODE else ():
            counts = allowed(base[word], ours[word], theirs[word])
            if kept[word] < counts[0]:
                yield f'"{shortened(word)}" would be lost'
            if kept[word] > (
                counts[-1] if choice.ruling.action is Action.COMBINED else ours[word] + theirs[word]
            ):
                yield f'"{shortened(word)}" would stand once too often'


def unfounded_corrections(
    corrections: Sequence[Correction], result: Node, documents: Three[Node], policy: FilePolicy
) -> Iterator[str]:
    """The profile must come to the corrected figure again, from the result as it was read back."""
    if not corrections:
        return
    figures = (figure for derivation in policy.recount for figure in derivation(result, documents))
    confirmed = {figure.node.said for figure in figures if figure.text == figure.node.text}
    superseded = {correction.old for correction in corrections}
    for correction in corrections:
        if correction.new not in superseded and correction.new.said not in confirmed:
            yield f'"{shortened(correction.new.said)}" does not follow from {correction.source}'


def _is_shuffled(row: Node, versions: Versions) -> bool:
    """Whether a cell has a word that neither side had in that column."""
    sides = [node.value.split("|") for node in versions.sides if node and node.columns == row.columns]
    columns = zip(row.value.split("|"), *sides, strict=False) if row.columns and len(sides) == 2 else ()
    return any(not set(words(cell)) <= set(words(" ".join(sources))) for cell, *sources in columns)


def _says_nothing(node: Node) -> bool:
    return node.kind.is_frame or (node.is_placeholder and not node.content)


def _words(nodes: Sequence[Node], with_children: bool) -> Counter[str]:
    lines = (line for node in nodes for line in (node.walk() if with_children else [node]))
    return Counter(word for line in lines for word in re.findall(r"\[x\]|[^\W_]+|[<>=+!]", line.said))
