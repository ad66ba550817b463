"""One merge from end to end: parse, match, decide, recount, render, verify."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from mow_merge.core.decisions import Action, Conflict, Decision, Ledger
from mow_merge.core.engine import Engine
from mow_merge.core.envelope import Envelope, opened
from mow_merge.core.formats import format_for
from mow_merge.core.formats.base import Format
from mow_merge.core.markers import Hunk, Piece, Style, marked, settled, trimmed, whole_lines
from mow_merge.core.newer import Referee
from mow_merge.core.policy import FilePolicy, Rule
from mow_merge.core.scope import WHOLE_FILE, Scope
from mow_merge.core.tree import Clash, Node, Side, Three, clashes
from mow_merge.core.verify import verify
from mow_merge.errors import Unmergeable

MAX_SIZE = 32 * 2**20


class Outcome(NamedTuple):
    pieces: list[Piece]
    decisions: list[Decision]
    conflicts: list[Conflict]
    envelope: Envelope
    splits_hunks: bool

    @property
    def is_notable(self) -> bool:
        return any(decision.is_notable for decision in self.decisions)

    def chosen(self, choose: Callable[[Hunk], Side | None]) -> Outcome:
        """With each hunk settled for the side chosen, if one is. What loses goes on record."""
        pieces, decisions, conflicts = [], list(self.decisions), list(self.conflicts)
        for piece in self.pieces:
            if not isinstance(piece, str) and (side := choose(shown := trimmed(piece)[1])):
                own = [one for one in conflicts if _is_within(one, piece)]
                conflicts = [one for one in conflicts if one not in own]
                where, texts = own[0].where if own else WHOLE_FILE, (shown.of(side), shown.of(side.other))
                decisions.append(Decision(where, Rule.MANUAL, Action.OVERRODE, "it was chosen", side, *texts))
                piece = piece.of(side)
            pieces.append(piece)
        is_settled = all(isinstance(piece, str) for piece in pieces)
        conflicts = [] if is_settled else conflicts or self.conflicts
        return self._replace(pieces=pieces, decisions=decisions, conflicts=conflicts)

    def marked(self, style: Style) -> str:
        """The merged text, with markers around any conflicts."""
        ends_in_hunk = bool(self.pieces) and not isinstance(self.pieces[-1], str)
        envelope = self.envelope._replace(has_final_newline=True) if ends_in_hunk else self.envelope
        return envelope.around(marked(self.pieces, style, split=self.splits_hunks))


def merge_texts(texts: Three[str], path: str, policy: FilePolicy) -> Outcome:
    """Raises Unmergeable on input that cannot be read, and on a result that fails the self-check."""
    for name, text in zip(texts._fields, texts, strict=True):
        _refuse_unreadable(name, text, texts.base)
    format = format_for(path, policy)
    documents = Three(*map(_reader(format), texts._fields, format.harmonise(texts.map(opened))))
    ledger = Ledger(format.source)
    engine = Engine(format, Referee(documents, policy), ledger)
    root = _merge_documents(documents, engine, format)
    conflicts = [
        Conflict(clash.where, clash.reason, *clash.versions.map(format.source)) for clash in clashes([root])
    ]
    pieces = whole_lines(format.write(root))
    if conflicts and all(isinstance(piece, str) for piece in pieces):
        raise Unmergeable(conflicts[0].reason)  # a conflict must show in the text
    if not conflicts:
        text = settled(pieces, lambda hunk: hunk.ours)
        verify(documents, root, _reader(format)("the result", text), ledger, policy)
        polished = format.polish(text)
        if polished is None:
            ledger.note(
                WHOLE_FILE, policy.rule.rule, Action.WARNED, "formatting would lose text, so it is left out"
            )
        pieces = [polished or text]
    for where, problem in _warnings(root, engine, format):
        ledger.note(where, policy.rule.rule, Action.WARNED, problem)
    return Outcome(pieces, ledger.decisions, conflicts, Envelope.merged(texts), format.splits_hunks)


def refused(texts: Three[str], reason: str) -> Outcome:
    """The outcome for versions that cannot be merged by structure: all that differs is one conflict."""
    conflict = Conflict(WHOLE_FILE, reason, *texts)
    return Outcome([texts.map(opened)], [], [conflict], Envelope.merged(texts), splits_hunks=True)


def refuse_oversized(name: str, size: int) -> None:
    if size > MAX_SIZE:
        raise Unmergeable(f"{name} is larger than {MAX_SIZE >> 20} MB")


def _is_within(conflict: Conflict, hunk: Hunk) -> bool:
    return conflict.ours in hunk.ours and conflict.theirs in hunk.theirs


def _refuse_unreadable(name: str, text: str, base: str) -> None:
    refuse_oversized(name, len(text))
    if "\0" in text:
        raise Unmergeable(f"{name} is binary or UTF-16; only UTF-8 text is merged")
    if "\n" not in text and "\r" in text.strip():
        raise Unmergeable(f"{name} ends its lines with CR alone; save it with LF or CRLF")
    if _is_blank(text) and not _is_blank(base):
        raise Unmergeable(f"{name} is empty, and the base was not")


def _is_blank(text: str) -> bool:
    return not text.lstrip("\ufeff \t\r\n")


def _reader(format: Format) -> Callable[[str, str], Node]:
    def read(name: str, text: str) -> Node:
        try:
            return format.read(text)
        except Unmergeable as error:
            raise Unmergeable(f"{name} {error}") from None

    return read


def _merge_documents(documents: Three[Node], engine: Engine, format: Format) -> Node:
    if format.has_sections:
        return _merge_sections(documents, engine)
    return engine.merge(Three(*documents), Scope.of_file(engine.policy))[0]


def _merge_sections(documents: Three[Node], engine: Engine) -> Node:
    # Imported here, since a JSON merge is too short to pay for them.
    from mow_merge.core.follow import follow_owners
    from mow_merge.core.moves import follow_moves
    from mow_merge.core.recount import recount
    from mow_merge.core.strangers import why_strangers

    scope = Scope.of_file(engine.policy)
    if not scope.rule.keeps and (reason := why_strangers(documents, engine.policy)):
        return Clash(documents.map(lambda document: [document]), WHOLE_FILE, reason)
    prepared = follow_moves(follow_owners(documents, engine), engine)
    return recount(engine.merge(Three(*prepared), scope)[0], documents, engine)


def _warnings(root: Node, engine: Engine, format: Format) -> Iterator[tuple[str, str]]:
    yield from engine.referee.warnings()
    yield from ((WHOLE_FILE, problem) for problem in format.warnings(root))
