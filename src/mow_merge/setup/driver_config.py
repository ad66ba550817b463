"""The driver's entries in git config."""

from __future__ import annotations

import re
import shlex
import sys
from pathlib import Path

from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import ask_git, git
from mow_merge.system import IS_WINDOWS, program_name

SECTION = "merge.mow"
DRIVER = f"{SECTION}.driver"
# The hooks read the program's path from here, since they may be shared between machines.
PROGRAM = f"{SECTION}.program"
AUTO_FIX = f"{SECTION}.autofix"  # The hooks read this, so their text is the same in every clone.

# If a driver fails and writes nothing, git leaves our version in the work tree, where it looks merged.
# So if a program cannot start (126, 127), this line tries the next. If one crashes, it runs git's line
# merge and reports a conflict. The line has no backslash, which the shells on Windows read differently.
_LINE = """
status=0;
for program in {program} mow-merge; do
    command -v "$program" >/dev/null || continue;
    "$program" driver %O %A %B %L %P;
    case $? in
        0) exit 0;;
        126|127) continue;;
        1) grep -Eq '<{{%L}} ours' %A && exit 1;;
    esac;
    status=1; break;
done;
echo 'mow-merge: the program is gone or failed, so git merged by line; run `mow-merge doctor`' >&2;
git merge-file -L ours -L base -L theirs --marker-size=%L %A %O %B && exit $status;
exit 1
"""


def own_program() -> str:
    """The script, rather than `python -m`, which would import from the repository being merged."""
    started_as = Path(sys.argv[0]).absolute()
    folder = (
        started_as.parent if program_name(started_as.name) == "mow-merge" else Path(sys.executable).parent
    )
    script = folder / ("mow-merge.exe" if IS_WINDOWS else "mow-merge")
    return script.as_posix() if script.is_file() else "mow-merge"


def driver_line(program: str) -> str:
    return " ".join(_LINE.split()).format(program=shlex.quote(program).replace("%", "%%"))


def overriding_files(repository: Repository) -> list[Path] | None:
    """The config files that outrank what `install` writes; None if the environment does."""
    files: list[Path] = []
    own = Path(repository.common_dir, "config").resolve()
    for key in (DRIVER, PROGRAM):
        found = repository.ask("config", "-z", "--show-scope", "--show-origin", "--get-all", key) or ""
        fields = found.split("\0")[:-1]
        for scope, origin in reversed(list(zip(fields[::3], fields[1::3], strict=True))):
            if scope == "command":
                return None
            file = Path(repository.root, origin.removeprefix("file:")).resolve()
            if file == own or scope not in ("local", "worktree"):
                break
            files.append(file)
    return list(dict.fromkeys(files))


def is_auto_fixing(repository: Repository) -> bool:
    return repository.ask("config", "--type=bool", AUTO_FIX) == "true"


def is_registered_globally(repository: Repository) -> bool:
    """Whether the driver in force comes from the user's config, rather than from this clone's."""
    return (repository.ask("config", "--show-scope", DRIVER) or "").startswith("global\t")


def read_section(file: Path) -> dict[str, str]:
    found = ask_git("config", "--file", file, "-z", "--get-regexp", f"^{re.escape(SECTION)}\\.") or ""
    return {key: value for key, _, value in (entry.partition("\n") for entry in found.split("\0")) if key}


def write_section(file: Path, values: dict[str, str]) -> None:
    for key, value in values.items():
        git("config", "--file", file, "--replace-all", key, value)


def settings(program: str) -> dict[str, str]:
    # The driver comes first: git refuses to merge while the section has only other keys.
    return {DRIVER: driver_line(program), f"{SECTION}.name": "mow-merge", PROGRAM: program}
