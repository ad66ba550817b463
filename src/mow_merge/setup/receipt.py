"""What `install` found, so that `uninstall` can put back exactly that."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from mow_merge.errors import MowMergeError
from mow_merge.files import read_if_present, write_atomically
from mow_merge.git.ask.repository import Repository
from mow_merge.system import relative_path

VERSION = 1


@dataclass
class Receipt:
    """A file's entry is its text before and after; None if it did not exist."""

    config: dict[str, str] | None = None
    files: dict[Path, tuple[str | None, str]] = field(default_factory=dict)
    folders: list[Path] = field(default_factory=list)

    @classmethod
    def load(cls, repository: Repository) -> Receipt:
        text = read_if_present(receipt_file(repository))
        if text is None:
            return cls()

        def absolute(name: str) -> Path:
            return Path(os.path.normpath(os.path.join(repository.common_dir, name)))

        try:
            stored = json.loads(text)
            if stored["version"] != VERSION:
                raise ValueError("unknown version")
            files = {absolute(name): (before, after) for name, (before, after) in stored["files"].items()}
            return cls(stored["config"], files, list(map(absolute, stored["folders"])))
        except (ValueError, LookupError, TypeError, AttributeError):
            problem = "is damaged, or from a later version of mow-merge; delete it to go on"
            raise MowMergeError(f"{receipt_file(repository)} {problem}") from None

    def save(self, repository: Repository) -> None:
        # Paths are stored from the git directory, so that a moved or copied repository finds its own.
        stored = {
            "version": VERSION,
            "config": self.config,
            "files": {
                relative_path(path, repository.common_dir): texts for path, texts in self.files.items()
            },
            "folders": [relative_path(path, repository.common_dir) for path in self.folders],
        }
        receipt_file(repository).parent.mkdir(exist_ok=True)
        write_atomically(receipt_file(repository), json.dumps(stored, indent=1))


def receipt_file(repository: Repository) -> Path:
    return Path(repository.own_dir, "install.json")
