"""What git itself makes of two commits, before mow-merge has its say."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Collection, Mapping
from functools import partial
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mow_merge.core.model.three import Three
from mow_merge.errors import MowMergeError
from mow_merge.files import decoded, write_atomically
from mow_merge.git.ask.committed import committed_texts
from mow_merge.git.ask.index import Stages, stages_in
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import REPLAY, GitError, git, run_git
from mow_merge.system import GIT_NULL

_USAGE_ERROR = 129


class OldGit(MowMergeError):
    """This git has no `merge-tree --write-tree`."""


class GitMerge(NamedTuple):
    paths: Collection[str]  # The result has these.
    conflicted: dict[str, Stages]
    tree: str = ""  # This is empty if no tree of the result is kept.


def stopped_merge(repository: Repository, environment: Mapping[str, str] | None = None) -> GitMerge:
    """The merge that git has left in the index."""
    listing = partial(git, "ls-files", "-z", cwd=repository.root, env=environment)
    return GitMerge(set(listing().split("\0")[:-1]), stages_in(listing("--unmerged").split("\0")[:-1]))


def replayed_merge(repository: Repository, ours: str, theirs: str) -> GitMerge:
    """The merge with every driver, as `git merge` makes it."""
    return _merge_tree(repository.root, os.environ | {REPLAY: "1"}, ours, theirs)


def trial_merge(repository: Repository, ours: str, theirs: str) -> GitMerge:
    """Like `replayed_merge`, but each file that goes to our driver is a conflict, and nothing is stored."""
    # With several merge bases, git uses the driver's output as a base. "untried" equals neither side.
    options = ("-c", "merge.mow.driver=echo untried >%A; false")
    with TemporaryDirectory(prefix="mow-merge-") as folder:
        # Git reads a quoted path whole, even if it holds the separator of this list.
        objects = json.dumps(os.path.join(repository.common_dir, "objects"), ensure_ascii=False)
        environment = os.environ | {
            "GIT_OBJECT_DIRECTORY": folder,
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": objects,
        }
        try:
            return _merge_tree(repository.root, environment, ours, theirs, *options)._replace(tree="")
        except OldGit:
            # Before 2.38, git merges only in a work tree, so it gets an empty one.
            os.mkdir(work := f"{folder}/work")
            environment |= {
                "GIT_DIR": repository.worktree_dir,
                "GIT_WORK_TREE": work,
                "GIT_INDEX_FILE": f"{folder}/i",
            }
            git("read-tree", ours, cwd=work, env=environment)
            bases = repository.merge_bases(ours, theirs)
            run_git(*options, "merge-recursive", *bases, "--", ours, theirs, cwd=work, env=environment)
            return stopped_merge(repository._replace(root=work), environment)


def plain_merge(repository: Repository, ours: str, theirs: str) -> GitMerge:
    """The merge with no driver or filter, as a hosting site makes it.

    Git runs in an empty repository that shares only the objects. It gets the attributes of ours, since those
    may forbid merging a file by lines.
    """
    _fetch_missing_blobs(repository, ours, theirs)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": GIT_NULL, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
    hashing = repository.ask("rev-parse", "--show-object-format")
    with TemporaryDirectory(prefix="mow-merge-") as folder:
        git("init", "--template=", f"--object-format={hashing}", cwd=folder, env=environment)
        if os.path.exists(shallow := os.path.join(repository.common_dir, "shallow")):
            shutil.copy(shallow, os.path.join(folder, ".git"))
        for path, text in committed_texts(repository, ours, _is_attributes).items():
            os.makedirs(os.path.join(folder, os.path.dirname(path)), exist_ok=True)
            write_atomically(os.path.join(folder, path), text)
        environment["GIT_OBJECT_DIRECTORY"] = os.path.join(repository.common_dir, "objects")
        return _merge_tree(folder, environment, ours, theirs, "-c", f"core.attributesFile={GIT_NULL}")


def _merge_tree(
    folder: str, environment: Mapping[str, str], ours: str, theirs: str, *options: str
) -> GitMerge:
    command = ("merge-tree", "--write-tree", "-z", "--no-messages", ours, theirs)
    done = run_git(*options, *command, cwd=folder, env=environment)
    if done.returncode == _USAGE_ERROR:
        raise OldGit("this needs git 2.38 or later")
    if done.returncode not in (0, 1) or not done.stdout:
        raise GitError(" ".join(decoded(done.stderr).split()))
    head, *records = filter(None, decoded(done.stdout).split("\0"))
    tree = head.split()[-1]  # Another driver may have printed something first.
    paths = git("ls-tree", "-r", "-z", "--name-only", tree, cwd=folder, env=environment).split("\0")
    # Some conflicts, such as a folder that was split in two, belong to no file.
    conflicted = stages_in(records) or ({".": Three(None, None, None)} if done.returncode else {})
    return GitMerge(set(paths[:-1]), conflicted, tree)


def _is_attributes(path: str) -> bool:
    *folders, name = path.split("/")
    return name == ".gitattributes" and {"", "..", ".git"}.isdisjoint(map(str.lower, folders))


def _fetch_missing_blobs(repository: Repository, ours: str, theirs: str) -> None:
    """A partial clone fetches what a diff reads, which the empty repository could not do."""
    if repository.ask("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"):
        for base in repository.merge_bases(ours, theirs):
            for side in (ours, theirs):
                repository.git("diff-tree", "-r", "--shortstat", base, side)
