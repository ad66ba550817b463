"""What the profiles and the config say about a whole project."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from mow_merge.core.policy.config import Functions, Layer, overlaid
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.names import path_matches


class Profiles(NamedTuple):
    patterns: list[str]  # These files go to the driver.
    folders: list[str]  # These patterns match all else that belongs to the state, and moves with it.
    layers: list[Layer]
    functions: Functions
    reminders: dict[str, str]  # These say what to do once a merge has changed a file of some pattern.


class ProjectPolicy:
    """The public `Policy` inherits from this, so what is not public is a function rather than a method."""

    def __init__(self, built_in: Profiles, own: list[Layer]) -> None:
        self._built_in = built_in
        self._own = own
        self._overlaid: dict[tuple[int, ...], FilePolicy] = {}

    @cached_property
    def patterns(self) -> list[str]:
        """The gitattributes patterns of the state files: the built-in ones, then the config's."""
        own = (layer.pattern for layer in self._own if layer.pattern)
        return list(dict.fromkeys([*self._built_in.patterns, *own]))

    def covers(self, path: str) -> bool:
        """Whether this path, from the repository's root, is a state file."""
        return any(path_matches(pattern, path) for pattern in self.patterns)


def is_state(policy: ProjectPolicy, path: str) -> bool:
    """Whether the path is a state file, or any other file in a folder that holds only state."""
    return any(path_matches(pattern, path) for pattern in state_patterns(policy))


def state_patterns(policy: ProjectPolicy) -> list[str]:
    return [*policy._built_in.folders, *policy.patterns]


def watched_patterns(policy: ProjectPolicy) -> list[str]:
    """A change to these calls for a check or a reminder."""
    return [*state_patterns(policy), *policy._built_in.reminders]


def policy_for(policy: ProjectPolicy, path: str) -> FilePolicy:
    layers = (*policy._built_in.layers, *policy._own)
    used = tuple(
        place for place, one in enumerate(layers) if not one.pattern or path_matches(one.pattern, path)
    )
    if used not in policy._overlaid:
        policy._overlaid[used] = overlaid(layers[place] for place in used)
    return policy._overlaid[used]


def reminders_for(policy: ProjectPolicy, changed: Callable[[], Iterable[str]]) -> list[str]:
    """Most projects have no reminder, so the paths that a merge changed are found only on demand."""
    reminders = policy._built_in.reminders
    paths = list(changed()) if reminders else []
    return [text for pattern, text in reminders.items() if any(path_matches(pattern, one) for one in paths)]


def functions_for(policy: ProjectPolicy, use: str) -> Iterable[Callable[..., Any]]:
    """What the profiles that are on name under `functions.USE`, in order."""
    return named_functions(policy, use).values()


def named_functions(policy: ProjectPolicy, use: str) -> Mapping[str, Callable[..., Any]]:
    return policy._built_in.functions.get(use, {})
