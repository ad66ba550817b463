"""Hold a person's resolution against the tool's own merge.

What did not clash is what stands in that merge whichever side is chosen. A resolution must keep it.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from mow_merge.core.formats import format_for
from mow_merge.core.formats.base import Format
from mow_merge.core.formats.json_lines import PlainLines
from mow_merge.core.match.pairing import pair
from mow_merge.core.model.node import Node, located
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.questions.clashes import Extent, hunks_of, is_text
from mow_merge.core.questions.open_file import OpenFile
from mow_merge.core.questions.record import Excerpts, lines_of, texts_for_each_side
from mow_merge.core.text.likeness import ALIKE, text_likeness
from mow_merge.core.text.markers import joined_text, line_merge, trimmed
from mow_merge.core.text.patterns import regex
from mow_merge.core.text.saved_form import SavedForm, opened
from mow_merge.errors import Unmergeable


class Shortfall(NamedTuple):
    lacking: list[str]  # These lines did not clash, and are gone.
    returned: list[str]  # One side removed these, and they are back.
    restored: str | None  # This is the resolution with both put right.


def shortfall(file: OpenFile, policy: FilePolicy, logged: Iterable[str]) -> Shortfall | None:
    """None if nothing is amiss. A loss that is in one of the `logged` texts is known, and does not count."""
    merged, text = file.merged, opened(file.text or "")
    options = texts_for_each_side(file)
    is_all_in_dispute = any(
        one.extent is Extent.DOCUMENT or (one.extent is Extent.FILE and None in one.texts.sides)
        for one in file.clashes
    )
    if text in options or not is_text(Three(file.text, *merged.versions.sides)):
        return None
    if is_all_in_dispute:
        return _lines_of_rejected_document(file)
    # What a rule decided did clash, so a person may decide it otherwise.
    ruled = [part for one in merged.decisions if one.is_notable for part in (one.kept, one.lost)]
    bases = [trimmed(hunk)[1].base for hunk in hunks_of(merged.outcome)] if merged.outcome else []
    inputs = [opened(one or "") for one in (*merged.versions, *merged.originals)]
    format = _format(file.path, policy, Three(text, *options))
    comparison = _Comparison(format, text, options, inputs, [*logged, *ruled], bases)
    if not (comparison.lacking or comparison.returned):
        return None
    if file.is_renumbered and any(_is_numbered_otherwise(text, one, comparison) for one in options):
        return None
    restored = comparison.restored
    for side in Side:
        wholes = (merged.versions.of(side), Three(*merged.originals or merged.versions).of(side))
        if any(text == opened(whole or "") for whole in wholes):
            restored = options[side is Side.THEIRS]
    is_gone = merged.text is None and not restored.strip()
    saved_form = SavedForm.of(file.text or merged.text or "")
    return Shortfall(
        comparison.lacking, comparison.returned, None if is_gone else saved_form.around(restored)
    )


def _lines_of_rejected_document(file: OpenFile) -> Shortfall | None:
    """The lines that later commits of a rebase added from their document, after an answer chose ours."""
    ours, theirs = file.merged.versions.sides
    if not (file.rejected and ours and theirs and file.text):
        return None
    kept, seen, rival = Excerpts([ours]), Excerpts([file.rejected]), unnumbered_lines(theirs)
    added = [line for line in opened(file.text).split("\n") if line not in kept]
    # Only a person adds a line that neither side has, or nothing but lines which the question showed.
    is_by_hand = unnumbered_lines("\n".join(added)).keys() - rival.keys() or all(
        line in seen for line in added
    )
    return None if is_by_hand else Shortfall([], added, ours)


def _is_numbered_otherwise(text: str, option: str, comparison: _Comparison) -> bool:
    """Whoever settles a collision by hand may let the other side's thing take the new number."""
    own, due = unnumbered_lines(text), unnumbered_lines(option)
    lacking, returned = (
        unnumbered_lines("\n".join(one)) for one in (comparison.lacking, comparison.returned)
    )
    return not (lacking & (due - own) or returned & (own - due))


