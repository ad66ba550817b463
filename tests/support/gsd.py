"""The real GSD, as the judge of what a merge leaves behind."""

import json

from support.repo import STATE
from support.tools import GSD, NODE

_READERS = {
    STATE: ("state", "json"),
    ".planning/ROADMAP.md": ("roadmap", "analyze"),
    ".planning/REQUIREMENTS.md": ("requirements", "ready-ids", "REQ-01"),
    ".planning/WINDOWS.md": ("windows", "status"),
    ".planning/config.json": ("config-get", "mode", "--default", "interactive"),
}


def gsd(repo, *args):
    return json.loads(repo.run(NODE, GSD, *args).stdout)


def assert_gsd_reads(repo):
    """Have GSD read each state file that the worktree has. Without GSD, this does nothing."""
    if not (NODE and GSD.exists()):
        return
    for path, command in _READERS.items():
        if (repo.path / path).exists():
            # GSD reads past conflict markers without a word.
            assert "\n<<<<<<< " not in repo.read(path), path
            answer = gsd(repo, *command)
            assert not (isinstance(answer, dict) and answer.get("error")), (path, answer)
