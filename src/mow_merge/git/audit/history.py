"""Walk a repository's merge commits, reading only the state files that differ."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from mow_merge.core.model.three import Three
from mow_merge.git.ask.committed import is_regular
from mow_merge.git.ask.differences import differences
from mow_merge.git.ask.line_merge import merges_by_line
from mow_merge.git.ask.repository import Repository


class Commit(NamedTuple):
    id: str
    parents: list[str]
    date: str
    subject: str
    tip: str  # This is the first of the audited branches that holds it.


class FileMerge(NamedTuple):
    path: str
    versions: Three[str]
    committed: str
    had_conflict: bool


def tips(repository: Repository, *, all_branches: bool) -> list[str]:
    """HEAD and then, if asked for, the local and the remote branches, each kind with the newest first."""
    found = list(filter(None, [repository.commit_of("HEAD")]))
    for place in ("refs/heads", "refs/remotes") if all_branches else ():
        found += repository.git(
            "for-each-ref", "--sort=-committerdate", "--format=%(objectname)", place
        ).split()
    return list(dict.fromkeys(found))


def commits(repository: Repository, tips: Sequence[str]) -> Iterator[Commit]:
    """Each commit once, the newest first."""
    for number, tip in enumerate(tips):
        wanted = "".join(f"{one}\n" for one in (tip, *(f"^{earlier}" for earlier in tips[:number])))
        listing = repository.git(
            "rev-list", "--stdin", "--encoding=UTF-8", "--format=%H %ct %P%x00%s", stdin=wanted
        )
        for line in listing.split("\n")[1::2]:
            about, _, subject = line.partition("\0")
            id_, time, *parents = about.split()
            yield Commit(
                id_, parents, datetime.fromtimestamp(int(time), UTC).date().isoformat(), subject, tip
            )


def touching_state(
    repository: Repository, merges: Sequence[Commit], covers: Callable[[str], bool]
) -> set[str]:
    """The merges whose state differs from a parent's. One process finds them all."""
    ids, found, merge = {one.id for one in merges}, set(), ""
    options = ("--stdin", "-m", "-r", "--name-only", "--no-renames")
    for field in repository.records("diff-tree", *options, stdin="".join(f"{id_}\n" for id_ in ids)):
        if field in ids:
            merge = field
        elif merge not in found and covers(field):
            found.add(merge)
    return found


def file_merges(repository: Repository, merge: Commit, covers: Callable[[str], bool]) -> Iterator[FileMerge]:
    """The state files that needed merging, or that came out unlike the one side that changed them."""
    base = repository.ask("merge-base", *merge.parents) if len(merge.parents) == 2 else None
    if base is None:
        return
    changes = [differences(repository, base, commit) for commit in (*merge.parents, merge.id)]
    for path in filter(covers, sorted(set().union(*changes))):
        old = next(one[path][0] for one in changes if path in one)
        entries = [old, *(one[path][1] if path in one else old for one in changes)]
        ids = [entry.id if entry and is_regular(entry.mode) else "" for entry in entries]
        side = Three(*ids[:3]).prevailing()
        if all(ids[1:]) and not (side and Three(*ids[:3]).of(side) == ids[3]):
            texts = repository.blobs(filter(None, ids))
            versions = Three(*(texts.get(id_, "") for id_ in ids[:3]))
            yield FileMerge(path, versions, texts[ids[3]], not side and not merges_by_line(versions))
