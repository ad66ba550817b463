"""Copies of what mow-merge replaced and git does not hold. They live as long as the merge log."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp

from mow_merge.files import encoded
from mow_merge.git.ask.differences import differences
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import tracked
from mow_merge.git.store.merge_log import MAX_AGE


def back_up(repository: Repository, path: str, text: str) -> str:
    copy = place_for(repository, path)
    copy.write_bytes(encoded(text))
    return str(copy)


def place_for(repository: Repository, path: str) -> Path:
    backups = Path(repository.own_dir, "backups")
    backups.mkdir(parents=True, exist_ok=True)
    oldest = time.strftime("%Y%m%d", time.localtime(time.time() - MAX_AGE))
    for old in backups.iterdir():
        if old.name < oldest:
            shutil.rmtree(old, ignore_errors=True)
    return Path(mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=backups), Path(path).name)


def keep_ignored_files(repository: Repository, onto: str) -> Iterator[tuple[str, str]]:
    """Gives each path with its backup. The branch's own commits count too, since one may have tracked it."""
    listing = ("--format=", "--name-only", "--no-renames", "--no-show-signature", "--diff-filter=A")
    added = {path for path, (old, _) in differences(repository, "HEAD", onto).items() if old is None}
    added.update(repository.records("log", *listing, "HEAD", f"^{onto}", "--"))
    root = Path(repository.root)
    parents = {str(parent) for path in added for parent in PurePosixPath(path).parents}
    found = {path for path in added if os.path.lexists(root / path)}
    found |= {path for path in parents if (root / path).is_symlink() or (root / path).is_file()}
    # Git refuses to answer for a path behind a symlink.
    for path in repository.ignored(
        sorted(one for one in found if (root / one).parent.resolve() == (root / one).parent)
    ):
        if (root / path).is_symlink() or (root / path).is_file():
            yield path, str(shutil.copy2(root / path, place_for(repository, path), follow_symlinks=False))
        elif not tracked(repository, [path]) and not (root / path / ".git").exists():
            yield path, shutil.copytree(root / path, str(place_for(repository, path)), symlinks=True)
