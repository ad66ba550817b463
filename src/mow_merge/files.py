"""Text in and out of files. Stray bytes and line ends come through unchanged."""

from __future__ import annotations

import errno
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from mow_merge.system import IS_WINDOWS, is_own, retry_while_in_use

StrPath = str | os.PathLike[str]

_DRAFT_PREFIX, _DRAFT_SUFFIX = ".mow-merge-", ".tmp"
_ABANDONED_AFTER = 3600


def decoded(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def read_text(path: StrPath) -> str:
    with open(path, "rb") as file:
        return decoded(file.read())


def read_if_present(path: StrPath) -> str | None:
    try:
        return read_text(path)
    except FileNotFoundError:
        return None


def write_atomically(path: StrPath, text: str) -> None:
    with replacing(path) as file:
        file.write(encoded(text))


@contextmanager
def replacing(path: StrPath, *, waits: bool = True) -> Iterator[BinaryIO]:
    """A reader, or a kill, finds the old content or the new, never a part. Mode and symlink stay.

    The draft is written in the git directory, so that a kill leaves nothing for `git add --all` to find.
    Unless it `waits`, it fails at once on a file that Windows cannot replace because it is open.
    """
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    with _draft_in(_usable_git_dir(folder) or folder) as draft:
        with open(draft, "xb") as file:
            yield file
        if waits:
            retry_while_in_use(lambda: _put_in_place(draft, target))
        else:
            _put_in_place(draft, target)


def probe(folder: StrPath) -> None:
    """Raises OSError unless a file can be written there. On Windows, `os.access` allows any folder."""
    with _draft_in(os.fspath(folder)) as draft, open(draft, "xb") as file:
        file.write(b"\n")


def _put_in_place(draft: str, target: str) -> None:
    try:
        _rename(draft, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise OSError(error.errno, error.strerror, target, getattr(error, "winerror", None)) from None
        import shutil

        # A file cannot be renamed from one mount to another, so a second draft goes beside the target.
        with _draft_in(os.path.dirname(target)) as nearby:
            _rename(shutil.copyfile(draft, nearby), target)


def _rename(draft: str, target: str) -> None:
    if not IS_WINDOWS:
        with suppress(FileNotFoundError):
            os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
    os.replace(draft, target)


@contextmanager
def _draft_in(folder: str) -> Iterator[str]:
    _remove_abandoned_drafts(folder)
    draft = os.path.join(folder, f"{_DRAFT_PREFIX}{os.urandom(6).hex()}{_DRAFT_SUFFIX}")
    try:
        yield draft
    finally:
        with suppress(OSError):  # It has been renamed, or else a later run removes it.
            os.remove(draft)


def _remove_abandoned_drafts(folder: str) -> None:
    with suppress(OSError):  # a parallel writer may be removing them too
        for name in os.listdir(folder):
            if name.startswith(_DRAFT_PREFIX) and name.endswith(_DRAFT_SUFFIX):
                draft = os.path.join(folder, name)
                if time.time() - os.path.getmtime(draft) > _ABANDONED_AFTER:
                    os.remove(draft)


def _usable_git_dir(folder: str) -> str | None:
    """Find the git directory of the worktree around a folder. Asking git would slow the driver down."""
    while not os.path.lexists(git_dir := os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder) or os.path.basename(folder) == ".git":
            return None
        folder = os.path.dirname(folder)
    with suppress(OSError, ValueError):
        # Whoever owns the directory could swap the draft, as with a stranger's /tmp/.git.
        if not is_own(os.lstat(git_dir)):
            return None
        if os.path.isfile(git_dir):
            git_dir = os.path.join(folder, read_text(git_dir).removeprefix("gitdir: ").rstrip("\r\n"))
        if os.path.isdir(git_dir) and os.access(git_dir, os.W_OK | os.X_OK):
            return git_dir
    return None
