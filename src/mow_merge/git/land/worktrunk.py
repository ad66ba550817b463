"""Worktrunk's part in a landing: the user's hooks, the squash and the clean-up.

These are the steps of `wt merge`, run one by one and by the same settings. `wt merge` itself cannot push,
refuses or stashes the target's uncommitted work, and would rebase unexamined if the target moved.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

from mow_merge.errors import MowMergeError
from mow_merge.files import read_if_present, write_atomically
from mow_merge.git.ask.branches import default_branch
from mow_merge.git.ask.children import run_while_alive
from mow_merge.git.ask.differences import differences
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.trees import merge_commit
from mow_merge.git.land.stops import Obstacle, Stopped
from mow_merge.git.land.wt_program import find_worktrunk
from mow_merge.git.store.successors import note_successor
from mow_merge.system import with_slashes

WT_CONFIG = ".config/wt.toml"

# A user's own config makes a landing go through Worktrunk if it has one of these.
_ABOUT_MERGING = {"merge", "pre-commit", "post-commit", "pre-merge", "post-merge"}
_SWITCHES = ("squash", "commit", "rebase", "remove", "ff", "verify")


class Worktrunk:
    def __init__(self, repository: Repository, program: str, options: Sequence[str]) -> None:
        """The options are those of `wt merge`."""
        self._repository = repository
        given, self._unknown = _parser().parse_known_args(options)
        self._command = [program, *([f"--config={os.path.abspath(given.config)}"] if given.config else [])]
        self._command += [*(f"--config-set={one}" for one in given.config_set), *["--yes"] * given.yes]
        self._has_project_config, self._layers = self._config()
        self._does = {name: self._setting("merge", name, True) for name in _SWITCHES}
        self._does |= {name: value for name in _SWITCHES if (value := getattr(given, name)) is not None}
        self.stage: str = given.stage or self._setting("commit", "stage", "all")
        self.commits: bool = self._does["commit"]
        self._runs_unapproved = given.yes

    @classmethod
    def if_set_up(cls, repository: Repository, target: str, options: Sequence[str]) -> Worktrunk | None:
        if not (program := find_worktrunk()):
            return None
        found = cls(repository, program, options)
        found._has_project_config = (
            found._has_project_config
            or os.path.isfile(os.path.join(repository.root, WT_CONFIG))
            or repository.id_of(f"{target}:{WT_CONFIG}") is not None
        )
        is_set_up = found._has_project_config or any(_ABOUT_MERGING & layer.keys() for layer in found._layers)
        if is_set_up and found._unknown:
            raise MowMergeError(f"`land` does not know the option {found._unknown[0]} for `wt merge`")
        return found if is_set_up else None

    @property
    def may_ask_for_approval(self) -> bool:
        """Worktrunk runs a project's hooks only once they are approved."""
        return self._has_project_config and self._does["verify"] and not self._runs_unapproved

    def commit(self, target: str) -> None:
        """`wt step commit` knows no target, which a hook may name, so the hooks are run apart."""
        if self.stage != "none":
            self._repository.git("add", "--update" if self.stage == "tracked" else "--all")
        self._hook("pre-commit", f"--target={target}")
        self._run("step", "commit", f"--stage={self.stage}", "--no-hooks")
        self._hook("post-commit", f"--target={target}")

    def squash(self, target: str, tip: str) -> None:
        if not (self._does["squash"] and self.commits):
            return
        # Given a branch name rather than an id, Worktrunk does not squash commits that its upstream has.
        onto = target if self._repository.commit_of(target) == tip else tip
        write_atomically(_before_squash(self._repository), self._repository.head())
        try:
            self._run("step", "squash", "--stage=none", *self._hook_options(), "--", onto)
        finally:
            conclude_squash(self._repository, was_killed=False)

    def prepare(self, branch: str, target: str, tip: str, worktree: Repository | None) -> str:
        """What `wt merge` does last before it moves the target. Returns the commit to move it to."""
        self._hook("pre-merge", *_variables(target, worktree))
        head = self._repository.head()
        if self._does["ff"] or head == tip:
            return head
        message = f"Merge branch '{branch}' into {target}\n"
        return merge_commit(self._repository, f"{head}^{{tree}}", (tip, head), message)

    def clean_up(self, branch: str, target: str, commit: str, worktree: Repository | None) -> None:
        """What `wt merge` does once the target has moved to the commit."""
        own = self._repository
        first = own.git("worktree", "list", "--porcelain").partition("\n")[0].removeprefix("worktree ")
        # The hook runs in the target's worktree, but its variables are still those of the branch's.
        about = (
            f"--branch={branch}",
            f"--worktree-path={with_slashes(own.root)}",
            f"--worktree-name={os.path.basename(own.root)}",
        )
        self._hook(
            "post-merge", *about, *_variables(target, worktree), folder=worktree.root if worktree else first
        )
        is_spare = branch not in (target, default_branch(own)) and own.worktree_dir != own.common_dir
        if self._does["remove"] and is_spare:
            self._remove(branch, commit)

    def _remove(self, branch: str, landed: str) -> None:
        """Worktrunk deletes only a branch that the local default branch has, unless it is forced.

        Force would also delete what a `pre-remove` hook commits, so any other branch is deleted here.
        """
        shared = self._repository.shared
        is_known = shared.is_ancestor(landed, f"refs/heads/{default_branch(shared)}")
        deletes = not is_known and self._setting("remove", "delete-branch", True)
        self._run("remove", *["--foreground", "--no-delete-branch"] * deletes, *self._hook_options())
        if deletes and shared.is_ancestor(f"refs/heads/{branch}", landed):
            shared.ask("branch", "--delete", "--force", "--", branch)

    def _setting(self, table: str, name: str, default: Any) -> Any:
        values = (layer.get(table, {}).get(name) for layer in reversed(self._layers))
        return next((value for value in values if value is not None), default)

    def _hook(self, name: str, *variables: str, folder: str = ".") -> None:
        if self._does["verify"]:
            self._run("-C", folder, "hook", name, *variables)

    def _hook_options(self) -> list[str]:
        return [] if self._does["verify"] else ["--no-hooks"]

    def _run(self, *args: str) -> None:
        if not run_while_alive(self._repository, [*self._command, *args]):
            raise Stopped(Obstacle.WORKTRUNK, {})

    def _config(self) -> tuple[bool, list[dict[str, Any]]]:
        """Whether the project has a config, and the user's settings from the least specific to the most."""
        shown = self._shown(os.environ)
        if shown and not shown["user"]["exists"]:
            # Worktrunk shows what the system and the environment set only beside a user's file.
            with TemporaryDirectory(prefix="mow-merge-") as folder:
                write_atomically(empty := os.path.join(folder, "config.toml"), "")
                shown = self._shown(os.environ | {"WORKTRUNK_CONFIG_PATH": empty})
        if not shown:
            # A config that Worktrunk cannot read may hold hooks, so it must not pass for none.
            return shown is None, []
        user, name = shown["user"]["config"] or {}, shown["project"].get("identifier") or ""
        keys = (key for key in user.get("projects", {}) if key == name or fnmatchcase(name, key))
        ordered = sorted(keys, key=lambda key: (key == name, len(key.replace("*", "")), key))
        return shown["project"]["exists"], [user, *(user["projects"][key] for key in ordered)]

    def _shown(self, environment: Mapping[str, str]) -> Any:
        """None if Worktrunk cannot read its config, and empty if this `wt` does not know the command."""
        command = [*self._command, "config", "show", "--format=json"]
        done = subprocess.run(
            command, cwd=self._repository.root, env=environment, input=b"", capture_output=True
        )
        try:
            return json.loads(done.stdout)
        except ValueError:
            return None if done.returncode == 1 else {}


