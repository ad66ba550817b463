"""Two features with one number. Their folders have different names, so git sees no conflict."""

from __future__ import annotations

import re

from mow_merge.config import policy_for
from mow_merge.core.policy.file_policy import Collision
from mow_merge.core.project.draft import Draft, Renumbering, Texts

# A folder that is named by date and time has no number.
_FOLDER = re.compile(r"specs/(\d{3,6}-(?!\d\d-\d\d)[^/]+)/")


def renumber_colliding_features(draft: Draft) -> Draft:
    base = _features(draft.trees.base)
    own, target = (_features(draft.trees.of(side)) for side in (draft.incoming, draft.incoming.other))
    # A number that the base has was not taken anew, even if a side renamed its folder.
    old_numbers = set(map(_number, base))
    rivals = {_number(name): name for name in sorted(target.keys() - own.keys())}
    highest = max(map(_number, (*base, *own, *target, *_features(draft.ahead))), default=0)
    for old in sorted(own.keys() - target.keys()):
        if _number(old) in old_numbers or _number(old) not in rivals:
            continue
        if policy_for(draft.policy, own[old]).on_collision is Collision.CONFLICT:
            continue
        highest += 1
        digits, _, words = old.partition("-")
        new = f"{highest:0{len(digits)}}-{words}"
        renumbering = _renumbering(old, new)
        reason = f"both sides took one number, so in {draft.incoming} feature {old} became {new}"
        draft = draft.renumbered(renumbering, renumbering.path(own[old]), reason)
    return draft


def _features(texts: Texts) -> dict[str, str]:
    """Each feature's folder name, with one of its files: the specification, if it has one."""
    paths = sorted(texts, key=lambda path: (path.endswith("/spec.md"), path))
    return dict(sorted({found[1]: found.string for found in map(_FOLDER.match, paths) if found}.items()))


def _number(name: str) -> int:
    return int(name.partition("-")[0])


def _renumbering(old: str, new: str) -> Renumbering:
    mention = re.compile(rf"(?<![\w-]){re.escape(old)}(?!-?\w)")
    return Renumbering(
        lambda path: path.replace(old, new, 1) if path.startswith(f"specs/{old}/") else path,
        lambda _, text: mention.sub(lambda _: new, text),
    )
