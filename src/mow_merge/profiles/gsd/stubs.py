"""An executor's worktree may begin before its phase is planned. It then makes up a line for the roadmap."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from mow_merge.core.model.ids import Number, spelled
from mow_merge.core.model.node import Node, mapped
from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.progress import progress_of
from mow_merge.core.project.draft import Draft
from mow_merge.core.text.likeness import words
from mow_merge.profiles.gsd.evidence import Evidence
from mow_merge.profiles.gsd.phases import NO_FOLDER
from mow_merge.profiles.gsd.project import Planning, folders_of


def drop_stubs(draft: Draft) -> Draft:
    for folder in folders_of(draft):
        for executor in Side:
            if not draft.trees.map(lambda tree: tree.get(f"{folder}/ROADMAP.md")).prevailing():  # noqa: B023
                draft = _without_stubs(draft, folder, executor)
    return draft


def _without_stubs(draft: Draft, folder: str, executor: Side) -> Draft:
    projects = draft.projects()
    versions = projects.map(lambda project: Planning(project, folder))
    path, stubs = versions.base.roadmap_path, dict(_stubs(versions, executor))
    own, planned = (projects.of(side).tree(path) for side in (executor, executor.other))
    if not (own and planned and any(_has_run(versions, executor, number) for number in stubs.values())):
        return draft
    leaving = {*stubs, *_emptied_folds(own, set(stubs), versions.base.text(path))}
    rest = mapped(own, lambda node: [] if node in leaving else None)
    rest = mapped(
        rest, lambda node: [] if node.kind.is_section and not (node.text or node.children) else None
    )
    finished, format = set(_finished(versions, executor, stubs)), projects.ours.format(path)

    def ticked(node: Node) -> list[Node] | None:
        return [format.with_text(node, node.text.replace("[ ]", "[x]", 1))] if node in finished else None

    for side, root in ((executor, rest), (executor.other, mapped(planned, ticked))):
        draft = draft.with_tree(side, {path: projects.of(side).written(path, root)})
    numbers = ", ".join(map(spelled, sorted(set(stubs.values()))))
    reason = f"{executor.other} planned phase {numbers}, so the stub of {executor} gives way to its entry"
    return draft.noting(
        path, Action.OVERRODE, reason, lost=format.source([one for one in own.walk() if one in leaving])
    )


def _stubs(versions: Three[Planning], executor: Side) -> Iterator[tuple[Node, Number]]:
    """A stub says nothing that the planner's entry does not, but for its progress."""
    own, planner = versions.of(executor), versions.of(executor.other)
    assert own.project
    wording = progress_of(own.project.policy(own.roadmap_path)).wording
    for number, listing in own.roadmap.phases.items():
        entry = planner.roadmap.of(number)
        boxes = [node for node in entry.entries if node.tick is not None]
        if number in versions.base.roadmap.titles or listing.headings or not (entry.headings and boxes):
            continue
        known = set(words(" ".join(node.value for node in (*entry.headings, *boxes))))
        for node in listing.entries:
            if (
                node.tick is not None
                and not node.children
                and set(words(" ".join(wording(node.value)))) <= known
            ):
                yield node, number


def _has_run(versions: Three[Planning], executor: Side, number: Number) -> bool:
    """Whether one side's summaries are in the very folder that holds the other's plans."""
    own, planned = (versions.of(side).phases.get(number, NO_FOLDER) for side in (executor, executor.other))
    return bool(own.summaries and planned.plans) and own.folders == planned.folders


def _finished(versions: Three[Planning], executor: Side, stubs: dict[Node, Number]) -> Iterator[Node]:
    """The executor may call a phase complete without knowing of all its plans."""
    evidence = Evidence.in_merge(versions)
    for stub, number in stubs.items():
        work, listing = evidence.of(number), versions.of(executor.other).roadmap.of(number)
        named = work.named if work else frozenset()
        yield from (box for plan, box in listing.boxes.items() if plan in named)
        if stub.tick and work and work.listed and work.listed <= named:
            yield from (entry for entry in listing.entries if entry.tick is False)


def _emptied_folds(root: Node, stubs: set[Node], base: str) -> Iterator[Node]:
    for section in root.children:
        rest = [node for node in section.children if node not in stubs]
        for opener, closer in pairwise(rest):
            is_fold = (
                re.fullmatch(r"(?s)<details[^>]*>\s*<summary>.*</summary>", opener.value)
                and closer.value == "</details>"
            )
            had_stubs = section.children.index(closer) - section.children.index(opener) > 1
            if is_fold and had_stubs and opener.text not in base:
                yield from (opener, closer)
