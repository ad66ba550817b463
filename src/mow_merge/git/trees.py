"""The files of a commit, read without a work tree."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from functools import partial
from tempfile import TemporaryDirectory

from mow_merge.git.repository import Repository
from mow_merge.git.run import git

# `core.hooksPath` may point into the work tree, where the hooks are those of whatever is checked out.
NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


def blob_ids(repository: Repository, commit: str, is_wanted: Callable[[str], bool]) -> dict[str, str]:
    """Only regular files count, since a symlink or a submodule has no text to merge."""
    found = {}
    for record in repository.records("ls-tree", "-r", "--full-tree", commit):
        about, _, path = record.partition("\t")
        mode, _, id_ = about.split()
        if is_regular(mode) and is_wanted(path):
            found[path] = id_
    return found


def committed_texts(repository: Repository, commit: str, is_wanted: Callable[[str], bool]) -> dict[str, str]:
    ids = blob_ids(repository, commit, is_wanted)
    texts = repository.blobs(ids.values())
    return {path: texts[id_] for path, id_ in ids.items()}


def is_regular(mode: str) -> bool:
    return mode.startswith("100")


def tree_with(repository: Repository, tree: str, changes: Mapping[str, str | None]) -> str:
    """Write the tree with some files changed or removed. The repository's own index plays no part."""
    with TemporaryDirectory(prefix="mow-merge-") as folder:
        environment = os.environ | {"GIT_INDEX_FILE": f"{folder}/index"}
        run = partial(git, *NO_HOOKS, cwd=repository.root, env=environment)
        run("read-tree", tree)
        records = run("ls-files", "-z", "--stage").split("\0")
        programs = {record.partition("\t")[2] for record in records if record.startswith("100755")}
        entries = (
            re.sub("^100644", "100755" if path in programs else "100644", index_entry(repository, path, text))
            for path, text in changes.items()
        )
        run("update-index", "-z", "--index-info", stdin="".join(f"{entry}\0" for entry in entries))
        return run("write-tree").strip()


def index_entry(repository: Repository, path: str, text: str | None, stage: int = 0) -> str:
    """A record for `git update-index --index-info`. Without a text, it removes the path in all its stages."""
    return f"{0 if text is None else 100644} {repository.store(text or '')} {stage}\t{path}"
