"""All that is particular to a framework: a TOML file in the config's format, and the functions it names."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from mow_merge.core.policy.config import Functions, Layer, layers, load
from mow_merge.core.policy.file_policy import BUILT_IN

if TYPE_CHECKING:
    from mow_merge.core.project.draft import Step
    from mow_merge.core.project.files import Finding, Project

# A later profile refines the earlier ones. Mowism began as a fork of GSD, and shares its files.
_FILES = ("common.toml", "gsd/profile.toml", "mowism/profile.toml", "jit/profile.toml")


class Profiles(NamedTuple):
    patterns: list[str]
    layers: list[Layer]
    functions: Functions


@cache
def built_in() -> Profiles:
    patterns: list[str] = []
    found: list[Layer] = []
    functions: dict[str, dict[str, Callable[..., Any]]] = {}
    for name in _FILES:
        with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
            table = load(file.read(), BUILT_IN)
        patterns += table.pop("state-files", ())
        for use, references in table.pop("functions", {}).items():
            functions.setdefault(use, {}).update({name: _lazy(path) for name, path in references.items()})
        found += layers(table, BUILT_IN, functions)
    return Profiles(patterns, found, functions)


def find_all(project: Project) -> Iterator[Finding]:
    """What a file-by-file merge cannot see, by the checks of every profile."""
    for check in built_in().functions["checks"].values():
        yield from check(project)


def project_steps() -> Iterable[Step]:
    """What lines up three versions of a project before its files are merged, in order."""
    return built_in().functions["steps"].values()


def _lazy(path: str) -> Callable[..., Any]:
    """A function is imported on its first call, so that a merge pays only for those of its own file."""
    module, _, name = path.rpartition(".")
    return lambda *arguments: getattr(import_module(f"mow_merge.{module}"), name)(*arguments)
