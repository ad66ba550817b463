"""All that is particular to a framework: a TOML file in the config's format, and the functions it names."""

import json
import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from mow_merge.core.policy.config import Layer, layers
from mow_merge.core.policy.file_policy import BUILT_IN
from mow_merge.core.policy.project_policy import Profiles

# A later profile refines the earlier ones. Mowism began as a fork of GSD, and shares its files.
_ALWAYS_ON = ("common.toml", "gsd/profile.toml", "mowism/profile.toml", "jit/profile.toml")
OPTIONAL = ("backlog", "beads", "bmad", "changelog", "spec-kit", "task-master")


@cache
def profiles_with(optional: tuple[str, ...]) -> Profiles:
    functions: dict[str, dict[str, Callable[..., Any]]] = {}
    found = Profiles([], [], [], functions, {})
    for table in (*map(_table, _ALWAYS_ON), *map(_optional_table, optional)):
        found.patterns.extend(table.pop("state-files", ()))
        found.folders.extend(table.pop("state-folders", ()))
        found.reminders.update(table.pop("reminders", {}))
        table.pop("signs", None)
        for settings in list(table["files"].values()):
            table["files"] |= dict.fromkeys(settings.pop("also", ()), settings)
        for pattern, path in table.get("functions", {}).pop("evidence", {}).items():
            found.layers.append(Layer(pattern, {"assess": _lazy(path)}, is_built_in=True))
        for use, references in table.pop("functions", {}).items():
            functions.setdefault(use, {}).update({name: _lazy(path) for name, path in references.items()})
        found.layers.extend(layers(table, BUILT_IN, functions))
    return found


def signs_of(optional: str) -> list[str]:
    """The patterns of the files that show a framework to be in use."""
    table = _optional_table(optional)
    return list(table.get("signs", table["state-files"]))


def _optional_table(name: str) -> dict[str, Any]:
    return _table(f"{name.replace('-', '_')}/profile.toml")


def _table(file_name: str) -> dict[str, Any]:
    """A copy of its own, as scripts/compile_profiles.py has read it from the TOML file."""
    with open(os.path.join(os.path.dirname(__file__), "compiled.json"), "rb") as file:
        return dict(json.load(file)[file_name])


def _lazy(path: str) -> Callable[..., Any]:
    """A function is imported on its first call, so that a merge pays only for those of its own file."""
    module, _, name = path.rpartition(".")
    return lambda *arguments: getattr(import_module(f"mow_merge.{module}"), name)(*arguments)
