"""Text in and out of files. Stray bytes and line ends come through unchanged."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

StrPath = str | os.PathLike[str]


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
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """A reader, or a kill, finds the old content or the new, never a part. Mode and symlink stay."""
    target = os.path.realpath(path)
    temporary = f"{target}.{os.getpid()}.tmp"
    try:
        with open(temporary, "wb") as file:
            yield file
        with suppress(FileNotFoundError):
            os.chmod(temporary, stat.S_IMODE(os.stat(target).st_mode))
        os.replace(temporary, target)
    finally:
        with suppress(FileNotFoundError):
            os.remove(temporary)