def conclude_squash(repository: Repository, *, was_killed: bool) -> None:
    """Worktrunk takes the commits off the branch first, and leaves it so if its own commit then fails."""
    file = _before_squash(repository)
    commit = read_if_present(file)
    if not commit:
        return
    # Since a kill, the user may have dropped a commit or staged other work.
    is_untouched = not (was_killed and repository.records("diff-index", "--cached", "--name-only", commit))
    if not differences(repository, commit, "HEAD"):
        note_successor(
            repository, commit, repository.head(), is_made=not repository.is_ancestor("HEAD", commit)
        )
    elif is_untouched and repository.is_ancestor("HEAD", commit):
        repository.git("reset", "--soft", commit)
    os.remove(file)


def _before_squash(repository: Repository) -> str:
    return os.path.join(repository.worktree_dir, "mow-merge-before-squash")


def _variables(target: str, worktree: Repository | None) -> list[str]:
    return [
        f"--target={target}",
        *([f"--target-worktree-path={with_slashes(worktree.root)}"] if worktree else []),
    ]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise MowMergeError(f"the options for `wt merge`: {message}")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(add_help=False, allow_abbrev=False)
    for name in _SWITCHES:
        parser.add_argument(f"--{name}", action=argparse.BooleanOptionalAction)
    parser.add_argument("--no-hooks", dest="verify", action="store_false", default=None)
    parser.add_argument("-y", "--yes", action="store_true")
    parser.add_argument("-v", "--verbose", action="count")
    parser.add_argument("--config-set", action="append", default=[])
    for name in ("--stage", "--config", "--format"):
        parser.add_argument(name)
    return parser
