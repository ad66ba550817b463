"""Failures that are expected, and so reach the user as one line rather than a traceback."""


class MowMergeError(Exception):
    """The base of every error that mow-merge raises on purpose."""


class ConfigError(MowMergeError):
    """A mistake in `.mow-merge.toml`."""


class Unmergeable(MowMergeError):
    """The versions cannot be merged by structure, or the result failed its self-check."""
