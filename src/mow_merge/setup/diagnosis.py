"""Examine a repository's set-up. A fault comes with the command that repairs it, where one can."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from mow_merge import shell
from mow_merge.config import CONFIG_NAME, Policy
from mow_merge.errors import MowMergeError
from mow_merge.files import read_if_present
from mow_merge.git.ask.config_file import read_policy
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import attribute
from mow_merge.git.land.worktrunk import WT_CONFIG
from mow_merge.git.land.wt_program import find_worktrunk, version_of
from mow_merge.setup.driver_config import (
    DRIVER,
    PROGRAM,
    SECTION,
    is_auto_fixing,
    is_registered_globally,
    overriding_files,
)
from mow_merge.setup.edit import aside
from mow_merge.setup.frameworks import profile_advice, set_up_notes
from mow_merge.setup.hooks import (
    AUTO_FIX_HOOKS,
    HOOKS,
    HookLeftOut,
    hook_edit,
    hook_file,
    is_hooked,
    is_husky_missing,
    is_outdated,
    is_stranded,
)
from mow_merge.setup.receipt import Receipt
from mow_merge.setup.scratch import STATE, Scratch
from mow_merge.setup.storage import examine_log, examine_receipt, examine_state_folders
from mow_merge.setup.target import examine_target
from mow_merge.setup.verdict import Diagnosis, Status
from mow_merge.setup.worktrunk import RACE_FREE_VERSION, has_hook

_INSTALL = "mow-merge install"
_UNUSED_SECTION = "mow-merge.overridden"


def diagnose(repository: Repository) -> Iterator[Diagnosis]:
    try:
        policy = read_policy(repository.root)
        yield Diagnosis("config", Status.OK, "the rules load")
    except MowMergeError as error:
        policy = Policy()
        yield Diagnosis(
            "config", Status.FAULT, str(error), shell.edit(str(Path(repository.root, CONFIG_NAME)))
        )
    yield examine_log(repository)
    yield from examine_receipt(repository)
    # No repair may bring in the hooks that the user declined.
    declined_hooks = _were_hooks_declined(repository)
    install = f"{_INSTALL} --no-hooks" if declined_hooks else _INSTALL
    is_global = is_registered_globally(repository)
    yield from _driver(repository, f"{_INSTALL} --global" if is_global else install, is_global)
    yield _attributes(repository, policy, install)
    yield from _hooks(repository, Status.NOTE if declined_hooks or is_global else Status.FAULT)
    yield from _worktrunk(repository, install)
    yield from _worktrunk_version()
    yield from examine_state_folders(repository, policy)
    yield from _ignored(repository)
    if advice := profile_advice(repository, policy):
        yield Diagnosis("profiles", Status.NOTE, advice)
    yield from (Diagnosis("frameworks", Status.NOTE, note) for note in set_up_notes(repository, policy))
    yield from examine_target(repository, policy)


def _were_hooks_declined(repository: Repository) -> bool:
    try:
        receipt = Receipt.load(repository)
    except (MowMergeError, OSError):
        return False
    return receipt.config is not None and not any(path.stem in HOOKS for path in receipt.files)


def _driver(repository: Repository, install: str, is_global: bool) -> Iterator[Diagnosis]:
    cause, repair = _driver_repair(repository, install)
    line = repository.ask("config", DRIVER)
    if not line:
        yield Diagnosis("driver", Status.FAULT, f"it is not registered in this clone{cause}", repair)
        return
    yield Diagnosis(
        "driver", Status.OK, "it is registered for all your clones" if is_global else "it is registered"
    )
    for one in (_program(repository), _trial_merge(line)):
        yield one if one.status is Status.OK else one._replace(message=one.message + cause, repair=repair)


def _driver_repair(repository: Repository, install: str) -> tuple[str, str | None]:
    """Which config overrides the install, if any, and the repair. An override is renamed, not deleted."""
    files = overriding_files(repository)
    if files is None:
        return f"; `git -c` or a GIT_CONFIG variable overrides {SECTION}", None
    renames = (
        shell.join(["git", "config", "--file", str(file), "--rename-section", SECTION, _UNUSED_SECTION])
        for file in files
    )
    return "".join(f"; {file} overrides {SECTION}" for file in files), shell.in_turn([*renames, install])


def _program(repository: Repository) -> Diagnosis:
    program = repository.ask("config", PROGRAM) or "mow-merge"
    try:
        subprocess.run([program, "--version"], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return Diagnosis("program", Status.FAULT, f"{program} does not run")
    return Diagnosis("program", Status.OK, f"{program} runs")


def _trial_merge(driver_line: str) -> Diagnosis:
    with TemporaryDirectory(prefix="mow-merge-") as folder:
        scratch = Scratch(Path(folder))
        scratch.git("config", DRIVER, driver_line)
        (scratch.main / ".gitattributes").write_text("* merge=mow\n")
        is_clean, said = scratch.merge()
        if is_clean and scratch.has_all_work:
            return Diagnosis("trial merge", Status.OK, "both sides' decisions came through")
    problem = said.partition("\n")[0] or ("it lost a decision" if is_clean else "it ended in a conflict")
    return Diagnosis("trial merge", Status.FAULT, problem)


def _attributes(repository: Repository, policy: Policy, install: str) -> Diagnosis:
    paths = [*filter(policy.covers, repository.records("ls-files")), STATE, ".jit/events.jsonl"]
    stray = {path: value for path, value in attribute(repository, "merge", paths).items() if value != "mow"}
    if not stray:
        return Diagnosis("attributes", Status.OK, "the state files go to the driver")
    path, value = next(iter(stray.items()))
    cause = "no line sends it there" if value == "unspecified" else f"another line sets merge to {value}"
    return Diagnosis("attributes", Status.FAULT, f"{path} does not go to the driver: {cause}", install)


def _hooks(repository: Repository, if_missing: Status) -> Iterator[Diagnosis]:
    auto_fix = is_auto_fixing(repository)
    hooks = [hook_file(repository, name) for name in (AUTO_FIX_HOOKS if auto_fix else HOOKS)]
    faulty, missing = [hook for hook in hooks if is_stranded(hook) or not is_hooked(hook)], []
    for hook in faulty:
        try:
            hook_edit(repository, hook)
        except HookLeftOut as cause:
            yield Diagnosis("hooks", Status.NOTE, f"install leaves out {hook.stem}, since {cause}")
            continue
        if is_stranded(hook):
            message = f"your own {hook.stem} hook no longer runs: an install left it at {aside(hook)}"
            yield Diagnosis("hooks", Status.FAULT, message, _INSTALL)
        else:
            missing.append(hook.stem)
    if missing:
        yield Diagnosis("hooks", if_missing, f"missing: {', '.join(missing)}", _INSTALL)
    if outdated := [hook.stem for hook in hooks if hook not in faulty and is_outdated(hook)]:
        message = f"an earlier release wrote {', '.join(outdated)}; these still work, but new ones are faster"
        yield Diagnosis("hook speed", Status.NOTE, message, _INSTALL)
    if any(is_husky_missing(hook) for hook in hooks):
        message = "husky is not set up in this worktree, so git runs no hook here"
        yield Diagnosis(
            "hooks", if_missing, message, shell.in_folder(str(hooks[0].parents[1]), ["npx husky"])
        )
    elif not faulty:
        yield Diagnosis("hooks", Status.OK, "they are in place" + ", and commit repairs" * auto_fix)


def _worktrunk(repository: Repository, install: str) -> Iterator[Diagnosis]:
    file = Path(repository.root, WT_CONFIG)
    if (text := read_if_present(file)) is None:
        return
    try:
        if has_hook(text):
            yield Diagnosis("worktrunk", Status.OK, "the pre-merge hook is in place")
        else:
            yield Diagnosis(
                "worktrunk", Status.NOTE, "no hook recounts after `wt merge`", f"{install} --worktrunk"
            )
    except MowMergeError as error:
        yield Diagnosis("worktrunk", Status.FAULT, str(error), shell.edit(str(file)))


def _worktrunk_version() -> Iterator[Diagnosis]:
    version = version_of(program) if (program := find_worktrunk()) else None
    if version and version < RACE_FREE_VERSION:
        found, wanted = (".".join(map(str, one)) for one in (version, RACE_FREE_VERSION))
        message = (
            f"in Worktrunk {found}, a `wt merge` that loses a race can leave files staged in the target "
            f"that undo the winner's work. Upgrade to {wanted} or later. "
            "To land several branches at the same time, use `mow-merge land`"
        )
        yield Diagnosis("worktrunk version", Status.NOTE, message)


def _ignored(repository: Repository) -> Iterator[Diagnosis]:
    for path in (STATE, ".jit/index.json"):
        folder = path.partition("/")[0]
        if Path(repository.root, folder).is_dir() and repository.ask("check-ignore", "--no-index", path):
            source, line, *_ = repository.records(
                "check-ignore", "--no-index", "--verbose", "--stdin", stdin=f"{path}\0"
            )
            message = f"git ignores {folder}/, by line {line} of {source}, so new state is never merged"
            yield Diagnosis(
                "ignored", Status.FAULT, message, shell.edit(str(Path(repository.root, source)), line)
            )
