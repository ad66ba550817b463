"""The merge of a whole project: three maps from path to text, and what history says of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from mow_merge.config import Policy, policy_for
from mow_merge.core.merge import merge_texts
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Conflict, Decision
from mow_merge.core.model.three import Side, Three
from mow_merge.core.outcome import refused
from mow_merge.core.project.doubles import dispute_doubled_names
from mow_merge.core.project.draft import NO_TEXTS, Draft, Renumbering, Step, Texts, versions_at
from mow_merge.core.project.moves import follow_moves, moves_in
from mow_merge.core.project.setting import Setting
from mow_merge.core.text.markers import Style
from mow_merge.errors import Unmergeable

# These are a file's three texts. None means that a version has no such file.
FileVersions = Three[str | None]


class History(NamedTuple):
    """What the three trees cannot show."""

    # A file's latest version that both sides have held since the merge base. None is its absence.
    later_bases: Mapping[str, str | None]
    home: Side | None = None  # This side is a worktree that takes in the target.
    incoming: Side = Side.THEIRS
    ahead: Texts = NO_TEXTS  # This is where the incoming side will end, if a rebase has more to replay.


class MergedFile(NamedTuple):
    versions: FileVersions  # These follow any move or renumbering, so git's index may hold others.
    text: str | None  # With conflicts, it has markers. None means that the file goes.
    decisions: list[Decision]
    conflicts: list[Conflict]
    is_rearranged: bool  # Merging the three files at its path would have given something else.


class MergedProject(NamedTuple):
    files: dict[str, MergedFile]  # A file that is the same in all versions is left out.
    renumberings: tuple[Renumbering, ...]


def merge_project(
    trees: Three[Texts], history: History, policy: Policy, steps: Iterable[Step], style: Style
) -> MergedProject:
    draft = Draft(trees, policy, history.incoming, history.ahead).with_tree(None, history.later_bases)
    # The profiles go first, since they know an archive or a renumbering from a mere move.
    for step in (*steps, follow_moves, dispute_doubled_names):
        draft = step(draft)
    setting = Setting(history.home, cache(draft.projects))
    marked = {path for path, _ in (*draft.notes, *draft.disputes)}
    disputes = {path: [_whole(reason)] for path, reason in (*draft.disputes, *_moved_apart(draft.trees))}
    files = {}
    for path in sorted({path for tree in (*trees, *draft.trees) for path in tree}):
        found, versions = versions_at(trees, path), versions_at(draft.trees, path)
        notes = [decision for noted, decision in draft.notes if noted == path]
        if notes or len({*found, *versions}) > 1:
            text, decisions, conflicts = _merged(versions, path, policy, setting, style)
            is_rearranged = path in marked or _differ(found, versions)
            files[path] = MergedFile(
                versions, text, notes + decisions, disputes.get(path, conflicts), is_rearranged
            )
    return MergedProject(files, draft.renumberings)


def absence(versions: FileVersions) -> Conflict | None:
    """Git calls no driver for a file that one side lacks."""
    side = next((side for side in Side if versions.of(side) is None), None)
    return _whole(f"the file is deleted or moved in {side}") if side else None


def _merged(
    versions: FileVersions, path: str, policy: Policy, setting: Setting, style: Style
) -> tuple[str | None, list[Decision], list[Conflict]]:
    if side := versions.prevailing():
        return versions.of(side), [], []
    if conflict := absence(versions):
        return versions.theirs if versions.ours is None else versions.ours, [], [conflict]
    texts = versions.map(lambda text: text or "")
    try:
        outcome = merge_texts(texts, path, policy_for(policy, path), setting)
    except Unmergeable as error:
        outcome = refused(texts, str(error))
    return outcome.marked(style), outcome.decisions, outcome.conflicts


def _differ(found: FileVersions, lined_up: FileVersions) -> bool:
    """Whether the two would merge differently."""
    one, other = (
        versions.of(side) if (side := versions.prevailing()) else versions for versions in (found, lined_up)
    )
    return one != other


def _moved_apart(trees: Three[Texts]) -> Iterator[tuple[str, str]]:
    ours, theirs = (moves_in(trees.base, tree) for tree in trees.sides)
    for old in ours.keys() & theirs.keys():
        if ours[old] not in trees.theirs and theirs[old] not in trees.ours:
            reason = f"ours moved {old} to {ours[old]}, and theirs to {theirs[old]}"
            yield from ((path, reason) for path in (ours[old], theirs[old]))


def _whole(reason: str) -> Conflict:
    return Conflict(WHOLE_FILE, reason, "", "", "")
