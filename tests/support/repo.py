"""Real git repositories, driven as a user would drive them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from support.system import IS_WINDOWS

PROJECT = Path(__file__).parents[2]
PROGRAM = Path(sys.executable).with_name("mow-merge.exe" if IS_WINDOWS else "mow-merge")
STATE = ".planning/STATE.md"

_WINDOWS_NEEDS = ("SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "TEMP", "TMP")
_GIT_CONFIG = """\
[user]
    name = Test
    email = test@example.invalid
[init]
    defaultBranch = main
[core]
    editor = true
    fsync = none
[maintenance]
    auto = false
[gc]
    auto = 0
"""


def isolated_environment(home):
    """Nothing of the user's: no git config, no colour settings, and no mow-merge on PATH."""
    home.mkdir(parents=True, exist_ok=True)
    (home / ".gitconfig").write_text(_GIT_CONFIG, newline="")
    folders = [one for one in os.environ["PATH"].split(os.pathsep) if not Path(one, PROGRAM.name).exists()]
    windows = {name: os.environ[name] for name in _WINDOWS_NEEDS if name in os.environ}
    # With MSYSTEM, as in Git Bash, the commands that mow-merge prints are for `sh`.
    windows |= {"USERPROFILE": str(home), "MSYSTEM": "MINGW64"}
    return (windows if IS_WINDOWS else {}) | {
        "HOME": str(home),
        "PATH": os.pathsep.join(folders),
        "LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(home.parent),
    }


def edited(text, *replacements):
    for old, new in replacements:
        assert old in text, old
        text = text.replace(old, new)
    return text


class Repo:
    """A worktree."""

    program = PROGRAM  # conftest.py may put a faster way to start it here.

    def __init__(self, path, env=None):
        self.path = Path(path)
        self.env = env

    def run(self, *command, status=0, cwd=".", stdin="", env=None):
        """Fails unless the command exits with `status`; None accepts any."""
        env, (program, *args) = {**(self.env or os.environ), **(env or {})}, map(str, command)
        done = subprocess.run(
            [shutil.which(program, path=env["PATH"]) or program, *args],  # Windows would search our own PATH.
            cwd=self.path / cwd,
            env=env,
            input=stdin.encode(),  # As text, it would get CRLF on Windows.
            capture_output=True,
        )
        done.stdout, done.stderr = (
            re.sub(r"\r\n?", "\n", data.decode(errors="replace")) for data in (done.stdout, done.stderr)
        )
        assert status in (None, done.returncode), f"{command}: {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def git(self, *args, **options):
        return self.run("git", *args, **options).stdout.strip()

    def mow(self, *args, **options):
        done = self.run(self.program, *args, **options)
        assert "Traceback" not in done.stderr
        assert "a bug in mow-merge" not in done.stderr
        return done

    def mow_json(self, *args, **options):
        return json.loads(self.mow(*args, "--json", **options).stdout)

    def read(self, path=STATE):
        return (self.path / path).read_bytes().decode()

    def write(self, path, text, mode=None):
        file = self.path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        if mode:
            file.chmod(mode)

    def commit(self, files=None, message="Work"):
        """A file's new content is a text, a list of replacements, or None to delete it."""
        for path, change in (files or {}).items():
            if change is None:
                (self.path / path).unlink()
            else:
                self.write(path, edited(self.read(path), *change) if isinstance(change, list) else change)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--no-verify", "-m", message)
        return self.git("rev-parse", "HEAD")

    def diverge(self, ours, theirs):
        """Commit `theirs` on the branch `feature`, and `ours` on main."""
        self.git("switch", "-C", "feature")
        self.commit(theirs, "Their work")
        self.git("switch", "main")
        self.commit(ours, "Our work")

    def add_worktree(self, path, *args):
        self.git("worktree", "add", path, *args)
        return Repo(path, self.env)

    def snapshot(self):
        """Every file's content and mode, and every folder, but for git's own bookkeeping."""
        skipped = (".git/objects", ".git/logs", ".git/index")
        paths = {path.relative_to(self.path).as_posix(): path for path in self.path.rglob("*")}
        return {
            name: (path.lstat().st_mode, path.is_file() and path.read_bytes())
            for name, path in paths.items()
            if not name.startswith(skipped)
        }
