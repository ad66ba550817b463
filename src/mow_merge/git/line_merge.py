"""Git's own merge by lines, for what cannot be merged by structure."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from mow_merge.core.markers import Style, marked_hunk
from mow_merge.core.tree import Three
from mow_merge.files import decoded, read_text, write_atomically
from mow_merge.git.run import run_git

_MOST_CONFLICTS = 127  # any other status is a failure, as on binary content


def merges_by_line(texts: Three[str]) -> bool:
    with as_files(texts) as files:
        return _merge_file(files, 7)[0] == 0


def marked_line_merge(files: Three[str], marker_size: int) -> str:
    """The line merge of three files, always with markers.

    A conflicted file without any looks finished, and gets staged unread. So where the lines merge
    cleanly, the markers go around what that merge would change in ours.
    """
    conflicts, text = _merge_file(files, marker_size)
    if conflicts == 0:
        ours = read_text(files.ours)
        with as_files(Three("", ours, read_text(files.theirs) if text == ours else text)) as versions:
            conflicts, text = _merge_file(versions, marker_size, "-c", "merge.conflictStyle=merge")
    if 0 < conflicts <= _MOST_CONFLICTS:
        return text
    return marked_hunk(Three("", read_text(files.ours), read_text(files.theirs)), Style(marker_size))


@contextmanager
def as_files(texts: Three[str]) -> Iterator[Three[str]]:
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
