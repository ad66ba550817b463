"""The `mow-merge` program."""

import sys


def main() -> None:
    # A rebase starts the driver once per commit and file, so git's call skips click.
    match sys.argv[1:]:
        case ["driver", base, ours, theirs, marker_size, path] if marker_size.isdecimal() and int(
            marker_size
        ):
            from mow_merge.commands.driver import drive

            sys.exit(drive(base, ours, theirs, int(marker_size), path))
    from mow_merge.commands.cli import cli

    cli(prog_name="mow-merge")


if __name__ == "__main__":
    main()
