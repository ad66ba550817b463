"""Examine the places where things are kept: the state folders, the merge log and the receipt."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from mow_merge import shell
from mow_merge.config import Policy
from mow_merge.errors import MowMergeError
from mow_merge.files import probe
from mow_merge.git.ask.repository import Repository
from mow_merge.setup.receipt import Receipt, receipt_file
from mow_merge.setup.verdict import Diagnosis, Status
from mow_merge.system import is_own

_STATE_FILES = (".planning/STATE.md", ".jit/events.jsonl")
_SUBMODULE_MODE = "160000"


def examine_state_folders(repository: Repository, policy: Policy) -> Iterator[Diagnosis]:
    """These faults get no command, since the state may be kept out of the repository on purpose."""
    for file in map(Path, _STATE_FILES):
        if kind := _foreign_kind(repository, policy, file):
            message = (
                f"{file.parent} is {kind}, so git never hands its files to the driver. "
                "To have them merged, make it an ordinary folder of this repository"
            )
            yield Diagnosis("state folder", Status.FAULT, message)


def _foreign_kind(repository: Repository, policy: Policy, file: Path) -> str | None:
    root, name = Path(repository.root), file.parent.name
    if (root / name).is_symlink():
        real = Path(os.path.realpath(root / file))
        is_covered = real.is_relative_to(root) and policy.covers(real.relative_to(root).as_posix())
        return None if is_covered else "a symlink"
    entries = repository.records("ls-files", "--stage", "--", name)
    if any(entry.startswith(_SUBMODULE_MODE) and entry.endswith(f"\t{name}") for entry in entries):
        return "a submodule"
    return "a repository of its own" if not entries and (root / name / ".git").exists() else None


def examine_log(repository: Repository) -> Diagnosis:
    log = Path(repository.own_dir, "log")
    nearest = next(path for path in (log, *log.parents) if os.path.lexists(path))
    try:
        probe(nearest)
    except OSError as error:
        message = f"{nearest} cannot be written ({error.strerror}), so a merge that needs a record stops"
        return Diagnosis("log", Status.FAULT, message, _make_writable(nearest))
    return Diagnosis("log", Status.OK, "it can be written")


def examine_receipt(repository: Repository) -> Iterator[Diagnosis]:
    try:
        Receipt.load(repository)
    except MowMergeError:
        file = receipt_file(repository)
        message = f"{file} is damaged, or from a later version, so install and uninstall refuse to run"
        yield Diagnosis("receipt", Status.FAULT, message, _move_away(file))
    except OSError:  # The receipt shares its folder with the log, whose check reports this.
        pass


def _make_writable(path: Path) -> str | None:
    """No command of this user's helps with a full disk, or with another user's folder."""
    if not os.path.isdir(path):
        return _move_away(path)
    status = path.stat()
    lacks_mode = is_own(status) and status.st_mode & 0o700 != 0o700
    return shell.make_writable(str(path)) if lacks_mode else None


def _move_away(path: Path) -> str:
    names = (f"{path}.old{number or ''}" for number in count())
    return shell.move(str(path), next(name for name in names if not os.path.lexists(name)))
