"""Merge the state files of coding agents by structure. docs/api.md describes these names."""

from mow_merge.api import Result, merge
from mow_merge.config import Policy
from mow_merge.core.model.report import Action, Conflict, Decision, Rule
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
