"""What `install` found, so that `uninstall` can put back exactly that."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from mow_merge.errors import MowMergeError
from mow_merge.files import read_if_present, write_atomically
from mow_merge.git.repository import Repository

VERSION = 1


@dataclass
class Receipt:
    """Paths are absolute. A file's entry is its text before and after; None if it did not exist."""

    config: dict[str, str] | None = None
    files: dict[str, tuple[str | None, str]] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, repository: Repository) -> Receipt:
        text = read_if_present(receipt_file(repository))
        if text is None:
            return cls()
        try:
            stored = json.loads(text)
            if stored.pop("version") != VERSION:
                raise ValueError("unknown version")
            return cls(**stored)
        except (ValueError, LookupError, TypeError, AttributeError):
            problem = "is damaged, or from a later version of mow-merge; delete it to go on"
            raise MowMergeError(f"{receipt_file(repository)} {problem}") from None

    def save(self, repository: Repository) -> None:
        receipt_file(repository).parent.mkdir(exist_ok=True)
        write_atomically(receipt_file(repository), json.dumps({"version": VERSION, **asdict(self)}, indent=1))


def receipt_file(repository: Repository) -> Path:
    return Path(repository.own_dir, "install.json")
