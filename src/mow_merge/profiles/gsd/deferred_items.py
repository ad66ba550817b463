"""A phase's deferred-items.md, when both sides started it."""

from __future__ import annotations

import re

from mow_merge.core.model.three import Side, Three
from mow_merge.core.project.draft import Draft
from mow_merge.core.project.tree import differing
from mow_merge.core.text.markers import split_lines
from mow_merge.core.text.names import matching
from mow_merge.core.text.saved_form import SavedForm, opened

_TITLE = re.compile(r"(?m)^# .*")


def join_deferred_items(draft: Draft) -> Draft:
    """Each agent that defers something starts the phase's list under a title of its own.

    Theirs becomes a heading.
    """
    _, ours, theirs = draft.trees
    for path in matching(["deferred-items.md"], differing(ours, theirs) & ours.keys() & theirs.keys()):
        titles = Three(*(_TITLE.findall(opened(tree.get(path, ""))) for tree in draft.trees))
        if not titles.prevailing():
            own = set(titles.theirs) - {*titles.base, *titles.ours}
            lines = (f"#{line}" if line[:-1] in own else line for line in split_lines(opened(theirs[path])))
            draft = draft.with_tree(Side.THEIRS, {path: SavedForm.of(theirs[path]).around("".join(lines))})
    return draft
