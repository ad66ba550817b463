"""The self-check. It shares no matching with the merge: it reads the result back, and counts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import zip_longest

from mow_merge.core.decisions import Ledger
from mow_merge.core.policy import FilePolicy
from mow_merge.core.tree import Identity, Kind, Node, T, Three
from mow_merge.errors import Unmergeable


def verify(documents: Three[Node], intended: Node, result: Node, ledger: Ledger, policy: FilePolicy) -> None:
    """Raises Unmergeable unless `result`, read back from the merged text, keeps the promise."""
    problems = (
        _misread(intended, result),
        _miscounted(documents, result, ledger.explained),
        _doubled(documents, result, ledger.doubled_keys, policy),
        _repeated(documents, result),
        _unbalanced(documents, result),
    )
    for problem in (problem for found in problems for problem in found):
        raise Unmergeable(f"the self-check failed: {problem}")


def _misread(intended: Node, result: Node) -> Iterator[str]:
    """New neighbours can change what a line is, as when a rule turns the text above it into a heading."""
    for meant, read in zip_longest(_outline(intended), _outline(result)):
        if meant != read:
            yield f"{_quoted((meant or read)[1])} would read differently beside its new neighbours"


def _outline(root: Node) -> Iterator[tuple[int, str]]:
    stack = [(0, root)]
    while stack:
        level, node = stack.pop()
        if _is_written(node):
            yield level, node.value
        stack += ((level + 1, child) for child in reversed(node.children))


def _miscounted(documents: Three[Node], result: Node, explained: set[str]) -> Iterator[str]:
    """A value must be wrong both in its place and overall: a renamed section changes only the one."""
    overall = documents.map(_values)
    found = _values(result)
    suspects = {
        value: problem
        for value in {**overall.ours, **overall.theirs, **found}
        if value not in explained and (problem := _fault(value, *overall, found))
    }
    if suspects:
        placed = [
            Counter(pair for pair in _placed(root) if pair[1] in suspects) for root in (*documents, result)
        ]
        for pair in {**placed[1], **placed[2], **placed[3]}:
            if _fault(pair, *placed):
                yield f"{_quoted(pair[1])} would be {suspects[pair[1]]}"


def _fault(item: T, *counters: Counter[T]) -> str | None:
    base, ours, theirs, result = (counts[item] for counts in counters)
    if base == ours == theirs == result:
        return None
    separate = max(ours + theirs - base, 0)
    # Where both sides added it, or both removed it, they may or may not have meant the same one.
    fewer, more = sorted((ours, theirs))
    shared = more if fewer > base else fewer if more < base else separate
    if result < min(separate, shared):
        return "lost"
    if result > max(separate, shared):
        return "back after its removal" if min(ours, theirs) < base else "doubled"
    return None


def _values(root: Node) -> Counter[str]:
    return Counter(node.value for node in root.walk() if _is_written(node))


def _placed(node: Node, place: Hashable = None) -> Iterator[tuple[Hashable, str]]:
    if _is_written(node):
        yield place, node.value
    for child in node.children:
        yield from _placed(child, (place, node.key))


def _doubled(documents: Three[Node], result: Node, allowed: set[str], policy: FilePolicy) -> Iterator[str]:
    found = Counter(_ids(result, policy))
    repeated = [id_ for id_, count in found.items() if count > 1 and id_[-1] not in allowed]
    if repeated:
        base, ours, theirs = documents.map(lambda root: Counter(_ids(root, policy)))
        for id_ in repeated:
            if found[id_] > max(ours[id_], theirs[id_]) and base[id_] <= 1:
                yield f"{_quoted(id_[-1])} would stand twice"


def _ids(node: Node, policy: FilePolicy, place: Hashable = None) -> Iterator[tuple[Hashable, Kind, str]]:
    """What may stand only once: in the whole document if it is a phase or a task, else in its place."""
    for child in node.children:
        is_work = bool(child.rank and child.rank[0] in ("phase", "plan"))
        if child.identity is Identity.ID and is_work and child.kind is not Kind.ROW:
            yield None, child.kind, child.key
        elif child.identity is Identity.CLAIM or (
            child.identity is Identity.ID and (is_work or child.content)
        ):
            yield (place, child.place), child.kind, child.key
        elif child.kind is Kind.FIELD and (child.name in policy.fields or child.name in policy.stamps):
            yield place, child.kind, child.key
        if child.children:
            yield from _ids(child, policy, (place, child.place, child.key or child.digest))


def _repeated(documents: Three[Node], result: Node) -> Iterator[str]:
    """Both sides wrote one list under different labels. Neither list would be whole without its lines."""
    for section in result.children:
        sentences = Counter(
            node.digest for node in section.children if node.kind is Kind.ITEM and node.value.count(" ") >= 4
        )
        twice = {digest for digest, count in sentences.items() if count > 1}
        if len(twice) > 1:
            sides = [Counter(node.digest for node in root.walk()) for root in documents[1:]]
            if sum(all(side[digest] == 1 for side in sides) for digest in twice) > 1:
                yield f"a list in {_quoted(section.name)} would stand twice"


def _unbalanced(documents: Three[Node], result: Node) -> Iterator[str]:
    def is_balanced(root: Node) -> bool:
        depth = 0
        for node in root.walk():
            for slash in re.findall(r"<(/?)details\b", node.value) if node.kind is Kind.BLOCK else ():
                depth += -1 if slash else 1
                if depth < 0:
                    return False
        return depth == 0

    if not is_balanced(result) and is_balanced(documents.ours) and is_balanced(documents.theirs):
        yield "a <details> tag would lose its partner"


def _is_written(node: Node) -> bool:
    return bool(node.text) and node.kind is not Kind.DOCUMENT


def _quoted(value: str) -> str:
    line = " ".join(value.split())
    return f'"{line if len(line) <= 50 else line[:49] + "…"}"'
