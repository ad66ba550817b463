"""What history adds to the three texts that git hands the driver."""

from __future__ import annotations

from functools import cache

from mow_merge.config import Policy
from mow_merge.core.model.setting import Past, Setting
from mow_merge.core.model.three import Three
from mow_merge.core.policy.project_policy import policy_for
from mow_merge.core.text.saved_form import opened
from mow_merge.git.ask.committed import blob_ids, projects_around
from mow_merge.git.ask.operation import Operation
from mow_merge.git.ask.repository import Repository
from mow_merge.git.merge.true_base import later_bases, past_of


def in_context(
    repository: Repository, operation: Operation | None, path: str, texts: Three[str], policy: Policy
) -> tuple[Three[str], Setting]:
    """The texts over their true base, and the project around them."""
    if operation is None:
        return texts, Setting()
    later = later_bases(repository, operation, [path])
    rules = policy_for(policy, path)
    is_assessed = bool(rules.assess or rules.own_numbers)
    holds = cache(lambda: _are_of_the_operation(repository, operation, path, texts))

    @cache
    def past(own: str) -> Past:
        found = past_of(repository, operation, own)
        return found if found.ours and holds() else Past()

    if not (later or is_assessed) or not holds():
        return texts, Setting(past=past)
    base = repository.blob(later[path]) if later else texts.base
    home = operation.own if is_assessed and operation.takes_in_target(repository) else None
    projects = cache(lambda: projects_around(repository, operation.commits, policy, path))
    return texts._replace(base=base), Setting(home, projects, past=past)


def shared_copy(repository: Repository, operation: Operation, path: str, texts: Three[str]) -> str | None:
    """A side's text, if git took it for a rename although both sides have that very file.

    Git then stores the driver's output in that file and reports success, even if it has conflict markers.
    """
    trees = operation.commits._replace(base="").map(lambda one: blob_ids(repository, one, bool))
    mover = trees.only(lambda tree: path not in tree)
    if mover is None:
        return None
    id_ = repository.git("hash-object", "--no-filters", "--stdin", stdin=texts.of(mover)).strip()
    is_shared = any(own == id_ == trees.theirs.get(other) for other, own in trees.ours.items())
    return texts.of(mover) if is_shared else None


def _are_of_the_operation(repository: Repository, operation: Operation, path: str, texts: Three[str]) -> bool:
    """Whether the texts are this operation's. Git also calls the driver for a stash, or to merge bases."""
    committed = repository.objects([f"{commit}:{path}" for commit in operation.commits.sides])
    # Under `merge.renormalize`, git hands over other line ends than the commits have.
    return [opened(one.text if one else "") for one in committed] == list(map(opened, texts.sides))
