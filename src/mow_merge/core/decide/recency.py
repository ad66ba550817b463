"""Which side is newer. Commit dates play no part, since a squash or a rebase resets them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from mow_merge.core.model.choice import Ground, Verdict
from mow_merge.core.model.node import Node, Versions
from mow_merge.core.model.statements import Assessment
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.file_policy import FilePolicy, Tie
from mow_merge.core.text.names import Names
from mow_merge.core.text.stamps import Span, is_ambiguous, parse_stamp

Numbers = tuple[int, ...]


class Stamp(NamedTuple):
    span: Span
    name: str
    text: str

    @classmethod
    def read(cls, name: str, content: str) -> "Stamp | None":
        span = parse_stamp(content)
        return span and cls(span, name, " ".join(content.split())[:40].strip("\"'*_"))


class Recency:
    """Asks in turn about the era, the stamps and the position, and last takes the configured tie-break.

    An era is the stretch of work that the counters and the position belong to, such as a release.
    """

    def __init__(self, documents: Three[Node], policy: FilePolicy, assessment: Assessment) -> None:
        self._documents = documents
        self._assessment = assessment
        self._policy = policy
        self._stamps_within: dict[Versions, Three[list[Stamp]]] = {}

    def newer(self, enclosing: Sequence[Versions] = ()) -> Verdict:
        """The newer side for a node, given the nodes around it, innermost first."""
        return (
            self._assessment.chosen
            or self._by_era
            or self._assessment.newer
            or self.by_stamps(enclosing)
            or self._by_whole_file
            or self._between_eras
            or self._by_position
            or self.on_tie()
        )

    def owner(self, enclosing: Sequence[Versions]) -> Verdict:
        """The side whose snapshot stands.

        If only one side moved on, as from sprint 3 to 4, it wins even if the other's stamp is later.
        """
        sections = [version for versions in enclosing[:1] for version in versions if version]
        holds_position = any(self.is_position(node) for section in sections for node in section.children)
        moved_on = self._moved_on if holds_position or not self.both_stamped(enclosing) else None
        firm = self._assessment.chosen or self._by_era or self._assessment.newer
        return firm or moved_on or self.newer(enclosing)

    def tested(self, chosen: Verdict) -> Verdict:
        """The side whose snapshot stands, once the choice is held against what both sides have done."""
        found = self._assessment.position
        if found is None or found.side is None:
            return found or chosen
        # Evidence may change the winner. Where there is none, as with on-tie = "conflict", it names none.
        is_needless = found.ground is Ground.EVIDENCE and chosen.side in (None, found.side)
        return chosen if is_needless or self.are_eras_apart or self._assessment.newer else found

    @cached_property
    def are_in_same_unit(self) -> bool:
        """Whether the sides agree on the era and the first position field, so their lines can mix."""
        return not self.are_eras_apart and all(
            len(set(self._places(names).sides)) == 1 for names in self._position_names[:1]
        )

    def on_tie(self) -> Verdict:
        tie = self._policy.on_tie
        side = None if tie is Tie.CONFLICT else Side(tie)
        return Verdict(side, f"neither side is newer, and on-tie is {tie}")

    def by_stamps(self, enclosing: Sequence[Versions]) -> Verdict | None:
        """The later side in the innermost node where both wrote a stamp, and these differ."""
        return next(filter(None, (later(*_written(self._stamps_in(one))) for one in enclosing)), None)

    def both_stamped(self, enclosing: Sequence[Versions]) -> bool:
        return any(all(_written(self._stamps_in(one))) for one in enclosing)

    def is_position(self, node: Node) -> bool:
        return bool(node.content) and any(node.name in names for names in self._position_names[:1])

    @cached_property
    def eras(self) -> Three[Numbers | str | None]:
        """Each version's era: its number if it has one, else its name."""
        texts = self._first(self._policy.era_fields)
        return texts.map(lambda text: _numbers(text) or text.casefold().strip("\"' ") or None)

    @cached_property
    def era_owner(self) -> Verdict | None:
        """The side whose era stands, if the sides are in different ones."""
        if self._assessment.era or self.eras.ours == self.eras.theirs or not all(self.eras):
            return self._assessment.era
        changer = self.eras.prevailing()
        return (
            self._assessment.chosen
            or self._by_era
            or (Verdict(changer, f"it changed the {self._era_name}") if changer else self.newer())
        )

    def warnings(self) -> Iterator[tuple[str, str]]:
        """Stamps that cannot be trusted, each with the name of its field."""
        old = {(node.name, node.content) for node in self._fields.base}
        for side in Side:
            for node in self._fields.of(side):
                is_new = (node.name, node.content) not in old
                if is_new and node.name in self._policy.stamps and is_ambiguous(node.content):
                    problem = f"{node.content[:10]} may be day or month first, so it was ignored"
                    yield node.name, f"in {side}, {problem}; write YYYY-MM-DD"
        before = _by_owner(self._documents.base, self._policy)
        for side in Side:
            for owner, stamp in _by_owner(self._documents.of(side), self._policy).items():
                if owner in before and before[owner].span.is_after(stamp.span):
                    yield stamp.name, f"in {side}, it went back from {before[owner].text} to {stamp.text}"

    @property
    def _era_name(self) -> str:
        return self._policy.era_fields.patterns[0]

    @property
    def are_eras_apart(self) -> bool:
        return all(self.eras) and self.eras.ours != self.eras.theirs and not self._assessment.era

    @cached_property
    def _by_era(self) -> Verdict | None:
        side = self.eras.only(lambda era: _is_advance(self.eras.base, era))
        if side is None or self.eras.of(side.other) is None or self._assessment.era:
            return None
        era = self._first(self._policy.era_fields).of(side)
        return Verdict(side, f"it advanced the {self._era_name} to {era}", Ground.FURTHER)

    @cached_property
    def _between_eras(self) -> Verdict | None:
        """Positions in different eras cannot be compared, and a tie-break would be a guess."""
        reason = (
            f"the sides are not in one {self._era_name}, and neither is newer" if self.are_eras_apart else ""
        )
        return Verdict(None, reason) if reason else None

    @cached_property
    def _by_whole_file(self) -> Verdict | None:
        stamps = self._fields.map(lambda nodes: _stamps(nodes, self._policy))
        ours, theirs = _written(stamps)
        if not (ours and theirs):  # A side that wrote no stamp stands at the base's time.
            ours, theirs = ours or max(stamps.ours, default=None), theirs or max(stamps.theirs, default=None)
        return later(ours, theirs)

    @cached_property
    def _moved_on(self) -> Verdict | None:
        for names in self._position_names[:1]:
            places = self._places(names)
            if all(places) and (side := places.only(lambda place: place != places.base)):  # noqa: B023
                reason = f"it moved on to another {names.patterns[0]}, and the other side did not"
                return Verdict(side, reason, Ground.FURTHER)
        return None

    @cached_property
    def _by_position(self) -> Verdict | None:
        for level, names in enumerate(self._position_names):
            _, ours, theirs = self._places(names)
            if ours != theirs and (level or (ours and theirs)):
                side = Side.OURS if ours > theirs else Side.THEIRS
                return Verdict(side, f"it is further along, by {names.patterns[0]}", Ground.FURTHER)
        return None

    @cached_property
    def _position_names(self) -> list[Names]:
        return [Names(group) for group in self._policy.position_fields]

    @cached_property
    def _fields(self) -> Three[list[Node]]:
        return self._documents.map(lambda document: [node for node in document.walk() if node.content])

    def _places(self, names: Names) -> Three[Numbers]:
        # Of "04-02", the first number belongs to the level above.
        return self._first(names).map(lambda text: _numbers(re.sub(r"^\d+-(?=\d+\b)", "", text)))

    def _first(self, names: Names) -> Three[str]:
        return self._fields.map(
            lambda nodes: next((node.content for node in nodes if node.name in names), "")
        )

    def _stamps_in(self, versions: Versions) -> Three[list[Stamp]]:
        if versions not in self._stamps_within:
            self._stamps_within[versions] = versions.map(
                lambda node: _stamps([node, *node.children] if node else [], self._policy)
            )
        return self._stamps_within[versions]


