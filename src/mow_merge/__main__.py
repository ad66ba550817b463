"""The `mow-merge` program. Git waits for the driver and the hooks, so their calls do without click."""

import gc
import os
import sys
from collections.abc import Callable
from typing import NoReturn

from mow_merge import __version__
from mow_merge.system import prepare_process

_HOOK_FLAGS = ("--staged", "--after-merge", "--fix", "--commit")


def main() -> None:
    prepare_process()
    match sys.argv[1:]:
        case ["--version"]:
            _run_and_exit(_print_version)
        case ["driver", base, ours, theirs, size, path] if size.isdecimal() and int(size):
            _run_and_exit(lambda: _drive(base, ours, theirs, int(size), path))
        case ["check", *flags] if flags and set(flags) <= set(_HOOK_FLAGS):
            _run_and_exit(lambda: _check(flags))
        case _:
            from mow_merge.commands.cli import cli

            # On Windows click would expand `*`, `~` and `$` in every argument, branch names included.
            cli(prog_name="mow-merge", windows_expand_args=False)


def _run_and_exit(command: Callable[[], int]) -> NoReturn:
    """Nearly all that these commands build lives until their end, so none of it is cleared away."""
    gc.disable()
    try:
        status = command()
        sys.stderr.flush()
    except (BrokenPipeError, KeyboardInterrupt):
        status = 1  # This is what click gives.
    os._exit(status)


def _print_version() -> int:
    print(f"mow-merge {__version__}", flush=True)
    return 0


def _drive(base: str, ours: str, theirs: str, marker_size: int, path: str) -> int:
    from mow_merge.commands.driver import drive

    return drive(base, ours, theirs, marker_size, path)


def _check(flags: list[str]) -> int:
    from mow_merge.commands.checking import run_check
    from mow_merge.commands.messages import say
    from mow_merge.errors import explained
    from mow_merge.git.ask.objects import stop_reading

    staged, after_merge, fix, commit = (flag in flags for flag in _HOOK_FLAGS)
    try:
        return run_check(staged=staged, after_merge=after_merge, fix=fix, commit=commit)
    except BrokenPipeError:
        raise
    except Exception as error:
        say(explained(error))
        return 2
    finally:
        stop_reading()


if __name__ == "__main__":
    main()
