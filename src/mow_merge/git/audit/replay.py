"""Replay past merges, and find what they dropped that their branch still lacks."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from mow_merge.config import Policy
from mow_merge.core.formats.markdown.inline import meaning
from mow_merge.core.merge import merge_file
from mow_merge.core.model.address import shortened
from mow_merge.core.model.node import Node
from mow_merge.core.model.three import Side
from mow_merge.core.policy.project_policy import policy_for
from mow_merge.core.project.losses import Contents, Loss, LossKind, dropped
from mow_merge.core.text.patterns import regex
from mow_merge.errors import Unmergeable
from mow_merge.git.ask.committed import committed_texts
from mow_merge.git.ask.repository import Repository
from mow_merge.git.audit.history import Commit, FileMerge, commits, file_merges, tips, touching_state

_ARCHIVED_DOCUMENT = regex(r"/milestones/(v[^/]*?)-([A-Z]+\.md)$")


class PastLoss(NamedTuple):
    commit: str
    date: str
    subject: str
    path: str
    where: str
    kind: LossKind
    side: Side
    text: str


class _Tip:
    """The state files as a branch has them now. They are read only if a merge needs them."""

    def __init__(self, repository: Repository, policy: Policy, commit: str) -> None:
        self._repository, self._policy = repository, policy
        self.commit = commit
        self.contents: dict[str, Contents] = {}
        self._shipped_records: dict[str, set[Hashable]] = {}

    @cached_property
    def files(self) -> dict[str, str]:
        return committed_texts(self._repository, self.commit, self._policy.covers)

    @cached_property
    def archives(self) -> str:
        """Pruned entries move to these, and are not missing."""
        names = ("archive", "milestones")
        texts = (text for path, text in self.files.items() if any(name in path.lower() for name in names))
        return meaning(" ".join(texts))

    @cached_property
    def shipped(self) -> set[str]:
        """The milestones that have an archive, such as `milestones/v1.0-ROADMAP.md`."""
        return {found[1] for path in self.files if (found := _ARCHIVED_DOCUMENT.search(path))}

    def has_shipped(self, path: str, node: Node, where: str) -> bool:
        """Whether a record belongs to a milestone that is over, and so has no place in the live document."""
        section = where.partition(" > ")[0]
        names = re.findall(r"\bv\d+(?:\.\d+)*", f"{section} {node.name if node.id else ''}")
        if path not in self._shipped_records:
            self._shipped_records[path] = set(self._records_in_archives(path))
        return not self.shipped.isdisjoint(names) or not self._shipped_records[path].isdisjoint(
            (section, (node.id, node.title))
        )

    def _records_in_archives(self, path: str) -> Iterator[Hashable]:
        """The next milestone may use a number again, so its title counts too."""
        folder, name = posixpath.split(path)
        for archive, text in self.files.items():
            found = _ARCHIVED_DOCUMENT.search(archive)
            if found and (archive[: found.start()], found[2]) == (folder, name):
                with suppress(Unmergeable):
                    for node in Contents(text, archive, policy_for(self._policy, archive)).root.walk():
                        yield from [(node.id, node.title)] if node.id else ()
                        yield from [shortened(node.name)] if node.id and node.kind.is_section else ()


class Audit:
    def __init__(self, repository: Repository, policy: Policy, *, all_branches: bool = False) -> None:
        self._repository, self._policy = repository, policy
        self._tip: _Tip | None = None
        self._reported: set[tuple[str, str]] = set()
        history = list(commits(repository, tips(repository, all_branches=all_branches)))
        self.commits, self.conflicts, self.settled = len(history), 0, 0
        self.merges = [commit for commit in history if commit.parents[1:]]
        self._of_state = touching_state(repository, self.merges, policy.covers)
        self.losses: list[PastLoss] = []

    def replay(self, merge: Commit) -> None:
        if merge.id not in self._of_state:
            return
        if self._tip is None or self._tip.commit != merge.tip:
            self._tip = _Tip(self._repository, self._policy, merge.tip)
        for file in file_merges(self._repository, merge, self._policy.covers):
            if file.had_conflict:
                self.conflicts += 1
                self.settled += merge_file(file.versions, file.path, self._policy).is_clean
            with suppress(Unmergeable):  # Nothing can be said of a version that does not parse.
                place = merge.id, merge.date, merge.subject, file.path
                self.losses += (PastLoss(*place, *loss) for loss in self._missing(file, self._tip))

    def _missing(self, file: FileMerge, tip: _Tip) -> Iterator[Loss]:
        if file.path not in tip.files:
            return  # The file has been archived or deleted since, so nothing can be put back in it.
        policy = policy_for(self._policy, file.path)
        if file.path not in tip.contents:
            tip.contents[file.path] = Contents(tip.files[file.path], file.path, policy)
        read = {text: Contents(text, file.path, policy) for text in {*file.versions, file.committed}}
        later = [read[file.committed], tip.contents[file.path]]
        for node, loss in dropped(file.versions.map(read.__getitem__), later, file.path, policy):
            is_archived = loss.kind is not LossKind.TICK and _is_within(node.text, tip.archives)
            is_archived = is_archived or tip.has_shipped(file.path, node, loss.where)
            if not is_archived and (file.path, loss.text) not in self._reported:
                self._reported.add((file.path, loss.text))
                yield loss


def _is_within(entry: str, archives: str) -> bool:
    """The entry "Finished plan 1" is not within "Finished plan 12"."""
    said = meaning(entry).lstrip("-*+ ")
    return said in archives and bool(re.search(rf"(?<!\d){re.escape(said)}(?![.-]?\d)", archives))