def later(ours: Stamp | None, theirs: Stamp | None) -> Verdict | None:
    if ours and theirs:
        for side, late, early in ((Side.OURS, ours, theirs), (Side.THEIRS, theirs, ours)):
            if late.span.is_after(early.span):
                return Verdict(
                    side, f"its {late.name} is later: {late.text} against {early.text}", Ground.NEWER
                )
    return None


def _stamps(nodes: Iterable[Node], policy: FilePolicy) -> list[Stamp]:
    named = (node for node in nodes if node.content and node.name in policy.stamps)
    return [stamp for node in named if (stamp := Stamp.read(node.name, node.content))]


def _written(stamps: Three[list[Stamp]]) -> tuple[Stamp | None, Stamp | None]:
    """The latest stamp that each side wrote, which is one that the base lacks."""
    old = set(stamps.base)
    ours, theirs = (max((stamp for stamp in side if stamp not in old), default=None) for side in stamps.sides)
    return ours, theirs


def _by_owner(document: Node, policy: FilePolicy) -> dict[tuple[object, str], Stamp]:
    """Each stamp by its name and the id of its record. One that repeats belongs to no one thing."""
    found = [
        ((parent.key if parent.kind.has_keys and not parent.name else "", stamp.name), stamp)
        for parent in document.walk()
        for stamp in _stamps(parent.children, policy)
    ]
    counts = Counter(owner for owner, _ in found)
    return {owner: stamp for owner, stamp in found if counts[owner] == 1}


def _numbers(text: str) -> Numbers:
    found = re.search(r"\d{1,9}(?:\.\d{1,9})*", text[:80])
    numbers = [int(number) for number in found[0].split(".")] if found else []
    while len(numbers) > 1 and not numbers[-1]:
        numbers.pop()
    return tuple(numbers)


def _is_advance(old: Numbers | str | None, new: Numbers | str | None) -> bool:
    if isinstance(old, tuple):
        return isinstance(new, tuple) and new > old
    return old is not None and new is not None and new != old
