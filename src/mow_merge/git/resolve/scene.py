"""Gather the files that may need an answer: at a stop, after a merge, or before a landing's rebase."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mow_merge.config import Policy
from mow_merge.core.formats import format_for
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Action, Decision, Rule
from mow_merge.core.model.setting import Setting
from mow_merge.core.model.three import Three, or_empty
from mow_merge.core.policy.project_policy import is_state, policy_for
from mow_merge.core.project.merge import MergedFile, MergedProject, absence, merged_file
from mow_merge.core.questions.open_file import OpenFile
from mow_merge.core.text.markers import Style, first_marker, unmarked
from mow_merge.core.text.patterns import regex
from mow_merge.files import read_if_present
from mow_merge.git.ask.committed import committed_texts
from mow_merge.git.ask.index import Blobs, indexed_mode, unmerged
from mow_merge.git.ask.operation import Operation
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import conflict_style
from mow_merge.git.ask.worktree import as_stored, attribute, state_texts
from mow_merge.git.check.amendment import amendment
from mow_merge.git.merge.circumstances import in_context
from mow_merge.git.merge.plan import Plan
from mow_merge.git.merge.resolutions import (
    LeftByGit,
    Logged,
    committed_by_hand,
    maybe_edited_paths,
    moved_texts,
)
from mow_merge.git.merge.unreviewed import Source, unreviewed
from mow_merge.git.store.rewriter import mode_of

_NO_BASE = "its markers hold no base, so an item that one side removed within them is back"
_JUJUTSU = regex(r"(?m)^<{7,} .*\n[%+]{7,} ")  # Its markers hold differences, and not the sides.


class Scene(NamedTuple):
    files: dict[str, OpenFile]
    operation: Operation | None
    project: MergedProject | None
    logged: Logged
    unstaged: Collection[str] = ()  # The index lacks these files as the worktree has them.
    sources: Mapping[str, Source] = {}  # After a merge, each file has one.

    @property
    def setting(self) -> Setting:
        return self.project.setting if self.project else Setting()


def at_stop(
    repository: Repository,
    policy: Policy,
    plan: Plan | None,
    named: Sequence[str],
    unwritten: Mapping[str, MergedFile],
) -> Scene:
    """A file that is `named` need be no state file. A dry run has left part of the plan `unwritten`."""
    stages, planned = unmerged(repository), plan.project.files if plan else {}
    routed = attribute(repository, "merge", stages)
    conflicted = [path for path in stages if is_state(policy, path) or routed[path] == "mow" or path in named]
    texts = state_texts(repository, policy) | {
        path: read_if_present(Path(repository.root, path)) or ""
        for path in named
        if Path(repository.root, path).is_file()
    }
    marked = [path for path, text in texts.items() if _is_marked(text)]
    if plan:
        # Markers that somebody committed earlier are no part of this merge. `check` reports them.
        old = committed_texts(repository, "HEAD", set(marked).__contains__) if marked else {}
        inherited = {
            path: (old.get(path), *(planned[path].versions if path in planned else ())) for path in marked
        }
        marked = [
            path
            for path in marked
            if path in named or not any(map(_is_marked, filter(None, inherited[path])))
        ]
    unstaged = set(repository.records("diff", "--name-only"))
    staged = maybe_edited_paths(repository, plan, unstaged) if plan and not unwritten else []
    paths = sorted({*conflicted, *marked, *staged, *unwritten})
    by_git, sizes, name = (
        LeftByGit(repository),
        attribute(repository, "conflict-marker-size", paths),
        conflict_style(),
    )
    left, files = by_git.texts(paths), {}
    for path in paths:
        style = Style(int(sizes[path]) if sizes[path].isdecimal() else Style().size, name)
        merged, text = planned.get(path), as_stored(repository, path)
        if path in unwritten:
            files[path] = OpenFile.untouched(path, unwritten[path], policy, style)
        elif path in stages:
            merged = _from_stages(repository, policy, plan, path, stages[path], style)
            # A driver that was killed leaves ours alone, which must not pass for an answer.
            is_gits = text == (left.get(path) if by_git.tree else merged.versions.ours)
            is_removed_unstaged = text is None and None not in merged.versions.sides
            is_untouched = (
                is_gits or is_removed_unstaged or bool(_JUJUTSU.search(text or "")) or text == merged.text
            )
            files[path] = _opened(path, merged, text, policy, style, is_untouched=is_untouched)
        elif path in marked and (merged is None or any(map(_is_marked, filter(None, merged.versions)))):
            files[path] = _from_markers(repository, policy, path, text or "", style)
        elif merged and (merged.conflicts or text != merged.text or path in unstaged):
            is_untouched = path in marked and text == left.get(path)
            files[path] = _opened(path, merged, text, policy, style, is_untouched=is_untouched)
        # An edit of a file is no answer to which of two folders with one number stays.
        rival = merged.dispute.rival if merged and merged.dispute and text is not None else ""
        if (
            merged
            and rival
            and Path(repository.root, rival).is_dir()
            and not (path in files and files[path].parts)
        ):
            files[path] = OpenFile.untouched(path, merged, policy, style)._replace(
                text=text, is_edited=text != merged.text
            )
    logged = Logged.at_stop(repository) if files else Logged([])
    if plan and any(file.is_edited for file in files.values()):
        logged = logged._replace(excused=moved_texts(repository, plan))
    return Scene(files, plan.operation if plan else None, plan.project if plan else None, logged, unstaged)


def after_merge(repository: Repository, policy: Policy, plan: Plan | None, since: str | None) -> Scene:
    """Git lets some disputes through unasked, and a resolution may have been committed unseen."""
    files, logged = _in_last_merge(repository, policy, plan) if plan else ({}, Logged([]))
    sources, excused = {path: Source(file, plan) for path, file in files.items()}, dict(logged.excused_in)
    # Of several losses in one file, the oldest is seen to first.
    for loss in unreviewed(repository, policy, since):
        path = loss.file.path
        files[path], excused[path], sources[path] = loss
    operation, project = (plan.operation, plan.project) if plan else (None, None)
    return Scene(
        dict(sorted(files.items())), operation, project, logged._replace(excused_in=excused), (), sources
    )


def _in_last_merge(repository: Repository, policy: Policy, plan: Plan) -> tuple[dict[str, OpenFile], Logged]:
    due, planned = amendment(repository, policy, plan), plan.project.files
    files = {
        path: OpenFile.finished(path, planned[path], text, policy)
        for path, text in committed_by_hand(repository, plan).items()
    }
    files |= {path: _unwritten(path, planned[path], policy) for path in (due.unasked if due else ())}
    logged = Logged.after(repository, plan) if files else Logged([])
    return {path: file._replace(rejected=logged.rejected(path)) for path, file in files.items()}, logged


def before_rebase(project: MergedProject, operation: Operation, policy: Policy) -> Scene:
    """Nothing is asked unless some conflict shows only in the merge of the whole project."""
    conflicted = {path: file for path, file in project.files.items() if file.conflicts}
    is_due = any(file.is_rearranged for file in conflicted.values())
    files = {path: _unwritten(path, file, policy) for path, file in conflicted.items() if is_due}
    return Scene(files, operation, project, Logged([]))


def with_followers(repository: Repository, policy: Policy, scene: Scene, paths: Iterable[str]) -> Scene:
    """An answer may govern a file that merged cleanly."""
    planned = scene.project.files if scene.project else {}
    added = {
        path: OpenFile.finished(path, planned[path], as_stored(repository, path), policy)._replace(
            is_edited=False
        )
        for path in paths
        if path in planned
        and path not in scene.files
        and planned[path].outcome
        and not planned[path].conflicts
    }
    return scene._replace(files=scene.files | added)


def _unwritten(path: str, merged: MergedFile, policy: Policy) -> OpenFile:
    """Its markers are in no file, so they have no line."""
    file = OpenFile.untouched(path, merged, policy, Style())
    return file._replace(parts=[part._replace(line=None) for part in file.parts])


def _opened(
    path: str, merged: MergedFile, text: str | None, policy: Policy, style: Style, *, is_untouched: bool
) -> OpenFile:
    if is_untouched:
        return OpenFile.untouched(path, merged, policy, style)
    return OpenFile.edited(path, merged, text, policy, style)


def _from_stages(
    repository: Repository, policy: Policy, plan: Plan | None, path: str, blobs: Blobs, style: Style
) -> MergedFile:
    versions = blobs.map(lambda id_: id_ and repository.blob(id_))
    planned = plan.project.files.get(path) if plan and not plan.is_left_to_git(path) else None
    if (
        planned
        and planned.versions.sides == versions.sides
        and (planned.conflicts or None not in versions.sides)
    ):
        return planned
    mode = _mode(repository, path)
    if conflict := absence(versions):
        survivor = versions.theirs if versions.ours is None else versions.ours
        merged = MergedFile(versions, survivor, [], [conflict], False, mode)
    else:
        texts = or_empty(versions)
        texts, setting = in_context(repository, plan.operation if plan else None, path, texts, policy)
        merged = merged_file(versions._replace(base=texts.base), mode, path, policy, setting, style)
    if planned and planned.dispute:
        return merged._replace(conflicts=planned.conflicts, dispute=planned.dispute)
    return merged


def _from_markers(repository: Repository, policy: Policy, path: str, text: str, style: Style) -> OpenFile:
    texts, mode = unmarked(text), _mode(repository, path)
    if texts is None:
        blank = MergedFile(Three(None, None, None), None, [], [], False, mode)
        return OpenFile.finished(path, blank, text, policy)
    lacks_base = "|||||||" not in text
    if lacks_base and not format_for(path, policy_for(policy, path)).has_sections:
        texts = texts._replace(base="")  # The lines outside the markers are seldom valid JSON.
    merged = merged_file(Three(*texts), mode, path, policy, Setting(), style)
    warnings = [Decision(WHOLE_FILE, Rule.THREE_WAY, Action.WARNED, _NO_BASE)] * lacks_base
    return OpenFile.untouched(path, merged._replace(decisions=merged.decisions + warnings), policy, style)


def _mode(repository: Repository, path: str) -> str:
    """Where files have no run bit, as on Windows, only the index knows it."""
    if repository.is_off("core.fileMode"):
        return indexed_mode(repository, path)
    return mode_of(Path(repository.root, path))


def _is_marked(text: str) -> bool:
    found = first_marker(text)
    return found is not None and not found.may_be_example
