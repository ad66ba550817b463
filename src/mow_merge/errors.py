"""Failures that are expected, and so reach the user as one line rather than a traceback."""


class MowMergeError(Exception):
    """The base of every error that mow-merge raises on purpose."""


class ConfigError(MowMergeError):
    """A mistake in `.mow-merge.toml`."""


class Unmergeable(MowMergeError):
    """The versions cannot be merged by structure, or the result failed its self-check."""


def explained(error: BaseException) -> str:
    """Any failure, in one line."""
    if isinstance(error, MowMergeError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    return f"a bug in mow-merge, please report it: {error!r}"
