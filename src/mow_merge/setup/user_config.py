"""Register the driver in the user's git config, for every clone whose attributes name it."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from mow_merge.errors import MowMergeError
from mow_merge.git.ask.lock import folder_held
from mow_merge.git.ask.run import ask_git, git
from mow_merge.setup.driver_config import DRIVER, PROGRAM, SECTION, read_section, settings, write_section


def register(program: str, on_wait: Callable[[], object], *, dry_run: bool) -> list[Path]:
    """The file that changes, if any. No receipt is kept, so another's driver is never overwritten."""
    file, wanted = _files()[0], settings(program)
    with folder_held(_folder(file), on_wait):
        present = read_section(file)
        if DRIVER in present and not _is_ours(present):
            raise MowMergeError(f"{file} has a {DRIVER} that mow-merge did not write; remove it first")
        if wanted.items() <= present.items():
            return []
        if not dry_run:
            write_section(file, wanted)
    return [file]


def unregister(on_wait: Callable[[], object]) -> list[Path]:
    files = _files()
    with folder_held(_folder(files[0]), on_wait):
        changed = [file for file in files if _is_ours(read_section(file))]
        for file in changed:
            git("config", "--file", file, "--remove-section", SECTION)
    return changed


def _is_ours(section: dict[str, str]) -> bool:
    # An install that was killed may have written the driver alone.
    return PROGRAM in section or "mow-merge doctor" in section.get(DRIVER, "")


def _files() -> list[Path]:
    """The user's config files. The one that `git config --global` writes comes first."""
    if chosen := os.environ.get("GIT_CONFIG_GLOBAL"):
        return [Path(chosen).absolute()]
    # On Windows, git and Python may disagree about where the home folder is.
    folder = Path(ask_git("-c", "mow.home=~/", "config", "--type=path", "mow.home") or Path.home())
    home = folder / ".gitconfig"
    xdg = Path(os.environ.get("XDG_CONFIG_HOME") or folder / ".config", "git/config")
    return [xdg, home] if xdg.exists() and not home.exists() else [home, xdg]


def _folder(file: Path) -> Path:
    if not file.parent.is_dir() or (file.exists() and not file.is_file()):
        raise MowMergeError(f"your git config, {file}, is no file that can be written")
    return file.parent
