"""The public entry to the merge core."""

from typing import NamedTuple

from mow_merge.config import Policy, policy_for
from mow_merge.core.merge import merge_texts
from mow_merge.core.model.report import Conflict, Decision
from mow_merge.core.model.three import Three
from mow_merge.core.outcome import refused
from mow_merge.core.text.markers import Style
from mow_merge.errors import Unmergeable


class Result(NamedTuple):
    """Read the fields by name: later releases may add more."""

    text: str
    decisions: list[Decision]
    conflicts: list[Conflict]

    @property
    def is_clean(self) -> bool:
        return not self.conflicts


def merge(base: str, ours: str, theirs: str, path: str, policy: Policy | None = None) -> Result:
    """Merge three versions of the file at `path`, which only selects the format and the rules.

    Versions that cannot be merged by structure come back as one conflict that names the cause.
    """
    texts = Three(base, ours, theirs)
    try:
        outcome = merge_texts(texts, path, policy_for(policy or Policy(), path))
    except Unmergeable as error:
        outcome = refused(texts, str(error))
    return Result(outcome.marked(Style()), outcome.decisions, outcome.conflicts)
