"""A target on a remote. The remote accepts only a fast-forward, and that is all the queue there is."""

from __future__ import annotations

import random
import time

from mow_merge.errors import MowMergeError
from mow_merge.git.ask.places import Refused, Remote, deepen
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import GitError

# A refusal with one of these words comes from a rule. Any other may be a race, so the push is tried again.
_RULES = ("declined", "denied", "prohibited", "protected", "not permitted")
_MOST_ATTEMPTS = 4
_LONGEST_WAIT = 30


class RemoteTarget:
    def __init__(self, repository: Repository, name: str | None, remote: str) -> None:
        self._repository, self._remote = repository, Remote(repository, remote, runs_hooks=True)
        name = name or self._remote.default()
        if name is None:
            raise MowMergeError(
                f"{remote} has no default branch; name the target, as in `mow-merge land main --push`"
            )
        self.name, self.shown = name, f"{remote}/{name}"

    def tip(self) -> str:
        """Fetches it, too."""
        tip = self._remote.tips(self.name).get(self.name)
        if tip is None:
            raise MowMergeError(f"{self._remote.name} has no branch {self.name!r} to land on")
        self._remote.fetch([tip])
        deepen(self._repository, self._remote.name, tip, "HEAD")
        return tip

    def advance(self, tip: str, head: str) -> bool:
        """Returns False if the target has moved."""
        for attempts_left in reversed(range(_MOST_ATTEMPTS)):
            try:
                self._remote.advance(self.name, tip, head)
                break
            except GitError as error:
                is_refused = isinstance(error, Refused)
                is_forbidden = is_refused and any(word in str(error).lower() for word in _RULES)
                if not is_forbidden and (now := self.tip()) != tip:
                    # A push may have arrived although its answer did not.
                    return self._repository.is_ancestor(head, now)
                if not is_refused:
                    raise MowMergeError(f"the push to {self.shown} failed: {error}") from None
                if is_forbidden or not attempts_left:
                    raise MowMergeError(
                        f"the push to {self.name} was refused by {error}; push this branch for a pull "
                        "request, and `mow-merge refresh --push` keeps that mergeable"
                    ) from None
                time.sleep(random.uniform(0.2, 1))
        return True


def back_off(lost: int, seconds: float) -> None:
    """Wait after a lost race. The more often it was lost, and the longer it took, the larger the crowd is."""
    time.sleep(random.uniform(0, min(lost * seconds, _LONGEST_WAIT)))
