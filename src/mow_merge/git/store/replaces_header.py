"""The header in which a landing's last commit names the commits that the landing replaced.

It travels with the target, so every clone learns of the landing, and the remote needs no further ref.
"""

from __future__ import annotations

import re
from collections.abc import Collection

from mow_merge.git.ask.repository import Repository

_NAME = "mow-merge-replaces"
# It starts with the commit's tree and parent, since an amendment keeps it even if that takes the work out.
_HEADER = re.compile(rf"(?ms)\Atree (\w+)\nparent (\w+)$.*^{_NAME} \1 \2((?: [0-9a-f]{{40,}})+)$")


def named_in(repository: Repository, *revisions: str) -> dict[str, str]:
    """Each commit that these name as replaced, with the earliest of them that does."""
    named = {}
    for commit in repository.git("rev-list", "--header", "--topo-order", *revisions).split("\0"):
        id_, _, headers = commit.partition("\n\n")[0].partition("\n")
        if found := _HEADER.search(headers):
            named.update(dict.fromkeys(found[3].split(), id_))
    return named


def naming(headers: str, replaced: Collection[str]) -> str:
    """A commit's headers, with one that names these in place of any that it had."""
    others = re.sub(rf"\n{_NAME} .*", "", headers)
    _, tree, _, parent, *_ = headers.split()
    return f"{others}\n{_NAME} {tree} {parent} {' '.join(sorted(replaced))}"
