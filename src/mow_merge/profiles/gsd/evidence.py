"""What other files show about a document that both sides wrote in."""

from __future__ import annotations

import re

from mow_merge.core.derive import corrected
from mow_merge.core.model.ids import NUMBER, Id
from mow_merge.core.model.node import Node
from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Side, Three
from mow_merge.core.project.draft import Draft, versions_at
from mow_merge.core.project.files import Project
from mow_merge.core.text.markers import split_lines
from mow_merge.core.text.names import path_matches
from mow_merge.core.text.saved_form import SavedForm, opened
from mow_merge.profiles.gsd.phases import status_in
from mow_merge.profiles.gsd.renumbering import folders_of
from mow_merge.profiles.gsd.roadmap import ticked_plans
from mow_merge.profiles.lines import is_task

_TITLE = re.compile(r"(?m)^# .*")


def tick_summarised_plans(draft: Draft) -> Draft:
    """One side listed a plan that the other carried out without listing it, so nobody could tick it."""
    for folder in folders_of(draft):
        path = f"{folder}/ROADMAP.md"
        if not versions_at(draft.trees, path).prevailing():
            for lister in Side:
                draft = _with_ticks(draft, folder, lister)
    return draft


def _with_ticks(draft: Draft, folder: str, lister: Side) -> Draft:
    path = f"{folder}/ROADMAP.md"
    own, other = (draft.projects().of(side) for side in (lister, lister.other))
    root, listed = own.tree(path), {node.id for node in _tasks(other.tree(path))}
    done = _summarised(other, folder) - _summarised(own, folder) - listed
    boxes = [node for node in _tasks(root) if node.id in done and not node.tick]
    if not (root and boxes):
        return draft
    draft = draft.with_tree(lister, {path: own.written(path, _ticked(own, path, root, boxes))})
    reason = f"{lister.other} has the summaries of plans that only {lister} lists, so they are ticked"
    return draft.noting(path, Action.RECOUNTED, reason, "\n".join(node.name for node in boxes))


def join_deferred_items(draft: Draft) -> Draft:
    """Each agent that defers something starts the phase's list under a title of its own.

    Theirs becomes a heading.
    """
    _, ours, theirs = draft.trees
    for path in ours.keys() & theirs.keys():
        if not path_matches("deferred-items.md", path):
            continue
        titles = Three(*(_TITLE.findall(opened(tree.get(path, ""))) for tree in draft.trees))
        if not titles.prevailing():
            own = set(titles.theirs) - {*titles.base, *titles.ours}
            lines = (f"#{line}" if line[:-1] in own else line for line in split_lines(opened(theirs[path])))
            draft = draft.with_tree(Side.THEIRS, {path: SavedForm.of(theirs[path]).around("".join(lines))})
    return draft


def _tasks(root: Node | None) -> list[Node]:
    return list(filter(is_task, root.walk())) if root else []


def _summarised(project: Project, folder: str) -> set[Id | None]:
    pattern = re.compile(rf"{re.escape(folder)}/phases/[^/]+/({NUMBER})-({NUMBER})-(?:.*-)?SUMMARY\.md")
    found = filter(None, map(pattern.fullmatch, project.texts))
    return {Id.of("plan", one[1], one[2]) for one in found if status_in(project.texts[one[0]]) != "blocked"}


def _ticked(project: Project, path: str, root: Node, boxes: list[Node]) -> Node:
    """The roadmap with these boxes ticked, and with the counts that followed its boxes still doing so."""
    format, alone = project.format(path), Three(root, root, root)
    sound = {figure.key for figure in ticked_plans(root, alone) if figure.text == figure.node.text}
    root = corrected(root, {box: format.with_text(box, box.text.replace("[ ]", "[x]", 1)) for box in boxes})
    stale = (figure for figure in ticked_plans(root, alone) if figure.key in sound and figure.is_stale)
    return corrected(
        root, {figure.node: format.with_text(figure.node, figure.text or "") for figure in stale}
    )
