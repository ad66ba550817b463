"""Three versions of a project on their way to a merge. Each step lines them up a little better."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Self

from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.choice import Ground
from mow_merge.core.model.report import Action, Decision, Rule
from mow_merge.core.model.setting import Past
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.project_policy import ProjectPolicy
from mow_merge.core.project.disputes import FileDispute
from mow_merge.core.project.files import Project
from mow_merge.core.project.renumbering import Renumbering
from mow_merge.core.project.revival import StandIn
from mow_merge.core.project.tree import Changes, Texts, Tree

# Each path has the texts that some commits gave it, the latest first. None is a removal.
Held = Mapping[str, Sequence[str | None]]


class History(NamedTuple):
    """What the three trees cannot show."""

    # A file's latest version that both sides have held since the merge base. None is its absence.
    later_bases: Mapping[str, str | None] = {}
    home: Side | None = None  # This side is a worktree that takes in the target.
    # Where there are several merge bases, git's own merge of those is wrong in these files.
    rearranged: frozenset[str] = frozenset()
    held: Callable[[Side], Held] = lambda _: {}  # This is what a side wrote since the sides parted.
    # For one commit of a rebase, these are where the whole branch forked, the upstream, and the branch's tip.
    span: Three[Tree] | None = None
    span_bases: Mapping[str, str | None] = {}  # These are the `later_bases` of that whole branch.
    # This is the part of `held` that is known to have reached the other side, though a squash left no trace.
    landed: Callable[[Side], Held] = lambda _: {}
    # This has the texts that the other side has held from the moment when that work had all landed.
    since_landed: Callable[[Side], Held] = lambda _: {}
    # For one commit of a rebase, this is the part of the branch's `held` up to and with that commit.
    replayed: Callable[[], Held] = dict
    subjects: Callable[[Side], str] = lambda _: ""  # This has a line for each commit of a side's own.
    past: Callable[[str], Past] = lambda _: Past()  # This has the latest texts of one file, for its merge.


class Draft(NamedTuple):
    versions: Three[Tree]
    policy: ProjectPolicy
    history: History
    start: Texts  # This is the state where the sides parted, before any step.
    parsed: dict[int, Project]  # The steps share these, so that none parses what another has.
    notes: tuple[tuple[str, Decision], ...] = ()
    renumberings: tuple[Renumbering, ...] = ()  # These were made on the incoming side.
    disputes: tuple[FileDispute, ...] = ()  # Of several about one path, the last counts.
    stand_ins: tuple[StandIn, ...] = ()
    has_shifted: bool = False  # The incoming side gave another number to a thing that the target has.
    # If some renumbered work has landed already, these are the versions of its files that did.
    landed: Changes | None = None

    @property
    def incoming(self) -> Side:
        """The side that gives way when both took one number. The target's numbers are published."""
        return self.history.home or Side.THEIRS

    @property
    def trees(self) -> Three[Texts]:
        return self.versions.map(lambda tree: tree.texts)

    def project(self, tree: Tree) -> Project:
        return self.parsed.setdefault(id(tree.texts), Project(tree.texts, self.policy))

    def projects(self) -> Three[Project]:
        return self.versions.map(self.project)

    def with_version(self, version: Side | None, change: Callable[[Tree], Tree]) -> Self:
        """The draft with one side changed or, for None, the base."""
        old = self.versions.of(version) if version else self.versions.base
        return self._replace(versions=self.versions._replace(**{version or "base": change(old)}))

    def with_tree(self, version: Side | None, changes: Changes) -> Self:
        return self.with_version(version, lambda tree: tree.changed(changes))

    def with_moves(self, version: Side | None, moves: Mapping[str, str]) -> Self:
        return self.with_version(version, lambda tree: tree.moved(moves))

    def noting(self, path: str, action: Action, reason: str, kept: str = "", lost: str = "") -> Self:
        ground = {Action.WARNED: "", Action.OVERRODE: Ground.PLACEHOLDER}.get(action, action)
        decision = Decision(WHOLE_FILE, Rule.THREE_WAY, action, reason, None, kept, lost, ground)
        return self._replace(notes=(*self.notes, (path, decision)))

    def disputing(self, path: str, reason: str, rival: str = "") -> Self:
        return self._replace(disputes=(*self.disputes, FileDispute(path, reason, rival)))


def versions_at(trees: Three[Texts], path: str) -> Three[str | None]:
    return trees.map(lambda tree: tree.get(path))
