"""Edits of an outline, and histories made of them.

An edit finds its nodes by key, so theirs can be replayed on ours. That gives the expected merge.
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from hypothesis import assume
from hypothesis import strategies as st

from support.outline_parts import Parts
from support.outlines import LISTS, Node, changed, lineages, nodes, updated, with_child, without, write

NEUTRAL_WORD = "Key "
_STATE = ".planning/STATE.md"
_PATHS = [_STATE, ".planning/ROADMAP.md", ".planning/NOTES.md"]
_SIDES = ("ours", "theirs")
_YAML_PARENTS = ("front", "mapping", "sequence", "flow")


class Edit(NamedTuple):
    """Two edits are independent if neither claims what the other claims or needs.

    Both sets hold keys, which stand for whole nodes, and aspects of nodes, such as `("order", key)`.
    """

    apply: Callable
    claims: set
    needs: set

    def clashes_with(self, other):
        return bool(self.claims & (other.claims | other.needs) or other.claims & self.needs)


def _keys(some_nodes):
    return {node.key for node in some_nodes}


class Editor:
    """Each public method draws one edit of `document`, or returns None if there is nothing to edit."""

    def __init__(self, parts, document, side, may_collide=False):
        self.parts, self.document, self.side, self.may_collide = parts, document, side, may_collide

    def _find(self, *kinds, where=lambda _: True):
        found = [one for one in lineages(self.document) if one[-1].kind in kinds and where(one)]
        return self.parts.pick(found) if found else None

    def _adding(self, lineage, child, before=None, claims=()):
        parent = lineage[-1]
        # A side that both removes and adds in one list may have reworded and moved an item instead.
        # The place of the other side's additions is then open, so the edits do not count as independent.
        siblings = {("lost", self.side, key) for key in _keys(parent.children)}
        # A task that one side ticks is no longer done if the other side gives it an open part.
        needs, claims = (
            {*_keys(lineage), ("order", parent.key), ("ticked", parent.key), *siblings},
            set(claims),
        )
        if before is not None:
            needs.add(before)
            claims.add(("gap", before))
        return Edit(lambda document: with_child(document, parent.key, child, before), claims, needs)

    def _rewriting(self, lineage, apply):
        """The node may no longer be recognised, so nothing in it is left for other edits."""
        node = lineage[-1]
        # It may be new work, which a tick of the task above it did not mean.
        needs = {*_keys(lineage[:-1]), *(("ticked", key) for key in _keys(lineage[:-1]))}
        return Edit(apply, {*_keys(nodes(node)), ("lost", self.side, node.key)}, needs)

    @staticmethod
    def _setting(lineage, **fields):
        key = lineage[-1].key
        claims = {(field, key) for field in fields}
        return Edit(lambda document: updated(document, key, **fields), claims, _keys(lineage))

    def _has_twin(self, item):
        texts = [_plain(node.text) for node in nodes(self.document)]
        return any(texts.count(_plain(node.text)) > 1 for node in nodes(item))

    def tick(self):
        if found := self._find("item", where=lambda one: one[3].kind in ("task", "table")):
            return self._setting(found, ticked=not found[-1].ticked)
        return None

    def append(self):
        if not (found := self._find(*LISTS)):
            return None
        group = found[-1]
        name = group.name and self.parts.new_id(group, self.may_collide)
        return self._adding(found, self.parts.item(group, name, may_nest=True))

    def insert(self):
        if found := self._find("item", where=lambda one: not one[-1].name):
            return self._adding(found[:-1], self.parts.item(found[3]), before=found[-1].key)
        return None

    def nest(self):
        if found := self._find("item", where=lambda one: one[-2].kind in ("task", "bullet", "numbered")):
            return self._adding(found, self.parts.item(found[3]))
        return None

    def remove(self):
        if found := self._find("item"):
            return self._rewriting(found, lambda document: without(document, found[-1].key))
        return None

    def reword(self):
        """The work stays the same. Both sides change the same word, so two rewordings cannot combine."""
        if not (found := self._find("item", where=lambda one: " the " in one[-1].text)):
            return None
        text = found[-1].text.replace(" the ", " the new " if self.side == "ours" else " the whole ")
        edit = self._setting(found, text=text)
        # An id shows that it is the same item, so the other side is free to tick it.
        return edit if found[-1].name else self._rewriting(found, edit.apply)

    def replace(self):
        """Other work, often in nearly the same words, takes an item's place."""
        if not (found := self._find("item", where=lambda one: not one[-1].name)):
            return None
        new = self.parts.item(found[3])
        edit = self._rewriting(found, lambda document: changed(document, found[-1].key, lambda _: new))
        return edit._replace(claims=edit.claims | {("order", found[-2].key)})

    def reorder(self):
        found = self._find("body", *LISTS, where=lambda one: len(one[-1].children) > 1 and not one[-1].name)
        if not found:
            return None
        parent = found[-1]
        start = self.parts.pick(range(len(parent.children) - 1))
        first, *passed = parent.children[start : self.parts.pick(range(start + 2, len(parent.children) + 1))]
        old, new = ([first, *passed], [*passed, first])
        if self.parts.one_in(2):
            new = [old[-1], *old[:-1]]
        swaps = {one.key: other.key for one, other in zip(old, new, strict=True)}

        def rotate(node):
            by_key = {child.key: child for child in node.children}
            return node._replace(children=tuple(by_key[swaps.get(key, key)] for key in by_key))

        # The files do not show which of two swapped items moved, so all of them count as moved.
        claims = {("order", parent.key), *(key for one in old for key in _keys(nodes(one)))}
        return Edit(lambda document: changed(document, parent.key, rotate), claims, _keys(found))

    def move(self):
        found = self._find(
            "item", where=lambda one: len(one) == 5 and not one[-1].name and not self._has_twin(one[-1])
        )
        target = found and self._find(
            found[3].kind, where=lambda one: one[-1].key != found[3].key and not one[-1].name
        )
        if not target:
            return None
        adding = self._adding(target, found[-1])
        leaving = self._rewriting(found, lambda document: adding.apply(without(document, found[-1].key)))
        return leaving._replace(needs=leaving.needs | adding.needs)

    def add_label(self):
        found = self._find("section")
        return found and self._adding(found, self.parts.group(is_labelled=True, most=2))

    def split_list(self):
        """A new label, such as "Fixed", is written above a list's last items."""
        if not (found := self._find(*LISTS, where=lambda one: one[-1].children)):
            return None
        group, section = found[-1], found[-2]
        cut = self.parts.pick(range(len(group.children)))
        new = self.parts.node(group.kind, self.parts.label(), name=group.name, children=group.children[cut:])
        siblings = [*(one.key for one in section.children), None]
        before = siblings[siblings.index(group.key) + 1]

        def apply(document):
            shortened = updated(document, group.key, children=group.children[:cut])
            return with_child(shortened, section.key, new, before)

        edit = self._rewriting(found, apply)
        return edit._replace(claims=edit.claims | {("order", section.key)}, needs=edit.needs | {before})

    def add_section(self):
        return self._adding(self._find("body"), self.parts.section(most=2))

    def remove_section(self):
        found = self._find("section", where=lambda one: len(one[-2].children) > 1)
        return found and self._rewriting(found, lambda document: without(document, found[-1].key))

    def extend_heading(self):
        found = self._find("section", where=lambda one: not one[-1].text.startswith(NEUTRAL_WORD))
        return found and self._setting(found, text=NEUTRAL_WORD + found[-1].text)

    def rename(self):
        found = self._find("section", *LISTS, where=lambda one: one[-1].text)
        text = self.parts.heading() if found[-1].kind == "section" else self.parts.label()
        return self._rewriting(found, self._setting(found, text=text).apply)

    def set_field(self):
        if not (found := self._find("scalar")):
            return None
        edit = self._rewriting(found, self._setting(found, text=self.parts.value()).apply)
        # Without a key, a new value reads as a removal and an addition, whose place among others is open.
        order = set() if found[-1].name else {("order", found[-2].key)}
        return self._in_front(found, edit._replace(claims=edit.claims | order))

    def remove_field(self):
        # The first child stays, since a YAML key with nothing under it would turn into null.
        found = self._find("scalar", *_YAML_PARENTS[1:], where=lambda one: one[-2].children[0] != one[-1])
        return found and self._in_front(
            found, self._rewriting(found, lambda document: without(document, found[-1].key))
        )

    def add_field(self):
        # Two sides that each start a front matter have written rival blocks.
        found = self._find(*_YAML_PARENTS, where=lambda one: one[-1].children or self.may_collide)
        if not found:
            return None
        parent = found[-1]
        if parent.kind in ("sequence", "flow"):
            return self._in_front(found, self._adding(found, self.parts.scalar()))
        name = self.parts.yaml_key(parent)
        field = self.parts.field(name) if parent.kind == "front" else self.parts.scalar(name)
        before = self.parts.pick([None, *(child.key for child in parent.children[1:])])
        return self._in_front(found, self._adding(found, field, before, claims=[(name, parent.key)]))

    @staticmethod
    def _in_front(lineage, edit):
        """A one-line list counts as one item, and so does a list entry, which has no id."""
        whole = [one for one in lineage if one.kind == "flow" or (one.kind == "mapping" and not one.name)]
        order = {("order", one.key) for one in lineage if one.kind == "sequence" and whole}
        return edit._replace(claims=edit.claims | _keys(whole) | order)


