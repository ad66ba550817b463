"""Stale figures as findings that `check --fix` can repair."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from mow_merge.core.derive import corrected
from mow_merge.core.model.node import Node
from mow_merge.core.model.statements import Figure
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.profiles.lines import places


def stale_findings(
    project: Project, path: str, root: Node, figures: Iterable[Figure], code: str = "count"
) -> Iterator[Finding]:
    """The figures hold together, so they share one repair. One that makes a contradiction is withheld."""
    stale = {figure.node: figure for figure in figures if figure.is_stale}
    if not stale:
        return
    format = project.format(path)
    replaced = {node: format.with_text(node, figure.text or "") for node, figure in stale.items()}
    mended = corrected(root, replaced)
    before, after = (
        {one.key for rule in format.policy.consistency for one in rule(tree)} for tree in (root, mended)
    )
    repair = project.written(path, mended) if after <= before else None
    for section, old in places(root):
        if old in stale:
            was, now = (" ".join(node.text.split()) for node in (old, replaced[old]))
            message = f'in {section.name}, "{was}" should be "{now}", by {stale[old].source}'
            yield Finding(path, Severity.WARNING, code, message, repair)
