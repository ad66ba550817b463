"""Notice the files of a framework whose profile is off."""

from __future__ import annotations

import json

from mow_merge.config import CONFIG_NAME, Policy
from mow_merge.core.text.names import path_matches
from mow_merge.git.ask.repository import Repository
from mow_merge.profiles import OPTIONAL, signs_of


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
