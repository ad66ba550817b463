"""What is broken in a resolution, although no version of the file had it so."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator

from mow_merge.core.model.address import shortened
from mow_merge.core.model.node import Node
from mow_merge.core.model.three import Three
from mow_merge.core.policy.project_policy import ProjectPolicy
from mow_merge.core.project.files import Project, Severity, find_all
from mow_merge.core.project.syntax import syntax_findings
from mow_merge.core.text.patterns import regex
from mow_merge.core.text.saved_form import opened
from mow_merge.core.verify.contradictions import new_contradictions

# A line of seven "=" under a title of that length is the title's underline.
_MARKER = regex(r"(?m)^(?:[<>|]{7,}(?: .*)?|(?<!^.{7}\n)={7})$")
# These are the checks' codes for a file that its framework would refuse or misread.
_REFUSED = ("doubled", "duplicate", "ledger")

Faults = Callable[[str, str, ProjectPolicy], Iterable[tuple[Hashable, str]]]


def refusal(path: str, text: str, known: Iterable[str], policy: ProjectPolicy) -> str | None:
    """Why the text cannot stand: it has markers, does not parse, or gives one id twice."""
    return _first_new(_damage, path, text, known, policy)


def contradiction(path: str, text: str, known: Iterable[str], policy: ProjectPolicy) -> str | None:
    """A person may mean what reads as a contradiction, but the tool must not offer to write one."""
    return _first_new(_contradictions, path, text, known, policy)


def _first_new(
    faults: Faults, path: str, text: str, known: Iterable[str], policy: ProjectPolicy
) -> str | None:
    found = dict(faults(path, opened(text), policy))
    old = {key for one in (set(known) if found else ()) for key, _ in faults(path, opened(one), policy)}
    return next((problem for key, problem in found.items() if key not in old), None)


def _damage(path: str, text: str, policy: ProjectPolicy) -> Iterator[tuple[Hashable, str]]:
    seen: Counter[str] = Counter()
    for found in _MARKER.finditer(text):
        seen[found[0]] += 1
        line = text.count("\n", 0, found.start()) + 1
        yield (found[0], seen[found[0]]), f"line {line} has a conflict marker"
    project = Project({path: text}, policy)
    yield from (
        ("syntax", one.message) for one in syntax_findings(project) if one.severity is Severity.DAMAGE
    )
    is_data = project.format(path).is_data
    for key, problem, nodes in _in_tree(project, path):
        is_id = all(node.id or (node.key and (node.prefix or is_data)) for node in nodes)
        if key == "yaml" or (is_id and problem.endswith("would stand twice")):
            problem = f'the id of "{shortened(nodes[0].name)}" would stand twice' if nodes[0].id else problem
            yield key, problem + _places(nodes, text)
    yield from _doubled_records(project, path)
    for one in find_all(project):
        if one.code.startswith(_REFUSED):
            yield one.message, one.message


def _doubled_records(project: Project, path: str) -> Iterator[tuple[Hashable, str]]:
    """Find records of one list that share an id. The parser drops such ids, so other checks miss them."""
    root, names = project.tree(path), project.policy(path).id_names
    for parent in root.walk() if root else ():
        keys = (key for record in parent.children if parent.kind.is_sequence for key in record.children)
        for (name, id_), count in Counter(
            (key.name, key.content) for key in keys if key.name in names
        ).items():
            if count > 1:
                yield (parent.name, name, id_, count), f"the {name} {id_} stands {count} times in one list"


def _contradictions(path: str, text: str, policy: ProjectPolicy) -> Iterator[tuple[Hashable, str]]:
    yield from _damage(path, text, policy)
    yield from ((key, problem) for key, problem, _ in _in_tree(Project({path: text}, policy), path))


def _in_tree(project: Project, path: str) -> Iterator[tuple[Hashable, str, tuple[Node, ...]]]:
    """Figures are left out, since they are worked out anew afterwards."""
    if root := project.tree(path):
        format = project.format(path).with_policy(project.policy(path)._replace(recount=()))
        found = new_contradictions(root, Three(*[root.holding(())] * 3), format)
        yield from ((one.key, one.problem, one.nodes) for one in found)


def _places(nodes: Iterable[Node], text: str) -> str:
    starts = {node.text.strip().partition("\n")[0] for node in nodes}
    lines = [str(number) for number, line in enumerate(text.split("\n"), 1) if line.strip() in starts - {"{"}]
    return f", in lines {' and '.join(lines)}" if lines[1:] else ""