def _plain(text):
    return text.replace(" the new ", " the ").replace(" the whole ", " the ")


ITEM_EDITS = (Editor.tick, Editor.append, Editor.remove, Editor.reword, Editor.replace, Editor.insert)
ITEM_EDITS += (Editor.nest, Editor.move, Editor.reorder)
HEADING_EDITS = (Editor.add_label, Editor.split_list, Editor.add_section, Editor.remove_section)
HEADING_EDITS += (Editor.extend_heading, Editor.rename)
FIELD_EDITS = (Editor.add_field, Editor.set_field, Editor.remove_field)
ALL_EDITS = (Editor.tick, Editor.append, *ITEM_EDITS, *HEADING_EDITS, *FIELD_EDITS)


class History(NamedTuple):
    path: str
    base: Node
    sides: list[Node]
    written: list[str]
    expected: str | None = None

    def texts(self):
        return self.written

    def _repr_pretty_(self, printer, _cycle):
        """Hypothesis reports a failing example with this, and the files are easier to read than the nodes."""
        named = zip(("base", *_SIDES), self.written, strict=True)
        printer.text("\n".join([self.path, *(f"===== {name}\n{text}" for name, text in named)]))


def _stamps(parts, path):
    """The stamps of base, ours and theirs."""
    hours = parts.pick([None, (9, 10, 11), (9, 11, 10)]) if path == _STATE else None
    return [f"2026-03-02T{hour:02}:00:00Z" for hour in hours] if hours else [""] * 3


