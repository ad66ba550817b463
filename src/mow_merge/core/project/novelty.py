"""Tell what a change brought into a project from what was wrong with it before."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator

from mow_merge.core.model.three import Three
from mow_merge.core.policy.progress import without_numbers
from mow_merge.core.project.files import Finding, Project
from mow_merge.core.text.markers import MARKER, split_lines
from mow_merge.core.text.sequence import chunks

Change = tuple[str, str]


def new_findings(
    now: Project, found: Iterable[Finding], then: Project, old: Iterable[Finding]
) -> list[Finding]:
    """A new finding's repair leaves alone the lines that were stale in the same way before."""
    old = list(old)
    known = {_identity(one, then) for one in old}
    old_repairs = {one.path: one.repair for one in old if one.repair}
    repairs: dict[str, str] = {}
    new = []
    for one in found:
        if _identity(one, now) in known:
            continue
        if one.repair and one.path in old_repairs:
            if one.path not in repairs:
                stale = set(_changes(then.texts[one.path], old_repairs[one.path]))
                changes = _changes(now.texts[one.path], one.repair)
                repairs[one.path] = "".join(change[change not in stale] for change in changes)
            one = one._replace(repair=repairs[one.path])
        new.append(one)
    return new


def _identity(finding: Finding, project: Project) -> Hashable:
    """A fault stays the same when its line number or its file's length changes."""
    if finding.code == "markers":
        return finding.path, finding.severity, len(MARKER.findall(project.texts[finding.path]))
    is_positioned = finding.code in ("unparsable", "size")
    return finding.path, without_numbers(finding.message) if is_positioned else finding.message


def _changes(text: str, repaired: str) -> Iterator[Change]:
    """Every line beside what the repair makes of it."""
    lines = split_lines(text)
    for old, _, new in chunks(Three(lines, lines, split_lines(repaired))):
        yield from zip(old, new, strict=True) if len(old) == len(new) else [("".join(old), "".join(new))]
