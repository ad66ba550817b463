"""The gitattributes lines that send state files to the driver, and the one ignore line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from mow_merge.config import Policy
from mow_merge.core.policy.project_policy import watched_patterns
from mow_merge.errors import MowMergeError
from mow_merge.files import read_if_present
from mow_merge.git.ask.repository import Repository
from mow_merge.setup.edit import BEGIN, END, Edit, ended, with_line_ends_of, without_block

# Git hands a driver these files in the worktree, even in a simulated merge, where another command's
# `git add --all` or `git stash --include-untracked` would trip over them.
_DRIVER_INPUTS = "/.merge_file_*"
_NAMED_IN_HOOKS = ("**/.planning/", "**/.jit/")
_ADVICE = (
    "# In a fresh clone, run `mow-merge install`, or git merges these files by line.",
    "# If a merge has already stopped on them, run `mow-merge resolve`.",
)


def pattern_files(repository: Repository) -> tuple[Path, Path, Path]:
    """info/attributes outranks .gitattributes, and also covers branches older than the install."""
    info = Path(repository.common_dir, "info")
    return Path(repository.root, ".gitattributes"), info / "attributes", info / "exclude"


def pattern_edits(repository: Repository, policy: Policy, hooks: Sequence[Edit]) -> list[Edit]:
    shared, local, exclude = pattern_files(repository)
    if shared.is_symlink():
        raise MowMergeError(f"{shared} is a symlink, which git does not follow; make it a file")
    lines = [f"{_quoted(pattern)} merge=mow" for pattern in policy.patterns]
    # The hooks know by this attribute that they have work to do, even where no driver runs.
    others = (one for one in watched_patterns(policy) if not one.startswith(_NAMED_IN_HOOKS))
    watched = [f"{_quoted(_in_any_case(pattern))} mow-state" for pattern in dict.fromkeys(others)]
    return [
        _block_edit(shared, [*_ADVICE, *lines]),
        _block_edit(local, [*lines, *watched, *_keeping_line_feeds(repository, hooks)]),
        _block_edit(exclude, [_DRIVER_INPUTS]),
    ]


def _keeping_line_feeds(repository: Repository, hooks: Sequence[Edit]) -> Iterator[str]:
    """Hooks may be tracked, as husky's are. Under `core.autocrlf`, git would want them to have CRLF."""
    for hook in hooks:
        text = hook.apply("" if hook.sets_aside else read_if_present(hook.path) or "")
        if (path := repository.in_worktree(hook.path)) and "\r\n" not in text:
            yield _quoted("/" + re.sub(r"[*?[\\]", r"\\\g<0>", path)) + " text=auto eol=lf"


def _block_edit(path: Path, lines: list[str]) -> Edit:
    def apply(text: str) -> str:
        # The last match counts, so the block goes below any `merge=union` that jit wrote.
        return ended(without_block(text)) + with_line_ends_of(text, "\n".join([BEGIN, *lines, END, ""]))

    return Edit(path, apply)


def _in_any_case(pattern: str) -> str:
    """The checks ignore letter case, but git's attributes may not. So `a.md` becomes `[aA].[mM][dD]`."""
    return re.sub(
        r"\\.|\[!?\]?[^\]]*\]|([a-zA-Z])",
        lambda found: f"[{found[1].lower()}{found[1].upper()}]" if found[1] else found[0],
        pattern,
    )


def _quoted(pattern: str) -> str:
    if not re.search(r'^#|[\x00-\x20"]', pattern):
        return pattern
    escaped = re.sub(r'[\x00-\x1f"\\]', lambda found: f"\\{ord(found[0]):03o}", pattern)
    return f'"{escaped}"'
