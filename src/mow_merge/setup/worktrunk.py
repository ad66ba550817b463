"""The `pre-merge` hook in Worktrunk's project config."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Array, InlineTable, String, Table

from mow_merge.core.text.saved_form import SavedForm, opened
from mow_merge.errors import MowMergeError
from mow_merge.git.ask.repository import Repository
from mow_merge.git.land.worktrunk import WT_CONFIG
from mow_merge.setup.driver_config import PROGRAM
from mow_merge.setup.edit import Edit, ended

RACE_FREE_VERSION = (0, 72)
# This text is the same in every clone, since Worktrunk asks for approval again after each change.
COMMAND = (
    f'for program in "$(git config {PROGRAM})" mow-merge; do if "$program" --version >/dev/null 2>&1; '
    'then exec "$program" check --fix --commit --after-merge; fi; done'
)

_HOOK = "pre-merge"
_NAME = "mow-merge"


def worktrunk_edit(repository: Repository) -> Edit:
    return Edit(Path(repository.root, WT_CONFIG), with_hook)


def has_hook(text: str) -> bool:
    return any(step.get(_NAME) == COMMAND for step in _named_steps(_parsed(text).get(_HOOK)))


def with_hook(text: str) -> str:
    """Our hook becomes a first step of its own. It commits, so nothing may run at the same time."""
    if has_hook(text):
        return text
    document = _parsed(without_hook(text))
    hook, command = document.get(_HOOK), tomlkit.string(COMMAND, literal=True)
    step, inline_step = tomlkit.table().add(_NAME, command), tomlkit.inline_table().append(_NAME, command)
    if hook is None:
        document[_HOOK] = AoT([step])
    elif isinstance(hook, AoT):
        hook.insert(0, step.add(tomlkit.nl()))
    elif isinstance(hook, Table):
        document[_HOOK] = AoT([step, hook])
    elif isinstance(hook, Array):
        hook.insert(0, inline_step)
    elif isinstance(hook, String | InlineTable):
        document[_HOOK] = tomlkit.array(f"[{inline_step.as_string()}, {hook.as_string()}]")
    elif isinstance(hook, dict):  # These are dotted keys, which cannot become a list in place.
        hook[_NAME] = command
    else:
        raise MowMergeError(f"{WT_CONFIG}: {_HOOK} must be a command, a table or a list of steps")
    return _saved_like(text, document)


def without_hook(text: str) -> str:
    document = _parsed(text)
    hook = document.get(_HOOK)
    steps = [step for step in _named_steps(hook) if _NAME in step]
    if not steps:
        return text
    for step in steps:
        del step[_NAME]
        if not step and isinstance(hook, list):
            del hook[hook.index(step)]
    if not hook:
        del document[_HOOK]
    return _saved_like(text, document)


def _named_steps(hook: Any) -> list[dict[str, Any]]:
    return [step for step in (hook if isinstance(hook, list) else [hook]) if isinstance(step, dict)]


def _parsed(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(opened(text))
    except TOMLKitError as error:
        raise MowMergeError(f"{WT_CONFIG}: not valid TOML: {error}") from None


def _saved_like(text: str, document: tomlkit.TOMLDocument) -> str:
    return SavedForm.of(ended(text) or "\n").around(document.as_string())
