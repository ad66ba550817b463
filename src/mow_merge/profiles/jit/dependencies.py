"""Faults in the graph of jit's issues, and the repairs that `jit validate --fix` would agree with."""

from __future__ import annotations

import json
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from mow_merge.core.model.node import Node, mapped
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.profiles.jit.records import Object, issue_path, names, read_object

Graph = dict[str, list[str]]

# An archived issue goes on blocking those that depend on it.
_UNBLOCKING = ("done", "rejected")
_STATE_PROBLEMS = {
    "ready": "it is in the backlog, but nothing blocks it",
    "backlog": "it is ready, but a dependency is unfinished",
}


def dependency_findings(project: Project, folder: str, issues: dict[str, Object]) -> Iterator[Finding]:
    graph = {id_: names(issue, "dependencies") for id_, issue in issues.items()}
    yield from _missing(project, folder, graph)
    try:
        indirect = _indirect_dependencies(graph)
    except CycleError as error:
        cycle = error.args[1][::-1]
        message = f"its dependencies form a cycle: {' -> '.join(cycle)}"
        yield Finding(issue_path(folder, cycle[0]), Severity.DAMAGE, "cycle", message)
        return
    for id_, issue in issues.items():
        redundant = [one for one in graph[id_] if one in indirect[id_]]
        state = _due_state(issue, [issues.get(one, {}) for one in graph[id_] if one not in redundant])
        yield from _repairable(project, issue_path(folder, id_), redundant, state)


def _missing(project: Project, folder: str, graph: Graph) -> Iterator[Finding]:
    """jit also looks in git and in the main worktree, but not for an issue that was deleted here."""
    deleted = set(names(read_object(project, f"{folder}/index.json"), "deleted_ids"))
    for id_, dependencies in graph.items():
        for one in dependencies:
            if one not in graph and (one in deleted or not project.is_elsewhere(issue_path(folder, one))):
                message = f"it depends on {one}, which has no file"
                yield Finding(issue_path(folder, id_), Severity.DAMAGE, "dependency", message)


def _indirect_dependencies(graph: Graph) -> dict[str, set[str]]:
    """What each issue reaches in two steps or more. Raises CycleError."""
    indirect: dict[str, set[str]] = {}
    for id_ in TopologicalSorter(graph).static_order():
        indirect[id_] = {
            far for near in graph.get(id_, ()) for far in (*graph.get(near, ()), *indirect[near])
        }
    return indirect


def _due_state(issue: Object, dependencies: list[Object]) -> str | None:
    """The state that an issue should move to, if any. A dependency that cannot be read proves nothing."""
    states = [one.get("state") for one in dependencies]
    if issue.get("state") == "backlog" and all(state in _UNBLOCKING for state in states):
        return "ready"
    if issue.get("state") == "ready" and any(state and state not in _UNBLOCKING for state in states):
        return "backlog"
    return None


def _repairable(project: Project, path: str, redundant: list[str], state: str | None) -> Iterator[Finding]:
    repair = _repaired(project, path, redundant, state) if redundant or state else None
    for one in redundant:
        message = f"it depends on {one} both directly and through another issue"
        yield Finding(path, Severity.WARNING, "redundant", message, repair)
    if state:
        yield Finding(path, Severity.WARNING, "readiness", _STATE_PROBLEMS[state], repair)


def _repaired(project: Project, path: str, redundant: list[str], state: str | None) -> str | None:
    """The stamp stays as it is, so that a repair never outranks an agent's edit in a later merge."""
    root = project.tree(path)
    if root is None:
        return None
    replaced: dict[Node, list[Node]] = {}
    for key in root.children[0].children:
        if key.name == "state" and state:
            replaced[key] = [project.format(path).with_text(key, key.prefix + json.dumps(state))]
        elif key.name == "dependencies":
            replaced |= {one: [] for one in key.children if one.content in redundant}
    return project.written(path, mapped(root, replaced.get))
