"""Tell what a change brought into a project from what was wrong with it before."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Hashable, Iterable

from mow_merge.core.project.files import Finding, Project
from mow_merge.core.text.markers import MARKER


def new_findings(
    now: Project, found: Iterable[Finding], then: Project, old: Iterable[Finding]
) -> list[Finding]:
    """An old finding counts too if it shares its repair with a new one, since half a repair does harm."""
    found, known, present = list(found), Counter[Hashable](), Counter[Hashable]()
    for counts, findings, project in ((known, old, then), (present, found, now)):
        for one in findings:
            counts[_identity(one)] += (
                len(MARKER.findall(project.texts[one.path])) if one.code == "markers" else 1
            )
    new = [one for one in found if present[_identity(one)] > known[_identity(one)]]
    repairs = {one.repair for one in new} - {None}
    return [one for one in found if one in new or one.repair in repairs]


def _identity(finding: Finding) -> Hashable:
    """A fault stays the same when its line number changes, or when its file is moved."""
    if finding.code in ("markers", "unparsable", "size"):
        return posixpath.basename(finding.path), finding.code, finding.severity
    return finding.path, finding.message
