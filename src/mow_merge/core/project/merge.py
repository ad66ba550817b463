"""The merge of a whole project: three maps from path to text, and what history says of them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mow_merge.core.merge import outcome_of
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.choice import Ground
from mow_merge.core.model.report import ACROSS_FILES, Action, Conflict, Decision, Rule
from mow_merge.core.model.setting import Setting
from mow_merge.core.model.three import Side, Three, or_empty
from mow_merge.core.outcome import Outcome
from mow_merge.core.policy.project_policy import ProjectPolicy, functions_for, policy_for
from mow_merge.core.project.collisions import renumber_collisions
from mow_merge.core.project.disputes import FileDispute
from mow_merge.core.project.doubles import dispute_doubled_names
from mow_merge.core.project.draft import Draft, History, versions_at
from mow_merge.core.project.moves import follow_moves, moves_in
from mow_merge.core.project.renumbering import Renumbering
from mow_merge.core.project.revival import StandIn
from mow_merge.core.project.shifts import follow_shifts
from mow_merge.core.project.tree import LINK, PLAIN, Changes, OnDemand, Texts, Tree, differing
from mow_merge.core.text.markers import Style

# These are a file's three texts. None means that a version has no such file.
FileVersions = Three[str | None]


class MergedFile(NamedTuple):
    versions: FileVersions  # These follow any move or renumbering, so git's index may hold others.
    text: str | None  # With conflicts, it has markers. None means that the file goes.
    decisions: list[Decision]
    conflicts: list[Conflict]
    is_rearranged: bool  # Merging the three files at its path would have given something else.
    mode: str = PLAIN
    outcome: Outcome | None = None  # This is the merge of the three texts, if it took one.
    dispute: FileDispute | None = None  # A person must decide on the file, even if its versions merge.
    originals: tuple[str | None, ...] = ()  # The commits have these texts at its path.


class MergedProject(NamedTuple):
    # A file that is the same in all versions is left out. Any other is merged when it is first asked for.
    files: Mapping[str, MergedFile]
    rearranged: list[str]  # These are the files with `is_rearranged`.
    contested: list[str]  # The sides changed these in different ways.
    renumberings: tuple[Renumbering, ...]
    incoming: Side  # The renumberings were made on this side.
    landed: Changes  # These versions of its renumbered files are in the target already.
    origins: Mapping[str, str]  # Each file that the merge moved had this path on its side.
    has_shifted: bool  # The incoming side gave another number to a thing that the target has.
    stand_ins: tuple[StandIn, ...]
    setting: Setting  # Its projects are the three versions, lined up.


def merge_project(trees: Three[Tree], history: History, policy: ProjectPolicy, style: Style) -> MergedProject:
    texts = trees.map(lambda tree: tree.texts)
    changed = differing(texts.base, texts.ours) | differing(texts.base, texts.theirs)
    draft = _lined_up(trees, history, policy)
    setting = Setting(history.home, draft.projects, past=history.past)
    disputes = {one.path: one for one in (*draft.disputes, *_moved_apart(draft.trees))}
    marked = {path for path, _ in draft.notes} | {one.path for one in draft.disputes}
    lined_up = set[str]().union(*map(differing, texts, draft.trees))
    paths = changed.union(lined_up, (path for path, _ in draft.notes))
    rearranged = (marked | history.rearranged) & paths | {
        path for path in lined_up if _differ(versions_at(texts, path), versions_at(draft.trees, path))
    }

    def merged(path: str) -> MergedFile:
        file = merged_file(
            versions_at(draft.trees, path), _mode(draft.versions, path), path, policy, setting, style
        )
        return file._replace(
            decisions=[decision for noted, decision in draft.notes if noted == path] + file.decisions,
            conflicts=[whole(disputes[path].reason)] if path in disputes else file.conflicts,
            is_rearranged=path in rearranged,
            dispute=disputes.get(path),
            originals=versions_at(texts, path),
        )

    origins = {**draft.versions.ours.origins, **draft.versions.theirs.origins}
    return MergedProject(
        OnDemand(sorted(paths), merged),
        sorted(rearranged),
        [path for path in sorted(paths) if not versions_at(draft.trees, path).prevailing()],
        draft.renumberings,
        draft.incoming,
        draft.landed or {},
        origins,
        draft.has_shifted,
        draft.stand_ins,
        setting,
    )


def renumbered_within_file(
    texts: Three[str], path: str, policy: ProjectPolicy, home: Side | None
) -> tuple[Three[str], list[Decision]]:
    """A file whose numbers no other file mentions is a project by itself, which the driver can renumber."""
    draft = _lined_up(texts.map(lambda text: Tree({path: text} if text else {})), History(home=home), policy)
    if draft.disputes:
        return texts, []
    return draft.trees.map(lambda tree: tree.get(path, "")), [note for _, note in draft.notes]


def joined_within_file(
    texts: Three[str], path: str, policy: ProjectPolicy, setting: Setting
) -> tuple[Three[str], list[Decision]] | None:
    """The texts as the profiles prepare them for their merge, if that takes no change in another file."""
    projects = setting.projects()
    if projects is None or projects.map(lambda one: one.texts.get(path)).sides != texts.sides:
        return None
    draft = start = Draft(projects.map(lambda one: Tree(one.texts)), policy, History(), {}, {})
    for step in functions_for(policy, "joins"):
        draft = step(draft)
    if draft.disputes or {noted for noted, _ in draft.notes} != {path}:
        return None
    changed = set[str]().union(*map(differing, start.trees, draft.trees))
    own = draft.trees.map(lambda tree: tree.get(path, ""))._replace(base=texts.base)
    return (own, [note for _, note in draft.notes]) if changed == {path} else None


def _lined_up(trees: Three[Tree], history: History, policy: ProjectPolicy) -> Draft:
    """The three versions with each thing at one path and under one number, ready to be merged by file."""
    start, span = (history.span or trees).base.texts, history.span
    history = history._replace(span=span and span._replace(base=span.base.changed(history.span_bases)))
    draft = Draft(trees, policy, history, start, {}).with_tree(None, history.later_bases)
    # The profiles go first, since they know an archive or a renumbering from a mere move.
    moves, joins = (functions_for(policy, use) for use in ("moves", "joins"))
    for step in (*moves, with_one_numbering, *joins, follow_moves, dispute_doubled_names):
        draft = step(draft)
    return draft


def with_one_numbering(draft: Draft) -> Draft:
    shifted, unfollowed = follow_shifts(draft)
    draft = renumber_collisions(shifted)
    # A new thing that stood in the way of a shift has another number by now.
    if draft.renumberings != shifted.renumberings:
        draft, unfollowed = follow_shifts(draft)
    return draft._replace(disputes=(*unfollowed, *draft.disputes))


def is_across_files(decision: Decision) -> bool:
    """Whether it is a step of the project's merge, or a warning about one."""
    is_of_the_file = decision.where == WHOLE_FILE and decision.rule is Rule.THREE_WAY
    is_step = decision.action is Action.WARNED or decision.ground == Ground.PLACEHOLDER
    return decision.action in ACROSS_FILES or (is_of_the_file and is_step)


