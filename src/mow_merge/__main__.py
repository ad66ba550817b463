"""The `mow-merge` program."""

import gc
import os
import sys

from mow_merge.system import prepare_process


def main() -> None:
    prepare_process()
    # A rebase starts the driver once per commit and file, so git's call skips click. It also skips
    # collecting garbage and tearing down: nearly all that a merge builds lives until its end.
    match sys.argv[1:]:
        case ["driver", base, ours, theirs, marker_size, path] if marker_size.isdecimal() and int(
            marker_size
        ):
            gc.disable()
            from mow_merge.commands.driver import drive

            status = drive(base, ours, theirs, int(marker_size), path)
            sys.stderr.flush()
            os._exit(status)
    from mow_merge.commands.cli import cli

    # On Windows click would expand `*`, `~` and `$` in every argument, branch names included.
    cli(prog_name="mow-merge", windows_expand_args=False)


if __name__ == "__main__":
    main()
