"""Find Worktrunk. On Windows `wt` is usually Windows Terminal, and Worktrunk is installed as `git-wt`."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from mow_merge.system import IS_WINDOWS, program_name


def find_worktrunk() -> str | None:
    # Other tools are called git-wt too.
    if (program := shutil.which("git-wt")) and os.path.isabs(program) and version_of(program):
        return program
    if not IS_WINDOWS:
        return shutil.which("wt")
    files = (Path(folder, "wt.exe") for folder in os.get_exec_path() if os.path.isabs(folder))
    return next(map(str, filter(_names_worktrunk, files)), None)


def typed_name() -> str:
    """The name under which to tell the user to run it."""
    return program_name(find_worktrunk() or ("git-wt" if IS_WINDOWS else "wt"))


def version_of(program: str) -> tuple[int, int] | None:
    """None unless the program is Worktrunk."""
    try:
        said = subprocess.run([program, "--version"], input=b"", capture_output=True, timeout=10).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.match(rb"wt v?(\d+)\.(\d+)", said)
    return (int(found[1]), int(found[2])) if found else None


def _names_worktrunk(file: Path) -> bool:
    """Windows Terminal opens a window even for `--version`, so the file is read and not run."""
    with suppress(OSError):
        return b"worktrunk" in file.read_bytes().lower()
    return False
