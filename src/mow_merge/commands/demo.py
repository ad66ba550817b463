"""`mow-merge demo`"""

from __future__ import annotations

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from mow_merge.commands.log import show_entries
from mow_merge.commands.terminal import show
from mow_merge.core.text.markers import MARKER
from mow_merge.errors import MowMergeError
from mow_merge.git.store.merge_log import MergeLog
from mow_merge.setup.driver_config import own_program
from mow_merge.setup.scratch import STATE, Scratch


@click.command(short_help="See it work, in a scratch repository.")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Build it in this new folder.")
def demo(keep: Path | None) -> None:
    """Merge two worktrees' changes to STATE.md, first with plain git and then with mow-merge.

    \b
    Examples:
      mow-merge demo
      mow-merge demo --keep playground
    """
    if keep:
        keep.mkdir(parents=True)
        _play(Scratch(keep))
    else:
        with TemporaryDirectory(prefix="mow-merge-") as folder:
            _play(Scratch(Path(folder)))


def _play(scratch: Scratch) -> None:
    show(f"Two agents, each in a worktree, have updated {STATE}. The first has landed.")
    _step("git merge pdf")
    scratch.merge()
    _show_state(scratch.state)
    scratch.git("merge", "--abort")

    _step("git merge --abort && mow-merge install && git merge pdf")
    install = [own_program(), "install", "--no-hooks"]
    subprocess.run(install, cwd=scratch.main, env=scratch.environment, capture_output=True, check=True)
    is_clean, said = scratch.merge()
    if not is_clean:
        raise MowMergeError(f"the demo's merge failed: {said}")
    _show_state(scratch.state)

    _step("mow-merge log")
    show_entries(MergeLog(scratch.repository).entries(), in_full=False)
    show()
    show("Both decisions stay, the resolved blocker stays gone, and the newer position wins.")


def _step(command: str) -> None:
    show()
    show((f"$ {command}", "bold cyan"))


def _show_state(text: str) -> None:
    for line in text.splitlines():
        show((line, "red" if MARKER.match(line) or line == "=======" else ""), indent=2 * bool(line))
