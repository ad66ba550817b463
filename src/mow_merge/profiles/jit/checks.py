"""Faults that span the files of a jit issue tracker."""

from __future__ import annotations

import json
import posixpath
from collections import Counter
from collections.abc import Iterator

from mow_merge.core.merge import merge_file
from mow_merge.core.model.three import Three
from mow_merge.core.policy.config import load
from mow_merge.core.policy.project_policy import ProjectPolicy
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.errors import ConfigError
from mow_merge.profiles import profiles_with
from mow_merge.profiles.jit.dependencies import dependency_findings
from mow_merge.profiles.jit.records import Object, issue_path, member, names, read_object


def jit_findings(project: Project) -> Iterator[Finding]:
    trackers: dict[str, dict[str, Object]] = {
        posixpath.dirname(path): {} for path in project.matching("**/.jit/index.json")
    }
    for path in project.matching("**/.jit/issues/*.json"):
        folder, _, name = path.rpartition("/issues/")
        trackers.setdefault(folder, {})[name.removesuffix(".json")] = read_object(project, path)
    for folder, issues in trackers.items():
        yield from _index(project, f"{folder}/index.json", issues)
        yield from dependency_findings(project, folder, issues)
        yield from label_findings(project, folder, issues)
        for id_, issue in issues.items():
            yield from _issue(issue_path(folder, id_), id_, issue)
    for path in project.changed_files("**/.jit/*.jsonl"):
        yield from _doubled_events(project, path)


def _index(project: Project, path: str, issues: dict[str, Object]) -> Iterator[Finding]:
    index = read_object(project, path)
    if not isinstance(index.get("all_ids"), list):
        return
    listed, deleted = names(index, "all_ids"), set(names(index, "deleted_ids"))
    counts = Counter(listed)
    unlisted = sorted(
        issues.keys() - counts.keys() - deleted, key=lambda id_: (str(issues[id_].get("created_at")), id_)
    )
    gone = deleted - issues.keys()
    repairable = [
        *(f"it does not list issue {id_}" for id_ in unlisted),
        *(f"it lists {id_} {count} times" for id_, count in counts.items() if count > 1),
        *(f"it lists {id_}, which is deleted" for id_ in counts if id_ in gone),
    ]
    if repairable:
        # Merged in as an edit, so that the file keeps its form. The user's rules have no say in that.
        wanted = {**index, "all_ids": [id_ for id_ in [*counts, *unlisted] if id_ not in gone]}
        texts = Three(json.dumps(index, indent=2), project.texts[path], json.dumps(wanted, indent=2))
        result = merge_file(texts, path, ProjectPolicy(profiles_with(()), []))
        repair = result.text if result.is_clean else None
        yield from (Finding(path, Severity.WARNING, "index", message, repair) for message in repairable)
    for id_ in sorted(counts.keys() - issues.keys() - deleted):
        yield Finding(path, Severity.WARNING, "index", f"it lists {id_}, which has no file")
    for id_ in sorted(deleted & issues.keys()):
        yield Finding(path, Severity.WARNING, "index", f"it marks {id_} as deleted, but the file is there")


def _issue(path: str, id_: str, issue: Object) -> Iterator[Finding]:
    if issue.get("id", id_) != id_:
        yield Finding(path, Severity.DAMAGE, "index", f"its id is {issue['id']}, unlike its name")
    gates = member(issue, "gates_status", {})
    for gate in names(issue, "gates_required") if issue.get("state") == "done" else ():
        if member(gates, gate, {}).get("status") != "passed":
            yield Finding(path, Severity.WARNING, "gate", f"it is done, but gate {gate} has not passed")


def _doubled_events(project: Project, path: str) -> Iterator[Finding]:
    log = project.tree(path)
    ids = Counter(node.key for node in (log.children if log else ()) if node.key)
    for key, count in ids.items():
        if count > 1:
            yield Finding(path, Severity.WARNING, "doubled", f"the record with {key} stands {count} times")


def label_findings(project: Project, folder: str, issues: dict[str, Object]) -> Iterator[Finding]:
    for namespace in _unique_namespaces(project, f"{folder}/config.toml"):
        for id_, issue in issues.items():
            labels = [label for label in names(issue, "labels") if label.startswith(f"{namespace}:")]
            if len(labels) > 1:
                message = f"jit allows only one of its labels {', '.join(labels)}"
                yield Finding(issue_path(folder, id_), Severity.WARNING, "label", message)


def _unique_namespaces(project: Project, path: str) -> list[str]:
    """Empty if the config does not parse, which another check reports."""
    try:
        namespaces = member(load(project.texts.get(path, ""), path), "namespaces", {})
    except ConfigError:
        return []
    return [name for name in namespaces if member(namespaces, name, {}).get("unique") is True]
