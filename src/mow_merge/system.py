"""What differs between Windows, macOS and Linux. The driver loads this, so libraries are imported late."""

from __future__ import annotations

import io
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypedDict, TypeVar

# Windows neither replaces nor removes a file that is open, and its files have no modes.
IS_WINDOWS = sys.platform == "win32"
# Git knows this name on every system. Some versions of Git for Windows refuse "nul".
GIT_NULL = "/dev/null"

_NEW_PROCESS_GROUP = 0x200
_IN_USE = (5, 32)  # Windows calls these errors "access denied" and "sharing violation".
_PATIENCE, _PAUSE = 5, 0.02  # These are in seconds.

_Result = TypeVar("_Result")


class ProcessGroup(TypedDict):
    """Options for `subprocess`."""

    start_new_session: bool
    creationflags: int


def prepare_process() -> None:
    # A pipe has the local code page on Windows, but git writes UTF-8 to it, and agents read that.
    encoding = "utf-8" if IS_WINDOWS and "PYTHONIOENCODING" not in os.environ else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")
    # Some programs, such as Magit, set this for git. Our own git would then find no path that we ask for.
    os.environ.pop("GIT_LITERAL_PATHSPECS", None)
    if IS_WINDOWS:
        # Otherwise a git.exe among the files being merged would be found before the real one.
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


def has_terminal() -> bool:
    """Whether somebody can be asked. On Windows, `isatty` also holds for the null device."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        handle, mode = ctypes.c_void_p(msvcrt.get_osfhandle(0) if os.isatty(0) else 0), ctypes.c_ulong()
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(mode)))
    return os.isatty(0)


def is_in_powershell() -> bool:
    """Git Bash sets this variable, and so does git for its hooks."""
    return IS_WINDOWS and "MSYSTEM" not in os.environ


def is_own(status: os.stat_result) -> bool:
    """Windows gives no file an owner's number."""
    return not hasattr(os, "geteuid") or status.st_uid == os.geteuid()


def relative_path(path: str | os.PathLike[str], start: str = ".") -> str:
    """With forward slashes, as git writes paths. A path on another drive stays absolute."""
    try:
        return with_slashes(os.path.relpath(path, start))
    except ValueError:
        return with_slashes(os.path.abspath(path))


def path_within(folder: str, path: str | os.PathLike[str]) -> str | None:
    relative = relative_path(path, folder)
    return None if os.path.isabs(relative) or relative.partition("/")[0] == os.pardir else relative


def with_slashes(path: str) -> str:
    """Every shell on Windows reads this form, whereas `sh` takes a backslash for an escape."""
    return path.replace(os.sep, "/")


def retry_while_in_use(action: Callable[[], _Result]) -> _Result:
    """Repeat what failed on a file that is open elsewhere. Virus scanners and editors soon let go."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            return action()
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
            if time.monotonic() > deadline:
                cause = "another program has it open, or it is read-only"
                raise PermissionError(error.errno, cause, error.filename2 or error.filename) from None
        time.sleep(_PAUSE)


def process_group(*, is_apart: bool) -> ProcessGroup:
    """A group that is apart is out of reach of Ctrl-C, and of a kill of our own group."""
    return {"start_new_session": is_apart, "creationflags": _NEW_PROCESS_GROUP * (is_apart and IS_WINDOWS)}


def stop_group(leader: int) -> None:
    """Stop a program and all that it started, so that git leaves no lock file."""
    if sys.platform != "win32":
        import signal

        with suppress(OSError):
            os.killpg(leader, signal.SIGTERM)
        return
    import psutil

    with suppress(psutil.Error):
        first = psutil.Process(leader)
        for process in (first, *first.children(recursive=True)):
            # Windows has no signal on which git would clean up, so git is left to end by itself.
            with suppress(psutil.Error):
                if program_name(process.name()) != "git":
                    process.kill()


def program_name(path: str) -> str:
    return os.path.basename(path).lower().removesuffix(".exe")


def parent_commands() -> Iterator[list[str]]:
    """The command line of each process above this one, for as far as the system tells."""
    process = os.getppid()
    while process > 0 and (found := _from_proc(process) or _from_psutil(process)):
        command, process = found
        yield command


def _from_proc(process: int) -> tuple[list[str], int] | None:
    """A process's command line and parent. Only Linux has these files, which save loading a library."""
    try:
        with open(f"/proc/{process}/cmdline", "rb") as command, open(f"/proc/{process}/stat", "rb") as status:
            words = os.fsdecode(command.read()).removesuffix("\0").split("\0")
            return words, int(status.read().rpartition(b")")[2].split()[1])
    except OSError:
        return None


def _from_psutil(process: int) -> tuple[list[str], int] | None:
    # A sandbox may refuse to tell, and psutil then fails in ways of its own.
    with suppress(Exception):
        import psutil

        found = psutil.Process(process)
        return found.cmdline() or [""], found.ppid()
    return None