def unnumbered_lines(text: str) -> Counter[str]:
    return Counter(lines_of(re.sub(r"\d+", "0", text)))


def _format(path: str, policy: FilePolicy, texts: Three[str]) -> Format:
    try:
        format = format_for(path, policy).focused_on(texts)
        texts.map(format.read)
    except Unmergeable:
        return PlainLines(policy)
    return format if format.has_sections or format.is_data else PlainLines(policy)


class _Comparison:
    def __init__(
        self,
        format: Format,
        text: str,
        options: tuple[str, str],
        inputs: list[str],
        excused: list[str],
        disputed_bases: list[str],
    ) -> None:
        self._format = format
        self._traits: dict[Node, Hashable] = {}
        self._may_lack = Excerpts(excused, is_data=format.is_data)
        self._may_return = Excerpts([*excused, *disputed_bases], is_data=format.is_data)
        found, own = self._read(text)
        (ours, in_ours), (theirs, in_theirs) = map(self._read, options)
        self._missing = (in_ours & in_theirs) - own
        self._merged = in_ours | in_theirs
        versions = [self._read(one) for one in inputs]
        base, *others = (traits.keys() for _, traits in versions)
        # The merge's own come first, so that they win a tie.
        roots = (ours, theirs, *(root for root, _ in versions))
        self._blocks = [node for root in roots for node in root.walk() if "\n" in node.text.strip()]
        self._removed = base - self._merged.keys()
        self._outdated = set().union(base, *others) - self._merged.keys()
        self.lacking: list[str] = []
        self.returned: list[str] = []
        nearer = ours if _distance(options[0], text) <= _distance(options[1], text) else theirs
        self.restored = format.text_of(self._mended(nearer, found))

    def _read(self, text: str) -> tuple[Node, Counter[Hashable]]:
        """Parse the text and count its lines: Markdown by text alone, and data by text and path of keys."""
        try:
            root = self._format.read(text)
        except Unmergeable:
            root = self._format.read("")
        traits = {
            node: (node.said, self._format.is_data and tuple(one.key for one in address[:-1]))
            for address, node in located(root)
            if node.text
        }
        self._traits |= traits
        return root, Counter(traits.values())

    def _mended(self, due: Node, found: Node) -> Node:
        if due.digest == found.digest:
            return found
        pairs = pair(due.children, found.children, self._format.policy)
        if due.kind.has_one_value:
            pairs = dict(zip(due.children, found.children, strict=False))
        standing: dict[Node, Node] = {}
        following: dict[Node | None, list[Node]] = defaultdict(list)
        last = None
        for node in due.children:
            if (twin := pairs.get(node)) and (line := self._own_line(node, twin)):
                last, standing[twin] = twin, self._mended(node, line)
            elif back := self._put_back(node):
                following[last].append(back)
        children = following[None]
        for node in found.children:
            children += filter(None, [standing.get(node) or self._unless_returned(node), *following[node]])
        return found if tuple(children) == found.children else self._format.laid_out(found.holding(children))

    def _own_line(self, due: Node, found: Node) -> Node | None:
        """What is to stand for a pair, with the children as found. None if they are no pair after all."""
        trait = self._traits.get(found)
        if self._format.is_data and due.children and due.kind.family != found.kind.family:
            return self._put_back(due) or found  # A list without members may have turned into a null.
        if (
            due.said != found.said
            and trait not in self._merged
            and (block := self._brought_up_to_date(due, found))
        ):
            return block
        if due.said == found.said or self._missing[self._traits.get(due)] <= 0:
            return found
        is_cut_short = set(lines_of(found.text)) < set(lines_of(due.text))
        if trait in self._outdated or is_cut_short:
            return due.holding(found.children) if self._lacks(due) else found
        is_one = (
            (due.key and due.key == found.key)
            or due.children
            or text_likeness(due.value, found.value) >= ALIKE
        )
        # A rewording is an edit by hand, which is logged but never taken back.
        return (
            found if is_one and (trait not in self._merged or self._format.is_data or due.children) else None
        )

    def _brought_up_to_date(self, due: Node, found: Node) -> Node | None:
        """A block of several lines may be an edit of one side's version, and so lack the other's lines."""
        own = Counter(lines_of(found.text))
        blocks = self._blocks if own.total() > 1 else []
        origin = min(blocks, key=lambda node: _distance(node.text, found.text), default=None)
        if origin is None or self._traits[origin] not in self._outdated:
            return None
        if _distance(origin.text, found.text) >= own.total():
            return None  # It was written anew.
        text = joined_text(
            line_merge(Three(origin.text, found.text, due.text).map(opened)), lambda hunk: hunk.ours
        )
        gained = list((Counter(lines_of(text)) - own).elements())
        if "\n".join(gained) in self._may_lack or not self._format.has_sections:
            return None
        self.lacking += gained
        return self._format.with_text(found, text)

    def _put_back(self, node: Node) -> Node | None:
        is_lacking = self._lacks(node)
        children = list(filter(None, map(self._put_back, node.children)))
        if self._format.is_data:
            return node if children or is_lacking else None
        return node.holding(children) if children or is_lacking else None

    def _lacks(self, node: Node) -> bool:
        trait = self._traits.get(node)
        if self._missing[trait] <= 0 or node.text in self._may_lack:
            return False
        self._missing[trait] -= 1
        self.lacking += _shown(node)
        return True

    def _unless_returned(self, node: Node) -> Node | None:
        """A removed heading stays for the sake of what is new beneath it."""
        is_back = self._traits.get(node) in self._removed and node.text not in self._may_return
        if self._format.is_data:
            is_back = all(self._traits.get(one) in self._removed for one in node.walk() if not one.children)
            is_back = is_back and not all(one.text in self._may_return for one in node.walk())
            self.returned += lines_of(self._format.source([node])) if is_back else []
            return None if is_back else node
        place = len(self.returned)
        children = list(filter(None, map(self._unless_returned, node.children)))
        if children or not is_back:
            return node.holding(children)
        self.returned[place:place] = _shown(node)
        return None


