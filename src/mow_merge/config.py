"""A user's `.mow-merge.toml`, laid over the profiles."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from mow_merge.core.policy.config import chosen_profiles, layers, load, overlaid
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.names import path_matches
from mow_merge.profiles import OPTIONAL, profiles_with

if TYPE_CHECKING:
    from mow_merge.core.project.draft import Step
    from mow_merge.core.project.files import Finding, Project

CONFIG_NAME = ".mow-merge.toml"


class Policy:
    """The built-in policy, with the text of a `.mow-merge.toml` laid over it.

    Raises ConfigError on a mistake in that text; `source` names it in the message.
    """

    def __init__(self, config: str = "", *, source: str = CONFIG_NAME) -> None:
        table = load(config, source)
        self.profiles = chosen_profiles(table, source, OPTIONAL)
        self._built_in = profiles_with(self.profiles)
        self._own = layers(table, source, self._built_in.functions)

    @cached_property
    def patterns(self) -> list[str]:
        """The gitattributes patterns of the state files: the built-in ones, then the config's."""
        own = (layer.pattern for layer in self._own if layer.pattern)
        return list(dict.fromkeys([*self._built_in.patterns, *own]))

    def covers(self, path: str) -> bool:
        """Whether this path, from the repository's root, is a state file."""
        return any(path_matches(pattern, path) for pattern in self.patterns)


def is_state(policy: Policy, path: str) -> bool:
    """Whether the path is a state file, or any other file in a folder that holds only state."""
    return policy.covers(path) or any(path_matches(pattern, path) for pattern in policy._built_in.folders)


def policy_for(policy: Policy, path: str) -> FilePolicy:
    """A function rather than a method, since FilePolicy is not part of the public API."""
    return overlaid((*policy._built_in.layers, *policy._own), path)


def find_all(project: Project) -> Iterator[Finding]:
    """What a file-by-file merge cannot see, by the checks of every profile that is on."""
    for check in project.config._built_in.functions["checks"].values():
        yield from check(project)


def project_steps(policy: Policy) -> Iterable[Step]:
    """What lines up three versions of a project before its files are merged, in order."""
    return policy._built_in.functions["steps"].values()
