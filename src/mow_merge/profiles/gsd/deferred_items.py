"""A phase's deferred-items.md, when both sides started it."""

from __future__ import annotations

from functools import partial

from mow_merge.core.model.node import mapped
from mow_merge.core.model.three import Side
from mow_merge.core.project.draft import Draft
from mow_merge.core.project.files import Project
from mow_merge.core.project.tree import differing
from mow_merge.core.text.names import matching


def join_deferred_items(draft: Draft) -> Draft:
    """Each agent that defers something starts the phase's list under a title of its own.

    To keep both lists in one file, the "# Title" of theirs becomes "## Title".
    """
    _, ours, theirs = draft.trees
    for path in matching(["deferred-items.md"], differing(ours, theirs) & ours.keys() & theirs.keys()):
        projects = draft.projects()
        titles = projects.map(partial(_titles, path))
        if titles.prevailing() or not (root := projects.theirs.tree(path)):
            continue
        own = set(titles.theirs) - {*titles.base, *titles.ours}
        lowered = {node: [node._replace(text=f"#{node.text}")] for node in root.children if node.text in own}
        draft = draft.with_tree(Side.THEIRS, {path: projects.theirs.written(path, mapped(root, lowered.get))})
    return draft


def _titles(path: str, project: Project) -> list[str]:
    root = project.tree(path)
    return [node.text for node in root.children if node.text.startswith("# ")] if root else []
