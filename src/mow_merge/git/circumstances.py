"""What history adds to the three texts that git hands the driver."""

from __future__ import annotations

from mow_merge.core.decide.recency import Precedence
from mow_merge.core.model.three import Three
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.git.operation import Operation
from mow_merge.git.repository import Repository
from mow_merge.git.true_base import later_bases


def in_context(
    repository: Repository, operation: Operation | None, path: str, texts: Three[str], policy: FilePolicy
) -> tuple[Three[str], Precedence]:
    """The texts over their true base, and whose position stands."""
    if operation is None:
        return texts, Precedence()
    later = later_bases(repository, operation, [path])
    is_home = bool(policy.follows) and operation.takes_in_target(repository)
    if not (later or is_home) or not _holds(repository, operation, path, texts):
        return texts, Precedence()
    base = repository.blob(later[path]) if later else texts.base
    return texts._replace(base=base), Precedence(operation.own if is_home else None)


def _holds(repository: Repository, operation: Operation, path: str, texts: Three[str]) -> bool:
    """The signs of an operation are still there when git merges a stash, or the bases of a criss-cross."""
    ids = (
        repository.ask("rev-parse", "--verify", "--quiet", f"{commit}:{path}")
        for commit in operation.commits.sides
    )
    return tuple(map(repository.blob, ids)) == texts.sides
