"""Put a committed loss right as of its own commit, and merge that with the work that came after."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from mow_merge.config import Policy
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Decision
from mow_merge.core.model.three import Three
from mow_merge.core.project.draft import History
from mow_merge.core.project.merge import MergedFile, is_across_files, merge_project
from mow_merge.core.project.tree import Tree
from mow_merge.core.questions.settling import Settled, written
from mow_merge.core.text.markers import Style
from mow_merge.git.ask.committed import States
from mow_merge.git.ask.merge_tree import OldGit
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import stored_state
from mow_merge.git.merge.plan import Plan
from mow_merge.git.merge.unreviewed import Source


def carried_forward(
    repository: Repository, policy: Policy, restored: Mapping[str, Settled], sources: Mapping[str, Source]
) -> dict[str, Settled]:
    """What the restored files come to today, with the other files that must take their numbers."""
    states, by_merge = States(repository, policy), defaultdict(list)
    for path in restored:
        plan = sources[path].plan
        by_merge[plan.operation.commits if plan else path].append(path)
    now = start = stored_state(repository, policy)
    notes: dict[str, list[Decision]] = defaultdict(list)
    for paths in by_merge.values():
        own = [sources[path] for path in paths]
        commits = [one.commit for one in own if one.commit]
        # A rebase may have made its losses in several commits.
        then = (
            states.at(repository.git("merge-base", "--independent", *commits).split()[0]) if commits else now
        )
        then = then.changed({one.file.path: one.file.text for one in own})
        is_rearranged = any(one.file.merged.is_rearranged for one in own)
        due = _still_due(own[0].plan, then, states) if own[0].plan and is_rearranged else {}
        mended = then.changed({path: file.text for path, file in due.items()})
        mended = mended.changed({restored[path].file.path: restored[path].file.text for path in paths})
        files = merge_project(Three(then, mended, now), History(), policy, Style()).files
        if clash := next(((path, one.conflicts[0]) for path, one in files.items() if one.conflicts), None):
            place = clash[0] if clash[1].where == WHOLE_FILE else f'"{clash[1].where}" in {clash[0]}'
            refusal = f"the lost lines, which `mow-merge resolve` lists, clash with later work on {place}"
            return {path: Settled(done.file, [], refusal) for path, done in restored.items()}
        now = now.changed({path: file.text for path, file in files.items()})
        for path, file in files.items():
            notes[path] += [
                *filter(is_across_files, due[path].decisions if path in due else ()),
                *file.decisions,
            ]
    changed = {path for path in (*start.texts, *now.texts) if start.texts.get(path) != now.texts.get(path)}
    results = {path: written(path, now.texts.get(path), notes[path]) for path in sorted(changed)}
    for path, done in restored.items():
        present = done.file._replace(path=path, text=now.texts.get(path))
        results[path] = done._replace(file=present, decisions=done.decisions + notes[path])
    return results


def _still_due(plan: Plan, tree: Tree, states: States) -> dict[str, MergedFile]:
    """The plan's new numbers and places, for the files that are still as git left them."""
    with suppress(OldGit):
        by_git, origins = states.at(plan.by_git.tree).texts, plan.project.origins
        return {
            path: file
            for path, file in plan.files.items()
            if file.is_rearranged
            and not file.conflicts
            and all(tree.texts.get(one) == by_git.get(one) for one in (path, origins.get(path, path)))
        }
    return {}
