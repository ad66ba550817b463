"""Write trees and commits, without a work tree."""

from __future__ import annotations

import os
from functools import partial
from tempfile import TemporaryDirectory

from mow_merge.core.project.tree import Tree, differing
from mow_merge.git.ask.index import index_entry
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import as_records, git
from mow_merge.system import GIT_NULL


def without_hooks(repository: Repository) -> list[str]:
    """Git's options for running no hook. A hook may be a file of whatever is checked out."""
    declared = repository.ask("config", "--name-only", "--get-regexp", r"^hook\..*\.event$") or ""
    settings = [f"core.hooksPath={GIT_NULL}", *(f"{key}=" for key in declared.splitlines())]
    return [word for setting in settings for word in ("-c", setting)]


def tree_with(repository: Repository, tree: str, old: Tree, new: Tree) -> str:
    """Write the tree with the files of `new` in place of those of `old`. The index plays no part."""
    moded = (path for path in (*old.modes, *new.modes) if path in old.texts and path in new.texts)
    other_modes = {path for path in moded if old.mode(path) != new.mode(path)}
    records = [
        index_entry(repository, path, new.texts.get(path), new.mode(path))
        for path in sorted(differing(old.texts, new.texts) | other_modes, key=new.texts.__contains__)
    ]
    return tree_with_records(repository, tree, records)


def tree_with_records(repository: Repository, tree: str, records: list[str]) -> str:
    """The records are those of `git update-index --index-info`."""
    if not records:
        return repository.object(f"{tree}^{{tree}}").id
    with TemporaryDirectory(prefix="mow-merge-") as folder:
        environment = os.environ | {"GIT_INDEX_FILE": f"{folder}/index"}
        run = partial(git, *without_hooks(repository), cwd=repository.root, env=environment)
        run("read-tree", tree)
        run("update-index", "-z", "--index-info", stdin=as_records(records))
        return run("write-tree").strip()


def merge_commit(repository: Repository, tree: str, parents: tuple[str, str], message: str) -> str:
    """A CI clone often has no identity, and then the commit is in mow-merge's name."""
    environment = dict(os.environ)
    for role in ("AUTHOR", "COMMITTER"):
        if repository.ask("var", f"GIT_{role}_IDENT") is None:
            environment |= {f"GIT_{role}_NAME": "mow-merge", f"GIT_{role}_EMAIL": "mow-merge@example.invalid"}
    signing = ["-S"] * signs_commits(repository)
    arguments = (*signing, "-p", parents[0], "-p", parents[1], tree)
    return git("commit-tree", *arguments, cwd=repository.root, stdin=message, env=environment).strip()


def signs_commits(repository: Repository) -> bool:
    return repository.ask("config", "--type=bool", "commit.gpgSign") == "true"


def message_of(repository: Repository, commit: str) -> str:
    return repository.object(commit).text.partition("\n\n")[2]


def recommitted(repository: Repository, commit: str, tree: str, parents: list[str], message: str) -> str:
    """A commit by the same author at the same time. If anything differs, the signature is left out."""
    headers, _, old_message = repository.object(commit).text.partition("\n\n")
    old, new = headers.split("\n"), [f"tree {tree}", *(f"parent {parent}" for parent in parents)]
    if (new, message) == ([line for line in old if line.startswith(("tree ", "parent "))], old_message):
        return commit
    new += (line for line in old if line.startswith(("author ", "committer ", "encoding ")))
    text = "\n".join([*new, "", message])
    return repository.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=text).strip()
