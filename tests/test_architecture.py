"""What docs/architecture.md says of the imports."""

import ast
import re
import sys
from graphlib import TopologicalSorter

import pytest

from support.edits import OURS, THEIRS
from support.repo import PROJECT, STATE

SOURCE = PROJECT / "src"
# A part may import from the rows above its own, and from itself. Every module must be in a row.
LAYERS = [
    ["errors"],
    ["core"],
    ["profiles"],
    ["config"],
    ["system"],
    ["api", "files", "shell"],
    ["git.ask"],
    ["git.store"],
    ["git.merge"],
    ["git.check", "git.audit"],
    ["git.resolve"],
    ["git.land", "git.refresh"],
    ["setup", "git", ""],
    ["commands"],
    ["__main__"],
]
ROWS = {f"mow_merge.{part}".rstrip("."): row for row, parts in enumerate(LAYERS) for part in parts}
MODULES = {
    ".".join(file.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        file.read_text()
    )
    for file in SOURCE.rglob("*.py")
}


def part_of(module):
    parts = (
        part for part in ROWS if module.startswith(f"{part}.") and part not in ("mow_merge", "mow_merge.git")
    )
    return module if module in ROWS else next(parts)


def imported_by(nodes):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (name.name for name in node.names if name.name in MODULES)
        elif isinstance(node, ast.ImportFrom) and (node.level or node.module.startswith("mow_merge")):
            assert not node.level
            names = (f"{node.module}.{name.name}" for name in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def test_imports_point_one_way():
    backwards = [
        (module, other)
        for module, tree in MODULES.items()
        for other in imported_by(ast.walk(tree))
        if part_of(other) != part_of(module) and ROWS[part_of(other)] >= ROWS[part_of(module)]
    ]
    assert backwards == []


def test_no_modules_import_each_other():
    graph = {module: set(imported_by(tree.body)) for module, tree in MODULES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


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
    assert loaded.isdisjoint({"click", "rich", "mdformat", "tomlkit", "filelock"})
    assert ("markdown_it" in loaded) == (path == STATE)
