"""What the tests must do otherwise on Windows, and the marks for those that cannot hold there."""

import os
import shlex
import shutil
import signal
import sys
from pathlib import Path

import pytest

IS_WINDOWS = sys.platform == "win32"
# This is the status of a process that `os.kill(pid, 9)` ended.
KILLED = 9 if IS_WINDOWS else -9
# This follows `#!` in a hook. On Windows, that line cannot name a path with a drive.
PYTHON = "/usr/bin/env python" if IS_WINDOWS else sys.executable
# Root may write anywhere, unless it gives up that right.
AS_USER = ["setpriv", "--bounding-set=-dac_override"] if not IS_WINDOWS and os.geteuid() == 0 else []
needs_a_user = pytest.mark.skipif(bool(AS_USER) and not shutil.which("setpriv"), reason="root needs setpriv")


def not_on_windows(reason):
    return pytest.mark.skipif(IS_WINDOWS, reason=reason)


needs_symlinks = not_on_windows("Windows lets few users make symlinks, and git makes none there")
needs_modes = not_on_windows("files have no modes on Windows")
needs_signals = not_on_windows("Windows cannot send one process a signal")
needs_shebangs = not_on_windows("a script cannot stand in for a program on Windows")


def in_sh(path):
    """A path as one word of a shell script."""
    return shlex.quote(Path(path).as_posix())


def url_of(path):
    """Git for Windows takes a drive straight after the two slashes."""
    return f"file://{path.as_posix()}"


def path_with(folder):
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def kill(landing):
    """Kill a process from `start_landing` with its group. Windows has no such kill, and ends it alone."""
    if IS_WINDOWS:
        landing.kill()
    else:
        os.killpg(landing.pid, signal.SIGKILL)
