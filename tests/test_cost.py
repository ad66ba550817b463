"""What a merge costs follows its change. These tests count processes and reads; bench/ has the times."""

import pkgutil
import random
import re
import sys
from importlib import import_module

import pytest
from markdown_it import MarkdownIt

import mow_merge
from mow_merge.core.formats.markdown import block_parser
from mow_merge.core.text.patterns import _Deferred
from support import stops
from support.edits import OURS, THEIRS
from support.repo import PROJECT, STATE
from support.system import in_sh, needs_shebangs


@pytest.fixture
def starts(repo, tmp_path):
    """Gives the arguments of each start of the program by a hook, since the last call."""
    program, log = tmp_path / "noting", tmp_path / "starts"
    repo.write(program, f'#!/bin/sh\necho "$*" >>{in_sh(log)}\nexec {in_sh(repo.program)} "$@"\n', 0o755)
    repo.git("config", "merge.mow.program", program.as_posix())
    repo.write(log, "")

    def taken():
        lines = repo.read(log).splitlines()
        repo.write(log, "")
        return lines

    return taken


@needs_shebangs
@pytest.mark.parametrize("command", ["merge feature", "rebase main feature", "commit --allow-empty -m Code"])
def test_work_on_code_alone_starts_no_program(repo, starts, command):
    repo.diverge({"a.py": "1"}, {"b.py": "2"})
    repo.git(*command.split())
    assert starts() == []


@needs_shebangs
def test_the_targets_own_state_is_no_reason_to_check_a_merge_of_code(repo, starts):
    repo.diverge({STATE: OURS}, {"b.py": "2"})
    repo.git("merge", "feature")
    assert starts() == []


@needs_shebangs
@pytest.mark.parametrize(
    "path", [STATE, "app/.planning/a.png", ".JIT/a.json", "notes/a.md", ".mow-merge.toml"]
)
@pytest.mark.parametrize(
    "command", ["merge feature", "merge --squash feature", "merge -s ours feature", "rebase feature"]
)
def test_a_change_of_state_starts_the_program_once(repo, starts, path, command):
    repo.write(".mow-merge.toml", '[files."notes/*.md"]\nrule = "append-union"\n')
    repo.commit({".gitattributes": f"{repo.read('.gitattributes')}notes/*.md merge=mow\n"})
    repo.diverge({"a.py": "1"}, {path: "{}\n" if path.endswith(".json") else "# Notes\n"})
    repo.git("--literal-pathspecs", *command.split())
    assert starts() == ["check --after-merge"]


@needs_shebangs
def test_a_fast_forward_to_a_merge_that_dropped_the_targets_state_is_checked(repo, starts):
    repo.diverge({STATE: OURS}, {"b.py": "2"})
    repo.git("switch", "feature")
    repo.git("merge", "--strategy=ours", "main")
    repo.git("switch", "main")
    starts()
    repo.git("merge", "feature")
    assert starts() == ["check --after-merge"]


@needs_shebangs
def test_a_broken_program_lets_a_commit_of_state_through(repo, tmp_path):
    repo.write(tmp_path / "broken", "#!/bin/sh\nexit 1\n", 0o755)
    repo.git("config", "merge.mow.program", (tmp_path / "broken").as_posix())
    repo.write(STATE, "# State\n")
    repo.git("commit", "--all", "-m", "Work")


def test_a_merge_reads_few_of_the_files_that_it_does_not_change(repo):
    old = {f".planning/quick/{number}-fix/{number}-PLAN.md": f"Task {number}\n" for number in range(100, 400)}
    repo.commit(old)
    repo.diverge({STATE: OURS}, {STATE: THEIRS})
    # Any read of these would fail.
    for id_ in repo.git("rev-parse", *(f"HEAD:{path}" for path in old)).split():
        file = repo.path / ".git/objects" / id_[:2] / id_[2:]
        file.chmod(0o644)
        file.unlink()
    said = repo.run("git", "merge", "feature").stderr
    assert "Current Position: feature won" in said
    assert "missing" not in said


def test_a_merge_of_state_starts_git_few_times(repo, tmp_path):
    repo.diverge({STATE: OURS}, {STATE: THEIRS})
    repo.git("merge", "feature", env={"GIT_TRACE": (tmp_path / "trace").as_posix()})
    assert 5 < repo.read(tmp_path / "trace").count("built-in: git") <= 28


def test_the_hook_loads_no_slow_library(repo):
    repo.diverge({STATE: OURS}, {STATE: THEIRS})
    repo.git("merge", "feature")
    done = repo.run(sys.executable, "-X", "importtime", "-m", "mow_merge", "check", "--after-merge")
    assert "Current Position" in done.stdout
    slow = {"click", "rich", "filelock", "tomllib", "pathlib", "logging", "tempfile"}
    slow |= {"mow_merge.core.decide", "markdown_it.main"}
    assert slow.isdisjoint(re.findall(r"\| +([\w.]+)", done.stderr))


