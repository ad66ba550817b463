"""Move finished work from a worktree's state files to their archives, as one step."""

from __future__ import annotations

import time
from contextlib import nullcontext
from pathlib import Path

from mow_merge.core.project.files import Project
from mow_merge.errors import MowMergeError
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.index import unmerged
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import checked_out, state_texts
from mow_merge.git.store import journal
from mow_merge.profiles.gsd.compaction import Compaction, compacted


def compact_state(repository: Repository, *, dry_run: bool) -> list[Compaction]:
    with nullcontext() if dry_run else journal.turn(repository):
        if unmerged(repository):
            raise MowMergeError("git has files in conflict; settle those before compacting")
        policy = read_policy(repository.root)
        project = Project(state_texts(repository, policy), policy)
        compactions, texts = compacted(project, time.strftime("%Y-%m-%d"))
        for path in texts:
            file = Path(repository.root, path)
            if file.is_symlink() or file.exists() != (path in project.texts):
                raise MowMergeError(f"{path} is not an ordinary, checked-out state file, so nothing is moved")
        if texts and not dry_run:
            before = {path: project.texts.get(path) for path in texts}
            created = {
                path: checked_out(repository, path, texts[path]) for path in texts if before[path] is None
            }
            journal.take(repository, journal.Step(texts | created, before))
    return compactions
