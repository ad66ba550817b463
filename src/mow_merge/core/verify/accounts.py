"""Count every line by what it says and where it stands, and compare the result with the three-way rule."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from mow_merge.core.model.address import shortened
from mow_merge.core.model.choice import Choice, Correction, Dispute
from mow_merge.core.model.node import Node, listed, located
from mow_merge.core.model.three import Side, Three

# The keys of a line's parents, and of the headings, labels and headers that it stands under.
Place = tuple[Hashable, ...]


class Line(NamedTuple):
    place: Place
    said: str


def allowed(base: int, ours: int, theirs: int) -> range:
    """How often something may stand in the result, given how often it stands in the inputs."""
    separate = max(ours + theirs - base, 0)
    # Where both sides added it, or both removed it, they may or may not have meant the same one.
    fewer, more = sorted((ours, theirs))
    shared = more if fewer > base else fewer if more < base else separate
    return range(min(separate, shared), max(separate, shared) + 1)


class Accounts:
    def __init__(
        self,
        documents: Three[Node],
        result: Node,
        choices: Choice,
        corrections: Sequence[Correction],
        side: Side,
    ) -> None:
        """Conflicts count as settled for `side`."""
        self._name = _Names([*documents, result], choices, side).of
        self._inputs = documents.map(lambda root: dict(_lines(root, self._name)))
        self._result = _uncorrected(dict(_lines(result, self._name)), result, corrections)
        self._ruled: set[Node] = set()
        # For each line that a ruling put in the result, this holds the places where it may stand.
        self._allowed_by_rulings: dict[str, list[set[Place]]] = defaultdict(list)
        self._line_of = self._inputs.base | self._inputs.ours | self._inputs.theirs
        for choice in choices.walk():
            if choice.ruling or isinstance(choice.outcome, Dispute):
                self._enter(choice, side)

    def miscounted(self) -> Iterator[str]:
        inputs = self._inputs.map(lambda lines: _by_text(self._unruled(lines)))
        result = _by_text(self._result.values())
        for said in {**inputs.ours, **inputs.theirs, **self._allowed_by_rulings, **result}:
            places, found = inputs.map(lambda lines: lines.get(said, [])), result.get(said, [])  # noqa: B023
            is_untouched = (
                said not in self._allowed_by_rulings and places.base == places.ours == places.theirs == found
            )
            if not is_untouched and (
                fault := self._fault(places, self._allowed_by_rulings.get(said, []), found)
            ):
                yield f'"{shortened(said)}" would {fault}'

    def _fault(self, places: Three[list[Place]], granted: list[set[Place]], found: list[Place]) -> str | None:
        known = {*places.base, *places.ours, *places.theirs}.union(*granted)
        overall = allowed(*places.map(len))
        if not known:
            return "be made up"
        if not all(place in known or any(self._is_heir(place, old) for old in known) for place in found):
            return "be in the wrong place"
        standing, rest = Counter(found), places.map(Counter)
        counts = {place: allowed(*(counter[place] for counter in rest)) for place in known}
        if not known <= self._new_places:
            # A heading or label above this line is gone. If it was renamed, the count over the whole file
            # holds, and if it was removed, the sum of the counts for each place does. Either is accepted.
            fewest, most = (sum(counts[place][end] for place in known) for end in (0, -1))
            return _miscount(
                len(found) - len(granted), range(min(fewest, overall[0]), max(most, overall[-1]) + 1)
            )
        for options in granted:
            standing[max(options, key=lambda place: standing[place] - counts[place][0])] -= 1
        faults = (_miscount(standing[place], counts[place]) for place in known)
        return next(filter(None, faults), None)

    def misordered(self) -> Iterator[str]:
        """If only one side changed the order of some siblings, its order stands, additions included."""
        inputs = self._inputs.map(lambda lines: _by_place(self._unruled(lines)))
        keyed = self._places_within({node: line for node, line in self._result.items() if node.kind.has_keys})
        for place, result in _by_place(self._result.values()).items():
            base, ours, theirs = (lines.get(place, []) for lines in inputs)
            if base == ours == theirs == result or place in keyed:
                continue
            for own, other in ((ours, theirs), (theirs, ours)):
                # What both sides added may stand where either side put it.
                twins = set(other) - set(base)
                if _in_order(base, other) and not _in_order([one for one in own if one not in twins], result):
                    yield f'the lines around "{shortened(result[0])}" would be out of order'

    def _enter(self, choice: Choice, side: Side) -> None:
        is_whole = choice.children is None
        for version in filter(None, choice.versions):
            self._ruled.update(version.walk() if is_whole else [version])
        places = {line.place for node in choice.versions.sides if node and (line := self._line_of.get(node))}
        for node in listed(choice.versions.of(side)) if isinstance(choice.outcome, Dispute) else choice.kept:
            if places and node.text:
                self._allowed_by_rulings[node.said].append(places)
            for inner in (inner for child in node.children if is_whole for inner in child.walk()):
                if line := self._line_of.get(inner):
                    self._allowed_by_rulings[line.said].append({line.place})

    def _unruled(self, lines: dict[Node, Line]) -> Iterator[Line]:
        return (line for node, line in lines.items() if node not in self._ruled)

    def _is_heir(self, new: Place, old: Place) -> bool:
        """Whether lines had to leave the old place, since its holder was renamed, moved or removed."""
        if new[:-1] == old and new in self._frames:
            return True  # A row that stood loose has come to follow a table.
        return old not in self._new_places and (new not in self._old_places or new == old[: len(new)])

    @cached_property
    def _frames(self) -> set[Place]:
        return self._places_within({node: line for node, line in self._result.items() if node.kind.is_frame})

    @cached_property
    def _old_places(self) -> set[Place]:
        return self._places(self._inputs.base)

    @cached_property
    def _new_places(self) -> set[Place]:
        return self._places(self._result)

    def _places(self, lines: dict[Node, Line]) -> set[Place]:
        return {(), *self._places_within(lines), *(line.place for line in lines.values())}

    def _places_within(self, lines: dict[Node, Line]) -> set[Place]:
        return {
            line.place if _counts_within_own_record(node) else (*line.place, self._name(node))
            for node, line in lines.items()
        }


class _Names:
    """What a node is called in the places of the lines beneath it."""

    def __init__(self, roots: Iterable[Node], choices: Choice, side: Side) -> None:
        self._shared_titles = {
            title
            for parent in (node for root in roots for node in root.walk() if node.children)
            for title, count in Counter(one.title for one in parent.children if one.is_keyed_record).items()
            if count > 1
        }
        # The sub-sections of a disputed heading stand beneath whichever version is chosen.
        disputed = (one.versions for one in choices.children or () if isinstance(one.outcome, Dispute))
        self._chosen = {
            node: chosen
            for versions in disputed
            if (chosen := versions.of(side)) and chosen.kind.is_section
            for node in versions
        }

    def of(self, node: Node) -> Hashable:
        """The title goes first, since a renumbering gives one key to another node."""
        node = self._chosen.get(node, node)
        is_shared = node.is_keyed_record and node.title in self._shared_titles
        return node.key if is_shared else node.title or node.key or node.value


def _counts_within_own_record(node: Node) -> bool:
    """Every JSON record opens with the same `{`, so that line counts within the record, not in its list."""
    return node.is_keyed_record and node.kind.has_keys


def _miscount(count: int, counts: range) -> str | None:
    return None if count in counts else "be lost" if count < counts[0] else "stand once too often"


def _lines(parent: Node, name: Callable[[Node], Hashable], place: Place = ()) -> Iterator[tuple[Node, Line]]:
    within: dict[Node | None, Place] = {None: place}
    for node in parent.children:
        own = within.get(node.lead, place)
        within[node] = (*own, name(node))
        if node.text:
            yield node, Line(within[node] if _counts_within_own_record(node) else own, node.said)
        if node.children:
            yield from _lines(node, name, within[node])


def _uncorrected(
    lines: dict[Node, Line], result: Node, corrections: Sequence[Correction]
) -> dict[Node, Line]:
    """The result's lines as they were before their figures were worked out anew."""
    siblings = defaultdict(list)
    for address, node in located(result) if corrections else ():
        siblings[address[:-1]].append(node)
    for correction in reversed(corrections):
        candidates = (one for one in siblings[correction.address[:-1]] if one in lines)
        if corrected := next((one for one in candidates if lines[one].said == correction.new.said), None):
            lines[corrected] = lines[corrected]._replace(said=correction.old.said)
    return lines


def _by_text(lines: Iterable[Line]) -> dict[str, list[Place]]:
    found = defaultdict(list)
    for line in lines:
        found[line.said].append(line.place)
    return found


def _by_place(lines: Iterable[Line]) -> dict[Place, list[str]]:
    """Lines that repeat are left out, since nothing says which is which."""
    found = defaultdict(list)
    for line, count in Counter(lines).items():
        if count == 1:
            found[line.place].append(line.said)
    return found


def _in_order(one: list[str], other: list[str]) -> bool:
    common = set(one) & set(other)
    return [said for said in one if said in common] == [said for said in other if said in common]
