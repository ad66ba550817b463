"""The rebase that a landing began. After a stop or a kill, new commits must not let it pass unexamined."""

from __future__ import annotations

from itertools import dropwhile
from pathlib import Path

from mow_merge.core.text.patterns import regex
from mow_merge.files import read_if_present, write_atomically
from mow_merge.git.ask.branches import current_branch
from mow_merge.git.ask.operation import Operation
from mow_merge.git.ask.repository import Repository

_REWRITE = regex(r"reset:|branch:|[^:]*\(finish\):")
_ONTO = regex(r"\(finish\):.* onto ([0-9a-f]{40,})$")


class UnexaminedRebase:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._file = Path(repository.worktree_dir, "mow-merge-unexamined")

    def begin(self, onto: str, tip: str) -> None:
        write_atomically(self._file, f"{onto} {tip}")

    def find(self) -> tuple[Operation, str] | None:
        """The rebase and the commit that it ended on, unless the branch was reset or rebased since."""
        repository, noted = self._repository, self._noted()
        branch = current_branch(repository) if noted else None
        if branch is None:
            return None
        log = repository.git("reflog", "--no-show-signature", "--format=%H %gs", f"refs/heads/{branch}")
        entries = [line.partition(" ")[::2] for line in log.split("\n")]
        match list(dropwhile(lambda entry: not _REWRITE.match(entry[1]), entries)):
            # The user may have made it again after a stop, when the target had moved on.
            case [(end, subject), (tip, _), *_] if tip == noted[1] and (onto := _ONTO.search(subject)):
                return Operation.rebase(repository, onto[1], tip, branch), end
        return None

    def hand_over(self, onto: str, tip: str) -> None:
        """The user has been told what is wrong, so their next commit is the answer."""
        write_atomically(self._file, f"{onto} {tip} {self._repository.head()}")

    def is_answered(self) -> bool:
        return self._noted()[2:] not in ([], [self._repository.head()]) and self.find() is not None

    def end(self) -> None:
        self._file.unlink(missing_ok=True)

    def _noted(self) -> list[str]:
        return (read_if_present(self._file) or "").split()
