"""Write a refresh's merge commit. Its message names what gave way, since a CI clone's log vanishes."""

from __future__ import annotations

import os
from collections.abc import Iterator

from mow_merge.core.model.report import Action
from mow_merge.git.project import SETTLED
from mow_merge.git.refresh_merge import MergedBranch
from mow_merge.git.repository import Repository
from mow_merge.git.run import git

_LONGEST_QUOTE = 300


def notes(merged: MergedBranch) -> list[str]:
    """One line for each thing that was overridden, renumbered, moved or repaired."""
    lines = (" ".join(line.replace("\0", " ").split()) for line in _notes(merged))
    return list(dict.fromkeys(lines))


def _notes(merged: MergedBranch) -> Iterator[str]:
    for path, file in merged.files.items():
        for one in (decision for decision in file.decisions if decision.is_notable):
            quote = one.lost.strip()[:_LONGEST_QUOTE] + "..." * (len(one.lost.strip()) > _LONGEST_QUOTE)
            lost = f"; lost: {quote}" if quote and one.action is Action.OVERRODE else ""
            yield f"{one.action} in {path}, {one.where}: {one.reason}{lost}"
    yield from (f"repaired in {one.path}: {one.message}" for one in merged.repairs)


def merge_commit(repository: Repository, tree: str, parents: tuple[str, str], message: str) -> str:
    """A CI clone often has no identity, and then the commit is in mow-merge's name."""
    environment = dict(os.environ)
    for role in ("AUTHOR", "COMMITTER"):
        if repository.ask("var", f"GIT_{role}_IDENT") is None:
            environment |= {f"GIT_{role}_NAME": "mow-merge", f"GIT_{role}_EMAIL": "mow-merge@example.invalid"}
    signing = ["-S"] * (repository.ask("config", "--type=bool", "commit.gpgSign") == "true")
    arguments = (*signing, "-p", parents[0], "-p", parents[1], tree)
    return git("commit-tree", *arguments, cwd=repository.root, stdin=message, env=environment).strip()


def message(target: str, branch: str, lines: list[str]) -> str:
    about = f'The state files were merged with {target} as "ours" and {branch} as "theirs".\n'
    listed = "".join(f"- {line}\n" for line in lines)
    return "\n".join(filter(None, (f"Merge {target} into {branch}\n", about, listed, f"{SETTLED}\n")))