def with_dispute(reason: str, dispute: FileDispute | None) -> str:
    """Add the project's reason, since a file's own conflict cannot explain a stand-in number like 90000."""
    return f"{reason}; in this file, {dispute.reason}" if dispute and dispute.reason not in reason else reason


def absence(versions: FileVersions) -> Conflict | None:
    """Git calls no driver for a file that one side lacks."""
    side = next((side for side in Side if versions.of(side) is None), None)
    return whole(f"the file is deleted or moved in {side}") if side else None


def _mode(trees: Three[Tree], path: str) -> str | None:
    """None if a symlink meets an edit, since the path that it points to is no text to merge."""
    modes = trees.map(lambda tree: tree.mode(path) if path in tree.texts else None)
    if LINK in modes.sides and not trees.map(lambda tree: tree.texts.get(path)).prevailing():
        return None
    return modes.merged() or modes.ours or modes.theirs or PLAIN


def merged_file(
    versions: FileVersions, mode: str | None, path: str, policy: ProjectPolicy, setting: Setting, style: Style
) -> MergedFile:
    file = MergedFile(versions, None, [], [], False, mode or PLAIN)
    if side := versions.prevailing():
        return file._replace(text=versions.of(side))
    if conflict := absence(versions) or (mode is None and whole("both sides changed a symlink")):
        return file._replace(
            text=versions.theirs if versions.ours is None else versions.ours, conflicts=[conflict]
        )
    outcome = outcome_of(or_empty(versions), path, policy_for(policy, path), setting)
    return file._replace(
        text=outcome.marked(style), decisions=outcome.decisions, conflicts=outcome.conflicts, outcome=outcome
    )


def _differ(found: FileVersions, lined_up: FileVersions) -> bool:
    """Whether the two would merge differently."""
    one, other = (
        versions.of(side) if (side := versions.prevailing()) else versions for versions in (found, lined_up)
    )
    return one != other


def _moved_apart(trees: Three[Texts]) -> Iterator[FileDispute]:
    ours, theirs = (moves_in(trees.base, tree) for tree in trees.sides)
    for old in ours.keys() & theirs.keys():
        if ours[old] not in trees.theirs and theirs[old] not in trees.ours:
            reason = f"ours moved {old} to {ours[old]}, and theirs to {theirs[old]}"
            yield from (FileDispute(path, reason) for path in (ours[old], theirs[old]))


def whole(reason: str) -> Conflict:
    return Conflict(WHOLE_FILE, reason, "", "", "")
