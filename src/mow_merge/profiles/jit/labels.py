"""Labels of which a jit tracker's own config allows an issue only one."""

from __future__ import annotations

from collections.abc import Iterator

from mow_merge.core.policy.config import load
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.errors import ConfigError
from mow_merge.profiles.jit.records import Object, issue_path, member, names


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
