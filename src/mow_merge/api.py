"""The public entry to the merge core."""

from mow_merge.config import Policy
from mow_merge.core.merge import merge_file
from mow_merge.core.model.report import Result
from mow_merge.core.model.three import Three


def merge(base: str, ours: str, theirs: str, path: str, policy: Policy | None = None) -> Result:
    """Merge three versions of the file at `path`, which only selects the format and the rules.

    Versions that cannot be merged by structure come back as one conflict that names the cause.
    """
    return merge_file(Three(base, ours, theirs), path, policy or Policy())
