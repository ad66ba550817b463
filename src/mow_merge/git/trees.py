"""Write trees and index entries, without a work tree."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from functools import partial
from tempfile import TemporaryDirectory

from mow_merge.git.repository import Repository
from mow_merge.git.run import git

# `core.hooksPath` may point into the work tree, where the hooks are those of whatever is checked out.
NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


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
