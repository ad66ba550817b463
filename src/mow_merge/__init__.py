"""Merge the state files of coding agents by structure. docs/api.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mow_merge.api import merge
    from mow_merge.config import Policy
    from mow_merge.core.model.report import Action, Conflict, Decision, Result, Rule
    from mow_merge.core.model.three import Side
    from mow_merge.errors import ConfigError, MowMergeError

__version__ = "0.1.0"

__all__ = [
    "Action",
    "ConfigError",
    "Conflict",
    "Decision",
    "MowMergeError",
    "Policy",
    "Result",
    "Rule",
    "Side",
    "merge",
]

_HOMES = {
    "api": ("merge",),
    "config": ("Policy",),
    "core.model.report": ("Action", "Conflict", "Decision", "Result", "Rule"),
    "core.model.three": ("Side",),
    "errors": ("ConfigError", "MowMergeError"),
}


def __getattr__(name: str) -> object:
    """A name is imported on first use, since this file runs before the program can decide what it needs."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
