"""Cut a YAML text into nodes, at the positions that the parser gives."""

from __future__ import annotations

import re
from collections.abc import Sequence

import yaml

from mow_merge.core.formats.elements import identified
from mow_merge.core.formats.yaml_document.layout import COMMENT, FIXED, LIST, MAPPING, SCALAR, dedented
from mow_merge.core.formats.yaml_syntax import Element
from mow_merge.core.model.node import SINGLE_VALUE, Identity, Node
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.patterns import regex
from mow_merge.core.text.stamps import MONTH_FIRST, year_first
from mow_merge.errors import Unmergeable

_FILLER = regex(r"((?:[ \t]*\n)*+)(?:( *)([ \t]*#.*\n))?")
_OPENING = regex(r"(?:[ \t]*(?:#.*)?\n|%.*\n)*+---(?:[ \t].*)?\n")
_DASH = regex(r"( *)-(?=\s)")
_COLON = regex(r"[ \t]*:")
_SPACE = regex(r"[ \t]*")
_PROPERTIES = regex(r"(?:[ \t]*[&!]\S*)*")
_REST = regex(r"[ \t]*(?:#.*)?\n")
_STAMP_COMMENT = regex(r"(\s*# *([\w ]+): +)(\S.*)\n")
_RESOLVER = yaml.resolver.Resolver()


class Unsupported(Unmergeable):
    """The text is valid YAML, but cannot be cut into keys and entries."""


def read_yaml(text: str, documents: Sequence[Element], policy: FilePolicy) -> Node:
    if not documents:
        return Node(SINGLE_VALUE, text, text)
    if len(documents) > 1:
        raise Unsupported("has several documents")
    if re.search("[\r\x85\u2028\u2029\ufeff]", text):
        raise Unsupported("has an unusual line break or a stray byte order mark")
    return _Reader(text, policy).document(documents[0])


def comment_node(text: str, policy: FilePolicy) -> Node:
    """Some programs repeat a stamp in a comment, as in `# updated: 2026-03-02`."""
    node = Node(COMMENT, text, " ".join(text.replace(FIXED, "").split()))
    found = _STAMP_COMMENT.fullmatch(text)
    if not found or found[2] not in policy.stamps:
        return node
    name, content = found[2], _content(found[2], found[3], policy)
    return node._replace(name=name, content=content, key=f"# {name}", identity=Identity.LABEL)


def _content(name: str, value: str, policy: FilePolicy) -> str:
    return year_first(value) if name in policy.stamps and MONTH_FIRST in policy.stamps else value


def _meaning(element: Element, source: str) -> str:
    """One spelling for each value: `a` equals `"a"`, but `1` does not equal `"1"`."""
    event, value = element.event, element.scalar
    if value is None:
        return source
    properties = f"&{event.anchor} " * bool(event.anchor) + f"{event.tag} " * bool(event.tag)
    tag = _RESOLVER.resolve(yaml.ScalarNode, value, (not event.style, False))  # type: ignore[no-untyped-call]
    # A comment may stand on the first line of a block scalar.
    remarks = source.partition("\n")[0].partition("#")[2] if event.style in ("|", ">") else ""
    return properties + (f'"{value}"' if tag.endswith(":str") else value) + remarks


