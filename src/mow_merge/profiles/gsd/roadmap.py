"""What a roadmap says of each phase: its name, its plans, its counts and whether it is complete."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from mow_merge.core.formats.markdown.table import cell_under
from mow_merge.core.model.ids import Number
from mow_merge.core.model.node import Node
from mow_merge.core.policy.id_patterns import title_of
from mow_merge.core.policy.progress import FRACTION
from mow_merge.core.text.likeness import words
from mow_merge.core.text.names import Names, plain
from mow_merge.core.text.patterns import regex
from mow_merge.profiles.gsd.phases import PHASE_ID, phase_number
from mow_merge.profiles.lines import STATUS, is_row, says_complete, status_of

COUNT_CELL = rf"\|\s*{FRACTION}(?: plans?)?\s*\|"

_PHASE_COLUMN = Names(["phase"])
_SHELVED = r"(?:deferred|cancell?ed|skipped|dropped|withdrawn|abandoned|superseded|blocked|descoped|moved to)"
_SHELVED_STATUS = regex(rf"(?i)\W*{_SHELVED}")
# This finds "~~Phase 2: Exports~~" and "Phase 2: Exports (cancelled)", but not "Phase 2: Dropped packets".
_SHELVED_TITLE = regex(
    rf"(?i)\W*(?:~~\W*Phase |Phase [^(\[—–]*?(?:[(\[]| [-–—] )\W*{_SHELVED}(?:\W*$|[)\]:,]| to ))"
)


class Count(NamedTuple):
    """A line that counts a phase's plans."""

    node: Node
    found: re.Match[str]  # Its groups are the finished plans, which "3 plans" lacks, and all the plans.


class Listing(NamedTuple):
    """The lines about one phase."""

    headings: list[Node]
    entries: list[Node]  # These are its checkbox in the list of phases, and its rows.
    statuses: list[Node]  # These are the "Status:" fields beneath its heading.
    boxes: dict[Number, Node]  # These are its plans, by their own number.
    counts: list[Count]
    is_folded: bool = False  # All of it is in <details>, where GSD keeps shipped milestones.

    @property
    def name(self) -> str:
        return next((heading.name.partition(":")[2].strip() for heading in self.headings), "")

    @property
    def titles(self) -> set[str]:
        return set(filter(None, map(_title, (*self.headings, *self.entries))))

    @property
    def ticked(self) -> set[Number]:
        return {plan for plan, box in self.boxes.items() if box.tick}

    @property
    def struck_out(self) -> set[Number]:
        return {plan for plan, box in self.boxes.items() if re.search(r"\] *~~", box.text) and not box.tick}

    @property
    def done(self) -> int:
        return max((int(one.found[1]) for one in self.counts if one.found[1]), default=0)

    @property
    def total(self) -> int:
        return max((int(one.found[2]) for one in self.counts if one.found[2].isdigit()), default=0)

    @property
    def is_closed(self) -> bool:
        rows = [says_complete(status) for status in self._row_statuses]
        return (bool(rows) and all(rows)) or any(entry.tick for entry in self.entries)

    @property
    def is_open(self) -> bool:
        """One line may call a phase complete while another still has it open."""
        return not all(map(says_complete, self._row_statuses)) or any(
            one.tick is False for one in self.entries
        )

    @property
    def is_shelved(self) -> bool:
        statuses = [*self._row_statuses, *(one.content for one in self.statuses)]
        titles = (one.text.partition("\n")[0] for one in (*self.headings, *self.entries) if not is_row(one))
        return any(map(_SHELVED_STATUS.match, statuses)) or any(map(_SHELVED_TITLE.match, titles))

    @property
    def _row_statuses(self) -> list[str]:
        return [status for entry in self.entries if is_row(entry) and (status := status_of(entry))]


UNLISTED = Listing([], [], [], {}, [])


class _Line(NamedTuple):
    section: Node
    node: Node
    is_folded: bool


class Roadmap:
    """Mowism's STATE.md has a table of phases too, which is read in the same way."""

    def __init__(self, root: Node | None) -> None:
        self._lines: dict[Number, list[_Line]] = defaultdict(list)
        for line in _lines(root) if root else ():
            if number := _subject(line):
                self._lines[number].append(line)

    @cached_property
    def phases(self) -> dict[Number, Listing]:
        """A number is left out if two milestones use it, and nothing shows which is the current one."""
        found = {number: _listing(lines) for number, lines in self._lines.items()}
        return {number: listing for number, listing in found.items() if listing}

    @cached_property
    def titles(self) -> dict[Number, set[str]]:
        """Every title that a heading or a checkbox gives a number, in any milestone."""
        found = {
            number: {one.node.title for one in lines if phase_of(one.node) and not is_row(one.node)} - {""}
            for number, lines in self._lines.items()
        }
        return {number: titles for number, titles in found.items() if titles}

    def of(self, number: Number) -> Listing:
        return self.phases.get(number, UNLISTED)


