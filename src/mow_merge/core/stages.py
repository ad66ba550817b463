"""The stages that follow parsing: match, decide, apply and verify."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from mow_merge.core.apply import apply
from mow_merge.core.decide import decide
from mow_merge.core.decide.history import EntryHistory
from mow_merge.core.decide.recency import Recency
from mow_merge.core.decide.replacements import with_replacements_in_place
from mow_merge.core.decide.unrelated import have_two_subjects
from mow_merge.core.derive import Derived, derive
from mow_merge.core.formats.base import Format
from mow_merge.core.match import match
from mow_merge.core.model.address import WHOLE_FILE, shown
from mow_merge.core.model.choice import Choice, Correction, Dispute, Take
from mow_merge.core.model.node import Node, digests
from mow_merge.core.model.report import Action, Decision
from mow_merge.core.model.setting import Past
from mow_merge.core.model.statements import Assessment, Contradiction
from mow_merge.core.model.three import Side, Three
from mow_merge.core.outcome import Outcome
from mow_merge.core.report import conflicts_of, decision_of, decisions_of
from mow_merge.core.text.markers import whole_lines
from mow_merge.core.text.saved_form import SavedForm
from mow_merge.core.verify import verify
from mow_merge.core.verify.contradictions import new_contradictions
from mow_merge.errors import Unmergeable


def merged_documents(
    documents: Three[Node],
    format: Format,
    assessment: Assessment,
    past: Callable[[], Past],
    texts: Three[str],
) -> Outcome | None:
    """None means that the sides wrote two different documents, of which no parts may be blended."""
    try:
        outcome = _merged(documents, format, assessment, past, SavedForm.merged(texts))
    except Unmergeable:
        # The caller would fall back on a merge by line.
        if format.has_sections and (
            have_two_subjects(documents) or not (format.policy.splice and texts.base)
        ):
            return None
        raise
    return None if outcome.conflicts and not outcome.is_whole and have_two_subjects(documents) else outcome


def _merged(
    documents: Three[Node],
    format: Format,
    assessment: Assessment,
    past: Callable[[], Past],
    saved_form: SavedForm,
) -> Outcome:
    policy = format.policy
    recency = Recency(documents, policy, assessment)
    choices = with_replacements_in_place(
        decide(
            match(documents, policy),
            documents,
            format,
            recency,
            assessment,
            EntryHistory(documents, format, past),
        )
    )
    choices, merged = _applied(choices, documents, format)
    pieces = whole_lines(format.write(merged.root))
    if not format.is_left_to_lines(merged.root):
        verify(documents, pieces, choices, merged.corrections, format)
    conflicts = list(conflicts_of([choices], format))
    if (
        conflicts
        and (by_line := format.by_line(documents))
        and _passes_self_check(by_line, documents, format)
    ):
        return Outcome([by_line], [], [], saved_form)
    if conflicts and all(isinstance(piece, str) for piece in pieces):
        raise Unmergeable(conflicts[0].reason)  # A conflict must show in the text.
    warnings = list(_warnings(merged, recency, format))
    if not conflicts:
        text = "".join(map(str, pieces))
        polished = format.polished(text)
        warnings += [(WHOLE_FILE, "formatting would lose text, so it is left out")] * (polished is None)
        pieces = [polished or text]
    decisions = [
        *decisions_of(choices, format),
        *(decision_of(correction, format) for correction in merged.corrections),
        *(Decision(where, policy.rule.rule, Action.WARNED, problem) for where, problem in warnings),
    ]
    disputes = (one.outcome for one in choices.walk() if conflicts and isinstance(one.outcome, Dispute))
    joint = frozenset(one.reason for one in disputes if one.is_joint)
    is_whole = bool(merged.root.clash)
    return Outcome(
        pieces, decisions, conflicts, saved_form, format.splits_hunks and not is_whole, is_whole, joint
    )


def _applied(choices: Choice, documents: Three[Node], format: Format) -> tuple[Choice, Derived]:
    """A contradiction that neither side had becomes a dispute, and the choices are applied once more.

    That may bring out another, as when a count depends on an entry that is now in dispute.
    """
    merged, disputed = derive(apply(choices, format), documents, format), set[Hashable]()
    while found := new_contradictions(merged.root, documents, format):
        for remaining in (one for one in found if one.key in disputed):
            raise Unmergeable(remaining.problem)
        disputed.update(one.key for one in found)
        choices = _disputing(choices, found, merged.corrections)
        merged = derive(apply(choices, format), documents, format)
    return choices, merged


def _passes_self_check(text: str, documents: Three[Node], format: Format) -> bool:
    """Whether a merge by line passes the self-check, with no ruling to excuse anything."""
    unruled = Choice((), format.policy.rule.rule, Three(*documents), Take((Side.OURS,)))
    try:
        verify(documents, [text], unruled, [], format)
    except Unmergeable:
        return False
    return not new_contradictions(format.read(text), documents, format)


def _warnings(merged: Derived, recency: Recency, format: Format) -> Iterator[tuple[str, str]]:
    yield from ((shown(address), doubt) for address, doubt in merged.doubts)
    yield from recency.warnings()
    yield from ((WHOLE_FILE, problem) for problem in format.warnings(merged.root))


def _disputing(
    root: Choice, contradictions: Iterable[Contradiction], corrections: Sequence[Correction]
) -> Choice:
    before = {correction.new.said: correction.old.said for correction in corrections}
    problems = {}
    for contradiction in contradictions:
        for node in contradiction.nodes:
            said = node.said
            for _ in corrections:
                said = before.get(said, said)
            problems[said] = contradiction.problem
    return _disputed(root, problems)


def _disputed(choice: Choice, problems: dict[str, str]) -> Choice:
    versions = digests(choice.versions)
    if isinstance(choice.outcome, Dispute) or versions.ours == versions.theirs:
        return choice
    lines = (line for node in choice.kept for line in (node.walk() if choice.children is None else [node]))
    if problem := next((problems[line.said] for line in lines if line.said in problems), None):
        return choice.disputed(problem, is_joint=True)
    if choice.children is None:
        return choice
    return choice._replace(children=tuple(_disputed(child, problems) for child in choice.children))
