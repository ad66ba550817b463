"""One merge from end to end: parse, match, decide, apply, verify."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial

from mow_merge.core.apply import apply
from mow_merge.core.decide import decide
from mow_merge.core.decide.disputes import disputing
from mow_merge.core.decide.history import History
from mow_merge.core.decide.recency import Recency
from mow_merge.core.decide.replacements import with_replacements_in_place
from mow_merge.core.decide.unrelated import have_two_subjects
from mow_merge.core.derive import Derived, derive
from mow_merge.core.formats import format_for
from mow_merge.core.formats.base import Format
from mow_merge.core.match import match
from mow_merge.core.model.address import WHOLE_FILE, shown
from mow_merge.core.model.choice import Choice, Dispute, Ground, Take, Verdict
from mow_merge.core.model.node import Node
from mow_merge.core.model.past import Past
from mow_merge.core.model.report import Action, Conflict, Decision, Result
from mow_merge.core.model.statements import Assessment, Derivation, Figure
from mow_merge.core.model.three import Side, Three
from mow_merge.core.outcome import Outcome, refused
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.policy.project_policy import ProjectPolicy, policy_for
from mow_merge.core.project.setting import Setting
from mow_merge.core.report import conflicts_of, decision_of, decisions_of
from mow_merge.core.text.markers import Style, first_marker, line_merge, whole_lines
from mow_merge.core.text.saved_form import BOM, SavedForm, opened
from mow_merge.core.verify import verify
from mow_merge.core.verify.contradictions import new_contradictions
from mow_merge.errors import Unmergeable

MAX_SIZE = 32 * 2**20


def merge_file(
    texts: Three[str],
    path: str,
    policy: ProjectPolicy,
    setting: Setting | None = None,
    style: Style | None = None,
) -> Result:
    """Versions that cannot be merged by structure come back as one conflict that names the cause."""
    outcome = outcome_of(texts, path, policy_for(policy, path), setting)
    return Result(outcome.marked(style or Style()), outcome.decisions, outcome.conflicts)


def outcome_of(texts: Three[str], path: str, policy: FilePolicy, setting: Setting | None = None) -> Outcome:
    try:
        return merge_texts(texts, path, policy, setting)
    except Unmergeable as error:
        return refused(texts, str(error), partial(_is_readable, path, policy, texts.base))


def merge_texts(texts: Three[str], path: str, policy: FilePolicy, setting: Setting | None = None) -> Outcome:
    """Raises Unmergeable on input that cannot be read, and on a result that fails the self-check."""
    past = cache(partial((setting or Setting()).past, path))
    format, (start, end), documents = _parsed(texts, path, policy, past)
    format, assessment = _assessed(format, documents, path, setting)
    try:
        outcome = _merged(documents, format, assessment, past, SavedForm.merged(texts))
    except Unmergeable:
        # A merge by line would blend two documents.
        if format.has_sections and (have_two_subjects(documents) or not (policy.splice and texts.base)):
            return _as_rivals(texts)
        raise
    if outcome.conflicts and not outcome.is_whole and have_two_subjects(documents):
        return _as_rivals(texts)
    return outcome._replace(pieces=[start, *outcome.pieces, *filter(None, [end])])


def recounted(
    text: str, texts: Three[str], path: str, policy: FilePolicy, setting: Setting | None = None
) -> tuple[str, list[Decision]]:
    """A person's resolution of the merge, with its derived values worked out anew."""
    if not (policy.recount or policy.assess):
        return text, []
    try:
        format, _, documents = _parsed(texts, path, policy)
        format, _ = _assessed(format, documents, path, setting)
        recount = tuple(partial(_unless_repeated, derivation) for derivation in format.policy.recount)
        format = format.with_policy(format.policy._replace(recount=recount))
        derived = derive(format.read(opened(text)), documents, format)
    except Unmergeable:
        return text, []
    decisions = [decision_of(correction, format) for correction in derived.corrections]
    return SavedForm.of(text).around(format.text_of(derived.root)) if decisions else text, decisions


def _unless_repeated(derivation: Derivation, root: Node, documents: Three[Node]) -> list[Figure]:
    """A person may have kept two lists, each with its own total. Neither of those counts the whole file."""
    figures = list(derivation(root, documents))
    keys = Counter(figure.key for figure in figures)
    return [figure for figure in figures if figure.is_proven or keys[figure.key] == 1]


