"""Read and renumber the records of a JSON file, for the profiles of issue trackers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Contradiction, Figure
from mow_merge.core.policy.file_policy import Collision
from mow_merge.core.project.draft import Draft, Renumbering, Texts


def member(record: Node | None, name: str) -> Node | None:
    return next((node for node in record.children if node.name == name), None) if record else None


def content(record: Node, name: str) -> str:
    """A number and a string of its digits have the same content."""
    node = member(record, name)
    return node.content if node else ""


def elements(record: Node, name: str) -> Sequence[Node]:
    node = member(record, name)
    return node.children if node and node.kind.is_sequence else ()


def is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 19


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


def contested_paths(draft: Draft, *patterns: str) -> Iterator[str]:
    """The files that both sides changed, and in which the config allows a renumbering."""
    project = draft.projects().ours
    for path in (path for pattern in patterns for path in project.matching(pattern)):
        is_contested = draft.trees.map(lambda tree: tree.get(path)).prevailing() is None  # noqa: B023
        if is_contested and project.policy(path).on_collision is Collision.RENUMBER:
            yield path


def renumbering_in(path: str, rewrite: Callable[[str], str]) -> Renumbering:
    return _OfEveryLine(lambda same: same, lambda at, text: rewrite(text) if at == path else text)


class _OfEveryLine(Renumbering):
    def of(self, texts: Texts, base: Texts | None = None) -> dict[str, str]:
        """A line such as `"id": 3,` is not old just because the base has it in some other record."""
        return {path: self.text(path, text) for path, text in texts.items()}
