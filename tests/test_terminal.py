"""What people see, in a real terminal."""

import os
import re
import subprocess
import sys
from contextlib import suppress

import click
import pytest

from mow_merge.commands.cli import cli
from support.edits import THEIRS, position
from support.repo import PROGRAM, PROJECT, STATE
from support.system import path_with

HOSTILE = "[bold]:smile:[/bold] \x1b[2J\x1b]0;title\x07"


def in_terminal(repo, *args, typed="", **env):
    termios = pytest.importorskip("termios", reason="Windows has no pseudo-terminals of this kind")
    controller, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    output = b""
    with subprocess.Popen(
        [PROGRAM, *args], cwd=repo.path, env={**os.environ, "TERM": "xterm", **env}, **streams
    ):
        os.close(terminal)
        os.write(controller, typed.encode())
        with suppress(OSError):  # Linux ends a terminal's output with an error
            while chunk := os.read(controller, 4096):
                output += chunk
    os.close(controller)
    return output.decode()


@pytest.fixture
def merged(repo):
    repo.diverge({STATE: position("10:00", HOSTILE)}, {STATE: THEIRS})
    repo.git("merge", "feature")
    return repo


def test_colour_is_for_terminals_that_want_it(merged):
    assert "\x1b[31m" in in_terminal(merged, "log")
    assert not re.search(r"\x1b\[[\d;]*3\dm", in_terminal(merged, "log", NO_COLOR="1"))
    assert "\x1b" not in merged.mow("log").stdout


def test_a_files_text_is_never_markup_or_an_escape_code(merged):
    assert r"[bold]:smile:[/bold] \x1b[2J\x1b]0;title\x07" in in_terminal(merged, "log")


@pytest.mark.parametrize("args", [["log"], ["rules", STATE], ["doctor"], ["demo"], ["--help"]])
def test_output_fits_80_columns(merged, args):
    lines = re.sub(r"\x1b\[[\d;]*m", "", in_terminal(merged, *args)).splitlines()
    assert 40 < max(map(len, lines)) <= 80


@pytest.mark.parametrize("command", cli.list_commands(click.Context(cli)))
def test_help_has_an_example(outside, command):
    assert f"mow-merge {command}" in outside.mow(command, "--help").stdout.partition("Example")[2]


def test_the_readme_shows_what_the_demo_prints(outside):
    printed = {line.strip() for line in outside.mow("demo").stdout.splitlines()}
    story = (PROJECT / "README.md").read_text().partition("## Before and after")[2].partition("\n## Use")[0]
    shown = [line.strip() for block in story.split("```")[1::2] for line in block.splitlines()[1:]]
    assert len(shown) > 20
    assert [line for line in shown if line not in printed and " UTC " not in line] == []
    assert os.listdir(outside.path) == []


@pytest.mark.skipif(sys.platform != "linux", reason="needs bash 4.4, and a program that it finds by name")
def test_bash_completes_commands_and_branches(merged):
    script = """eval "$(mow-merge completion bash)"
        try() { COMP_WORDS=(mow-merge "$@") COMP_CWORD=$#; _mow_merge_completion mow-merge; }
        try prev; try preview fea; echo "${COMPREPLY[@]}" """
    done = merged.run("bash", "-c", script, env={"PATH": path_with(PROGRAM.parent)})
    assert done.stdout.split() == ["preview", "feature"]


def test_a_question_marks_the_differing_words_and_fits(plain):
    def notes(when):
        return {
            ".planning/PROJECT.md": f"## Goal\n\n{'Invoices go out on time. ' * 5}They go {when}. {HOSTILE}\n"
        }

    plain.commit(notes("monthly"))
    plain.diverge(notes("each week"), notes("daily"))
    plain.git("merge", "feature", status=1)
    output = in_terminal(plain, "resolve", "--interactive", typed="t\n")
    assert "".join(re.findall(r"\x1b\[7;\d+m([^\x1b]*)", output)) == "each weekdaily"
    text = re.sub(r"\x1b\[[\d;]*m", "", output)
    assert "\x1b" not in text
    assert ".planning/PROJECT.md:3, Goal" in text
    assert max(map(len, text.partition("[o]urs")[0].splitlines())) <= 80
    assert "daily" in plain.git("show", ":.planning/PROJECT.md")


def test_the_summary_leads_with_the_position(repo):
    lock = ".planning/milestone.lock"
    repo.commit({lock: "0\n"})
    repo.diverge({STATE: position("10:00", "Writing CSV"), lock: "1\n"}, {STATE: THEIRS, lock: "2\n"})
    repo.git("merge", "feature")
    summary = repo.mow("check", "--after-merge").stdout
    assert "Current Position" in summary.splitlines()[0]
    assert "milestone.lock" not in summary
    assert "3 stamps or other" in summary
