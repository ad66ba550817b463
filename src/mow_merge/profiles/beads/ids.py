"""The ids that beads counts up, and so gives out twice: those of children, and of older comments."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from mow_merge.core.derive import corrected
from mow_merge.core.formats.json_document import Json, parse
from mow_merge.core.model.three import Three
from mow_merge.core.project.draft import Draft, Texts
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.core.text.saved_form import BOM
from mow_merge.errors import Unmergeable
from mow_merge.profiles.json_records import contested_paths, elements, is_number, member, renumbering_in

_FILES = ("**/.beads/issues.jsonl", "**/.beads/beads.jsonl")

Record = dict[str, Any]


def renumber_colliding_ids(draft: Draft) -> Draft:
    for path in contested_paths(draft, *_FILES):
        while moves := _child_moves(draft, path):
            renumbering = renumbering_in(path, partial(_with_issue_ids, moves))
            draft = draft.renumbered(renumbering, path, _reason("issue", moves))
        if moves := _comment_moves(draft, path):
            rewrite = partial(_with_comment_ids, moves, Json(draft.projects().ours.policy(path)))
            draft = draft.renumbered(renumbering_in(path, rewrite), path, _reason("comment", moves))
    return draft


def doubled_id_findings(project: Project) -> Iterator[Finding]:
    for path in (path for pattern in _FILES for path in project.matching(pattern) if project.tree(path)):
        # Beads numbers comments anew when it imports them, but of two issues with one id it keeps only one.
        for noun, records, severity in (
            ("issue", _issues(project.texts, path), Severity.DAMAGE),
            ("comment", _comments(project.texts, path), Severity.WARNING),
        ):
            for id_, count in Counter(str(record["id"]) for record in records).items():
                if count > 1:
                    yield Finding(path, severity, "doubled", f"the {noun} id {id_} stands {count} times")


def _child_moves(draft: Draft, path: str) -> dict[str, str]:
    """Only the uppermost children move at first, since they take their own children along."""
    issues = draft.trees.map(lambda texts: _issues(texts, path))
    colliding = [id_ for id_ in _colliding(issues, "title", "created_at") if "." in id_]
    taken = {str(issue["id"]) for version in (*issues, _issues(draft.ahead, path)) for issue in version}
    moves = {}
    for id_ in colliding:
        parent, _, number = id_.rpartition(".")
        if is_number(number) and not any(id_.startswith(f"{other}.") for other in colliding):
            siblings = (one.removeprefix(f"{parent}.") for one in taken if one.startswith(f"{parent}."))
            moves[id_] = f"{parent}.{max(map(int, filter(is_number, siblings))) + 1}"
            taken.add(moves[id_])
    return moves


def _comment_moves(draft: Draft, path: str) -> dict[str, str]:
    """One counter numbers the comments of all issues."""
    comments = draft.trees.map(lambda texts: _comments(texts, path))
    ids = (str(one["id"]) for version in (*comments, _comments(draft.ahead, path)) for one in version)
    highest = max(map(int, filter(is_number, ids)), default=0)
    colliding = filter(is_number, _colliding(comments, "issue_id", "author", "text", "created_at"))
    return {old: str(new) for new, old in enumerate(colliding, highest + 1)}


def _colliding(records: Three[list[Record]], *traits: str) -> list[str]:
    base, ours, theirs = records.map(
        lambda version: {str(record["id"]): [record.get(name) for name in traits] for record in version}
    )
    return [id_ for id_ in ours if id_ not in base and theirs.get(id_, ours[id_]) != ours[id_]]


def _reason(noun: str, moves: Mapping[str, str]) -> str:
    said = ", ".join(f"{old} became {new}" for old, new in moves.items())
    return f"both sides gave out the same {noun} id, so {said}"


def _with_issue_ids(moves: Mapping[str, str], text: str) -> str:
    """An id is distinct enough to be found in prose too, where it may follow an escaped line break."""
    ids = "|".join(map(re.escape, moves))
    return re.sub(rf"(?:(?<![\w.-])|(?<=\\[nt]))(?:{ids})(?!\w)", lambda found: moves[found[0]], text)


def _with_comment_ids(moves: Mapping[str, str], format: Json, text: str) -> str:
    def rewritten(line: str) -> str:
        if not any(str(comment["id"]) in moves for comment in _comments_of(_issue(line))):
            return line
        root = format.read(line)
        ids = (member(comment, "id") for comment in elements(root.children[0], "comments"))
        replaced = {
            node: format.with_text(node, node.text.replace(node.content, moves[node.content]))
            for node in ids
            if node and node.content in moves
        }
        return format.text_of(corrected(root, replaced))

    return BOM * text.startswith(BOM) + "\n".join(map(rewritten, text.removeprefix(BOM).split("\n")))


def _issues(texts: Texts, path: str) -> list[Record]:
    return list(filter(None, map(_issue, texts.get(path, "").removeprefix(BOM).split("\n"))))


def _issue(line: str) -> Record:
    """Empty for a torn line, which another check reports."""
    with suppress(Unmergeable):
        if isinstance(record := parse(line), dict) and "id" in record:
            return record
    return {}


def _comments(texts: Texts, path: str) -> list[Record]:
    return [comment for issue in _issues(texts, path) for comment in _comments_of(issue)]


def _comments_of(issue: Record) -> list[Record]:
    comments = issue.get("comments")
    return [
        {**comment, "issue_id": issue["id"]}
        for comment in (comments if isinstance(comments, list) else ())
        if isinstance(comment, dict) and "id" in comment
    ]
