"""Real components that only some tests need. `.ci/install-tools` fetches them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

CACHE = Path(os.environ.get("MOW_MERGE_TOOLS") or Path.home() / ".cache/mow-merge-ci")
WT = CACHE / "wt/bin/wt"
NEW_WT = CACHE / "wt-new/bin/wt"
GSD = CACHE / "gsd/node_modules/@opengsd/gsd-core/gsd-core/bin/gsd-tools.cjs"
HUSKY = CACHE / "gsd/node_modules/.bin/husky"
PRETTIER = CACHE / "gsd/node_modules/.bin/prettier"
CURRENT_GIT = CACHE / "git/bin/git"
JJ = CACHE / "jj/bin/jj"
NODE = shutil.which("node")


def needs(tool):
    is_there = tool.exists() and (NODE or "node_modules" not in tool.parts)
    return pytest.mark.skipif(not is_there, reason=f"{tool.name} is not installed; run .ci/install-tools")


on_each_wt = pytest.mark.parametrize(
    "wt", [pytest.param(one, marks=needs(one), id=one.parts[-3]) for one in (WT, NEW_WT)]
)


def needs_git(major, minor):
    version = re.findall(r"\d+", subprocess.check_output(["git", "--version"], text=True))
    return pytest.mark.skipif(
        tuple(map(int, version[:2])) < (major, minor), reason=f"needs git {major}.{minor}"
    )
