"""The commands that people type."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import click
from click.shell_completion import get_completion_class

from mow_merge import __version__
from mow_merge.commands.messages import say
from mow_merge.errors import explained

_IN_OWN_MODULE = (
    "demo",
    "audit",
    "install",
    "uninstall",
    "doctor",
    "preview",
    "resolve",
    "land",
    "refresh",
    "compact",
    "log",
    "check",
    "rules",
)


json_option = click.option("--json", "wants_json", is_flag=True, help="Print JSON, for programs.")


class _Commands(click.Group):
    """Loads a command only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_IN_OWN_MODULE, *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _IN_OWN_MODULE:
            return super().get_command(ctx, cmd_name)
        command: click.Command = getattr(import_module(f"mow_merge.commands.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """A command returns its exit code. Whatever it raises becomes one line and exit 2."""
        try:
            status = super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            say(explained(error))
            status = 2
        ctx.exit(status or 0)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(prog)s %(version)s")
def cli() -> None:
    """Merge the state files of coding agents (.planning/ and .jit/) by structure.

    \b
    Examples:
      mow-merge demo       see it work, in a scratch repository
      mow-merge install    once in each clone; git does the rest
      mow-merge resolve    when a merge has stopped on a state file

    Exit 0: done or clean. 1: conflicts or findings remain. 2: could not run.
    """


@cli.command(short_help="Merge one file; git calls this.")
@click.argument("base")
@click.argument("ours")
@click.argument("theirs")
@click.argument("marker_size", type=click.IntRange(1))
@click.argument("path")
def driver(base: str, ours: str, theirs: str, marker_size: int, path: str) -> int:
    """Merge three versions of the file at PATH, and write the result over OURS. Git calls this.

    \b
    Example:
      mow-merge driver base.md ours.md theirs.md 7 .planning/STATE.md
    """
    from mow_merge.commands.driver import drive

    return drive(base, ours, theirs, marker_size, path)


@cli.command(short_help="Print the completion script for a shell.")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the completion script for a shell.

    \b
    Example, in ~/.bashrc:
      eval "$(mow-merge completion bash)"
    """
    completer = get_completion_class(shell)
    assert completer
    click.echo(completer(cli, {}, "mow-merge", "_MOW_MERGE_COMPLETE").source())