class _Reader:
    def __init__(self, text: str, policy: FilePolicy) -> None:
        self._text = text
        self._policy = policy
        self._at = 0  # This is the start of the first line that no node has taken.

    def document(self, root: Element) -> Node:
        if not root.is_collection or root.event.anchor or root.event.tag:
            raise Unsupported("has a lone value, an anchor or a tag at its top")
        if root.event.flow_style:
            opening = self._text[: root.start]
            value = self._value(root, root.start, root.start, 0, None)
        else:
            opening = found[0] if (found := _OPENING.match(self._text)) else ""
            self._at = len(opening)
            kind = MAPPING if root.is_mapping else LIST
            # Its own text is that of a flow collection at the top, so that a change of style is no edit.
            value = self._block(Node(kind, "\n", kind.name), root, 0, is_root=True)
        ending = self._text[self._at :]
        if "#" in ending:
            raise Unsupported("has a comment after the end of its document")
        return Node(SINGLE_VALUE, opening, opening.strip(), tail=ending).holding([value])

    def _expect(self, pattern: re.Pattern[str], at: int) -> re.Match[str]:
        if found := pattern.match(self._text, at):
            return found
        line = self._text.count("\n", 0, at) + 1
        raise Unsupported(f"has an explicit key, an anchor, a tag or a layout in line {line} that is unusual")

    def _column(self, at: int) -> int:
        return at - self._text.rfind("\n", 0, at) - 1

    def _block(self, head: Node, element: Element, outer: int, is_root: bool = False) -> Node:
        children: list[Node] = []
        column = 0
        for key, value in _entries(element):
            comments = self._comments(0)
            filler = self._expect(_FILLER, self._at)
            start = self._expect(_SPACE, filler.end()).end()
            column = self._column(start)
            if key and key.start != start:
                raise Unsupported("has an explicit key, or an anchor or a tag on a line of its own")
            after = self._expect(_COLON, key.end) if key else self._expect(_DASH, start)
            children += self._placed(comments, column)
            children.append(
                self._value(value, start, after.end(), column, key)._replace(gaps=(("", filler[0]),))
            )
        if is_root or column > outer:
            children += self._placed(self._comments(0 if is_root else column), column)
        return self._holding(head._replace(tail=" " * (column - outer)), children)

    def _comments(self, least_indent: int) -> list[re.Match[str]]:
        comments = []
        while (found := self._expect(_FILLER, self._at))[3] and len(found[2]) >= least_indent:
            comments.append(found)
            self._at = found.end()
        return comments

    def _placed(self, comments: list[re.Match[str]], column: int) -> list[Node]:
        return [
            comment_node(dedented(f"\n{one[2]}{one[3]}", column)[1:], self._policy)._replace(
                gaps=(("", one[1]),)
            )
            for one in comments
        ]

    def _holding(self, node: Node, children: list[Node]) -> Node:
        node = node.holding(children)
        return identified(node, self._policy) if node.kind is LIST else node

    def _value(self, element: Element, start: int, after: int, column: int, key: Element | None) -> Node:
        """The entry that begins at `start`, and whose colon or dash ends at `after`."""
        text, kind = self._text, MAPPING if element.is_mapping else LIST
        if element.is_collection and not element.event.flow_style:
            end = self._expect(_PROPERTIES, after).end()
            rest = _REST.match(text, end)
            # Without a line's end here, the first child shares the line of its dash.
            end = end if rest else self._expect(_SPACE, after).end()
            self._at = rest.end() if rest else end
            said = " ".join([kind.name, *text[after : self._at].split()])
            head = Node(kind, text[start : self._at], said, prefix=text[start:end])
            return self._block(self._named(head, key), element, column)
        begin, end = self._expect(_SPACE, after).end(), max(element.end, after)
        if element.start == element.end:
            begin = end = after
        elif "#" in text[after : element.start]:
            raise Unsupported("has a comment between a key and its value")
        elif getattr(element.event, "style", None) in ("|", ">"):
            source = text[begin:end]
            keeps_blanks = element.event.value.endswith("\n\n") or element.event.value == "\n"
            end = (
                begin + source.rindex("\n")
                if keeps_blanks
                else text.index("\n", begin + len(source.rstrip()))
            )
        rest = self._expect(_REST, end)
        self._at = rest.end()
        return self._inline(element, text[start:begin], dedented(text[begin:end], column), rest[0], key)

    def _inline(self, element: Element, prefix: str, token: str, rest: str, key: Element | None) -> Node:
        """A scalar or a flow collection. One that cannot be cut into entries counts as a scalar."""
        remark = f" {rest.strip()}".rstrip()
        children = self._flow(element) if element.is_collection and token.startswith(("[", "{")) else None
        if children is None:
            content = token if element.scalar is None else element.scalar
            node = Node(
                SCALAR, prefix + token + rest, _meaning(element, token) + remark, prefix=prefix, tail=rest
            )
            # An uncut collection cannot be the base of one that is cut: all its entries would seem new.
            return self._named(node._replace(content=content, is_atomic=bool(element.inner)), key)
        kind = MAPPING if element.is_mapping else LIST
        node = Node(kind, prefix + rest, kind.name + remark, prefix=prefix, tail=token)
        return self._holding(self._named(node, key), children)

    def _flow(self, element: Element) -> list[Node] | None:
        """Its entries, each as it would stand in block style."""
        text, at, children = self._text, element.start, []
        for key, value in _entries(element):
            token, prefix = text[value.start : value.end], text[key.start : value.start] if key else "- "
            is_odd_key = key and (key.scalar is None or ":" not in text[key.end : value.start])
            if (
                not token
                or "\n" in prefix + token
                or is_odd_key
                or re.search("[#?]", text[at : (key or value).start])
            ):
                return None
            children.append(self._inline(value, prefix, token, "\n", key)._replace(gaps=(("", ""),)))
            at = value.end
        return None if "#" in text[at : element.end] else children

    def _named(self, node: Node, key: Element | None) -> Node:
        if key is None:
            return node
        name = key.scalar
        if name is None or key.event.anchor or key.event.tag:
            raise Unsupported("has a key that is a collection or an alias, or has an anchor or a tag")
        return node._replace(
            value=f"{name!r}: {node.value}",
            name=name,
            content=_content(name, node.content, self._policy),
            key=name or '""',
            identity=Identity.ID,
        )


def _entries(element: Element) -> list[tuple[Element | None, Element]]:
    if element.is_mapping:
        return list(zip(element.inner[::2], element.inner[1::2], strict=True))
    return [(None, value) for value in element.inner]
