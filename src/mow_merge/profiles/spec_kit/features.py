"""Spec Kit's features, as a numbered series. Their folders have different names, so git sees no conflict."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial

from mow_merge.core.project.files import Project
from mow_merge.core.project.mentions import Territory
from mow_merge.core.project.renumbering import Renumbering
from mow_merge.core.project.series import Item, Label, Moves, Series
from mow_merge.core.project.tree import Texts
from mow_merge.core.text.patterns import regex

# A folder that is named by date and time has no number.
_FOLDER = regex(r"specs/(\d{3,6})-(?!\d\d-\d\d)([^/]+)/")


def feature_series(project: Project) -> list[Series]:
    return [_Features()]


class _Features(Series):
    def items(self, project: Project) -> Iterator[Item]:
        paths = sorted(project.matching("specs/**"), key=lambda path: (not path.endswith("/spec.md"), path))
        for found in filter(None, map(_FOLDER.match, paths)):
            yield Item(Label.of(found[1]), found.string, found[2], wording=project.texts[found.string])

    def is_unchanged(self, base: Project, side: Project) -> bool:
        return not any(map(_FOLDER.match, side.changes_from(base)))

    def name(self, label: Label) -> str:
        return f"feature {label.parts[0].zfill(3)}"

    def renumbering(self, moves: Moves, trees: Sequence[Texts]) -> Renumbering:
        names = {
            f"{found[1]}-{found[2]}": f"{moves[Label.of(found[1])].parts[0].zfill(len(found[1]))}-{found[2]}"
            for tree in trees
            for found in filter(None, map(_FOLDER.match, tree))
            if Label.of(found[1]) in moves
        }
        mention = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, names)) or '(?!)'})(?!-?\w)")
        renamed = partial(mention.sub, lambda found: names[found[0]])
        return Renumbering(
            lambda path: renamed(path, 1) if path.startswith("specs/") and mention.match(path, 6) else path,
            lambda path, text: Territory(("specs",)).rewritten(path, text, renamed),
        )
