"""What docs/architecture.md says of the imports."""

import re
import sys

import pytest

from support.edits import OURS, THEIRS
from support.repo import PROJECT, STATE

SOURCE = PROJECT / "src/mow_merge"
LAYERS = ["core", "profiles", "git", "setup", "commands"]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    text = "".join(file.read_text() for file in (SOURCE / layer).rglob("*.py"))
    assert set(re.findall(r"from mow_merge\.(\w+)", text)).isdisjoint(LAYERS[LAYERS.index(layer) + 1 :])


@pytest.mark.parametrize("path", [STATE, ".jit/issues/1.json"])
def test_the_driver_loads_no_slow_library(plain, path):
    plain.commit({".jit/issues/1.json": '{"a": 0, "b": 0}'})
    plain.diverge(
        {STATE: OURS, ".jit/issues/1.json": '{"a": 1, "b": 0}'},
        {STATE: THEIRS, ".jit/issues/1.json": '{"a": 0, "b": 1}'},
    )
    for name, commit in {"base": "main^", "ours": "main", "theirs": "feature"}.items():
        plain.write(name, plain.git("show", f"{commit}:{path}"))
    done = plain.run(
        sys.executable, "-X", "importtime", "-m", "mow_merge", "driver", "base", "ours", "theirs", "7", path
    )
    loaded = set(re.findall(r"\| +(\w+)", done.stderr))
    assert loaded.isdisjoint({"click", "rich", "pygit2", "mdformat", "tomlkit"})
    assert ("markdown_it" in loaded) == (path == STATE)
