"""Let processes take turns. The system frees a lock when its holder dies, so none is ever stale."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from mow_merge.files import StrPath, probe
from mow_merge.system import IS_WINDOWS

_POLL_SECONDS = 0.02


@contextmanager
def held(path: StrPath, on_wait: Callable[[], object] | None = None) -> Iterator[None]:
    """Hold the lock on a file that is made if need be. Child processes do not inherit it.

    `on_wait` is called once, before waiting, if another holder has the lock.
    """
    from filelock import FileLock, Timeout  # It is slow to import, and most runs of a hook take no lock.

    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        if on_wait:
            on_wait()
        lock.acquire(poll_interval=_POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()


@contextmanager
def folder_held(folder: StrPath, on_wait: Callable[[], object]) -> Iterator[None]:
    """Like `held`, but it leaves no file. Nobody needs a turn in a folder that cannot be written."""
    if not _is_writable(folder):
        yield
        return
    file = os.path.join(folder, ".mow-merge-install.lock")
    with held(file, on_wait):
        try:
            yield
        finally:
            # A waiter notices that its file is gone, and makes a new one. On Windows, filelock removes it.
            if not IS_WINDOWS:
                with suppress(FileNotFoundError):
                    os.remove(file)


def _is_writable(folder: StrPath) -> bool:
    with suppress(OSError):
        probe(folder)
        return True
    return False
