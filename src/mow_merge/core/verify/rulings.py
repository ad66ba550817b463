"""Check that each ruling does only what it says. One that is not logged as an override may lose no word."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from mow_merge.core.model.address import shortened
from mow_merge.core.model.choice import Choice, Correction, Dispute, Write
from mow_merge.core.model.node import Node, Versions, listed, sample
from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.likeness import words
from mow_merge.core.text.patterns import regex
from mow_merge.core.verify.accounts import allowed

# Words, and the signs that change what they mean. Emphasis, quotes, separators and lone dashes are layout.
_TERM = regex(r"\[x\]|[^\W_]+|(?<![\w-])[-−](?=\.?\d)|[<>=+!?%$€£~^&@≠≤≥]")


def unfounded_rulings(root: Choice) -> Iterator[str]:
    seen: set[Node] = set()
    for choice in root.walk():
        nodes = set(filter(None, choice.versions.sides))
        if choice.ruling and not isinstance(choice.outcome, Dispute):
            if choice.kept and not seen.isdisjoint(nodes):
                yield f'"{shortened(choice.kept[0].said)}" would stand once too often'
            is_override = choice.ruling.action is Action.OVERRODE
            yield from _unfounded_override(choice) if is_override else ()
            if not is_override or isinstance(choice.outcome, Write):
                yield from _unfounded_terms(choice, choice.ruling.action)
        seen |= nodes if choice.kept else set()


def _unfounded_override(choice: Choice) -> Iterator[str]:
    """An override picks one of two versions. It is no licence to drop both, or to keep both."""
    said = shortened(sample(choice.versions).said)
    if choice.kept[1:]:
        yield f'"{said}" would stand once too often'
    elif not choice.kept and all(node and not node.is_placeholder for node in choice.versions.sides):
        yield f'"{said}" would be lost'


def _unfounded_terms(choice: Choice, action: Action) -> Iterator[str]:
    if not choice.kept and all(_says_nothing(node) for node in choice.versions.sides if node):
        return
    is_whole = choice.children is None
    terms, kept_terms = (
        choice.versions.map(lambda node: _terms(listed(node), is_whole)),
        _terms(choice.kept, is_whole),
    )
    base, ours, theirs = terms.map(Counter)
    kept = Counter(kept_terms)
    for term in kept.keys() - ours.keys() - theirs.keys():
        yield f'"{shortened(term)}" would be made up'
    if isinstance(choice.outcome, Write) and _is_shuffled(choice.outcome.line, choice.versions):
        yield f'a cell of "{shortened(choice.outcome.line.said)}" would be in the wrong place'
    for term in ours + theirs:
        counts = allowed(base[term], ours[term], theirs[term])
        if action is Action.OVERRODE and not base[term] == ours[term] == theirs[term]:
            continue  # What the sides disagree on may be lost, since that is logged.
        if kept[term] < counts[0]:
            yield f'"{shortened(term)}" would be lost'
        if kept[term] > (ours[term] + theirs[term] if action is Action.UNITED else counts[-1]):
            yield f'"{shortened(term)}" would stand once too often'
    if isinstance(choice.outcome, Write) and action is not Action.UNITED:
        is_refitted = any(node and node.columns != choice.outcome.line.columns for node in choice.versions)
        if not is_refitted and _is_reordered(kept_terms, terms):
            yield f'the words of "{shortened(choice.outcome.line.said)}" would be out of order'


def _is_reordered(kept: list[str], versions: Three[list[str]]) -> bool:
    """A side's words keep their order, unless the other side changed that. Repeated words say too little."""
    for own, other in (versions.sides, versions.sides[::-1]):
        counts = [Counter(terms) for terms in (kept, own, other, versions.base)]
        single = {term for term in own if counts[0][term] == 1 and max(one[term] for one in counts) == 1}
        # A word that the sides each added may stand where either put it.
        single -= set(other) - set(versions.base) if own != other else set()
        new, mine, rival, old = (
            [one for one in terms if one in single] for terms in (kept, own, other, versions.base)
        )
        if new != mine and rival in (old, mine):
            return True
    return False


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


def _terms(nodes: Sequence[Node], with_children: bool) -> list[str]:
    lines = (line for node in nodes for line in (node.walk() if with_children else [node]))
    return [term for line in lines for term in _TERM.findall(line.said)]
