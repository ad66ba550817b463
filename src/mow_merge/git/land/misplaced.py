"""The target's uncommitted state that a merge would move or renumber. Only commits can be fitted together."""

from __future__ import annotations

from mow_merge.core.model.report import Action
from mow_merge.core.model.three import Three
from mow_merge.core.project.draft import History
from mow_merge.core.project.files import Project
from mow_merge.core.project.merge import MergedFile, is_across_files, merge_project
from mow_merge.core.project.renumbering import stripped_lines
from mow_merge.core.project.shifts import has_shifts
from mow_merge.core.text.markers import Style
from mow_merge.git.ask.committed import states_of
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.repository import Repository
from mow_merge.git.store.journal import present_texts


def misplaced_edits(
    worktree: Repository, edited: set[str], added: set[str], tip: str, head: str
) -> dict[str, str]:
    """Each such file, with the reason. The added files are among the edited ones."""
    if not edited:
        return {}
    policy = read_policy(worktree.root)
    old, new = map(states_of(worktree, policy).at, (tip, head))
    # An orchestrator's file is merged here only if it must be, since it is merged again for the landing.
    is_shift = has_shifts(Project(old.texts, policy), Project(new.texts, policy))
    present = present_texts(worktree, sorted(edited if is_shift else added))
    if not present:
        return {}
    files = merge_project(Three(old, new, old.changed(present)), History(), policy, Style()).files
    found = {}
    for path in sorted(present.keys() & files.keys()):
        if path in added and (files[path].text is None or files[path].conflicts):
            found[path] = "the branch has taken its number, or has moved or removed its folder"
        elif is_shift and _has_old_numbers(files[path], old.texts.get(path, ""), present[path] or ""):
            found[path] = "it names something that the branch has removed or renumbered"
    return found


def _has_old_numbers(file: MergedFile, committed: str, present: str) -> bool:
    written = set(stripped_lines(present)).difference(stripped_lines(committed))
    is_renumbered = not written.issubset(stripped_lines(file.versions.theirs or ""))
    is_warned = any(is_across_files(one) and one.action is Action.WARNED for one in file.decisions)
    return file.is_rearranged and (is_renumbered or is_warned or bool(file.conflicts))
