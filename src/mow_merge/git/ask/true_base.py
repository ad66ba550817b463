"""A file's true base: a version that both sides have held since they parted, as after a squash merge."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from mow_merge.core.model.three import Side
from mow_merge.git.ask.operation import Operation
from mow_merge.git.ask.repository import Repository

_LOG_OPTIONS = (
    "--format=",
    "--raw",
    "--no-abbrev",
    "--no-renames",
    "--topo-order",
    "--full-history",
    "--stdin",
)


def later_bases(repository: Repository, operation: Operation, paths: Sequence[str]) -> dict[str, str | None]:
    """The blob of each file that has one, or None if both sides deleted it.

    Nothing before the merge base is looked at, since that would undo a revert.
    """
    tip = operation.tips[1]
    theirs = operation.commits.theirs
    if tip != theirs and not repository.is_ancestor(theirs, tip):
        # The rebase's list was edited, so the branch's history does not show what comes after this pick.
        return {}
    their_ids = _versions(repository, _commits_of(operation, Side.THEIRS), paths)
    our_ids = _versions(repository, _commits_of(operation, Side.OURS), list(their_ids)) if their_ids else {}
    found: dict[str, str | None] = {}
    for path, ours in our_ids.items():
        shared = [id_ for id_ in their_ids.get(path, ()) if id_ in ours]
        if shared and tip != theirs:
            # A later commit of the branch is upstream already, so this pick has nothing to add.
            found[path] = repository.ask("rev-parse", "--verify", "--quiet", f"{theirs}:{path}")
        elif shared:
            found[path] = shared[0] if shared[0].strip("0") else None
    return found


def held_texts(repository: Repository, operation: Operation, side: Side, path: str) -> list[str]:
    """The texts that a side has had at a path since the two parted, the latest first."""
    ids = [id_ for id_ in _versions(repository, _commits_of(operation, side), [path])[path] if id_.strip("0")]
    return list(repository.blobs(ids).values())


def _commits_of(operation: Operation, side: Side) -> list[str]:
    (upstream, tip), base = operation.tips, operation.commits.base
    return (
        [upstream, f"^{tip}"] if side is Side.OURS else [tip, f"^{upstream}", *([f"^{base}"] if base else [])]
    )


def _versions(repository: Repository, commits: list[str], paths: Sequence[str]) -> dict[str, list[str]]:
    """Each file's blobs in these commits, the latest first."""
    lines = [*commits, "--", *(f":(top,literal){path}" for path in paths if "\n" not in path)]
    log = repository.git(
        "-c", "log.showSignature=false", "log", "-z", "-m", *_LOG_OPTIONS, stdin="\n".join(lines) + "\n"
    )
    fields = iter(log.split("\0"))
    versions = defaultdict(list)
    for about in fields:
        if about.lstrip().startswith(":"):
            versions[next(fields)].append(about.split()[3])
    return versions
