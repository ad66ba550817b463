"""The losses that a hook saw go into a commit, and that nobody has restored or accepted since."""

from __future__ import annotations

from collections.abc import Iterator

from mow_merge.config import Policy
from mow_merge.core.model.three import Three
from mow_merge.core.project.merge import merged_file
from mow_merge.core.project.setting import Setting
from mow_merge.core.project.tree import PLAIN
from mow_merge.core.questions.open_file import OpenFile
from mow_merge.core.questions.record import Excerpts, lines_of, settlements
from mow_merge.core.text.markers import Style
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import as_stored
from mow_merge.git.merge.resolutions import UNREVIEWED, Logged
from mow_merge.git.store.merge_log import LogEntry, MergeLog


def unreviewed(
    repository: Repository, policy: Policy, since: str | None
) -> Iterator[tuple[OpenFile, list[str]]]:
    """Each file as it is now, with the lines that are no part of the loss. Later commits may change those."""
    log = MergeLog(repository)
    entries = log.of_this_worktree()
    for place, entry in enumerate(entries):
        losses = [one for one in entry.decisions if one.ground == UNREVIEWED]
        text = as_stored(repository, entry.path) if losses else None
        if text is None or not _was_committed(repository, entry, since):
            continue
        versions = Three(*(one or None for one in log.open(entry.id)[1]))
        merged = merged_file(versions, PLAIN, entry.path, policy, Setting(), Style())
        file = OpenFile.finished(entry.path, merged._replace(decisions=[]), text, policy)
        lost = Excerpts(text for one in losses for text in (one.lost, one.kept))
        lines = lines_of("\n".join((*filter(None, versions), *settlements(file))))
        yield (
            file,
            [*(line for line in lines if line not in lost), *Logged(entries[:place]).texts(entry.path, text)],
        )


def _was_committed(repository: Repository, entry: LogEntry, since: str | None) -> bool:
    """The hook runs before the commit, which may then fail or be reset."""
    older = [f"^{commit}" for commit in (entry.head, since) if commit]
    query = ("-1", "-m", "--full-history", "--format=%H", f"--find-object={entry.resolution}", "HEAD", *older)
    return bool(entry.resolution and repository.ask("log", *query, "--", f":(literal){entry.path}"))
