"""Find what a file-by-file merge cannot see. Like the core, this is pure: texts in, findings out."""

from __future__ import annotations

from collections.abc import Iterator

from mow_merge.checks.counts import count_findings
from mow_merge.checks.jit import jit_findings
from mow_merge.checks.planning import planning_findings
from mow_merge.checks.project import Finding, Project
from mow_merge.checks.syntax import syntax_findings


def find_all(project: Project) -> Iterator[Finding]:
    for check in (syntax_findings, planning_findings, count_findings, jit_findings):
        yield from check(project)
