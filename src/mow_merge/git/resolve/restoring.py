"""Put a committed loss right as of its own commit, and merge that with the work that came after."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress

from mow_merge.config import Policy
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Action, Decision, Rule
from mow_merge.core.model.three import Three
from mow_merge.core.policy.project_policy import policy_for
from mow_merge.core.project.draft import History
from mow_merge.core.project.later_work import Ambiguous, additions, in_new_numbers
from mow_merge.core.project.merge import MergedFile, is_across_files, merge_project
from mow_merge.core.project.tree import Tree
from mow_merge.core.questions.comparison import is_made_good, still_amiss
from mow_merge.core.questions.settling import Settled, loss_of, written
from mow_merge.core.text.markers import Style
from mow_merge.git.ask.committed import states_of
from mow_merge.git.ask.merge_tree import OldGit
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import changed_paths, stored_state
from mow_merge.git.merge.commits import subjects
from mow_merge.git.merge.copies import about_stale_scopes
from mow_merge.git.merge.plan import Plan
from mow_merge.git.merge.unreviewed import Source

# The sides of this merge are no branches.
_SIDES = {"ours": "the restored merge", "theirs": "later commits"}


class _Refused(Exception):
    """The argument is the reason."""


def carried_forward(
    repository: Repository, policy: Policy, restored: Mapping[str, Settled], sources: Mapping[str, Source]
) -> dict[str, Settled]:
    """What the restored files come to today, with the other files that must take their numbers."""
    by_merge = defaultdict[object, list[tuple[Source, Settled]]](list)
    for path, done in restored.items():
        plan = sources[path].plan
        by_merge[plan.operation.commits if plan else path].append((sources[path], done))
    present = _Present(repository, policy)
    try:
        for losses in by_merge.values():
            present.restore(losses)
        changed = present.changed(restored)
    except _Refused as refusal:
        return {path: Settled(done.file, [], str(refusal)) for path, done in restored.items()}
    tree, notes = present.tree, present.notes
    results = {path: written(path, tree.texts.get(path), notes[path], tree.mode(path)) for path in changed}
    for path, done in restored.items():
        file = done.file._replace(path=path, text=tree.texts.get(path))
        decisions, old = done.decisions + notes[path], sources[path].file
        rest = done.restored and still_amiss(done.restored, old.text, file.text)
        # Unless they are logged, lines that come back in another form would stop the next landing again.
        if rest and not is_made_good(old, file.text, policy_for(policy, old.path), ()):
            decisions.append(loss_of(rest, "they were restored as later work has changed them"))
        results[path] = done._replace(file=file, decisions=decisions)
    return results


class _Present:
    """The worktree's state, as it takes in one restored merge after another."""

    def __init__(self, repository: Repository, policy: Policy) -> None:
        self._repository, self._policy, self._states = repository, policy, states_of(repository, policy)
        self.tree = self._start = stored_state(repository, policy)
        self.notes: dict[str, list[Decision]] = defaultdict(list)

    def restore(self, losses: list[tuple[Source, Settled]]) -> None:
        """The losses are all of one merge, or of one rebase, which may have made them in several commits."""
        plan, commits = losses[0][0].plan, [source.commit for source, _ in losses if source.commit]
        last = self._repository.newest(commits)[0] if commits else None
        then = self._states.at(last) if last else self.tree
        then = then.changed({source.file.path: source.file.text for source, _ in losses})
        is_rearranged = any(source.file.merged.is_rearranged for source, _ in losses)
        due = self._still_due(plan, then) if plan and is_rearranged else {}
        mended = _with(then, due).changed({done.file.path: done.file.text for _, done in losses})
        for path, file in due.items():
            self.notes[path] += filter(is_across_files, file.decisions)
        trees = Three(then, mended, self.tree)
        if plan and last and plan.project.renumberings:
            trees = self._in_new_numbers(trees, plan, last)
            self._warn_of_scopes(plan, losses[0][0].file.path)
        files = merge_project(trees, History(), self._policy, Style()).files
        for path, file in files.items():
            for where in (one.where for one in file.conflicts):
                place = path if where == WHOLE_FILE else f'"{where}" in {path}'
                raise _Refused(
                    f"the lost lines, which `mow-merge resolve` lists, clash with later work on {place}"
                )
            for decision in file.decisions:
                self._note(path, decision)
        self.tree = _with(trees.theirs, files)

    def changed(self, restored: Collection[str]) -> list[str]:
        """List the paths to write. Refuse if one has unstaged edits, unless it is itself being restored."""
        old, new = self._start.texts, self.tree.texts
        changed = sorted(path for path in {*old, *new} if old.get(path) != new.get(path))
        for path, status in changed_paths(self._repository).items():
            if path in changed and status[1] != " " and not (path in restored and status[0] in " ?"):
                raise _Refused(
                    f"restoring would change {path}, which has changes that are not added; commit them first"
                )
        return changed

    def _still_due(self, plan: Plan, tree: Tree) -> dict[str, MergedFile]:
        """The plan's new numbers and places, for the files that are still as git left them."""
        with suppress(OldGit):
            by_git, origins = self._states.at(plan.by_git.tree).texts, plan.project.origins
            return {
                path: file
                for path, file in plan.files.items()
                if file.is_rearranged
                and not file.conflicts
                and all(tree.texts.get(one) == by_git.get(one) for one in (path, origins.get(path, path)))
            }
        return {}

    def _in_new_numbers(self, trees: Three[Tree], plan: Plan, since: str) -> Three[Tree]:
        at = self._states.at
        merges = self._repository.git("rev-list", "--merges", "--first-parent", f"{since}..HEAD").split()
        merged_in = set[str]().union(*(additions(at(f"{one}^").texts, at(one).texts) for one in merges))
        sides = plan.operation.commits.map(lambda commit: at(commit).texts)
        try:
            trees, notes = in_new_numbers(trees, plan.project, sides, merged_in, self._policy)
        except Ambiguous as doubt:
            raise _Refused(
                f'both sides took one number, and "{doubt}" in later work may mean either; '
                "put back the lines that `mow-merge resolve` lists, and renumber by hand"
            ) from None
        for path, decision in notes:
            self._note(path, decision)
        return trees

    def _warn_of_scopes(self, plan: Plan, path: str) -> None:
        own = subjects(self._repository, plan.operation.commits.of(plan.project.incoming.other), "HEAD")
        if warning := about_stale_scopes(own, plan.project.renumberings):
            self.notes[path].append(Decision(WHOLE_FILE, Rule.THREE_WAY, Action.WARNED, warning))

    def _note(self, path: str, decision: Decision) -> None:
        # What the reason quotes from a file stays as it is.
        reason = re.sub(
            r'"[^"]*"|\b(?:ours|theirs)\b', lambda one: _SIDES.get(one[0], one[0]), decision.reason
        )
        self.notes[path].append(decision._replace(reason=reason))


def _with(tree: Tree, files: Mapping[str, MergedFile]) -> Tree:
    modes = {**tree.modes, **{path: file.mode for path, file in files.items()}}
    return tree.changed({path: file.text for path, file in files.items()})._replace(modes=modes)
