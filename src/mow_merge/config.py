"""A user's `.mow-merge.toml`, laid over the profiles."""

from __future__ import annotations

import re
from functools import cached_property

from mow_merge.core.policy.config import layers, load, overlaid
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.names import path_matches
from mow_merge.profiles import built_in

CONFIG_NAME = ".mow-merge.toml"


class Policy:
    """The built-in policy, with the text of a `.mow-merge.toml` laid over it.

    Raises ConfigError on a mistake in that text; `source` names it in the message.
    """

    def __init__(self, config: str = "", *, source: str = CONFIG_NAME) -> None:
        self._own = layers(load(config, source), source, built_in().functions)

    @cached_property
    def patterns(self) -> list[str]:
        """The gitattributes patterns of the state files: the built-in ones, then the config's."""
        own = (layer.pattern for layer in self._own if layer.pattern)
        return list(dict.fromkeys([*built_in().patterns, *own]))

    def covers(self, path: str) -> bool:
        """Whether this path, from the repository's root, is a state file."""
        return any(path_matches(pattern, path) for pattern in self.patterns)


def is_state(policy: Policy, path: str) -> bool:
    """Whether the path is a state file, or any other file in a folder that holds only state."""
    folders = {
        found[1] for pattern in built_in().patterns if (found := re.match(r"\*\*/([^*/]+)/\*\*/", pattern))
    }
    return not folders.isdisjoint(path.split("/")[:-1]) or policy.covers(path)


def policy_for(policy: Policy, path: str) -> FilePolicy:
    """A function rather than a method, since FilePolicy is not part of the public API."""
    return overlaid((*built_in().layers, *policy._own), path)
