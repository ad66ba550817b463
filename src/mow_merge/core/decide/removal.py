"""One side edited a node, and the other removed it."""

from __future__ import annotations

from mow_merge.core.decide.context import Context, plainly
from mow_merge.core.match.entry import Entry
from mow_merge.core.model.address import Address
from mow_merge.core.model.choice import Choice, Dispute, Ground, Ruling, Take, Verdict, Write
from mow_merge.core.model.node import Identity, Node, sample
from mow_merge.core.model.report import Action, Rule
from mow_merge.core.model.three import Side
from mow_merge.core.policy.progress import without_numbers
from mow_merge.core.policy.scope import Scope, with_scopes


def against_edit(entry: Entry, context: Context) -> Choice:
    base, edited, scope = entry.versions.base, sample(entry.versions), entry.scope
    assert base
    editor, choice = _editor(entry), plainly(entry)
    is_key = scope.keys is not None and bool(edited.name)
    collects = scope.rule is Rule.APPEND_UNION and not is_key
    if edited.identity is Identity.CLAIM:
        return choice.taking(Verdict(editor.other, "it released the claim", Ground.REMOVAL))
    may_hold_progress = edited.kind.is_rewordable and (collects or context.policy.progress)
    if may_hold_progress and _has_only_progressed(base, edited, context):
        reason = "it removed what the other side only recorded progress in"
        return choice.taking(Verdict(editor.other, reason, Ground.REMOVAL))
    if collects:
        return choice.taking(Verdict(editor, "a rewording outlives a removal", Ground.EDIT))
    if is_key and (united := _with_additions(base, edited, editor, entry)):
        return united
    if (
        edited.is_keyed_record
        and context.policy.progress
        and _meaningful_values(edited, scope) <= _meaningful_values(base, scope)
    ):
        return choice.taking(Verdict(editor.other, "the other side wrote nothing new in it", Ground.REMOVAL))
    verdict = context.by_rule(scope)
    # If the key holds a list or an object, neither side can win: new members would go, or old ones return.
    if verdict.side and not (is_key and edited.children and scope.rule is Rule.THREE_WAY):
        return choice.taking(verdict)
    return choice.disputed(f"{editor} changed it and {editor.other} removed it")


def against_empty_set(entry: Entry) -> Choice | None:
    """One side has `key: []`, which our front matter parser takes for a scalar, and the other has a list."""
    base, filler = entry.versions.base, entry.versions.only(lambda node: node and node.kind.is_sequence)
    if filler is None or not entry.scope.is_set:
        return None
    filled, empty = entry.versions.of(filler), entry.versions.of(filler.other)
    if not (filled and empty and empty.content == "[]"):
        return None
    if base is None:
        return plainly(entry).taking(Verdict(filler, "the other side's list is empty"), Action.COMBINED)
    return _with_additions(base, filled, filler, entry)


def _with_additions(base: Node, edited: Node, editor: Side, entry: Entry) -> Choice | None:
    added = _added_to_set(base, edited, entry)
    ruling = Ruling(Action.UNITED, Verdict(None, f"{editor.other} emptied the set that {editor} added to"))
    return plainly(entry)._replace(outcome=Write(edited.holding(added)), ruling=ruling) if added else None


def _added_to_set(base: Node, edited: Node, entry: Entry) -> list[Node]:
    """A set's new members, unless an old one was edited. Some programs leave out the key of an empty set."""
    scope = entry.scope
    if not (
        base.kind.is_sequence and edited.kind.is_sequence and scope.is_set and scope.rule is Rule.THREE_WAY
    ):
        return []
    old, keys = {node.digest for node in base.children}, {node.key for node in base.children if node.key}
    added = [node for node in edited.children if node.digest not in old]
    is_only_added_to = len(edited.children) - len(added) == len(base.children)
    return added if is_only_added_to and keys.isdisjoint(node.key for node in added) else []


def _meaningful_values(record: Node, scope: Scope) -> set[tuple[Address, str]]:
    """Its values, but for those that a tracker rewrites on each import: stamps, snapshots and blanks."""
    if not record.children:
        return {((), record.value)}
    return {
        (inner.address[len(scope.address) :], node.value)
        for node, inner in with_scopes(record, scope)
        if node.content and node.name not in scope.policy.stamps
        if not (inner.is_own and inner.rule is Rule.LAST_WRITE_WINS)
    }


def _has_only_progressed(old: Node, new: Node, context: Context) -> bool:
    """Whether every line of the new version was in the old one, but for its progress."""
    return _wordings(new, context) <= _wordings(old, context)


def is_by_child(entry: Entry) -> bool:
    """Whether a removed section is settled child by child.

    A section with an id is not: half of an archived piece of work would read as if it were still open.
    """
    scope, has_id = entry.scope, sample(entry.versions).id
    return scope.rule is Rule.APPEND_UNION or (
        scope.rule is Rule.THREE_WAY and scope.policy.progress and not has_id
    )


def of_section(entry: Entry, choice: Choice, context: Context) -> Choice:
    """The heading stays for the sake of what is new beneath it. The rest stays removed."""
    base, editor = entry.versions.base, _editor(entry)
    if isinstance(choice.outcome, Dispute) or not any(entry.versions.sides):
        return choice
    if base is None:
        is_emptied = choice.children and not any(one.kept for one in choice.children)
        verdict = Verdict(editor.other, "it has all that stood beneath this heading", Ground.REMOVAL)
        return choice.taking(verdict) if is_emptied else choice._replace(outcome=Take((editor,)))
    if any(isinstance(one.outcome, Dispute) for one in choice.walk()):
        return choice.disputed(f"{editor} changed it and {editor.other} removed it")
    if any(not node.is_placeholder for child in choice.children or () for node in child.kept):
        return choice.taking(
            Verdict(editor, "it wrote in a section that the other side removed", Ground.EDIT)
        )
    choice = choice._replace(children=tuple(map(_without_placeholder, choice.children or ())))
    if sample(entry.versions).value == base.value:
        return choice
    whole = against_edit(entry, context)
    return whole if isinstance(whole.outcome, Dispute) else whole._replace(children=choice.children)


def _without_placeholder(choice: Choice) -> Choice:
    verdict = Verdict(None, "its section was removed", Ground.PLACEHOLDER)
    return (
        choice._replace(outcome=Take(()), ruling=Ruling(Action.OVERRODE, verdict)) if choice.kept else choice
    )


def _editor(entry: Entry) -> Side:
    return Side.OURS if entry.versions.ours else Side.THEIRS


def _wordings(root: Node, context: Context) -> set[tuple[str, ...]]:
    nodes = (node for node in root.walk() if node.name not in context.policy.stamps)
    # A new number in a short field, as in "Duration: 5 min", is mere progress. In prose it is an edit.
    texts = (without_numbers(node.value) if _is_short_field(node) else node.value for node in nodes)
    return {tuple(context.progress.wording(text)) for text in texts}


def _is_short_field(node: Node) -> bool:
    return bool(node.content) and node.content.count(" ") < 3
