"""Examine a repository's set-up. Each fault comes with the one command that repairs it."""

from __future__ import annotations

import shlex
import subprocess
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mow_merge.config import CONFIG_NAME, Policy
from mow_merge.errors import MowMergeError
from mow_merge.files import read_if_present
from mow_merge.git.config_file import read_policy
from mow_merge.git.repository import Repository
from mow_merge.git.scratch import STATE, Scratch
from mow_merge.git.worktree import attribute, changed_paths
from mow_merge.setup.driver_config import DRIVER, PROGRAM
from mow_merge.setup.hooks import HOOKS, hook_file, is_hooked
from mow_merge.setup.receipt import Receipt
from mow_merge.setup.worktrunk import WT_CONFIG, has_hook

_INSTALL = "mow-merge install"


class Status(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAULT = "fault"


class Diagnosis(NamedTuple):
    check: str
    status: Status
    message: str
    repair: str | None = None


def diagnose(repository: Repository) -> Iterator[Diagnosis]:
    try:
        policy = read_policy(repository.root)
        yield Diagnosis("config", Status.OK, "the rules load")
    except MowMergeError as error:
        policy = Policy()
        yield Diagnosis("config", Status.FAULT, str(error), _edit(Path(repository.root, CONFIG_NAME)))
    if line := repository.ask("config", DRIVER):
        yield Diagnosis("driver", Status.OK, "it is registered")
        yield _program(repository)
        yield _trial_merge(line)
    else:
        yield Diagnosis("driver", Status.FAULT, "it is not registered in this clone", _INSTALL)
    yield _attributes(repository, policy)
    yield _hooks(repository)
    yield from _worktrunk(repository)
    yield from _ignored(repository)
    yield from _target(repository, policy)


def _program(repository: Repository) -> Diagnosis:
    program = repository.ask("config", PROGRAM) or "mow-merge"
    try:
        subprocess.run([program, "--version"], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return Diagnosis("program", Status.FAULT, f"{program} does not run", _INSTALL)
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
    return Diagnosis("trial merge", Status.FAULT, problem, _INSTALL)


def _attributes(repository: Repository, policy: Policy) -> Diagnosis:
    paths = [*filter(policy.covers, repository.records("ls-files")), STATE, ".jit/events.jsonl"]
    stray = {path: value for path, value in attribute(repository, "merge", paths).items() if value != "mow"}
    if not stray:
        return Diagnosis("attributes", Status.OK, "the state files go to the driver")
    path, value = next(iter(stray.items()))
    cause = "no line sends it there" if value == "unspecified" else f"another line sets merge to {value}"
    return Diagnosis("attributes", Status.FAULT, f"{path} does not go to the driver: {cause}", _INSTALL)


def _hooks(repository: Repository) -> Diagnosis:
    missing = [name for name in HOOKS if not is_hooked(hook_file(repository, name))]
    if not missing:
        return Diagnosis("hooks", Status.OK, "they are in place")
    receipt = Receipt.load(repository)
    were_declined = receipt.config is not None and not any(path.stem in HOOKS for path in receipt.files)
    return Diagnosis(
        "hooks", Status.NOTE if were_declined else Status.FAULT, f"missing: {', '.join(missing)}", _INSTALL
    )


def _worktrunk(repository: Repository) -> Iterator[Diagnosis]:
    file = Path(repository.root, WT_CONFIG)
    if (text := read_if_present(file)) is None:
        return
    try:
        if has_hook(text):
            yield Diagnosis("worktrunk", Status.OK, "the pre-merge hook is in place")
        else:
            yield Diagnosis(
                "worktrunk", Status.NOTE, "no hook recounts after `wt merge`", f"{_INSTALL} --worktrunk"
            )
    except MowMergeError as error:
        yield Diagnosis("worktrunk", Status.FAULT, str(error), _edit(file))


def _ignored(repository: Repository) -> Iterator[Diagnosis]:
    for path in (STATE, ".jit/index.json"):
        folder = path.partition("/")[0]
        if Path(repository.root, folder).is_dir() and repository.ask("check-ignore", "--no-index", path):
            rule = repository.ask("check-ignore", "--no-index", "--verbose", path) or ""
            source, line, _ = rule.split(":", 2)
            message = f"git ignores {folder}/, by line {line} of {source}, so new state is never merged"
            yield Diagnosis(
                "ignored", Status.FAULT, message, _edit(Path(repository.root, source), f"+{line} ")
            )


def _target(repository: Repository, policy: Policy) -> Iterator[Diagnosis]:
    """`wt merge` refuses to land on a worktree with uncommitted changes to the same files."""
    blocks = repository.git("worktree", "list", "--porcelain").split("\n\n")[:-1]
    worktrees = {
        lines[0].removeprefix("worktree "): lines for lines in (block.split("\n") for block in blocks)
    }
    folders = [folder for folder, lines in worktrees.items() if "bare" not in lines and Path(folder).is_dir()]
    default = repository.ask("config", "worktrunk.default-branch") or "main"
    target = next((one for one in folders if f"branch refs/heads/{default}" in worktrees[one]), folders[0])
    dirty = list(filter(policy.covers, changed_paths(repository._replace(root=target))))
    if dirty:
        git, paths = f"git -C {shlex.quote(target)}", shlex.join(dirty)
        repair = f"{git} add -- {paths} && {git} commit -m 'Save the state' -- {paths}"
        message = f"{dirty[0]} has uncommitted changes in {target}, so a merge into it would be refused"
        yield Diagnosis("target", Status.FAULT if folders[1:] else Status.NOTE, message, repair)


def _edit(file: Path, position: str = "") -> str:
    return f"${{EDITOR:-vi}} {position}{shlex.quote(str(file))}"
