"""A file's true base: a version that both sides have held since they parted, as after a squash merge."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from mow_merge.core.model.setting import Past
from mow_merge.core.project.tree import SUBMODULE, OnDemand
from mow_merge.git.ask.committed import blob_ids
from mow_merge.git.ask.operation import Operation
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import as_lines
from mow_merge.git.store.successors import landings

if TYPE_CHECKING:
    from mow_merge.core.project.draft import Held

# A tracker's one file may have megabytes, and a version in each of a thousand commits.
_MOST_VERSIONS = 30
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
    """Map each file to a later base than git's: a blob that both sides have held, or None if deleted.

    Nothing before the merge base is looked at, since that would undo a revert.
    """
    if _has_nothing_in_between(repository, operation):
        return {}
    upstream, tip = operation.tips
    base, _, theirs = operation.commits
    if tip != theirs and not repository.is_ancestor(theirs, tip):
        # The rebase's list was edited, so the branch's history does not show what comes after this pick.
        return {}
    since = [f"^{upstream}", *([f"^{base}"] if base else [])]
    their_ids = _versions(repository, [tip, *since], paths)
    our_ids = _versions(repository, [upstream, f"^{tip}"], list(their_ids)) if their_ids else {}
    common = [path for path, ours in our_ids.items() if set(ours).intersection(their_ids.get(path, ()))]
    if not common:
        return {}

    def shared_in(commits: list[str], ours: Mapping[str, list[str]], *beyond: str) -> dict[str, list[str]]:
        own = _versions(repository, [*commits, *since, *beyond], common)
        earlier = _versions(repository, [base, f"^{upstream}", *beyond], common) if base else {}
        return {path: _shared(own[path], Counter(ours[path]) - Counter(earlier[path])) for path in common}

    if landed := landings(repository, tip, upstream):
        # For the commits that have not landed, only the target's versions since that landing count.
        afterwards = _since_landings(repository, upstream, tip, set(landed.values()), common)
        own = shared_in([tip], afterwards, *(f"^{commit}" for commit in landed))
        # The last of those commits has landed too, even if the target never held its very version.
        last = _versions(repository, [*landed, *since], common)
        shared = {
            path: own[path] or (ids and last[path]) for path, ids in shared_in([*landed], our_ids).items()
        }
    else:
        shared = shared_in([tip], our_ids)
    found: dict[str, str | None] = {}
    for path, ids in shared.items():
        if ids and tip != theirs:
            # A later commit of the branch is upstream already, so this pick has nothing to add.
            found[path] = repository.blob_at(theirs, path)
        elif ids:
            found[path] = ids[0] if ids[0].strip("0") else None
    return found


def _has_nothing_in_between(repository: Repository, operation: Operation) -> bool:
    """With a single commit on each side, history has no version but the three that are being merged."""
    base, *sides = repository.pinned(*operation.commits)
    return repository.pinned(*operation.tips) == sides and all(
        repository.parents(one) == [base] for one in sides
    )


def _since_landings(
    repository: Repository, upstream: str, tip: str, ends: set[str], paths: list[str]
) -> dict[str, list[str]]:
    """Each file's blobs in the target, from the end of the last of these landings on."""
    versions = _versions(repository, [upstream, f"^{tip}", *(f"^{end}" for end in ends)], paths)
    for end in repository.newest(sorted(ends)):
        if not repository.is_ancestor(end, tip):
            for path, id_ in blob_ids(repository, end, set(paths).__contains__).items():
                versions[path].append(id_)
    return versions


def _shared(theirs: list[str], unused: Counter[str]) -> list[str]:
    """List the blobs that both sides held. If ours held A once, theirs going back to A is new work."""
    shared = []
    for id_ in reversed(theirs):
        shared += [id_] * (unused[id_] > 0)
        unused[id_] -= 1
    return shared[::-1]


def held_texts(
    repository: Repository, tips: Collection[str], other: str, is_wanted: Callable[[str], bool]
) -> Held:
    """The texts that each file has had in the commits of one history that another lacks, the latest first."""
    found = _versions(repository, [*tips, f"^{other}"], ()) if tips else {}
    return _texts(repository, {path: ids for path, ids in found.items() if is_wanted(path)})


def past_of(repository: Repository, operation: Operation, path: str) -> Past:
    """Read a file's versions since the fork. Only first parents count: a merged branch may be older."""
    if _has_nothing_in_between(repository, operation):
        return Past()
    (upstream, tip), theirs = operation.tips, operation.commits.theirs
    fork = next(iter(repository.merge_bases(upstream, tip)), None)

    def versions(end: str, *starts: str) -> list[str]:
        commits = [end, *(f"^{one}" for one in (fork, *starts))]
        found = _versions(repository, commits, [path], "--first-parent", "--ancestry-path") if fork else {}
        return [id_ for id_ in found.get(path, ()) if id_.strip("0")]

    own, others = versions(upstream), versions(theirs)
    ahead = versions(tip, theirs)[::-1] if tip != theirs else []
    if not own or not (own[1:] or others[1:] or ahead):
        return Past()
    start = repository.blob_at(str(fork), path)
    ids = [ids[:_MOST_VERSIONS] for ids in (own, others, ahead)]
    texts = repository.blobs(filter(None, chain([start], *ids)))
    return Past(texts[start] if start else "", *([texts[id_] for id_ in some] for some in ids))


def texts_since_landings(repository: Repository, upstream: str, tip: str, paths: list[str]) -> Held:
    """The target's texts of these files, since the commits below a stacked branch finished landing."""
    ends = set(landings(repository, tip, upstream).values())
    return _texts(repository, _since_landings(repository, upstream, tip, ends, paths) if ends else {})


def _texts(repository: Repository, versions: Mapping[str, list[str]]) -> Held:
    def read(path: str) -> list[str | None]:
        texts = repository.blobs(id_ for id_ in versions[path] if id_.strip("0"))
        return list(map(texts.get, versions[path]))

    return OnDemand(versions, read)


def _versions(
    repository: Repository, commits: list[str], paths: Sequence[str], *options: str
) -> dict[str, list[str]]:
    """Each file's blobs in these commits, the latest first."""
    lines = [
        *repository.pinned(*commits),
        "--",
        *(f":(top,literal){path}" for path in paths if "\n" not in path),
    ]
    log = repository.about_commits(
        "-c", "log.showSignature=false", "log", "-z", "-m", *_LOG_OPTIONS, *options, stdin=as_lines(lines)
    )
    fields = iter(log.split("\0"))
    versions: dict[str, list[str]] = defaultdict(list)
    for about in fields:
        if about.lstrip().startswith(":"):
            path, (_, mode, _, id_, _) = next(fields), about.split()
            versions[path] += [id_] * (mode != SUBMODULE)
    return versions
