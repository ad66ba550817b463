"""Read a file after another has taken its place, in case a writer still had it."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from pathlib import Path

from mow_merge.files import decoded, read_if_present, read_text
from mow_merge.git.ask.repository import Repository
from mow_merge.system import IS_WINDOWS


class _KeptOpen:
    def __init__(self, file: Path) -> None:
        self._file = file.open("rb", buffering=0)

    def read(self) -> str:
        self._file.seek(0)
        return decoded(self._file.read())

    def close(self) -> None:
        self._file.close()


class _SecondName:
    """Windows cannot replace a file that we keep open, so the file gets a hard link instead."""

    def __init__(self, file: Path, folder: Path) -> None:
        self._link, self._first_text = folder / os.urandom(6).hex(), read_text(file)
        # Some drives have no links. There, a write in the instant before the file is replaced goes unseen.
        with suppress(OSError):
            folder.mkdir(exist_ok=True)
            os.link(file, self._link)

    def read(self) -> str:
        text = read_if_present(self._link)
        return self._first_text if text is None else text

    def close(self) -> None:
        with suppress(OSError):
            self._link.unlink()


OldFile = _KeptOpen | _SecondName


class OldFiles:
    def __init__(self, repository: Repository) -> None:
        self._links = Path(repository.worktree_dir, "mow-merge-replaced") if IS_WINDOWS else None

    def keep(self, file: Path) -> OldFile:
        return _SecondName(file, self._links) if self._links else _KeptOpen(file)

    def clear(self) -> None:
        """This also removes the links that a killed run left."""
        if self._links:
            shutil.rmtree(self._links, ignore_errors=True)
