"""Git's own merge by lines, for what cannot be merged by structure."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import BinaryIO

from mow_merge.core.merge import MAX_SIZE
from mow_merge.core.model.three import Three
from mow_merge.files import decoded, encoded, read_text, replacing, write_atomically
from mow_merge.git.ask.run import run_git

_MOST_CONFLICTS = 127  # Any other exit status is a failure, as on binary content.


def merges_by_line(texts: Three[str]) -> bool:
    with _as_files(texts) as files:
        return _merge_file(files, 7)[0] == 0


def leave_conflict(files: Three[str], marker_size: int) -> None:
    """Replace ours with the line merge of three files, always with markers."""
    fits = all(os.path.getsize(file) <= MAX_SIZE for file in files)
    text = _marked_line_merge(files, marker_size) if fits else None
    with replacing(files.ours) as result:
        if text is not None:
            result.write(encoded(text))
            return
        # The file is binary or huge, so both sides are streamed whole between markers.
        for marker, side in ((b"<" * marker_size + b" ours", files.ours), (b"=" * marker_size, files.theirs)):
            result.write(marker + b"\n")
            _copy_lines(side, result)
        result.write(b">" * marker_size + b" theirs\n")


def _marked_line_merge(files: Three[str], marker_size: int) -> str | None:
    """A conflicted file without markers looks finished, and gets staged unread.

    So where the lines merge cleanly, markers go around what that merge would change in ours.
    """
    conflicts, text = _merge_file(files, marker_size)
    if conflicts == 0:
        ours = read_text(files.ours)
        with _as_files(Three("", ours, read_text(files.theirs) if text == ours else text)) as versions:
            conflicts, text = _merge_file(versions, marker_size, "-c", "merge.conflictStyle=merge")
    return text if 0 < conflicts <= _MOST_CONFLICTS else None


def _copy_lines(path: str, target: BinaryIO) -> None:
    last = b"\n"
    with open(path, "rb") as source:
        while chunk := source.read(2**20):
            target.write(chunk)
            last = chunk[-1:]
    target.write(b"" if last == b"\n" else b"\n")


@contextmanager
def _as_files(texts: Three[str]) -> Iterator[Three[str]]:
    with TemporaryDirectory(prefix="mow-merge-") as folder:
        files = Three(*(os.path.join(folder, name) for name in texts._fields))
        for file, text in zip(files, texts, strict=True):
            write_atomically(file, text)
        yield files


def _merge_file(files: Three[str], marker_size: int, *options: str) -> tuple[int, str]:
    base, ours, theirs = files.map(os.path.abspath)
    labels = ("-L", "ours", "-L", "base", "-L", "theirs")
    done = run_git(*options, "merge-file", "-p", f"--marker-size={marker_size}", *labels, ours, base, theirs)
    return done.returncode, decoded(done.stdout)
