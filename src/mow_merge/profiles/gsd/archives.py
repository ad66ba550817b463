"""One side shipped a milestone and archived its documents, while the other side wrote in them."""

from __future__ import annotations

import re
from collections.abc import Container, Hashable

from mow_merge.core.merge import merge_file
from mow_merge.core.model.ids import Number, parse_number
from mow_merge.core.model.node import Node, listed, mapped
from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Side, Three
from mow_merge.core.project.draft import Draft
from mow_merge.core.project.files import Project
from mow_merge.core.text.patterns import regex
from mow_merge.profiles.gsd.project import folders_of

_ARCHIVED = ("ROADMAP.md", "REQUIREMENTS.md")
_IN_ARCHIVE = regex(r"(.*)/milestones/[^/]+-phases/([^/]+)/")


def follow_archives(draft: Draft) -> Draft:
    for folder in folders_of(draft) or [".planning"]:
        for side in Side:
            for name in _ARCHIVED:
                draft = _followed(draft, folder, name, side)
    return draft


def follow_archived_phases(draft: Draft) -> Draft:
    """Both sides gained a phase's files, as through a squash, and one side then archived them."""
    for side in Side:
        base, own, other = draft.trees.base, draft.trees.of(side), draft.trees.of(side.other)
        folders = {}
        for found in filter(None, map(_IN_ARCHIVE.match, own.keys() - base.keys())):
            live = f"{found[1]}/phases/{found[2]}/"
            if other.get(live + found.string[found.end() :]) == own[found.string]:
                folders[live] = found[0]
        for live, archive in sorted(folders.items()):
            if not any(path.startswith(live) for path in (*base, *own)):
                moved = {path: archive + path.removeprefix(live) for path in other if path.startswith(live)}
                copies = dict.fromkeys(old for old, new in moved.items() if new in other)
                draft = draft.with_tree(side.other, copies).with_moves(side.other, moved)
                reason = f"{side} archived this phase, so the copy of {side.other} follows"
                draft = draft.noting(min(moved.values()), Action.MOVED, reason, archive, live)
    return draft


def _new_archives(draft: Draft, folder: str, name: str, side: Side) -> dict[str, str]:
    """The milestone of each archive that the side made."""
    pattern = re.compile(rf"{re.escape(folder)}/milestones/([^/]+)-{name}")
    new = sorted(draft.trees.of(side).keys() - draft.trees.base.keys())
    return {found[0]: found[1] for found in map(pattern.fullmatch, new) if found}


def _followed(draft: Draft, folder: str, name: str, shipper: Side) -> Draft:
    path, projects = f"{folder}/{name}", draft.projects()
    own, other = projects.of(shipper), projects.of(shipper.other)
    archives = _new_archives(draft, folder, name, shipper)
    old_ids = _ids(projects.base, path) if archives else set()
    archive = max(archives, key=lambda one: len(old_ids & _ids(own, one)), default=None)
    if archive is None or not old_ids or other.texts.get(path) in (None, projects.base.texts[path]):
        return draft
    if _is_of_the_next_milestone(projects.base, other, path):
        return draft if path in own.texts else _with_next_document(draft, path, archive, shipper)
    if archive in other.texts or 2 * len(old_ids & _ids(own, archive)) < len(old_ids):
        return draft
    return _with_late_work(draft, path, archive, shipper)


def _is_of_the_next_milestone(base: Project, other: Project, path: str) -> bool:
    """It is if it has no old id, a higher version, or a new title and under half of the old ids."""
    old = _ids(base, path)
    carried = old & _ids(other, path)
    before, after = (_title(project, path) for project in (base, other))
    has_new_version = _version(after) > _version(before) > ()
    return not carried or has_new_version or (before != after and 2 * len(carried) < len(old))


def _version(title: str) -> Number:
    found = re.search(r"\bv(\d+(?:\.\d+)*)", title)
    return parse_number(found[1]) if found else ()


def _title(project: Project, path: str) -> str:
    root = project.tree(path)
    return next((node.name for node in root.children if node.depth == 1), "") if root else ""


def _with_next_document(draft: Draft, path: str, archive: str, shipper: Side) -> Draft:
    reason = f"{shipper} archived it, and {shipper.other} wrote the next milestone's, which stays"
    # Git may have taken the archive for the same file under a new name, so it is written anew too.
    draft = draft.with_tree(None, {path: None}).noting(archive, Action.MOVED, f"it is the archive of {path}")
    return draft.noting(path, Action.MOVED, reason, path, archive)


def _with_late_work(draft: Draft, path: str, archive: str, shipper: Side) -> Draft:
    projects = draft.projects()
    own, other = projects.of(shipper), projects.of(shipper.other)
    base, live, late = (project.tree(path) for project in (projects.base, own, other))
    if base is None or late is None:
        return draft
    # A phase that the other side added is no part of the shipped milestone.
    added = {_phase(node) for node in late.walk()} - {_phase(node) for node in base.walk()} if live else set()
    archived = mapped(late, lambda node: [] if _phase(node) in added else None)
    followed = merge_file(
        Three(projects.base.texts[path], own.texts[archive], other.written(path, archived)),
        path,
        draft.policy,
    )
    if not followed.is_clean:
        return draft
    remaining = other.written(path, _without_late_work(late, base, live, added)) if live else None
    draft = draft.with_tree(shipper.other, {path: remaining}).with_tree(shipper, {archive: followed.text})
    reason = f"{shipper} archived {path}, so the late work of {shipper.other} follows it"
    return draft.noting(archive, Action.MOVED, reason, archive, path)


def _without_late_work(late: Node, base: Node, live: Node, added: Container[Number | None]) -> Node:
    """The document with each phase, row and box that is now only in the archive as the base has it."""
    old, kept = ({_name(node): node for node in root.walk()} for root in (base, live))

    def reverted(node: Node) -> list[Node] | None:
        is_archived = _phase(node) and _phase(node) not in added and _name(node) not in kept
        if not is_archived or not (node.kind.is_section or _name(node) in old):
            return None
        return list(listed(old.get(_name(node))))

    return mapped(late, reverted)


def _name(node: Node) -> Hashable:
    """The next milestone may use a number again, so the title counts too."""
    return node.kind, _phase(node), node.id or node.key, node.title


def _ids(project: Project, path: str) -> set[object]:
    root = project.tree(path)
    return {node.id for node in root.walk() if node.id and node.id.series != "version"} if root else set()


def _phase(node: Node | None) -> Number | None:
    """The phase that a node is about, or stands beneath."""
    if node and node.id and node.id.series in ("phase", "plan"):
        return node.id.numbers[0]
    return _phase(node.lead) if node and node.kind.is_section else None
