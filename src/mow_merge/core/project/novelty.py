"""Tell what a change brought into a project from what was wrong with it before."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

from mow_merge.core.model.three import Three
from mow_merge.core.project.files import Finding, Project
from mow_merge.core.text.markers import MARKER, split_lines
from mow_merge.core.text.sequence import chunks

Change = tuple[str, str]


def new_findings(
    now: Project, found: Iterable[Finding], then: Project, old: Iterable[Finding]
) -> list[Finding]:
    """A new finding's repair leaves alone the lines that were stale in the same way before."""
    old = list(old)
    found, known, present = list(found), Counter[Hashable](), Counter[Hashable]()
    for counts, findings, project in ((known, old, then), (present, found, now)):
        for one in findings:
            counts[_identity(one)] += (
                len(MARKER.findall(project.texts[one.path])) if one.code == "markers" else 1
            )
    old_repairs = {one.path: one.repair for one in old if one.repair}
    repairs: dict[str, str] = {}
    new = []
    for one in found:
        if present[_identity(one)] <= known[_identity(one)]:
            continue
        if one.repair and one.path in old_repairs:
            if one.path not in repairs:
                stale = set(_changes(then.texts[one.path], old_repairs[one.path]))
                changes = _changes(now.texts[one.path], one.repair)
                repairs[one.path] = "".join(change[change not in stale] for change in changes)
            one = one._replace(repair=repairs[one.path])
        new.append(one)
    return new


def _identity(finding: Finding) -> Hashable:
    """A fault stays the same when its line number changes, or when its file is moved."""
    if finding.code in ("markers", "unparsable", "size"):
        return posixpath.basename(finding.path), finding.code, finding.severity
    return finding.path, finding.message


def _changes(text: str, repaired: str) -> Iterator[Change]:
    """Every line beside what the repair makes of it."""
    lines = split_lines(text)
    for old, _, new in chunks(Three(lines, lines, split_lines(repaired))):
        yield from zip(old, new, strict=True) if len(old) == len(new) else [("".join(old), "".join(new))]
