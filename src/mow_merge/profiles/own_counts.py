"""A number that counts something in its own file, such as `threats_open: 1` above one open threat.

What it counts is inferred: a group that has that size in all three versions, and a word of its line ("open").
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import NamedTuple

from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Figure
from mow_merge.core.model.three import Three
from mow_merge.core.text.likeness import words
from mow_merge.core.text.patterns import regex

_SOURCE = "what it counts in this file"
# This leaves out dates, times, versions, percentages and the parts of an id.
_NUMBER = regex(r"(?<![\w.#-])(?<!\d:)(?:0|[1-9]\d{0,3})(?![\w%-]|[.:]\d)")
# A count follows its label, as in "Open: 2", or starts a phrase, as in "2 of 5 passed". "Plan 2" is a name.
_LABEL = regex(r"([\w ]{1,40})[*\"]*(?::[*\" ]*|\| *| \()(?:\d+(?:/| of ))?$")
_PHRASE = regex(r"(?:^|[^\w\s]|\b(?:are|is|has|have|and|all|with|\d+ of)) *$")
_FIELD = regex(r"(?m)^[^\w\n]*(\w[\w ]{0,30})[*\"]*:(.*)")
_LONGEST_LINE = 200
_WHOLE = frozenset(("total", "count", "items", "entries", "records"))
# A status is counted by any word of its group: "unresolved: 2" counts the rows that say "open".
_TICKED = "done complete completed checked finished closed resolved mitigated fixed"
_UNTICKED = "open remaining pending left todo unchecked unresolved unmitigated outstanding"
_SIGNS = {"✅": "pass done", "✓": "pass done", "✔": "pass done", "❌": "fail", "✗": "fail"}
# A limit such as "Max open: 2" is never recounted, even if two things happen to be open.
_LIMIT = regex(
    r"(?i)(?<![a-z])(?:(?:max|min)(?:imum)?|limit|allowed|target|budget|at most|at least)(?![a-z])"
)
_PERCENT = regex(r"(?<![\d.])\d{1,3}(?=%)")


_Key = tuple[Hashable, int]  # This is a line without its numbers, and a number's place in it.


class _Group(NamedTuple):
    """Things that can be counted: all the members of a collection, or those with one value."""

    section: Hashable
    collection: Hashable
    name: str  # A line that counts them would use one of these words.
    is_whole: bool

    @property
    def names(self) -> list[str]:
        own = words(self.name)
        alike = [one for one in (_TICKED, _UNTICKED) if not self.is_whole and set(own) & set(one.split())]
        return [*own, *(alike[0].split() if alike and "not" not in own else ())]


class _Number(NamedTuple):
    section: Node
    node: Node
    found: re.Match[str]

    @property
    def before(self) -> str:
        return self.node.text[: self.found.start()].rpartition("\n")[2]

    @property
    def is_total(self) -> bool:
        return bool(re.search(r"\d(?: ?/ ?| of )$", self.before))

    @property
    def words(self) -> set[str]:
        """The words beside it, which may say what it counts."""
        label = _LABEL.search(self.before)
        after = re.match(
            r"(?:(?:/| of )\d+)?\**((?: [^\W\d][\w-]*){0,3})", self.node.text[self.found.end() :]
        )
        phrase = after[1] if after and _PHRASE.search(self.before) else ""
        return set(words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", f"{label[1] if label else ''} {phrase}")))


def own_counts(root: Node, documents: Three[Node]) -> Iterator[Figure]:
    formulas = _formulas(documents)
    lines: dict[Node, dict[re.Match[str], set[int]]] = {}
    for key, (_, node, found) in _numbers(root).items() if formulas else ():
        if key in formulas:
            lines.setdefault(node, {})[found] = {_counts(root)[group] for group in formulas[key]}
    for node, numbers in lines.items():
        text = node.text
        for found, counts in reversed(numbers.items()):
            text = text[: found.start()] + str(min(counts)) + text[found.end() :]
        text = _with_percentage(node.text, text)
        is_drawn = text != node.text and re.search("[█▓░]", text)
        if is_drawn or any(len(counts) > 1 for counts in numbers.values()):
            problem = f'"{node.text.strip()}" counts something that changed, but it is unclear what'
            yield Figure(node.said, node, None, _SOURCE, objection=problem)
        else:
            yield Figure(node.said, node, text, _SOURCE, is_proven=True)


def _with_percentage(old: str, new: str) -> str:
    """In "1/3 (33%)", the percentage follows the count."""
    before, after = (re.search(r"(\d+)(?: ?/ ?| of )([1-9]\d*)", text) for text in (old, new))
    if not (before and after) or before[0] == after[0]:
        return new
    was, now = (100 * int(found[1]) / int(found[2]) for found in (before, after))
    return _PERCENT.sub(lambda found: str(int(now + 0.5)) if abs(int(found[0]) - was) < 1 else found[0], new)


@lru_cache(maxsize=1)
def _formulas(documents: Three[Node]) -> dict[_Key, list[_Group]]:
    """For each number, the groups that it may be counting."""
    versions = [document for document in documents if document.children]
    numbers = list(map(_numbers, versions))
    shared = [key for key in numbers[-1] if all(key in found for found in numbers)] if numbers[1:] else []
    groups: dict[tuple[int, ...], list[_Group]] = {}
    for group in dict.fromkeys(group for version in versions if shared for group in _counts(version)):
        groups.setdefault(tuple(_counts(version)[group] for version in versions), []).append(group)
    formulas: dict[_Key, list[_Group]] = {}
    matching = {key: groups.get(tuple(int(one[key].found[0]) for one in numbers), []) for key in shared}
    for key in shared:
        number, part = numbers[-1][key], (key[0], key[1] - 1)
        # A line in a numbered section, such as a phase's, is about that section.
        own = [one for one in matching[key] if not number.section.id or one.section == _name(number.section)]
        if number.is_total and part in matching:
            # In "Progress: 1/3", no word says what is counted. The two numbers together do.
            done = [one for one in matching[part] if "done" in one.names and not one.is_whole]
            parts = formulas.get(part) or (done if _has_changed(part, numbers) else [])
            wholes = [one for one in own if one.is_whole and {None, one.section} & {p.section for p in parts}]
            if wholes:
                formulas |= {part: parts, key: _nearest(wholes, number)}
                continue
        if found := _meant(number, own, _has_changed(key, numbers)):
            formulas[key] = _nearest(found, number)
    return formulas


def _has_changed(key: _Key, versions: list[dict[_Key, _Number]]) -> bool:
    return len({numbers[key].found[0] for numbers in versions}) > 1


def _meant(number: _Number, groups: list[_Group], has_changed: bool) -> list[_Group]:
    """The groups that the number's words name. If it never changed, only a status such as "open" will do."""
    said, groups = number.words, [group for group in groups if has_changed or not group.is_whole]
    named = [
        group
        for group in groups
        if any(_is_form_of(one, said, group) for one in group.names)
        and (group.is_whole or not number.is_total)
    ]
    return named or [group for group in groups if group.is_whole and said & _WHOLE]


