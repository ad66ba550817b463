"""The gitattributes lines that send state files to the driver, and the one ignore line."""

from __future__ import annotations

import re
from pathlib import Path

from mow_merge.config import Policy
from mow_merge.errors import MowMergeError
from mow_merge.git.ask.repository import Repository
from mow_merge.setup.edit import BEGIN, END, Edit, ended, without_block

# Git hands a driver these files in the worktree, even in a simulated merge, where another command's
# `git add --all` or `git stash --include-untracked` would trip over them.
_DRIVER_INPUTS = "/.merge_file_*"
_ADVICE = (
    "# In a fresh clone, run `mow-merge install`, or git merges these files by line.",
    "# If a merge has already stopped on them, run `mow-merge resolve`.",
)


def pattern_files(repository: Repository) -> tuple[Path, Path, Path]:
    """info/attributes outranks .gitattributes, and also covers branches older than the install."""
    info = Path(repository.common_dir, "info")
    return Path(repository.root, ".gitattributes"), info / "attributes", info / "exclude"


def pattern_edits(repository: Repository, policy: Policy) -> list[Edit]:
    shared, local, exclude = pattern_files(repository)
    if shared.is_symlink():
        raise MowMergeError(f"{shared} is a symlink, which git does not follow; make it a file")
    lines = [f"{_quoted(pattern)} merge=mow" for pattern in policy.patterns]
    return [
        _block_edit(shared, [*_ADVICE, *lines]),
        _block_edit(local, lines),
        _block_edit(exclude, [_DRIVER_INPUTS]),
    ]


def _block_edit(path: Path, lines: list[str]) -> Edit:
    def apply(text: str) -> str:
        # The last match counts, so the block goes below any `merge=union` that jit wrote.
        newline = "\r\n" if "\r\n" in text else "\n"
        return ended(without_block(text)) + "".join(line + newline for line in (BEGIN, *lines, END))

    return Edit(path, apply)


def _quoted(pattern: str) -> str:
    if not re.search(r'^#|[\x00-\x20"]', pattern):
        return pattern
    escaped = re.sub(r'[\x00-\x1f"\\]', lambda found: f"\\{ord(found[0]):03o}", pattern)
    return f'"{escaped}"'
