"""Stale figures as findings that `check --fix` can repair."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from mow_merge.core.derive import corrected
from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Figure
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.profiles.lines import places


def stale_findings(project: Project, path: str, root: Node, figures: Iterable[Figure]) -> Iterator[Finding]:
    stale = {figure.node: figure for figure in figures if figure.is_stale}
    format = project.format(path)
    replaced = {node: format.with_text(node, figure.text or "") for node, figure in stale.items()}
    repair = project.written(path, corrected(root, replaced))
    for section, old in places(root):
        if old in stale:
            before, after = (" ".join(node.text.split()) for node in (old, replaced[old]))
            message = f'in {section.name}, "{before}" should be "{after}", by {stale[old].source}'
            yield Finding(path, Severity.WARNING, "count", message, repair)
