"""A resolution left two things with one number, and work went on. Now one of them takes another number.

The project as a whole shows no shift, since the other thing keeps the number. So each thing's own files are
lined up apart from the rest, and the rest follows whichever thing its lists have under the number.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import takewhile

from mow_merge.core.model.report import Decision
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.project_policy import ProjectPolicy
from mow_merge.core.project.merge import MergedProject, renumbered
from mow_merge.core.project.renumbering import stripped_lines
from mow_merge.core.project.tree import Texts, Tree


class Ambiguous(Exception):
    """The argument is a later line or path that may mean either thing."""


def in_new_numbers(
    trees: Three[Tree], merge: MergedProject, sides: Three[Texts], merged_in: set[str], policy: ProjectPolicy
) -> tuple[Three[Tree], list[tuple[str, Decision]]]:
    """The trees are the resolution, the same put right, and the present.

    `sides` went into that merge, and later merges brought the lines and paths that are `merged_in`.
    """
    owners, notes = _owners(merge, sides), list[tuple[str, Decision]]()
    parts = {owner: trees.map(partial(_part, owners, owner)) for owner in (*Side, None)}
    old, _, new = parts[merge.incoming.other]
    is_work_on_both = old.texts != new.texts
    for owner, part in parts.items():
        draft = renumbered(part, policy)
        if draft.disputes or draft.stand_ins:
            continue  # The merge of the whole will come to these too.
        later = additions(part.base.texts, part.theirs.texts) - additions({}, draft.trees.theirs)
        if owner is None and (doubtful := later if is_work_on_both else later & merged_in):
            raise Ambiguous(min(doubtful))
        parts[owner] = draft.versions
        notes += draft.notes
    return Three(*map(_joined, zip(*parts.values(), strict=True))), notes


def additions(old: Texts, new: Texts) -> set[str]:
    """The new paths, and the lines that are new in their files."""
    lines = (
        set(stripped_lines(text)) - set(stripped_lines(old.get(path, "")))
        for path, text in new.items()
        if text != old.get(path)
    )
    return (new.keys() - old.keys()).union(*lines)


def _owners(merge: MergedProject, sides: Three[Texts]) -> dict[str, Side]:
    """Whose thing each file or folder is that has the contested number, or the new one, in its name."""
    owners: dict[str, Side] = {}
    for renumbering in (one for one in merge.renumberings if not one.is_shift):
        for side in (merge.incoming, merge.incoming.other):
            for path in sides.of(side):
                old, new = path.split("/"), renumbering.path(path).split("/")
                depth = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))) + 1
                if old != new:
                    names = (old, new) if side is merge.incoming else (old,)
                    owners |= {"/".join(name[:depth]): side for name in names}
    return owners


def _part(owners: Mapping[str, Side], owner: Side | None, tree: Tree) -> Tree:
    def owner_of(path: str) -> Side | None:
        return next((side for place, side in owners.items() if f"{path}/".startswith(f"{place}/")), None)

    return Tree({path: text for path, text in tree.texts.items() if owner_of(path) is owner}, tree.modes)


def _joined(parts: Iterable[Tree]) -> Tree:
    files = [(path, part) for part in parts for path in part.texts]
    return Tree(
        {path: part.texts[path] for path, part in files}, {path: part.mode(path) for path, part in files}
    )
