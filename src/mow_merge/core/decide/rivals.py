"""New nodes that compete for one place: they replace the same text, or say much the same."""

from __future__ import annotations

from collections.abc import Iterator

from mow_merge.core.decide.context import Context
from mow_merge.core.decide.order import Stretch
from mow_merge.core.match.entry import Entry
from mow_merge.core.model.choice import Choice, Ruling, Take
from mow_merge.core.model.node import Identity, Node, sample
from mow_merge.core.model.report import Action, Rule
from mow_merge.core.model.three import Side, Three
from mow_merge.core.text.likeness import ALIKE, text_likeness

_REASON = "each side wrote its own text in one place"


def choices_for(
    parent: Entry, stretch: Stretch, choices: dict[Entry, Choice], context: Context
) -> Iterator[tuple[Entry, Choice]]:
    rivals = _rivals(parent, stretch, choices)
    if not (rivals.ours and rivals.theirs):
        return
    collects = parent.scope.rule is Rule.APPEND_UNION
    verdict = None if collects else context.by_rule(parent.scope)
    for entry in (*rivals.base, *rivals.ours, *rivals.theirs):
        if verdict and verdict.side:
            ruling = Ruling(Action.OVERRODE, verdict, is_shared=True)
            yield entry, choices[entry]._replace(outcome=Take((verdict.side,)), ruling=ruling)
        else:
            yield entry, choices[entry].disputed(_REASON)


def _rivals(parent: Entry, stretch: Stretch, choices: dict[Entry, Choice]) -> Three[list[Entry]]:
    replaced = [entry for entry in stretch.runs.base if not any(entry.versions.sides)]
    ours, theirs = (
        [
            entry
            for entry in stretch.runs.of(side)
            if not entry.versions.base and choices[entry].kept and not choices[entry].ruling
        ]
        for side in Side
    )
    runs = Three(replaced, ours, theirs)
    is_set = parent.scope.is_set
    sorts = runs.map(lambda entries: {_category(sample(entry.versions)) for entry in entries})
    contested = set() if is_set else set(sorts.base)
    prose = runs.map(
        lambda entries: " ".join(
            node.value for one in entries if (node := sample(one.versions)).kind.is_prose
        )
    )
    is_first_draft = not parent.versions.base or any(sample(one.versions).is_placeholder for one in replaced)
    if (is_first_draft and not is_set) or _say_the_same(prose, is_set):
        contested.add("prose")
    contested &= (sorts.ours & sorts.theirs) - {None}
    return runs.map(
        lambda entries: [entry for entry in entries if _category(sample(entry.versions)) in contested]
    )


def _say_the_same(prose: Three[str], is_set: bool) -> bool:
    if is_set:
        # The notes of a collection share many words, so here both must also have replaced one text.
        return bool(prose.base and prose.ours and prose.theirs) and text_likeness(*prose.sides) >= ALIKE
    return text_likeness(*prose.sides) >= ALIKE


def _category(node: Node) -> str | None:
    """Nodes compete only within one sort, such as "prose". A record or a node with an id has none."""
    is_record = node.kind.is_record or node.identity in (Identity.ID, Identity.CLAIM) or node.id
    if is_record or node.is_placeholder or node.kind.is_divider:
        return None
    return "prose" if node.kind.is_prose else node.kind.name