def _assessed(
    format: Format, documents: Three[Node], path: str, setting: Setting | None
) -> tuple[Format, Assessment]:
    policy = format.policy
    if setting and setting.chosen:
        return format, Assessment(chosen=Verdict(setting.chosen, "it goes with the answer", Ground.ANSWER))
    if not policy.assess:
        return format, Assessment()
    assessment = policy.assess(documents, path, policy, setting or Setting())
    return format.with_policy(policy._replace(recount=assessment.derivations + policy.recount)), assessment


def _as_rivals(texts: Three[str]) -> Outcome:
    conflict = Conflict(WHOLE_FILE, "each side wrote its own version of this document", *texts)
    return Outcome([texts.map(opened)], [], [conflict], SavedForm.merged(texts), is_whole=True)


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
            match(documents, policy), documents, format, recency, assessment, History(documents, format, past)
        )
    )
    choices, merged = _applied(choices, documents, format)
    pieces = whole_lines(format.write(merged.root))
    if not format.is_left_to_lines(merged.root):
        verify(documents, pieces, choices, merged.corrections, format)
    conflicts = list(conflicts_of([choices], format))
    if conflicts and (by_line := format.by_line(documents)) and _holds(by_line, documents, format):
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


def refuse_oversized(name: str, size: int) -> None:
    if size > MAX_SIZE:
        raise Unmergeable(f"{name} is larger than {MAX_SIZE >> 20} MB")


def _parsed(
    texts: Three[str], path: str, policy: FilePolicy, past: Callable[[], Past] = Past
) -> tuple[Format, tuple[str, str], Three[Node]]:
    """A start and an end that have no bearing on the merge are returned as text, and never parsed."""
    for name, text in zip(texts._fields, texts, strict=True):
        _refuse_unreadable(name, text, texts.base)
    format = format_for(path, policy)
    texts = format.harmonised(texts.map(opened))
    _refuse_two_answers(texts)
    start, end = format.untouched_start(texts), format.untouched_end(texts)
    untouched, texts = (texts.base[:start], end), texts.map(lambda text: text[start:].removesuffix(end))
    for name, text in zip(texts._fields, texts, strict=True):
        for most, unit, count in format.limits:
            if count(text) > most:
                raise Unmergeable(f"{name} has more than {most:,} {unit}")
    format = format.focused_on(texts)
    texts = texts._replace(base=format.later_base(texts, past))

    def read(name: str, text: str) -> Node:
        try:
            return format.read(text)
        except Unmergeable as error:
            raise Unmergeable(f"{name} {error}") from None

    return format, untouched, Three(*map(read, texts._fields, texts))


def _applied(choices: Choice, documents: Three[Node], format: Format) -> tuple[Choice, Derived]:
    """A contradiction that neither side had becomes a dispute, and the choices are applied once more.

    That may bring out another, as when a count depends on an entry that is now in dispute.
    """
    merged, disputed = derive(apply(choices, format), documents, format), set[Hashable]()
    while found := new_contradictions(merged.root, documents, format):
        for remaining in (one for one in found if one.key in disputed):
            raise Unmergeable(remaining.problem)
        disputed.update(one.key for one in found)
        choices = disputing(choices, found, merged.corrections)
        merged = derive(apply(choices, format), documents, format)
    return choices, merged


def _holds(text: str, documents: Three[Node], format: Format) -> bool:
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


def _is_readable(path: str, policy: FilePolicy, base: str, text: str) -> bool:
    try:
        _parsed(Three("", text, ""), path, policy)
        _refuse_unreadable("it", text, base)
    except Unmergeable:
        return False
    return True


def _refuse_unreadable(name: str, text: str, base: str) -> None:
    refuse_oversized(name, len(text))
    if "\0" in text:
        raise Unmergeable(f"{name} is binary or UTF-16; only UTF-8 text is merged")
    if "\n" not in text and "\r" in text.strip():
        raise Unmergeable(f"{name} ends its lines with CR alone; save it with LF or CRLF")
    if _is_blank(text) and not _is_blank(base):
        raise Unmergeable(f"{name} is empty, and the base was not")


def _refuse_two_answers(texts: Three[str]) -> None:
    """The base of a criss-cross holds both answers to a clash, so each side seems to remove the other's."""
    for piece in line_merge(texts) if first_marker(texts.base) else ():
        if isinstance(piece, str) or not first_marker(piece.base) or any(map(first_marker, piece.sides)):
            continue
        base, ours, theirs = (set(filter(str.strip, text.splitlines())) for text in piece)
        if ours & base != theirs & base:
            raise Unmergeable("the sides settled an earlier conflict in different ways")


def _is_blank(text: str) -> bool:
    return not text.lstrip(f"{BOM} \t\r\n")