def _distance(one: str, other: str) -> int:
    lines, others = Counter(lines_of(one)), Counter(lines_of(other))
    return (lines - others).total() + (others - lines).total()


def _shown(node: Node) -> list[str]:
    """A rule, a bracket or "None yet" says nothing that could be lost."""
    is_empty = node.kind.is_divider or node.is_placeholder or node.said in ("{", "[")
    return [] if is_empty else [line for line in node.text.split("\n") if line.strip()]


# A field such as "Last activity: ..." has one value, which later work may replace.
_FIELD = regex(r"(?:\*\*)?[A-Za-z][\w ]*(?:\*\*)?:")


def is_made_good(file: OpenFile, later: str | None, policy: FilePolicy, logged: Sequence[str]) -> bool:
    short = shortfall(file, policy, logged)
    if not (short and still_amiss(short, file.text, later)):
        return True
    # Later work that looks like a lost line would pass for a rewording, so only numbers may differ.
    there = Excerpts(unnumbered_lines(opened(later or "")), is_data=True)
    lacking = (line for line in unnumbered_lines("\n".join(short.lacking)) if not _FIELD.match(line))
    if any(line not in there for line in lacking):
        return False
    return not shortfall(file._replace(text=later), policy, logged)


def still_amiss(short: Shortfall, resolution: str | None, later: str | None) -> Shortfall | None:
    """The lost lines that the later text has not gained, and the removed ones that it has not dropped."""
    old, new = (Counter(lines_of(opened(text or ""))) for text in (resolution, later))
    gained, dropped = new - old, old - new
    lacking = [line for line in short.lacking if not set(lines_of(line)) <= gained.keys()]
    returned = [line for line in short.returned if not set(lines_of(line)) <= dropped.keys()]
    return Shortfall(lacking, returned, short.restored) if lacking or returned else None
