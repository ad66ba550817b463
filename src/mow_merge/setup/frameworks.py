"""Notice a framework whose profile is off, or whose own set-up can undo a merge."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from mow_merge.config import CONFIG_NAME, Policy
from mow_merge.core.policy.project_policy import functions_for
from mow_merge.core.text.names import path_matches
from mow_merge.files import read_text
from mow_merge.git.ask.repository import Repository
from mow_merge.profiles import OPTIONAL, signs_of
from mow_merge.setup.edit import aside
from mow_merge.setup.hooks import hook_file


def set_up_notes(repository: Repository, policy: Policy) -> Iterator[str]:
    def read(path: str | Path) -> str:
        file = Path(repository.root, path)
        return read_text(file) if file.is_file() else ""

    for examine in functions_for(policy, "set-up"):
        hook = hook_file(repository, "pre-commit")
        yield from examine(read, "\n".join([read(hook), read(aside(hook)), read(".pre-commit-config.yaml")]))


def profile_advice(repository: Repository, policy: Policy) -> str | None:
    paths = repository.records("ls-files", "--cached", "--others", "--exclude-standard")
    found = {}
    for name in (name for name in OPTIONAL if name not in policy.profiles):
        signs = signs_of(name)
        if path := next((path for path in paths if any(path_matches(sign, path) for sign in signs)), None):
            found[name] = path
    if not found:
        return None
    return (
        f"A further profile can merge {', '.join(found.values())}. To turn it on, put "
        f"`profiles = {json.dumps(sorted([*policy.profiles, *found]))}` at the top of {CONFIG_NAME}, "
        "and run `mow-merge install`."
    )
