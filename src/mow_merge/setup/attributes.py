"""The gitattributes lines that send state files to the driver."""

from __future__ import annotations

import re
from pathlib import Path

from mow_merge.core.config import Policy
from mow_merge.git.repository import Repository
from mow_merge.setup.edit import BEGIN, END, Edit, ended, without_block


def attribute_files(repository: Repository) -> list[Path]:
    """The second outranks the first, and also covers branches that are older than the install."""
    return [Path(repository.root, ".gitattributes"), Path(repository.common_dir, "info", "attributes")]


def attribute_edits(repository: Repository, policy: Policy) -> list[Edit]:
    block = "".join(
        f"{line}\n" for line in (BEGIN, *(f"{_quoted(p)} merge=mow" for p in policy.patterns), END)
    )

    def apply(text: str) -> str:
        # The last match counts, so the block goes below any `merge=union` that jit wrote.
        return ended(without_block(text)) + (block.replace("\n", "\r\n") if "\r\n" in text else block)

    return [Edit(path, apply) for path in attribute_files(repository)]


def _quoted(pattern: str) -> str:
    if not re.search(r'^#|[\x00-\x20"]', pattern):
        return pattern
    escaped = re.sub(r'[\x00-\x1f"\\]', lambda found: f"\\{ord(found[0]):03o}", pattern)
    return f'"{escaped}"'
