"""Read and renumber the records of a JSON file, for the profiles of issue trackers."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Contradiction, Figure
from mow_merge.core.model.three import Three
from mow_merge.core.policy.project_policy import ProjectPolicy
from mow_merge.core.project.files import Project
from mow_merge.core.project.renumbering import Renumbering
from mow_merge.core.project.series import Item, Moves, Series, is_number
from mow_merge.core.project.tree import Texts
from mow_merge.core.text.likeness import words


def member(record: Node | None, name: str) -> Node | None:
    return next((node for node in record.children if node.name == name), None) if record else None


def content(record: Node, name: str) -> str:
    """A number and a string of its digits have the same content."""
    node = member(record, name)
    return node.content if node else ""


def elements(record: Node, name: str) -> Sequence[Node]:
    node = member(record, name)
    return node.children if node and node.kind.is_sequence else ()


def count_figure(record: Node | None, name: str, owner: str, count: int, source: str) -> Iterator[Figure]:
    if (node := member(record, name)) and is_number(node.content):
        yield Figure((owner, name), node, f"{node.prefix}{count}", source)


def dependency_cycle(edges: Mapping[tuple[str, str], Node], owner: str = "") -> Iterator[Contradiction]:
    """An edge is the ids of a record and of what it waits for, with the node that says so."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for waiting, awaited in edges:
        sorter.add(waiting, awaited)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        nodes = tuple(edges[edge] for edge in pairwise(cycle))
        problem = f"the dependencies would form a cycle: {' -> '.join(cycle)}"
        yield Contradiction((owner, frozenset(cycle)), nodes, problem)


class RecordSeries(Series):
    """Records that one file holds and numbers."""

    def __init__(self, path: str, policy: ProjectPolicy) -> None:
        self.path = path
        self.policy = policy

    @abstractmethod
    def rewritten(self, moves: Moves, text: str) -> str: ...

    def renumbering(self, moves: Moves, trees: Sequence[Texts]) -> Renumbering:
        return Renumbering(
            str,
            lambda path, text: self.rewritten(moves, text) if path == self.path else text,
            is_by_line=False,
        )

    def may_be_one(self, own: Sequence[Item], rival: Sequence[Item], others: Iterable[Item]) -> bool:
        """One id with one title is one record, whatever an import or an edit has done to the rest."""
        return bool(own[0].title) and words(own[0].title) == words(rival[0].title)

    def is_contested(self, projects: Three[Project]) -> bool:
        return projects.map(lambda project: project.texts.get(self.path)).prevailing() is None
