"""YAML that keeps its source form: comments, quoting, indents and flow or block style."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from mow_merge.core.formats.base import Format, Limit, Part, Parts, Role, most_characters, most_lines
from mow_merge.core.formats.yaml_document.layout import (
    COMMENT,
    FIXED,
    SCALAR,
    is_flow,
    spaced,
    token_and_rest,
)
from mow_merge.core.formats.yaml_document.reader import Unsupported, comment_node, read_yaml
from mow_merge.core.formats.yaml_document.stamp_notes import with_earlier_notes_below
from mow_merge.core.formats.yaml_document.writer import reflowed, text_of, write_yaml
from mow_merge.core.formats.yaml_syntax import (
    Element,
    count_values,
    documents_as_meant,
    documents_in,
    yaml_problem,
)
from mow_merge.core.model.node import Node, Versions, sample
from mow_merge.core.model.report import Rule
from mow_merge.core.model.three import Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.markers import Piece, line_merge
from mow_merge.errors import Unmergeable

_VALUES, _CHARACTERS = Limit(80_000, "values", count_values), most_characters(8_000_000)


class Yaml(Format):
    limits = (most_lines(80_000), _VALUES, _CHARACTERS, _VALUES.with_emoji(60_000, _CHARACTERS))
    splits_hunks = False
    is_data = True

    def __init__(self, policy: FilePolicy) -> None:
        super().__init__(policy)
        self._tried: dict[str, Node] = {}  # `focused_on` has read these texts, and `read` is about to.

    def harmonised(self, texts: Three[str]) -> Three[str]:
        return with_earlier_notes_below(texts, self.policy)

    def focused_on(self, texts: Three[str]) -> Format:
        """What cannot be cut into keys is merged by line, if that is clean and gives valid YAML."""
        if yaml_problem(texts.base) or all(map(yaml_problem, texts.sides)):
            return _InvalidYaml(self.policy).focused_on(texts)
        causes = []
        for name, text in zip(texts._fields, texts, strict=True):
            try:
                self._tried[text] = self.read(text)
            except Unsupported as cause:
                causes.append(f"{name} {cause}")
            except Unmergeable as error:
                raise Unmergeable(f"{name} {error}") from None
        if causes and (problem := self._why_not_by_line(texts)):
            raise Unmergeable(f"{causes[0]}, so it merges only by line, and {problem}")
        return Format(self.policy) if causes else self

    def _why_not_by_line(self, texts: Three[str]) -> str | None:
        if self.policy.keys:
            return "the rules for its keys would not hold"
        if self.policy.rule.rule.keeps:
            return None
        pieces = line_merge(texts)
        if not all(isinstance(piece, str) for piece in pieces):
            return "both sides changed the same lines"
        problem = yaml_problem("".join(map(str, pieces)))
        return problem and f"the result {problem}"

    def by_line(self, documents: Three[Node]) -> str | None:
        """Where one side only changed values in place, their lines say which list entry each belongs to."""
        policy, shapes, records = self.policy, documents.map(_shape), documents.map(_records)
        has_rules = policy.rule.rule is not Rule.THREE_WAY or policy.keys or policy.progress
        if has_rules or policy.key_groups:
            return None
        if shapes.base not in shapes.sides or any(records.base - side for side in records.sides):
            return None
        texts = documents.map(self.text_of)
        return None if self._why_not_by_line(texts) else "".join(map(str, line_merge(texts)))

    def read(self, text: str) -> Node:
        if text in self._tried:
            return self._tried.pop(text)
        root = read_yaml(text, self._documents(text), self.policy)
        if text_of([root]) != text:
            raise Unsupported("has a layout that could not be kept")
        return root

    def _documents(self, text: str) -> Sequence[Element]:
        return documents_in(text)

    def write(self, root: Node) -> list[Piece]:
        return write_yaml([root])

    def source(self, nodes: Sequence[Node]) -> str:
        return text_of(nodes).strip()

    def split(self, versions: Versions) -> Parts | None:
        kinds = {node.kind for node in versions.sides if node}
        if kinds == {COMMENT}:
            role = Role.VALUE if all(node and node.name for node in versions.sides) else Role.PROSE
            return versions.map(
                lambda node: node and [Part(role, node.content or node.text, node.value, node.name)]
            )
        if kinds != {SCALAR}:
            return None
        tokens = versions.map(lambda node: token_and_rest(node)[0] if node else "")
        is_collection = all(re.match(r"(?:\s*[&!]\S*)*[\s\0]*[\[{]", token) for token in tokens.sides)
        if is_collection and not all(isinstance(piece, str) for piece in line_merge(tokens)):
            # To let one side win would drop the other's entries.
            name = sample(versions).name or "an entry"
            raise Unmergeable(f"both sides changed the same lines of {name}, a flow collection")
        is_long = _is_long(versions)
        return versions.map(lambda node: _parts(node, is_long) if node and node.kind is SCALAR else None)

    def join(self, versions: Versions, parts: Sequence[Part]) -> Node:
        node = sample(versions)
        if node.kind is COMMENT:
            return self.with_text(node, parts[0].text)
        value, remark = parts
        written = (one for one in versions.sides if one and _parts(one, False)[0].value == value.value)
        if source := next(written, None):
            token = token_and_rest(source)[0]
        else:
            token = value.value if _is_long(versions) else _spelled(value.value, node)
        return self.with_text(node, (spaced(node.prefix) if token else node.prefix) + token + remark.text)

    def with_text(self, node: Node, text: str) -> Node:
        if node.kind is COMMENT:
            return comment_node(text, self.policy)._replace(gaps=node.gaps)
        try:
            source = text.replace(FIXED, "")
            (new,) = read_yaml(source, self._documents(source), self.policy).children[0].children
        except (Unmergeable, ValueError):
            raise Unmergeable(f"the merged value of {node.name or 'an entry'} cannot stand alone") from None
        return new._replace(gaps=node.gaps)

    def laid_out(self, container: Node) -> Node:
        if is_flow(container):
            return reflowed(container)
        # Only a list may stand at the indent of its key.
        needs_indent = container.prefix and not container.tail and container.kind.has_keys
        return container._replace(tail="  ") if needs_indent else container


class _InvalidYaml(Yaml):
    """Agents write and read some files without a parser. No side is to blame for those, so they merge."""

    def focused_on(self, texts: Three[str]) -> Format:
        for name, text in zip(texts._fields, texts, strict=True):
            try:
                self.read(text)
            except Unmergeable as error:
                if self.policy.keys or self.policy.rule.rule in (Rule.APPEND_UNION, Rule.LAST_WRITE_WINS):
                    raise Unmergeable(f"{name} {error}, so the rules for its keys would not hold") from None
                return Format(self.policy)
        return self

    def _documents(self, text: str) -> Sequence[Element]:
        return documents_as_meant(text)


def _shape(root: Node) -> list[object]:
    nodes = (node for node in root.walk() if node.kind is not COMMENT)
    return [(node.kind, node.key, sum(one.kind is not COMMENT for one in node.children)) for node in nodes]


def _records(root: Node) -> set[object]:
    """What each list entry that has an id is known by."""
    entries = (entry for node in root.walk() if node.kind.is_sequence for entry in node.children)
    return {(entry.key, entry.title) for entry in entries if entry.key}


def _is_long(versions: Versions) -> bool:
    return any(node and node.kind is SCALAR and "\n" in token_and_rest(node)[0] for node in versions)


def _parts(scalar: Node, is_long: bool) -> list[Part]:
    """A value of several lines is given as its source, so that edits of different lines can be joined."""
    token, rest = token_and_rest(scalar)
    value = scalar.value.removesuffix(f" {rest.strip()}") if rest.strip() else scalar.value
    return [
        Part(Role.VALUE, token if is_long else scalar.content, value, scalar.name),
        Part(Role.PROSE, rest, rest.strip()),
    ]


def _spelled(content: str, model: Node) -> str:
    is_plain = token_and_rest(model)[0] == model.content
    return content if is_plain else json.dumps(content, ensure_ascii=False)
