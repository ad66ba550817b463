"""The ids that beads counts up, and so gives out twice: those of children, and of older comments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from mow_merge.core.derive import corrected
from mow_merge.core.formats.json_document import Json, parse
from mow_merge.core.policy.project_policy import policy_for
from mow_merge.core.project.files import Project, Severity
from mow_merge.core.project.series import Item, Label, Moves, Series
from mow_merge.core.text.markers import first_marker
from mow_merge.core.text.saved_form import BOM
from mow_merge.errors import Unmergeable
from mow_merge.profiles.json_records import RecordSeries, elements, member

_FILES = ("**/.beads/issues.jsonl", "**/.beads/beads.jsonl")

Record = dict[str, Any]


def id_series(project: Project) -> Iterator[Series]:
    for path in (path for pattern in _FILES for path in project.matching(pattern)):
        if not first_marker(project.texts[path]):
            yield from (_Issues(path, project.config), _Comments(path, project.config))


class _Issues(RecordSeries):
    doubled = Severity.DAMAGE  # Of two issues with one id, beads keeps only one.

    def items(self, project: Project) -> Iterator[Item]:
        for issue in _issues(project.texts.get(self.path, "")):
            root, *levels = str(issue["id"]).split(".")
            label, title = Label.of(*levels, within=root), str(issue.get("title", ""))
            yield Item(label, self.path, _mark(issue, "title", "created_at"), title)

    def name(self, label: Label) -> str:
        return f"the issue id {'.'.join(label.parts)}"

    def rewritten(self, moves: Moves, text: str) -> str:
        """An id is distinct enough to be found in prose too, where it may follow an escaped line break."""
        ids = {".".join(old.parts): ".".join(new.parts) for old, new in moves.items()}
        mention = rf"(?:(?<![\w./-])|(?<=\\[nt]))(?:{'|'.join(map(re.escape, ids))})(?!\w)"
        return re.sub(mention, lambda found: ids[found[0]], text)


class _Comments(RecordSeries):
    """One counter numbers the comments of all issues."""

    doubled = Severity.WARNING  # Most versions of beads number comments anew when they import them.
    is_mentioned = False

    def items(self, project: Project) -> Iterator[Item]:
        for issue in _issues(project.texts.get(self.path, "")):
            for comment in _comments_of(issue):
                mark = _mark(comment, "issue_id", "author", "text")
                yield Item(Label.of(str(comment["id"])), self.path, mark)

    def name(self, label: Label) -> str:
        return f"the comment id {label.parts[0]}"

    def rewritten(self, moves: Moves, text: str) -> str:
        ids = {old.parts[0]: new.parts[0] for old, new in moves.items()}
        format = Json(policy_for(self.policy, self.path))

        def in_line(line: str) -> str:
            if not any(str(comment["id"]) in ids for comment in _comments_of(_issue(line))):
                return line
            root = format.read(line)
            nodes = (member(comment, "id") for comment in elements(root.children[0], "comments"))
            replaced = {
                node: format.with_text(node, node.text.replace(node.content, ids[node.content]))
                for node in nodes
                if node and node.content in ids
            }
            return format.text_of(corrected(root, replaced))

        return BOM * text.startswith(BOM) + "\n".join(map(in_line, text.removeprefix(BOM).split("\n")))


def _mark(record: Record, *traits: str) -> str:
    return repr([record.get(name) for name in traits])


def _issues(text: str) -> list[Record]:
    return list(filter(None, map(_issue, text.removeprefix(BOM).split("\n"))))


def _issue(line: str) -> Record:
    """Empty for a torn line, which another check reports."""
    with suppress(Unmergeable):
        if isinstance(record := parse(line), dict) and "id" in record:
            return record
    return {}


def _comments_of(issue: Record) -> list[Record]:
    comments = issue.get("comments")
    return [
        {**comment, "issue_id": issue["id"]}
        for comment in (comments if isinstance(comments, list) else ())
        if isinstance(comment, dict) and "id" in comment
    ]
