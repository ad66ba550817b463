"""A user's `.mow-merge.toml`, laid over the profiles."""

from __future__ import annotations

from mow_merge.core.policy.config import chosen_profiles, layers, load
from mow_merge.core.policy.project_policy import ProjectPolicy
from mow_merge.profiles import OPTIONAL, profiles_with

CONFIG_NAME = ".mow-merge.toml"


class Policy(ProjectPolicy):
    """The built-in policy, with the text of a `.mow-merge.toml` laid over it.

    Raises ConfigError on a mistake in that text; `source` names it in the message.
    """

    def __init__(self, config: str = "", *, source: str = CONFIG_NAME) -> None:
        table = load(config, source)
        self.profiles = chosen_profiles(table, source, OPTIONAL)
        built_in = profiles_with(self.profiles)
        super().__init__(built_in, layers(table, source, built_in.functions))
