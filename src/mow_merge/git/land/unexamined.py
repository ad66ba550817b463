"""The rebase that a landing began. After a stop or a kill, new commits must not let it pass unexamined."""

from __future__ import annotations

import re
from itertools import dropwhile
from pathlib import Path

from mow_merge.core.model.three import Side
from mow_merge.files import read_if_present, write_atomically
from mow_merge.git.ask.branches import current_branch
from mow_merge.git.ask.operation import Operation
from mow_merge.git.ask.repository import Repository

_REWRITE = re.compile(r"reset:|branch:|[^:]*\(finish\):")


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
        if branch is None or noted[2:] not in ([], [repository.head()]):
            return None
        onto, tip = noted[:2]
        log = repository.git("reflog", "--no-show-signature", "--format=%H %gs", f"refs/heads/{branch}")
        entries = [line.partition(" ")[::2] for line in log.split("\n")]
        match list(dropwhile(lambda entry: not _REWRITE.match(entry[1]), entries)):
            case [(end, subject), (start, _), *_] if start == tip and subject.endswith(f" onto {onto}"):
                return Operation.merge(repository, onto, tip, branch)._replace(own=Side.THEIRS), end
        return None

    def hand_over(self) -> None:
        """The user has been told what is wrong, so their next commit is the answer."""
        if noted := self._noted():
            write_atomically(self._file, " ".join((*noted[:2], self._repository.head())))

    def end(self) -> None:
        self._file.unlink(missing_ok=True)

    def _noted(self) -> list[str]:
        return (read_if_present(self._file) or "").split()
