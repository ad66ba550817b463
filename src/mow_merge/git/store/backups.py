"""Copies of what mow-merge replaced and git does not hold. They live as long as the merge log."""

from __future__ import annotations

import shutil
import time
from pathlib import Path
from tempfile import mkdtemp

from mow_merge.files import encoded
from mow_merge.git.ask.repository import Repository
from mow_merge.git.store.merge_log import MAX_AGE


def back_up(repository: Repository, path: str, text: str) -> str:
    copy = place_for(repository, path)
    copy.write_bytes(encoded(text))
    return str(copy)


def place_for(repository: Repository, path: str) -> Path:
    backups = Path(repository.own_dir, "backups")
    backups.mkdir(parents=True, exist_ok=True)
    oldest = time.strftime("%Y%m%d", time.localtime(time.time() - MAX_AGE))
    for old in backups.iterdir():
        if old.name < oldest:
            shutil.rmtree(old, ignore_errors=True)
    return Path(mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=backups), Path(path).name)