def _applied(document, edits):
    return reduce(lambda version, edit: edit.apply(version), edits, document)


@st.composite
def independent_edits(draw, kinds=ALL_EDITS, most_sections=3):
    """The sides touch different items, so exactly one merge is right."""
    parts = Parts(draw)
    path = parts.pick(_PATHS)
    base = parts.document(most_sections, fewest_fields=int(kinds == FIELD_EDITS))
    ours, theirs = [], []
    for _ in range(parts.pick(range(1, 5))):
        for side, edits in zip(_SIDES, (ours, theirs), strict=True):
            edit = parts.pick(kinds)(Editor(parts, base, side))
            if edit and not any(edit.clashes_with(other) for other in ours + theirs):
                edits.append(edit)
    assume(ours and theirs)
    sides, stamps = [_applied(base, ours), _applied(base, theirs)], _stamps(parts, path)
    written = [write(*one) for one in zip((base, *sides), stamps, strict=True)]
    return History(path, base, sides, written, write(_applied(base, ours + theirs), max(stamps)))


@st.composite
def overlapping_edits(draw, kinds=ALL_EDITS, other_kinds=None):
    """Each side edits freely, in a document so small that they often meet."""
    parts = Parts(draw)
    path = parts.pick(_PATHS)
    base = parts.document(most_sections=2)
    choices = draw(st.permutations([kinds, other_kinds or kinds]))
    sides = []
    for side, own_kinds in zip(_SIDES, choices, strict=True):
        version = base
        for _ in range(parts.pick(range(1, 5))):
            if edit := parts.pick(own_kinds)(Editor(parts, version, side, may_collide=True)):
                version = edit.apply(version)
        sides.append(version)
    indents = [2, parts.pick([2, 2, 4]), parts.pick([2, 2, 4])]
    written = [write(*one) for one in zip((base, *sides), _stamps(parts, path), indents, strict=True)]
    return History(path, base, sides, written)
