"""JSON Lines: a list of records, each read in depth only if the versions disagree about it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from operator import ne
from typing import Any

from mow_merge.core.formats.base import Format, Part, Parts, most_characters, most_lines
from mow_merge.core.formats.elements import title_in
from mow_merge.core.formats.json_document import OBJECT, Json, parse
from mow_merge.core.model.node import DOCUMENT, Identity, Kind, Node, Versions
from mow_merge.core.model.report import Rule
from mow_merge.core.model.setting import Past
from mow_merge.core.model.three import Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.markers import Piece
from mow_merge.core.text.saved_form import opened
from mow_merge.core.text.stamps import parse_stamp
from mow_merge.errors import Unmergeable

RECORD = Kind("record", "record", is_entry=True, is_record=True)
_OPEN_RECORD = OBJECT._replace(is_entry=True, is_record=True)
_TORN = RECORD._replace(name="torn line")

_LINES, _CHARACTERS = most_lines(150_000), most_characters(24_000_000)
_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False)


class JsonLines(Format):
    limits = (_LINES, _CHARACTERS, _LINES.with_emoji(60_000, _CHARACTERS))
    splits_hunks = False
    is_data = True

    def __init__(self, policy: FilePolicy) -> None:
        super().__init__(policy)
        self._json = Json(policy)
        self._edited: set[object] = set()
        # Nearly every line stands in all three versions and in the result.
        self._known: dict[str, Node] = {}

    def untouched_start(self, texts: Three[str]) -> int:
        """Where both sides only appended, that is all but the last old record, which shows the order."""
        policy, base = self.policy, texts.base
        is_by_record = policy.rule.rule in (Rule.THREE_WAY, Rule.APPEND_UNION)
        sees_whole_file = policy.recount or policy.consistency or not is_by_record
        if sees_whole_file or not all(side.startswith(base) for side in texts.sides):
            return 0
        start = base.rfind("\n", 0, -1) + 1
        for name in policy.id_names:
            # This finds nested ids too, which can only make it more careful.
            value = re.compile(rf'"{re.escape(name)}"\s*:\s*"?([^",}}\s]*)')
            new = {found for side in texts.sides for found in value.findall(side, start)}
            if new and not new.isdisjoint(value.findall(base, 0, start)):
                return 0
        return start

    def focused_on(self, texts: Three[str]) -> Format:
        focused = type(self)(self.policy)
        shared: dict[str, str] = {}  # The versions keep one copy of each line between them.
        lines = texts.map(lambda text: {shared.setdefault(line, line) for line in _lines(text)})
        first_with: dict[object, str] = {}
        for line in (lines.base | lines.ours | lines.theirs) - (lines.base & lines.ours & lines.theirs):
            key = focused._record(line).key
            if key and first_with.setdefault(key, line) != line:
                focused._edited.add(key)
        return focused

    def later_base(self, texts: Three[str], past: Callable[[], Past]) -> str:
        base, ours, theirs = texts.map(self._edited_lines)
        contested = [
            key for key in ours if key in theirs and len({base.get(key), ours[key], theirs[key]}) == 3
        ]
        if not contested or not past().ours:
            return texts.base
        held = {line for text in past().ours for line in self._edited_lines(text).values()}
        held.difference_update(self._edited_lines(past().start).values())
        earlier, ahead = (list(map(self._edited_lines, some)) for some in (past().theirs, past().ahead))
        text = texts.base
        for key in contested:
            since_base = takewhile(partial(ne, base.get(key)), (version.get(key) for version in earlier))
            # If ours had a version that a later commit of the rebase will write, this one has nothing to add.
            is_overtaken = any(version.get(key) in held for version in ahead)
            if (
                shared := theirs[key]
                if is_overtaken
                else next((one for one in since_base if one in held), None)
            ):
                text = (
                    text.replace(f"{base[key]}\n", f"{shared}\n", 1) if key in base else f"{text}{shared}\n"
                )
        return text

    def _edited_lines(self, text: str) -> dict[object, str]:
        records = map(self._record, opened(text).split("\n")) if self._edited else ()
        return {record.key: record.text for record in records if record.key in self._edited}

    def read(self, text: str) -> Node:
        children, gap = [], ""
        for line in _lines(text):
            if line.strip():
                record = self._record(line)
                record = self._opened(record) if record.key in self._edited else record
                children.append(record._replace(gaps=(("", gap),) if gap else ()))
                gap = ""
            else:
                gap += f"{line}\n"
        return Node(DOCUMENT, tail=gap).holding(children)

    def _record(self, line: str) -> Node:
        return self._known.get(line) or self._known.setdefault(line, self._parsed(line))

    def _parsed(self, line: str) -> Node:
        try:
            record = parse(line)
            value = _CANONICAL.encode(record)
        except (Unmergeable, RecursionError):
            return Node(_TORN, line, line.strip())
        members: dict[str, Any] = record if isinstance(record, dict) else {}
        ids = (f"{name} {members[name]}" for name in self.policy.id_names if members.get(name) is not None)
        stamps = (parse_stamp(str(members[name])) for name in members if name in self.policy.stamps)
        key, stamp = next(ids, ""), next(filter(None, stamps), None)
        identity = Identity.ID if key else Identity.NONE
        return Node(RECORD, line, value, key=key, identity=identity, time=stamp.start if stamp else None)

    def _opened(self, record: Node) -> Node:
        document = self._json.read(record.text)
        root = document.children[0]
        return root._replace(
            kind=_OPEN_RECORD,
            text=document.text + root.text,
            tail=root.tail + document.tail,
            key=record.key,
            time=record.time,
            title=title_in(root, self.policy),
        )

    def write(self, root: Node) -> list[Piece]:
        if root.clash:
            return [root.clash.map(lambda nodes: "".join(map(self.text_of, nodes)))]
        if root.kind is DOCUMENT:
            return [*(piece for record in root.children for piece in self.write(record)), root.tail]
        return [root.gap_after(None) or "", *self._json.write(root), "\n"]

    def source(self, nodes: Sequence[Node]) -> str:
        return "\n".join(self.text_of(node).strip() for node in nodes)

    def warnings(self, root: Node) -> Iterator[str]:
        for node in root.children:
            if node.kind is _TORN:
                yield f"a torn line is kept as it is: {node.value[:60]}"

    def split(self, versions: Versions) -> Parts | None:
        return self._json.split(versions)

    def join(self, versions: Versions, parts: Sequence[Part]) -> Node:
        return self._json.join(versions, parts)

    def with_text(self, node: Node, text: str) -> Node:
        return self._json.with_text(node, text)

    def laid_out(self, container: Node) -> Node:
        return self._json.laid_out(container)


class PlainLines(JsonLines):
    """A log of no known format. Every line is what a JSON log calls torn, and none is a fault."""

    is_data = False

    def warnings(self, root: Node) -> Iterator[str]:
        return iter(())


def _lines(text: str) -> Iterator[str]:
    """One at a time, since a list of them would be another copy of the text."""
    return (found[1] for found in re.finditer(r"(?m)^(.*)\n", text))
