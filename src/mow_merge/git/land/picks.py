"""The commits that a landing replays."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from itertools import chain

from mow_merge.config import Policy
from mow_merge.core.model.three import Three
from mow_merge.core.policy.project_policy import is_state
from mow_merge.core.project.merge import MergedProject
from mow_merge.git.ask.differences import differences
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import as_lines
from mow_merge.git.merge.copies import is_emptied, renumbered_commits
from mow_merge.git.store.successors import landings, note_copy

# These give each commit's patch as `git diff-tree` would, whatever the user's settings are.
_PATCHES = (
    *("--no-walk=unsorted", "--format=commit %H", "--no-show-signature", "--no-follow", "--no-color"),
    *("--patch", "--unified=3", "--no-renames", "--no-ext-diff", "--no-textconv", "--submodule=short"),
    "--ignore-submodules=none",
)


def picks(
    repository: Repository,
    policy: Policy,
    commits: Three[str],
    project: MergedProject,
    replaced: Collection[str],
) -> list[str]:
    """The id and the subject of each, renumbered if need be. What the target has already is left out.

    It has the `replaced` commits in another form, so that their patches would not tell.
    """
    base, onto, tip = commits
    copies = renumbered_commits(repository, policy, base, tip, project.renumberings, project.landed, replaced)
    for one in landings(repository, tip, onto).keys() & copies.keys() if copies else ():
        note_copy(repository, copies[one], one)
    # The target may have a commit's patch under the old numbers or under the new ones.
    skipped = {copies.get(one, one) for one in (*replaced, *_already_in_target(repository, onto, tip))}
    start, tip = copies.pop(base, base), copies.get(tip, tip)
    skipped |= _already_in_target(repository, onto, tip) if copies else set()
    if project.landed:
        skipped |= {copy for old, copy in copies.items() if is_emptied(repository, old, copy)}
        # The state that has landed is gone from the copies, so they equal the target's only in the rest.
        changes = {copy: differences(repository, f"{copy}^", copy) for copy in copies.values()}
        rest = {copy for copy, paths in changes.items() if not any(map(partial(is_state, policy), paths))}
        if paths := sorted({path for copy in rest for path in changes[copy]}):
            skipped |= rest & _already_in_target(repository, onto, tip, paths)
    options = ("--reverse", "--topo-order", "--no-merges", "--oneline", "--no-abbrev", "--encoding=UTF-8")
    lines = repository.git("rev-list", *options, tip, f"^{onto}", f"^{start}").split("\n")[:-1]
    return [line for line in lines if line.partition(" ")[0] not in skipped]


def _already_in_target(repository: Repository, onto: str, tip: str, paths: Sequence[str] = ()) -> set[str]:
    """The commits whose patch the target has, each patch as often as the target has it.

    Git would leave out a change that was reverted and made again both times, and so land only the revert.
    """
    # Git reads these by line. Without them it compares whole patches, which only finds fewer copies.
    within = ["--", *(f":(literal){path}" for path in paths)] * (not any("\n" in path for path in paths))
    # Commits that an earlier landing replaced or made are paired already, so their patches are ignored.
    paired = [f"^{commit}" for commit in sorted({*chain(*landings(repository, tip, onto).items())})]
    unpaired = set(repository.git("rev-list", "--stdin", f"{onto}...{tip}", stdin=as_lines(paired)).split())

    def patches(side: str) -> list[list[str]]:
        options = ("--reverse", "--topo-order", "--no-merges", "--full-history", "--cherry-mark", side)
        marked = repository.git("rev-list", *options, "--stdin", f"{onto}...{tip}", stdin=as_lines(within))
        equal = [one[1:] for one in marked.split() if one.startswith("=") and one[1:] in unpaired]
        diffs = repository.git("log", *_PATCHES, "--stdin", stdin=as_lines(equal + within)) if equal else ""
        return (
            [line.split() for line in repository.git("patch-id", stdin=diffs).splitlines()] if diffs else []
        )

    own, found = patches("--right-only"), set()
    unused = Counter(patch for patch, _ in (patches("--left-only") if own else ()))
    for patch, commit in own:
        found |= {commit} if unused[patch] > 0 else set()
        unused[patch] -= 1
    return found