def test_markdown_it_is_whole_for_a_program_that_merged_first(outside):
    script = (
        "import mow_merge; mow_merge.merge('', '- a', '- b', 'a.md')\n"
        "import logging; logging.Handler; import markdown_it as it; it.utils.read_fixture_file\n"
        "print(it.MarkdownIt().render('*a*'), it.__version__[0].isdigit())"
    )
    assert outside.run(sys.executable, "-c", script).stdout.split() == ["<p><em>a</em></p>", "True"]


def test_the_block_parser_alone_finds_what_the_whole_library_finds():
    whole = MarkdownIt("zero", block_parser.OPTIONS).enable(block_parser.RULES)
    rng, parts = random.Random(1), [*"-*_=<>#a \t\n\n\n", "- ", "1. ", "---", "```", "~~~", "<div>", "    "]
    scraps = ("".join(rng.choices(parts, k=12)) + "\n" for _ in range(3000))
    for text in (*(file.read_text() for file in (PROJECT / "fixtures").rglob("expected.md")), *scraps):
        tokens = []
        whole.block.parse(text, whole, {}, tokens)
        assert block_parser.block_tokens(text) == tokens


def test_every_deferred_pattern_compiles():
    names = [found.name for found in pkgutil.walk_packages(mow_merge.__path__, "mow_merge.")]
    patterns = [
        one for name in names for one in vars(import_module(name)).values() if isinstance(one, _Deferred)
    ]
    assert patterns
    assert all(one.groups >= 0 for one in patterns)


@needs_shebangs
def test_a_stash_within_a_rebase_does_not_hide_its_state(repo, starts):
    repo.diverge({"a.py": "1"}, {STATE: THEIRS})
    repo.git("rebase", "--exec", "echo 2 >a.py && git stash", "main", "feature")
    assert starts() == ["check --after-merge"]


@needs_shebangs
@pytest.mark.parametrize(
    "path", ["specs/002-mail/api.yaml", ".beads/deletions.jsonl", "Specs/002-mail/SPEC.MD"]
)
def test_a_profiles_other_files_start_the_program_too(repo, starts, path):
    repo.write(".mow-merge.toml", 'profiles = ["beads", "spec-kit"]\n')
    program = repo.git("config", "merge.mow.program")
    repo.mow("install")
    repo.git("config", "merge.mow.program", program)
    repo.commit()
    repo.diverge({"a.py": "1"}, {path: "{}\n"})
    repo.git("merge", "feature")
    assert starts() == ["check --after-merge"]


def test_state_that_changed_only_within_a_merge_commit_is_checked(repo):
    for name, edits in {"feature": THEIRS, "ours": OURS}.items():
        repo.git("switch", "--create", f"{name}-side", "main")
        repo.commit({f"{name}-side.py": "1"})
        repo.git("switch", "--create", name, "main")
        repo.git("merge", "--no-ff", "--no-commit", f"{name}-side")
        repo.commit({STATE: edits})
    assert "lacks lines" in repo.run("git", "merge", "--strategy=ours", "feature").stderr


def test_markers_are_refused_in_a_file_that_has_another_driver(repo):
    repo.write(".mow-merge.toml", 'profiles = ["changelog"]\n')
    repo.mow("install")
    repo.commit()
    repo.write(".git/info/attributes", f"{repo.read('.git/info/attributes')}CHANGELOG.md merge=union\n")
    repo.write("CHANGELOG.md", "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n")
    repo.git("add", "--all")
    assert "conflict marker" in repo.run("git", "commit", "-m", "Work", status=1).stderr


def test_a_side_that_is_taken_whole_in_an_applied_rebase_is_named(repo):
    repo.commit({stops.ROADMAP: stops.START})
    repo.diverge(stops.OURS, stops.THEIRS)
    repo.git("rebase", "--apply", "main", "feature", status=1)
    stops.take_whole(repo, "ours")
    assert stops.THEIR_LINE in repo.run("git", "commit", "--allow-empty", "-m", "Ours").stderr


@pytest.mark.parametrize("is_installed", [False, True])
def test_a_loss_in_a_merge_by_line_is_named_though_git_never_stopped(plain, is_installed):
    path = ".planning/notes.yaml" if is_installed else ".planning/notes.json"
    text = '{{\n"a": 1,\n"{}": 2,\n"z": 1\n}}\n'.format
    if is_installed:
        plain.mow("install")
    plain.commit({path: '{\n"a": 1,\n"z": 1\n}\n'})
    plain.diverge({path: text("ours"), STATE: OURS}, {path: text("theirs"), STATE: THEIRS})
    plain.git("merge", "--strategy-option=ours", "feature")
    plain.mow("install")
    found = plain.mow_json("check", *["--after-merge"] * is_installed, status=None)["findings"]
    assert (path, "lost") in {(one["path"], one["code"]) for one in found}


def test_a_merge_from_before_the_install_is_not_taken_for_the_drivers(plain):
    plain.diverge({STATE: OURS}, {STATE: THEIRS})
    plain.git("merge", "--strategy-option=ours", "feature")
    plain.mow("install")
    plain.git("switch", "main")
    plain.write("HEAD", "A file of this name is no revision.\n")
    assert "lacks lines" in plain.mow("check", "--after-merge").stdout
