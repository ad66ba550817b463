"""A resolution left two things with one number, and work went on. Now one of them takes another number.

Say that 03-mail becomes 04-mail while 03-auth stays. Number 3 is still there, so `shifts.py` would see no
change. The files of 03-auth are therefore left out, and later mentions of 3 follow whichever of the two the
shared files, such as a roadmap, listed as 3.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from functools import partial
from itertools import takewhile

from mow_merge.core.model.report import Decision
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.project_policy import ProjectPolicy
from mow_merge.core.project.draft import Draft, History
from mow_merge.core.project.merge import MergedProject, with_one_numbering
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
    owners, yielding, keeping = _owners(merge, sides), merge.incoming, merge.incoming.other

    def part(trees: Three[Tree], *wanted: Side | None) -> Three[Tree]:
        return trees.map(partial(_part, owners, wanted))

    most = _renumbered(part(trees, yielding, None), policy)
    # If the shared files listed the thing that keeps the number, the other's files still need renumbering.
    own, other, rest = (
        _renumbered(part(most.versions, yielding), policy),
        part(trees, keeping),
        part(trees, None),
    )
    later = additions(rest.base.texts, rest.theirs.texts)
    rewritten = later - additions({}, most.trees.theirs)
    doubtful = rewritten if other.base.texts != other.theirs.texts else rewritten & merged_in
    for step in own.renumberings:
        doubtful |= later - merged_in - additions({}, step.of(rest.theirs, {}).texts)
    if doubtful:
        raise Ambiguous(min(doubtful))
    parts = (other, part(most.versions, None, keeping), own.versions)
    return Three(*map(_joined, zip(*parts, strict=True))), [*most.notes, *own.notes]


def _renumbered(trees: Three[Tree], policy: ProjectPolicy) -> Draft:
    """A dispute is left for the merge of the whole to find."""
    start = Draft(trees, policy, History(), trees.base.texts, {})
    draft = with_one_numbering(start)
    return start if draft.disputes or draft.stand_ins else draft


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


def _part(owners: Mapping[str, Side], wanted: Container[Side | None], tree: Tree) -> Tree:
    def owner_of(path: str) -> Side | None:
        return next((side for place, side in owners.items() if f"{path}/".startswith(f"{place}/")), None)

    return Tree({path: text for path, text in tree.texts.items() if owner_of(path) in wanted}, tree.modes)


def _joined(parts: Iterable[Tree]) -> Tree:
    files = [(path, part) for part in parts for path in part.texts]
    return Tree(
        {path: part.texts[path] for path, part in files}, {path: part.mode(path) for path, part in files}
    )
