"""Clear up after git could not write or remove a file of a checkout, as when the file is open on Windows.

Git then leaves the files that it did write, and only warns of one that it could not remove. Both would pass
for somebody's edits. So what git may write is noted first, and the note stays until all is in order.
"""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from mow_merge.errors import MowMergeError, explained
from mow_merge.files import read_if_present, write_atomically
from mow_merge.git.ask.committed import before_and_after
from mow_merge.git.ask.operation import rebase_folder
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import GitError, as_lines, as_records
from mow_merge.git.ask.spelling import Spelling
from mow_merge.git.ask.worktree import changed_paths
from mow_merge.system import retry_while_in_use

VERSION = 1

Blobs = Mapping[str, Sequence[str]]  # These are the versions of each file that git may write.


class CheckoutIncomplete(MowMergeError):
    """A file of a checkout could not be put in order."""


@contextmanager
def checking_out(
    repository: Repository, commits: Iterable[str], spared: Container[str] = ()
) -> Iterator[None]:
    """For a git command that writes the files of these commits."""
    clear_up(repository)
    start, status, indexed = repository.head(), changed_paths(repository), set(repository.records("ls-files"))

    def is_somebodys(path: str) -> bool:
        if path in indexed:
            return status.get(path, "  ")[1] != " "
        return os.path.lexists(os.path.join(repository.root, path))

    blobs = _blobs(repository, start, commits)
    _note(
        repository, start, {path: blobs[path] for path in blobs if not (path in spared or is_somebodys(path))}
    )
    try:
        yield
    except MowMergeError:
        clear_up(repository)
        raise
    clear_up(repository)


def is_unfinished(repository: Repository) -> bool:
    return _file(repository).exists()


def clear_up(repository: Repository) -> None:
    """Make the noted files match the index. One that holds a text of somebody's own is left alone."""
    file = _file(repository)
    if (text := read_if_present(file)) is None:
        return
    try:
        record = json.loads(text)
        start, blobs = record["start"], dict(record["blobs"])
        if record["version"] != VERSION:
            raise ValueError("unknown version")
    except (ValueError, LookupError, TypeError):
        raise MowMergeError(f"{file} is damaged, or from a later version; delete it to go on") from None
    has_broken_off = _has_broken_off(repository, start)
    strays = _strays(repository, blobs, has_broken_off)
    overwritten = _overwritten(repository, blobs) if has_broken_off else []
    if strays or overwritten:
        _note(repository, start, {path: blobs[path] for path in strays + overwritten})
        _put_in_order(repository, strays, overwritten)
    file.unlink(missing_ok=True)


def _blobs(repository: Repository, start: str, commits: Iterable[str]) -> Blobs:
    pairs = as_lines(f"{commit} {start}" for commit in commits)
    fields = repository.records("diff-tree", "-r", "--no-renames", "--no-commit-id", "--stdin", stdin=pairs)
    blobs: dict[str, set[str]] = defaultdict(set)
    for about, path in zip(fields[::2], fields[1::2], strict=True):
        blobs[path].update(entry.id for entry in before_and_after(about) if entry)
    return {path: sorted(ids) for path, ids in blobs.items()}


def _has_broken_off(repository: Repository, start: str) -> bool:
    """Whether git failed midway: HEAD has not moved, or a rebase is open with no file in conflict."""
    if repository.commit_of("HEAD") == start:
        return True
    return bool(rebase_folder(repository)) and not repository.records("ls-files", "--unmerged")


def _strays(repository: Repository, blobs: Blobs, has_broken_off: bool) -> list[str]:
    """Find the files that git wrote and the index lacks. Ignored ones count only if git failed midway."""
    indexed = set(repository.records("ls-files"))
    spelling = Spelling(repository.root, indexed)
    unknown = (path for path in blobs if spelling.of(path) not in indexed)
    found = [path for path in unknown if _id_on_disk(repository, path) in blobs[path]]
    return sorted({*found} - {*(repository.ignored(found) if found and not has_broken_off else ())})


def _overwritten(repository: Repository, blobs: Blobs) -> list[str]:
    """A checkout that breaks off never writes the index, so a staged change is somebody else's."""
    return [
        path
        for path, status in changed_paths(repository).items()
        if path in blobs
        and (status == " D" or (status in (" M", " T") and _id_on_disk(repository, path) in blobs[path]))
    ]


def _id_on_disk(repository: Repository, path: str) -> str | None:
    file = Path(repository.root, path)
    if not os.path.lexists(file) or file.parent.resolve() != file.parent:
        return None
    if file.is_symlink():
        return repository.git("hash-object", "--stdin", stdin=os.readlink(file)).strip()
    return repository.git("hash-object", "--", path).strip() if file.is_file() else None


def _put_in_order(repository: Repository, strays: Sequence[str], overwritten: Sequence[str]) -> None:
    try:
        for file in (Path(repository.root, path) for path in strays):
            retry_while_in_use(file.unlink)
            with suppress(OSError):  # The folder may hold other files.
                os.removedirs(file.parent)
        listed = as_records(overwritten)
        repository.git("checkout-index", "--force", "--index", "-z", "--stdin", stdin=listed)
    except (OSError, GitError) as error:
        raise CheckoutIncomplete(
            f"git could not finish a checkout in {repository.root} ({explained(error)}). Do not commit what "
            "it left; free that file, and the next `mow-merge land` or `mow-merge resolve` clears up"
        ) from None


def _note(repository: Repository, start: str, blobs: Blobs) -> None:
    write_atomically(_file(repository), json.dumps({"version": VERSION, "start": start, "blobs": blobs}))


def _file(repository: Repository) -> Path:
    return Path(repository.worktree_dir, "mow-merge-checkout.json")
