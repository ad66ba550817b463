"""One version of a GSD project. The position, the counts, the checks and `compact` all ask this view."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from mow_merge.core.model.ids import Number
from mow_merge.core.model.node import Node
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.likeness import are_alike
from mow_merge.core.text.saved_form import opened
from mow_merge.profiles.gsd.milestone import Milestone, current_milestone, phase_headings
from mow_merge.profiles.gsd.phases import NO_FOLDER, Phase, has_prefixed_ids, phases_in
from mow_merge.profiles.gsd.pointers import Position, position_in
from mow_merge.profiles.gsd.roadmap import Roadmap, phase_of, roadmap_in, share_no_word
from mow_merge.profiles.lines import front_value, rows

if TYPE_CHECKING:
    from mow_merge.core.project.draft import Draft
    from mow_merge.core.project.files import Project


class Planning:
    """A folder with a state or a roadmap of its own: `.planning`, or a workstream in it.

    Nothing is read until it is asked for.
    """

    def __init__(self, project: Project | None, folder: str) -> None:
        """Without a project, only a state that is given with `with_state` is known."""
        self.project = project
        self.folder = folder
        self.state_path, self.roadmap_path = f"{folder}/STATE.md", f"{folder}/ROADMAP.md"

    def with_state(self, root: Node, policy: FilePolicy) -> Planning:
        """The view with a STATE.md that a merge has parsed already."""
        self.state, self.position = root, position_in(root, policy)
        return self

    def tree(self, path: str) -> Node | None:
        return self.project.tree(path) if self.project else None

    def text(self, path: str) -> str:
        return opened(self.project.texts.get(path, "")) if self.project else ""

    @cached_property
    def state(self) -> Node | None:
        return self.tree(self.state_path)

    @cached_property
    def position(self) -> Position:
        if self.project and self.state:
            return position_in(self.state, self.project.policy(self.state_path))
        return Position([], [])

    @cached_property
    def roadmap(self) -> Roadmap:
        return roadmap_in(self.tree(self.roadmap_path))

    @cached_property
    def active_phases(self) -> Roadmap:
        """Mowism runs phases side by side, and tracks them in a table of STATE.md."""
        return roadmap_in(self.state)

    @cached_property
    def phases(self) -> dict[Number, Phase]:
        return self.project.view(phases_in, self.folder) if self.project else {}

    def folder_of(self, number: Number) -> Phase | None:
        """None if it may be another phase's, as when an earlier milestone left its folders in place."""
        found, titles = self.phases.get(number, NO_FOLDER), self.roadmap.of(number).titles
        if found.folders and titles and self._reuses_numbers:
            own = [one for one in found.each_folder if are_alike(one.titles, titles)]
            return own[0] if len(own) == 1 else None
        return None if found.folders[1:] or share_no_word(titles, found.titles) else found

    @cached_property
    def _reuses_numbers(self) -> bool:
        return any(phase.folders[1:] for phase in self.phases.values())

    @cached_property
    def milestone(self) -> Milestone | None:
        """None where the roadmap leaves it in doubt."""
        roadmap = self.text(self.roadmap_path)
        return current_milestone(roadmap, self.text(self.state_path)) if roadmap else None

    @cached_property
    def titles(self) -> dict[Number, set[str]]:
        """What the roadmap and the folders call each phase."""
        if self.project and has_prefixed_ids(self.project, self.folder):
            return {}  # These numbers carry their milestone's, and are left to a person.
        found = {number: set(titles) for number, titles in self.roadmap.titles.items()}
        for number, phase in self.phases.items():
            if phase.titles:
                found.setdefault(number, set()).update(phase.titles)
        return found

    @cached_property
    def shipped(self) -> set[str]:
        """The milestones whose roadmap is archived."""
        start, end = f"{self.folder}/milestones/", "-ROADMAP.md"
        paths = self.project.texts if self.project else ()
        return {
            path[len(start) : -len(end)] for path in paths if path.endswith(end) and path.startswith(start)
        }

    @cached_property
    def named_milestones(self) -> set[str]:
        """The versions that the state's label and the roadmap's headings name."""
        roadmap = self.tree(self.roadmap_path)
        headings = (node.name for node in roadmap.children if not phase_of(node)) if roadmap else ()
        current = front_value(self.state, "milestone") if self.state else ""
        return set(re.findall(r"\bv\d+(?:\.\d+)*", " ".join((current, *headings))))

    def headings(self) -> Iterator[tuple[str, Number, int]]:
        return phase_headings(self.text(self.roadmap_path))

    def status_rows(self, phase: Phase) -> Iterator[Node]:
        """Mowism has a row for each plan in the phase's status file."""
        return (row for path in phase.status_files if (root := self.tree(path)) for row in rows(root))


def planning_in(project: Project) -> list[Planning]:
    paths = [*project.matching("**/.planning/**/STATE.md"), *project.matching("**/.planning/**/ROADMAP.md")]
    folders = dict.fromkeys(map(posixpath.dirname, paths))
    return [project.view(Planning, folder) for folder in folders if "/milestones/" not in f"{folder}/"]


def numbered_folders(project: Project) -> list[str]:
    """A `.planning` keeps its numbered entries even once its state has moved into a workstream."""
    return sorted(project.view(_top_folders).union(one.folder for one in planning_in(project)))


def _top_folders(project: Project) -> set[str]:
    nested = {
        f"{path.rpartition('/.planning/')[0]}/.planning" for path in project.texts if "/.planning/" in path
    }
    is_at_top = any(path.startswith(".planning/") and "/.planning/" not in path for path in project.texts)
    return nested | {".planning"} if is_at_top else nested


def folders_of(draft: Draft) -> list[str]:
    return sorted({one.folder for project in draft.projects().sides for one in planning_in(project)})
