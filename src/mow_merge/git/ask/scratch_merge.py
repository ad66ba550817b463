"""Merges that git makes in a temporary folder, so that they leave no trace in the repository."""

from __future__ import annotations

import json
import os
import shutil
from tempfile import TemporaryDirectory

from mow_merge.files import write_atomically
from mow_merge.git.ask.committed import committed_texts
from mow_merge.git.ask.merge_tree import GitMerge, OldGit, merge_tree, stopped_merge
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import git, run_git
from mow_merge.system import GIT_NULL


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
            return merge_tree(repository.root, environment, ours, theirs, *options)._replace(tree="")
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
        return merge_tree(folder, environment, ours, theirs, "-c", f"core.attributesFile={GIT_NULL}")


def _is_attributes(path: str) -> bool:
    *folders, name = path.split("/")
    return name == ".gitattributes" and {"", "..", ".git"}.isdisjoint(map(str.lower, folders))


def _fetch_missing_blobs(repository: Repository, ours: str, theirs: str) -> None:
    """A partial clone fetches what a diff reads, which the empty repository could not do."""
    if repository.ask("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"):
        for base in repository.merge_bases(ours, theirs):
            for side in (ours, theirs):
                repository.git("diff-tree", "-r", "--shortstat", base, side)