@lru_cache(maxsize=16)  # Each derivation and each check asks about the same few documents.
def roadmap_in(root: Node | None) -> Roadmap:
    return Roadmap(root)


def phase_of(node: Node) -> Number | None:
    return node.id.numbers[0] if node.id and node.id.series == "phase" else None


def share_no_word(titles: Iterable[str], others: Iterable[str]) -> bool:
    """Whether the titles must be of different phases, as "Mail" and "Search" are."""
    one, other = (set(words(" ".join(group))) - {"and", "the", "of", "phase"} for group in (titles, others))
    return bool(one and other) and one.isdisjoint(other)


def _lines(root: Node) -> Iterator[_Line]:
    depth = 0
    for section in root.children:
        for node in section.walk():
            yield _Line(section, node, depth > 0)
            if not node.kind.is_entry:
                depth = max(depth + node.text.count("<details") - node.text.count("</details>"), 0)


def _subject(line: _Line) -> Number | None:
    node = line.node
    if plan := _plan(line):
        return plan[0]
    is_field = not is_row(node) and (plain(node.name) == "plans" or node.name in STATUS)
    return _named(line.section if is_field else node)


def _named(node: Node) -> Number | None:
    """The phase that a heading, a checkbox or a row names. Its id may have a milestone's prefix."""
    if is_row(node):
        found = re.match(rf"({PHASE_ID})\.?(?:\s|$)", cell_under(node, _PHASE_COLUMN))
    else:
        is_naming = node.kind.is_section or node.tick is not None
        found = re.match(rf"(?i)\W*Phase +({PHASE_ID})[:* ]", node.value) if is_naming else None
    return phase_number(found[1]) if found and not (node.id and node.id.series == "plan") else phase_of(node)


def _plan(line: _Line) -> tuple[Number, Number] | None:
    node = line.node
    if node.tick is None:
        return None
    if node.id and node.id.series == "plan":
        return node.id.numbers[0], node.id.numbers[1]
    prefixed = re.match(rf"\W*(\d\d?-{PHASE_ID})-(\d\d)\b", node.value)
    return prefixed and (phase_number(prefixed[1]), phase_number(prefixed[2]))


def _title(node: Node) -> str:
    return node.title or (title_of(node.name.partition(":")[2]) if node.kind.is_section else "")


def _listing(lines: list[_Line]) -> Listing | None:
    live = [line for line in lines if not line.is_folded]
    headings = [one.node for one in live if one.node.kind.is_section]
    titles = set(filter(None, map(_title, headings or [one.node for one in live if _named(one.node)])))
    if any(share_no_word([one], [other]) for one in titles for other in titles):
        return None

    def is_of_another_milestone(line: _Line) -> bool:
        return bool(_named(line.node)) and share_no_word([_title(line.node)], titles)

    # If a shipped milestone used this number too, ignore all lines within <details>, its plans included.
    is_reused = any(line.is_folded and is_of_another_milestone(line) for line in lines)
    own = [line for line in (live if is_reused else lines) if not is_of_another_milestone(line)]
    nodes = [line.node for line in own if not _plan(line)]
    return Listing(
        [node for node in nodes if node.kind.is_section],
        [node for node in nodes if _named(node) and not node.kind.is_section],
        [node for node in nodes if node.name in STATUS and not is_row(node)],
        {plan[1]: line.node for line in own if (plan := _plan(line))},
        [count for node in nodes if not node.kind.is_section and (count := _count(node))],
        is_folded=not live,
    )


def _count(node: Node) -> Count | None:
    if plain(node.name) == "plans" and not is_row(node):
        found = re.search(FRACTION, node.text) or re.search(r"(\0)?(?<![\w.-])(\d{1,6}) plans?\b", node.text)
    elif is_row(node):
        is_about_plans = any(
            "plan" in plain(column) or plain(column) == "progress" for column in node.columns or ()
        )
        found = re.search(COUNT_CELL, node.text) if is_about_plans or not node.columns else None
    else:
        found = re.search(f"{FRACTION} plans?", node.text)
    return found and Count(node, found)
