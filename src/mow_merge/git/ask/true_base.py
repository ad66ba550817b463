"""A file's true base: a version that both sides have held since they parted, as after a squash merge."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache

from mow_merge.git.ask.committed import ReadOnDemand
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
    upstream, tip = operation.tips
    base, _, theirs = operation.commits
    if tip != theirs and not repository.is_ancestor(theirs, tip):
        # The rebase's list was edited, so the branch's history does not show what comes after this pick.
        return {}
    their_ids = _versions(repository, [tip, f"^{upstream}", *([f"^{base}"] if base else [])], paths)
    our_ids = _versions(repository, [upstream, f"^{tip}"], list(their_ids)) if their_ids else {}
    found: dict[str, str | None] = {}
    common = [path for path, ours in our_ids.items() if set(ours).intersection(their_ids.get(path, ()))]
    earlier = _versions(repository, [base, f"^{upstream}"], common) if common and base else {}
    for path in common:
        shared = _shared(their_ids[path], Counter(our_ids[path]) - Counter(earlier.get(path, ())))
        if shared and tip != theirs:
            # A later commit of the branch is upstream already, so this pick has nothing to add.
            found[path] = repository.ask("rev-parse", "--verify", "--quiet", f"{theirs}:{path}")
        elif shared:
            found[path] = shared[0] if shared[0].strip("0") else None
    return found


def _shared(theirs: list[str], unused: Counter[str]) -> list[str]:
    """Each version counts as often as ours held it, so a return to an earlier one is new work."""
    shared = []
    for id_ in reversed(theirs):
        shared += [id_] * (unused[id_] > 0)
        unused[id_] -= 1
    return shared[::-1]


def held_texts(
    repository: Repository, tips: Collection[str], other: str, is_wanted: Callable[[str], bool]
) -> Mapping[str, Sequence[str]]:
    """The texts that each file has had in the commits of one history that another lacks, the latest first."""
    found = _versions(repository, [*tips, f"^{other}"], ()) if tips else {}
    held = {path: [id_ for id_ in ids if id_.strip("0")] for path, ids in found.items() if is_wanted(path)}

    @cache
    def read(path: str) -> list[str]:
        texts = repository.blobs(held[path])
        return [texts[id_] for id_ in held[path]]

    return ReadOnDemand(held, read)


def _versions(repository: Repository, commits: list[str], paths: Sequence[str]) -> dict[str, list[str]]:
    """Each file's blobs in these commits, the latest first."""
    lines = [*commits, "--", *(f":(top,literal){path}" for path in paths if "\n" not in path)]
    log = repository.git(
        "-c", "log.showSignature=false", "log", "-z", "-m", *_LOG_OPTIONS, stdin="\n".join(lines) + "\n"
    )
    fields = iter(log.split("\0"))
    versions: dict[str, list[str]] = defaultdict(list)
    for about in fields:
        if about.lstrip().startswith(":"):
            path, (_, mode, _, id_, _) = next(fields), about.split()
            versions[path] += [id_] * (mode != "160000")
    return versions