def _nearest(groups: list[_Group], number: _Number) -> list[_Group]:
    return [group for group in groups if group.section == _name(number.section)] or groups


def _is_form_of(word: str, said: set[str], group: _Group) -> bool:
    """The results that say "pass" are counted by "passed". But "Version: 3" counts no list of "Versions"."""
    if group.is_whole or len(word) < 4:
        return word in said and word.isalpha() and len(word) > 2
    return any(one.startswith(word) or (len(one) > 3 and word.startswith(one)) for one in said)


@lru_cache(maxsize=4)
def _numbers(root: Node) -> dict[_Key, _Number]:
    """Each number, by its line without the numbers. A line that repeats is left out."""
    found = [
        (
            ((_name(section), parent.name, _PERCENT.sub("", _NUMBER.sub("0", node.text)).strip()), place),
            _Number(section, node, match),
        )
        for section, parent, node in _nodes(root)
        if _may_count(node)
        for place, match in enumerate(
            _NUMBER.finditer(node.text, len(re.findall(r"^[\s#]*\d*", node.text)[0]))
        )
    ]
    repeats = Counter(key for key, _ in found)
    return {key: number for key, number in found if repeats[key] == 1}


def _may_count(node: Node) -> bool:
    """A row is a record of its own, unless it is only a label and a number, as in a table of totals."""
    is_record = node.kind.is_record and len(node.columns or ()) != 2
    return len(node.text) <= _LONGEST_LINE and not (
        node.id or node.kind.is_attachment or is_record or _LIMIT.search(node.text)
    )


@lru_cache(maxsize=6)
def _counts(root: Node) -> Counter[_Group]:
    return Counter(
        group for place in _nodes(root) if not place[2].is_placeholder for group in _groups(*place)
    )


def _groups(section: Node, parent: Node, node: Node) -> Iterator[_Group]:
    where, lead = _name(section), node.lead.name if node.lead and not node.lead.kind.is_frame else ""
    if node.kind.is_section:
        yield from [_Group(_name(node.lead), "sections", _name(node.lead), True)] if node.lead else []
    elif parent.kind.is_sequence:
        yield _Group(where, "elements", parent.name, True)
    elif node.kind.is_entry and parent is section:
        yield _Group(where, (node.kind.name, node.columns), f"{where} {_NUMBER.sub('', lead)}", True)
    if node.tick is not None:
        yield from (_Group(one, "boxes", _TICKED if node.tick else _UNTICKED, False) for one in (where, None))
        yield _Group(None, "boxes", "tasks", True)
    if node.columns and node.kind.is_entry:
        for column, cell in zip(node.columns, node.value.split("|"), strict=False):
            if value := _value(cell):
                yield _Group(where, (node.columns, column), value, False)
            # A count may leave out the rows with a remark, as in "open (non-blocking)".
            if value and value.split() == words(cell):
                yield _Group(where, (node.columns, column, "without a remark"), value, False)
    elif not node.kind.is_section:
        fields = ((name, _value(text)) for name, text in _FIELD.findall(node.text))
        yield from (_Group(None, name.casefold(), value, False) for name, value in fields if value)


def _value(text: str) -> str:
    """The status that a cell or a field starts with, without a remark behind it."""
    found = words(re.split(r" - |\(|[.,;:]", text)[0]) or _SIGNS.get(text.strip()[:1], "").split()
    return " ".join(found) if len(found) <= 2 and all(map(str.isalpha, found)) else ""


def _name(section: Node) -> str:
    """A heading may hold its own count, as in "Open (3)"."""
    return str(section.id or _NUMBER.sub("", section.name))


def _nodes(root: Node) -> Iterator[tuple[Node, Node, Node]]:
    """Every node with its section and its parent."""
    for section in root.children:
        yield section, root, section
        yield from ((section, parent, node) for parent in section.walk() for node in parent.children)
