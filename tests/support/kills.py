"""Run the real program, and kill it just before one of its changes to the file system."""

import sys

from support.system import KILLED

_PROGRAM = """\
import os, sys
from mow_merge.__main__ import main
remaining = int(sys.argv.pop(1))
def hook(event, args):
    global remaining
    if event in ("os.rename", "os.chmod") and "__pycache__" not in str(args):
        remaining -= 1
        if remaining < 0:
            os.kill(os.getpid(), 9)
sys.addaudithook(hook)
main()
"""


def was_killed(repo, step, *args):
    """False if the command had too few steps, and so finished."""
    return repo.run(sys.executable, "-c", _PROGRAM, step, *args, status=None).returncode == KILLED
