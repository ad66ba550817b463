"""The merge that git makes with no driver, as a hosting site does."""

from __future__ import annotations

import os
import shutil
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mow_merge.errors import MowMergeError
from mow_merge.files import decoded, write_atomically
from mow_merge.git.committed import committed_texts
from mow_merge.git.repository import Repository
from mow_merge.git.run import GitError, git, run_git

_USAGE_ERROR = 129


class Stage(NamedTuple):
    mode: str
    id: str


class PlainMerge(NamedTuple):
    tree: str
    conflicted: dict[str, list[Stage]]


def plain_merge(repository: Repository, ours: str, theirs: str) -> PlainMerge:
    """Git runs in an empty repository that shares only the objects, so no driver or filter is defined.

    It gets the attributes of ours, since those may forbid merging a file by lines.
    """
    _fetch_missing_blobs(repository, ours, theirs)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
    hashing = repository.ask("rev-parse", "--show-object-format")
    with TemporaryDirectory(prefix="mow-merge-") as folder:
        git("init", "--template=", f"--object-format={hashing}", cwd=folder, env=environment)
        if os.path.exists(shallow := os.path.join(repository.common_dir, "shallow")):
            shutil.copy(shallow, os.path.join(folder, ".git"))
        for path, text in committed_texts(repository, ours, _is_attributes).items():
            os.makedirs(os.path.join(folder, os.path.dirname(path)), exist_ok=True)
            write_atomically(os.path.join(folder, path), text)
        environment["GIT_OBJECT_DIRECTORY"] = os.path.join(repository.common_dir, "objects")
        command = ("merge-tree", "--write-tree", "-z", "--no-messages", ours, theirs)
        done = run_git("-c", f"core.attributesFile={os.devnull}", *command, cwd=folder, env=environment)
    if done.returncode == _USAGE_ERROR:
        raise MowMergeError("refresh needs git 2.38 or later")
    if done.returncode not in (0, 1) or not done.stdout:
        raise GitError(" ".join(decoded(done.stderr).split()))
    tree, *records = filter(None, decoded(done.stdout).split("\0"))
    conflicted: dict[str, list[Stage]] = {}
    for record in records:
        about, _, path = record.partition("\t")
        conflicted.setdefault(path, []).append(Stage(*about.split()[:2]))
    # Some conflicts, such as a folder that was split in two, belong to no file.
    return PlainMerge(tree, conflicted or ({".": []} if done.returncode else {}))


def _is_attributes(path: str) -> bool:
    *folders, name = path.split("/")
    return name == ".gitattributes" and {"", "..", ".git"}.isdisjoint(map(str.lower, folders))


def _fetch_missing_blobs(repository: Repository, ours: str, theirs: str) -> None:
    """A partial clone fetches what a diff reads, which the empty repository could not do."""
    if repository.ask("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"):
        for base in repository.git("merge-base", "--all", ours, theirs).split():
            for side in (ours, theirs):
                repository.git("diff-tree", "-r", "--shortstat", base, side)
