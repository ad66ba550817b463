"""One merge from end to end: parse, match, decide, apply, verify."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import cache, partial

from mow_merge.core.derive import derive
from mow_merge.core.formats import format_for
from mow_merge.core.formats.base import Format
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.choice import Ground, Verdict
from mow_merge.core.model.node import Node
from mow_merge.core.model.report import Conflict, Decision, Result
from mow_merge.core.model.setting import Past, Setting
from mow_merge.core.model.statements import Assessment, Derivation, Figure
from mow_merge.core.model.three import Three
from mow_merge.core.outcome import Outcome, refused
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.policy.project_policy import ProjectPolicy, policy_for
from mow_merge.core.report import decision_of
from mow_merge.core.text.markers import Style, first_marker, line_merge
from mow_merge.core.text.saved_form import BOM, SavedForm, opened
from mow_merge.errors import Unmergeable

MAX_SIZE = 32 * 2**20


def merge_file(texts: Three[str], path: str, policy: ProjectPolicy, setting: Setting | None = None) -> Result:
    """Versions that cannot be merged by structure come back as one conflict that names the cause."""
    outcome = outcome_of(texts, path, policy_for(policy, path), setting)
    return Result(outcome.marked(Style()), outcome.decisions, outcome.conflicts)


def outcome_of(texts: Three[str], path: str, policy: FilePolicy, setting: Setting | None = None) -> Outcome:
    try:
        return merge_texts(texts, path, policy, setting)
    except Unmergeable as error:
        return refused(texts, str(error), partial(_is_readable, path, policy, texts.base))


def merge_texts(texts: Three[str], path: str, policy: FilePolicy, setting: Setting | None = None) -> Outcome:
    """Raises Unmergeable on input that cannot be read, and on a result that fails the self-check."""
    # The hooks load this module for the merge of a project, which seldom has a file left to merge.
    from mow_merge.core.stages import merged_documents

    past = cache(partial((setting or Setting()).past, path))
    format, (start, end), documents = _parsed(texts, path, policy, past)
    format, assessment = _assessed(format, documents, path, setting)
    if (outcome := merged_documents(documents, format, assessment, past, texts)) is None:
        conflict = Conflict(WHOLE_FILE, "each side wrote its own version of this document", *texts)
        return Outcome([texts.map(opened)], [], [conflict], SavedForm.merged(texts), is_whole=True)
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
    _refuse_split_criss_cross(texts)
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


def _refuse_split_criss_cross(texts: Three[str]) -> None:
    """Refuse a base with conflict markers, as a criss-cross merge has, if the sides kept different parts."""
    for piece in line_merge(texts) if first_marker(texts.base) else ():
        if isinstance(piece, str) or not first_marker(piece.base) or any(map(first_marker, piece.sides)):
            continue
        base, ours, theirs = (set(filter(str.strip, text.splitlines())) for text in piece)
        if ours & base != theirs & base:
            raise Unmergeable("the sides settled an earlier conflict in different ways")


def _is_blank(text: str) -> bool:
    return not text.lstrip(f"{BOM} \t\r\n")
