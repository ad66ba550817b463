"""Let processes take turns. The kernel frees the lock when its holder dies, so none is ever stale."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mow_merge.files import StrPath


@contextmanager
def held(path: StrPath, on_wait: Callable[[], object] | None = None) -> Iterator[int]:
    """Hold the lock on a folder, or on a file that is made if need be. Child processes do not inherit it.

    `on_wait` is called once, before waiting, if another holder has the lock. The file is never removed,
    since a waiter would then lock a file that the next process cannot find.
    """
    descriptor = os.open(path, os.O_RDONLY if os.path.isdir(path) else os.O_RDWR | os.O_CREAT, 0o666)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if on_wait:
                on_wait()
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        os.close(descriptor)
