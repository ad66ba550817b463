"""Whatever goes wrong, the user gets one line, an ordinary conflict, and both sides' work."""

import os
import re
import shlex
import shutil
import sys

import pytest

from mow_merge.core.merge import MAX_SIZE
from support.edits import OURS, THEIRS, assert_merged, decision
from support.repo import PROGRAM, STATE
from support.system import needs_shebangs

ISSUE = ".jit/issues/1.json"


def installed_from(repo, script):
    """Install through a copy of the program, and return its path, for the test to break."""
    script = script.with_name(PROGRAM.name)
    script.parent.mkdir()
    shutil.copy(PROGRAM, script)
    repo.run(script, "install")
    repo.commit()
    script.unlink()
    return script


def assert_marked_with_both(text):
    assert "<<<<<<< ours" in text
    assert "CSV uses semicolons" in text
    assert "PDF fonts are embedded" in text


@pytest.mark.parametrize(
    ("path", "theirs", "cause"),
    [
        (STATE, "", "theirs is empty"),
        (STATE, "# State\n".encode("utf-16"), "binary or UTF-16"),
        (STATE, "# State\r\rText\r", "CR alone"),
        (ISSUE, '{"id": "1", "ti', "theirs is not valid JSON"),
        (ISSUE, '{"a": 1, "a": 2}', "duplicate key"),
        (ISSUE, "[" * 200 + "]" * 200, "nested more than 100"),
        (ISSUE, "[" * 100_000, "nested more than 100"),
    ],
    ids=["emptied", "utf-16", "cr", "half-written", "duplicate key", "deep", "very deep"],
)
def test_bad_input_is_a_conflict_with_its_cause(repo, path, theirs, cause):
    repo.commit({ISSUE: '{"id": "1"}\n'})
    repo.diverge({STATE: OURS, ISSUE: '{"id": "1", "note": "CSV uses semicolons"}\n'}, {path: theirs})
    [line] = repo.run("git", "merge", "feature", status=1).stderr.splitlines()
    assert path in line
    assert cause in line
    result = (repo.path / path).read_bytes()
    assert b"<<<<<<< ours" in result
    assert b"CSV uses semicolons" in result
    assert (theirs if isinstance(theirs, bytes) else theirs.encode()) in result


def test_a_bad_config_leaves_markers_even_where_the_lines_would_merge(repo):
    repo.commit({".mow-merge.toml": 'on-tie = "newest"\n'})
    repo.diverge({STATE: decision("CSV uses semicolons")}, {STATE: [("on time", "PDF fonts are embedded")]})
    assert "valid choices: theirs, ours, conflict" in repo.run("git", "merge", "feature", status=1).stderr
    assert_marked_with_both(repo.read())


def test_input_past_the_size_limit_is_refused(outside):
    for name, text in {"base": "a\n", "ours": "b\n", "theirs": "c" * (MAX_SIZE + 1)}.items():
        outside.write(name, text)
    done = outside.mow("driver", "base", "ours", "theirs", "7", STATE, status=1)
    assert "theirs is larger than 32 MB" in done.stderr
    assert outside.read("ours").startswith("<<<<<<< ours\nb\n=======\nccc")


def test_a_missing_input_is_one_line_and_exit_2(outside):
    outside.write("ours", "a\n")
    [line] = outside.mow("driver", "base", "ours", "theirs", "7", STATE, status=2).stderr.splitlines()
    assert re.search("No such file|cannot find the file|File not found", line)
    assert outside.read("ours") == "a\n"


def test_a_bug_is_a_conflict(repo, tmp_path):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/markdown_it.py").write_text("1 / 0")
    repo.diverge({STATE: OURS}, {STATE: THEIRS})
    done = repo.run("git", "merge", "feature", status=1, env={"PYTHONPATH": str(tmp_path / "broken")})
    [line] = done.stderr.splitlines()
    assert "a bug in mow-merge" in line
    assert_marked_with_both(repo.read())


def test_a_log_that_cannot_be_saved_is_a_conflict(repo):
    repo.write(".git/mow-merge/log", "in the way")
    repo.diverge({STATE: OURS}, {STATE: THEIRS})
    assert "merge log cannot be saved" in repo.run("git", "merge", "feature", status=1).stderr
    assert_marked_with_both(repo.read())


def test_a_removed_environment_leaves_an_ordinary_merge(plain, tmp_path):
    installed_from(plain, tmp_path / "it's 100%A gone/mow-merge")
    plain.diverge({STATE: decision("Zip large exports")}, {STATE: [("on time", "early")]})
    plain.git("merge", "feature")
    assert "Zip large" in plain.read()
    assert "early" in plain.read()
    plain.diverge({STATE: OURS}, {STATE: THEIRS})
    assert "mow-merge doctor" in plain.run("git", "merge", "feature", status=1).stderr
    assert_marked_with_both(plain.read())
    plain.git("commit", "--all", "-m", "The hook lets this pass")


@needs_shebangs
def test_the_program_on_path_stands_in_for_a_dead_one(plain, tmp_path, monkeypatch):
    plain.write(installed_from(plain, tmp_path / "env/mow-merge"), "#!/gone/python\n", 0o755)
    monkeypatch.setenv("PATH", str(PROGRAM.parent), prepend=os.pathsep)
    plain.diverge({STATE: OURS}, {STATE: THEIRS})
    plain.git("merge", "feature")
    assert_merged(plain.read())


@needs_shebangs
def test_a_program_that_cannot_start_does_not_leave_ours_unmarked(plain, tmp_path):
    plain.write(installed_from(plain, tmp_path / "env/mow-merge"), "#!/bin/sh\nexit 1\n", 0o755)
    plain.diverge({STATE: OURS}, {STATE: THEIRS})
    plain.git("merge", "feature", status=1)
    assert_marked_with_both(plain.read())


_DIES_AT = """\
import os, sys
from mow_merge.__main__ import main
def hook(event, args):
    if event == {event!r} and {part!r} in str(args):
        os.kill(os.getpid(), 9)
sys.addaudithook(hook)
os._exit = lambda status: os.kill(os.getpid(), 9)
main()
"""


@pytest.mark.parametrize(
    ("event", "part"),
    [
        ("open", ".merge_file"),
        ("open", "mow-merge/log"),
        ("os.rename", "mow-merge/log"),
        ("os.rename", ".merge_file"),
        ("", ""),
    ],
    ids=["reading", "before the log", "writing the log", "writing the result", "at the very end"],
)
@pytest.mark.parametrize(
    "is_bare_line", [False, True], ids=["in the driver line", "with nothing to fall back on"]
)
@needs_shebangs
def test_resolve_recovers_from_a_killed_driver(plain, tmp_path, event, part, is_bare_line):
    script = installed_from(plain, tmp_path / "env/mow-merge")
    code = shlex.quote(_DIES_AT.format(event=event, part=part))
    plain.write(script, f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -c {code} "$@"\n', 0o755)
    if is_bare_line:
        plain.git("config", "merge.mow.driver", f"{script} driver %O %A %B %L %P || exit 1")
    plain.diverge({STATE: OURS}, {STATE: THEIRS})
    plain.git("merge", "feature", status=1)
    plain.mow("resolve")
    assert_merged(plain.read())
    done = plain.mow("log")
    assert "Writing CSV" in done.stdout
    assert not done.stderr
