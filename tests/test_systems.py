"""What differs on Windows and macOS: imitated on any system, or tried on the real one."""

import json
import os
import shutil
import subprocess
import sys
import threading
import unicodedata
from contextlib import contextmanager
from pathlib import Path

import pytest

from mow_merge import shell
from mow_merge.core.questions.set_aside import _places
from mow_merge.files import write_atomically
from mow_merge.git.ask.caller import merge_heads
from mow_merge.git.ask.children import wait_for_orphans
from mow_merge.git.ask.lock import folder_held
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.spelling import Spelling
from mow_merge.git.land import wt_program
from support.edits import OURS, THEIRS, assert_merged, position
from support.fleet import start_landing
from support.landing import decide_without_commit, decided, wait_for
from support.projects import assert_as_wanted, case_named, diverged
from support.repo import PROGRAM, PROJECT, STATE, Repo
from support.stops import run_as_printed
from support.system import (
    AS_USER,
    IS_WINDOWS,
    in_sh,
    kill,
    needs_a_user,
    needs_shebangs,
    needs_symlinks,
    path_with,
)
from support.tools import CURRENT_GIT, needs, needs_git

ARROW = "Exports → 請求書"
NOTES = ".planning/PROJECT.md"
CRLF = {"core.autocrlf": "true", "core.safecrlf": "true"}
# Each system has what Python lacks there, its environment, and its git config.
SYSTEMS = {
    "windows": (
        "geteuid /proc sh long-commands",
        {"PYTHONIOENCODING": "cp1252"},
        CRLF | {"core.fileMode": "false", "core.symlinks": "false"},
    ),
    "macos": ("/proc", {}, {}),
    "sandbox": ("/proc psutil", {"PYTHONIOENCODING": "ascii"}, {}),
}
on_windows = pytest.mark.skipif(not IS_WINDOWS, reason="only Windows refuses to replace an open file")


@pytest.fixture
def imitate(monkeypatch):
    def start(system):
        lacking, environment, _ = SYSTEMS[system]
        loader = {"IMITATION_LACKS": lacking, "PYTHONPATH": str(PROJECT / "tests/imitations")}
        for name, value in (environment | loader).items():
            monkeypatch.setenv(name, value)

    return start


def clone_of(repo, folder, config):
    repo.git("clone", *(f"--config={key}={value}" for key, value in config.items()), ".", folder)
    return Repo(folder)


def save(repo, path, *replacements):
    """Edit a file and commit it, with the line ends that it has."""
    newline = "\r\n" if "\r\n" in repo.read(path) else "\n"
    repo.commit({path: [[text.replace("\n", newline) for text in pair] for pair in replacements]})


@needs_git(2, 38)
@pytest.mark.parametrize("system", ["windows", pytest.param("macos", marks=needs_symlinks), "sandbox"])
def test_a_whole_flow(empty, tmp_path, imitate, system):
    case = case_named("one-number-for-two-phases")
    diverged(empty, case)
    empty.commit({NOTES: "## Goal\n\nInvoices go out monthly.\n"})
    empty.mow("uninstall")
    empty.commit()
    imitate(system)
    (parent := tmp_path / "Zoë B").mkdir()
    if system == "macos":  # As /tmp and /var are there.
        (parent := tmp_path / "link").symlink_to("Zoë B")
    repo = clone_of(empty, parent / "shop", SYSTEMS[system][2])
    (tmp_path / "A B").mkdir()
    program = shutil.copy(PROGRAM, tmp_path / "A B")

    repo.run(program, "install", "--worktrunk")
    repo.commit()
    repo.mow("doctor")

    repo.git("switch", "--create", "notes")
    save(repo, NOTES, ("monthly", f"daily: {ARROW}"))
    save(repo, STATE, ("in cents\n", f"in cents\n- {ARROW}\n"))
    repo.git("switch", "main")
    save(repo, NOTES, ("monthly", "weekly"))
    save(repo, STATE, ("in cents\n", "in cents\n- Round half up\n"))
    assert "mow-merge doctor" not in repo.run("git", "merge", "notes", status=1).stderr
    assert {f"- {ARROW}", "- Round half up"} <= set(repo.git("show", f":{STATE}").splitlines())
    assert "daily: Exports" in repo.mow("resolve", status=1).stdout
    [question] = repo.mow_json("resolve", "PROJECT.md", cwd=".planning", status=1)["questions"]
    assert ARROW in question["parts"][0]["theirs"]
    run_as_printed(repo, repo.mow_json("resolve", "--take", f"{question['id']}=ours")["next"])
    assert "daily: Exports" in repo.mow("log").stdout
    assert ARROW in json.dumps(repo.mow_json("log"), ensure_ascii=False)

    done = {f".planning/phases/02-exports/02-01-{kind}.md": "# CSV" for kind in ("PLAN", "SUMMARY")}
    repo.commit(done)
    assert repo.mow_json("check", "--fix", "--commit")["commit"]
    assert "| 1/2 |" in repo.read(".planning/ROADMAP.md")

    repo.add_worktree(parent / "agent", "feature").mow("land")
    assert_as_wanted(repo, {"want": {"phases/04-mail": True, "phases/03-mail": False}})
    assert not repo.git("status", "--porcelain")
    assert "w/mixed" not in repo.git("ls-files", "--eol")
    assert "i/crlf" not in repo.git("ls-files", "--eol")

    repo.mow("uninstall")
    repo.commit()
    assert repo.git("ls-files", ".gitattributes", ".config") == ""
    assert "mow" not in repo.read(".git/config")


@pytest.mark.parametrize("system", ["windows", "sandbox"])
def test_landings_queue_and_survive_a_kill(repo, agent, tmp_path, imitate, system):
    other = repo.add_worktree(tmp_path / "other", "-b", "other", "HEAD^")
    other.commit(decided("Use locks"))
    decide_without_commit(repo, "Ship on Friday")
    folder = in_sh(tmp_path)
    hook = f"mkdir {folder}/started || exit 0; until [ -e {folder}/killed ]; do sleep 1; done; sleep 1"
    repo.write(".git/hooks/post-rewrite", f"#!/bin/sh\n{hook}\n", 0o755)
    imitate(system)
    with start_landing(agent) as holder:
        wait_for(tmp_path / "started")
        with start_landing(other) as waiter:
            assert "waiting for work to land on main" in waiter.stderr.readline()
            kill(holder)
            assert waiter.wait() == 0
    (tmp_path / "killed").touch()
    agent.mow("land")  # It must wait for the rebase that outlived the kill.
    assert [repo.read().count(text) for text in ("Use queues", "Use locks", "Ship on Friday")] == [1, 1, 1]


@needs_git(2, 38)
@pytest.mark.parametrize("system", ["macos", "sandbox"])
def test_a_simulation_beside_an_index_lock_does_not_pass_for_a_no_op(repo, imitate, system):
    repo.diverge({STATE: position("11:00", "Verifying")}, {STATE: position("10:00", "Building")})
    imitate(system)
    repo.write(".git/index.lock", "")
    repo.git("merge-tree", "--write-tree", "main", "feature", status=1)
    (repo.path / ".git/index.lock").unlink()
    assert repo.mow_json("log") == {"merges": []}
    repo.git("cherry-pick", "--no-commit", "feature", status=int(system == "sandbox"))


@pytest.mark.parametrize("command", ["merge feature", "rebase main feature"])
def test_a_real_merge_goes_through_although_its_caller_is_hidden(repo, imitate, command):
    repo.diverge({STATE: position("11:00", "Verifying")}, {STATE: position("10:00", "Building")})
    imitate("sandbox")
    repo.git(*command.split())
    assert "Status: Building" in repo.mow("log").stdout


def test_a_merge_is_known_although_windows_puts_variables_in_capitals(monkeypatch):
    monkeypatch.setenv(f"GITHEAD_{'AB' * 20}", "feature")
    assert merge_heads() == ["ab" * 20]


@needs_git(2, 38)
def test_a_phase_with_more_files_than_fit_a_command_line_is_renumbered(empty, imitate):
    case = case_named("one-number-for-two-phases")
    case["theirs"] |= {f"phases/03-mail/{'sample' * 15}-{number}.txt": "x\n" for number in range(250)}
    diverged(empty, case)
    imitate("windows")
    empty.git("merge", "feature", status=1)
    empty.mow("resolve")
    assert len(empty.git("ls-files", ".planning/phases/04-mail").split()) > 250


@pytest.mark.parametrize("hooks", [".git/hooks", ".husky/_", "tools/[hooks]"])
@pytest.mark.parametrize("has_files", [False, True], ids=["new files", "files of the user's"])
def test_what_install_tracks_is_the_same_with_any_line_ends(plain, tmp_path, hooks, has_files):
    own = {".gitattributes": "*.png binary\n", ".config/wt.toml": "# Ours\n"}
    own |= (
        {f"{hooks.removesuffix('/_')}/pre-commit": "#!/bin/sh\nmake lint\n"} if hooks != ".git/hooks" else {}
    )
    plain.commit(own if has_files else {})
    trees = set()
    for name, config in {"lf": {}, "crlf": CRLF}.items():
        clone = clone_of(plain, tmp_path / name, config | {"core.hooksPath": hooks, "core.fileMode": "false"})
        for file in clone.path.glob("*/**/pre-commit"):
            file.chmod(0o755)
        clone.mow("install", "--worktrunk")
        clone.commit()
        assert clone.mow_json("install", "--worktrunk")["changed"] == []
        trees.add(clone.git("rev-parse", "HEAD^{tree}"))
    assert len(trees) == 1


@pytest.mark.parametrize("hook", [".git/hooks/pre-commit", "tools/pre-commit"])
def test_a_hook_with_a_carriage_return_still_runs(plain, hook):
    plain.git("config", "core.hooksPath", hook.rpartition("/")[0])
    plain.write(hook, "#!/bin/sh\n# A pasted comment\r\ntouch ran\n", 0o755)
    plain.mow("install")
    plain.git("commit", "--allow-empty", "-m", "Sound")
    assert (plain.path / "ran").exists()


@pytest.mark.parametrize(
    "text", ["#!/usr/bin/env python\n", "../lint.sh"], ids=["script", "symlink as a file"]
)
def test_tracked_hooks_keep_running_elsewhere_although_files_have_no_modes_here(plain, text):
    plain.git("config", "core.hooksPath", "tools")
    plain.git("config", "core.fileMode", "false")
    plain.commit({"tools/pre-commit": text})
    left_out, advice = plain.mow_json("install")["notes"]
    assert "pre-commit hook is left out" in left_out
    assert plain.read("tools/pre-commit") == text
    run_as_printed(plain, advice.split("`")[1])
    assert plain.git("ls-files", "--stage", "tools/post-merge").startswith("100755")
    assert plain.mow_json("install")["notes"] == [left_out]


def test_a_worktree_inside_a_bare_repository_gets_its_line_ends_too(plain, tmp_path):
    plain.git("clone", "--bare", *(f"--config={key}=true" for key in CRLF), ".", tmp_path / "bare")
    worktree = Repo(tmp_path / "bare").add_worktree(tmp_path / "bare/main", "main")
    worktree.mow("install")
    worktree.commit()
    assert "\r\n" in worktree.read(".gitattributes")


def test_doctors_stash_works_under_safecrlf(repo, agent):
    for key, value in CRLF.items():
        repo.git("config", key, value)
    decide_without_commit(repo, "Ship on Friday")
    [repair] = [one["repair"] for one in agent.mow_json("doctor", status=1)["checks"] if one["repair"]]
    agent.run("sh", "-c", repair)
    assert "Ship on Friday" in repo.git("stash", "show", "--patch")


@contextmanager
def unwritable(file):
    """Windows cannot replace an open file. Elsewhere, a folder that is read-only stops git as well."""
    if IS_WINDOWS:
        with file.open():
            yield
    else:
        file.parent.chmod(0o555)
        yield
        file.parent.chmod(0o755)


@needs_a_user
@pytest.mark.parametrize("place", ["branch", "target"])
def test_a_checkout_that_breaks_off_leaves_no_changes(repo, tmp_path, place):
    repo.commit({"a.py": "0\n", "gone.py": "0\n", "held/m.py": "0\n", "z.py": "0\n"})
    agent = repo.add_worktree(tmp_path / "agent", "-b", "work")
    work = {"a.py": "1\n", "gone.py": None, "new/n.py": "1\n", "z.py": "1\n"}
    agent.commit(work | decided("Use queues") | {"held/m.py": "1\n"})
    if place == "branch":
        repo.commit({"other.py": "1\n"})
    agent.write("scratch.txt", "Mine\n")
    with unwritable((agent if place == "branch" else repo).path / "held/m.py"):
        assert "held/m.py" in agent.run(*AS_USER, PROGRAM, "land", status=2).stderr
    assert (repo.git("status", "--porcelain"), agent.git("status", "--porcelain")) == ("", "?? scratch.txt")
    agent.mow("land")
    assert [repo.read(path) for path in ("a.py", "held/m.py", "new/n.py")] == ["1\n"] * 3
    assert "Use queues" in repo.read()


@needs_a_user
def test_a_checkout_that_breaks_off_after_a_kill_is_cleared_up(repo, tmp_path):
    repo.commit({"a.py": "0\n", "held/m.py": "0\n"})
    agent = repo.add_worktree(tmp_path / "agent", "-b", "work")
    agent.commit({"a.py": "1\n", "held/m.py": "1\n"})
    repo.commit({"other.py": "1\n"})
    folder = in_sh(tmp_path)
    hook = f"mkdir {folder}/started || exit 0; until [ -e {folder}/killed ]; do sleep 1; done"
    repo.write(".git/hooks/pre-rebase", f"#!/bin/sh\n{hook}\n", 0o755)
    with unwritable(agent.path / "held/m.py"):
        with start_landing(agent, prefix=AS_USER) as landing:
            wait_for(tmp_path / "started")
            kill(landing)
        (tmp_path / "killed").touch()
        wait_for_orphans(Repository.around(agent.path))
    assert agent.read("a.py") == "0\n"
    agent.mow("land")
    assert (repo.read("a.py"), repo.read("held/m.py")) == ("1\n", "1\n")


@needs_a_user
@pytest.mark.parametrize(
    "git", ["git", pytest.param(CURRENT_GIT, marks=needs(CURRENT_GIT))], ids=["own", "current"]
)
@pytest.mark.parametrize("change", ["added by the branch", "removed by the target", "removed by the branch"])
def test_a_file_that_git_could_not_remove_neither_returns_nor_blocks(
    repo, tmp_path, monkeypatch, change, git
):
    monkeypatch.setenv("PATH", path_with(Path(shutil.which(git)).parent))
    todo, is_added = ".planning/todos/ink.md", change.startswith("added")
    repo.commit({".planning/todos/keep.md": "# Keep\n"} | ({} if is_added else {todo: "# Ink\n"}))
    agent = repo.add_worktree(tmp_path / "agent", "-b", "work")
    agent.commit(decided("Use queues"))
    repo.commit(decided("Use tokens"))
    (repo if "target" in change else agent).commit({todo: "# Ink\n" if is_added else None})
    is_in_target = change == "removed by the branch"
    with unwritable((repo if is_in_target else agent).path / todo):
        assert "ink.md" in agent.run(*AS_USER, PROGRAM, "land", status=0 if is_in_target else 2).stderr
    agent.mow("land")
    assert (repo.path / todo).exists() == is_added
    assert repo.git("status", "--porcelain") + agent.git("status", "--porcelain") == ""
    assert "Use queues" in repo.read()


def test_an_agents_line_feeds_do_not_stop_resolve_under_safecrlf(repo):
    repo.diverge({NOTES: "Weekly.\n"}, {NOTES: "Daily.\n"})
    for key, value in CRLF.items():
        repo.git("config", key, value)
    repo.git("merge", "feature", status=1)
    repo.write(NOTES, "Weekly, or daily.\n")
    repo.mow("resolve")
    assert repo.git("show", f":{NOTES}") == "Weekly, or daily."


def test_a_file_keeps_its_run_bit_where_only_the_index_knows_it(plain):
    plain.git("config", "core.fileMode", "false")
    plain.git("update-index", "--chmod=+x", STATE)
    plain.commit()
    plain.diverge({STATE: OURS}, {STATE: THEIRS})
    plain.git("cherry-pick", "feature", status=1)
    plain.git("cherry-pick", "--quit")
    plain.mow("resolve")
    assert plain.git("ls-files", "--stage", STATE).startswith("100755")


@pytest.mark.parametrize(
    "respelled", [str.upper, lambda name: unicodedata.normalize("NFD", name)], ids=["case", "form"]
)
def test_a_folder_that_is_spelled_otherwise_on_disk_counts_once(empty, respelled):
    diverged(empty, case_named("one-number-for-two-phases"))
    folder = empty.path / ".planning/phases/07-café"
    empty.commit({folder / "07-01-PLAN.md": "# Menu\n"})
    empty.write(folder / "07-02-PLAN.md", "# Prices\n")
    before = empty.mow_json("check", status=None)
    other = folder.rename(folder.with_name(respelled(folder.name)))
    if not folder.exists():
        pytest.skip("this file system tells the two spellings apart")
    assert empty.mow_json("check", status=None) == before
    assert empty.mow_json("rules", other / "07-01-PLAN.md")["path"].endswith("/07-café/07-01-PLAN.md")


def test_spellings_are_one_only_if_their_folder_does_not_list_both(tmp_path, monkeypatch):
    for name in ("01-Auth", "01-auth"):
        Repo(tmp_path).write(f"phases/{name}/PLAN.md", "")
    monkeypatch.setattr(os, "listdir", lambda _: ["01-Auth", "01-auth"])
    assert Spelling(tmp_path, ["phases/01-Auth/PLAN.md"]).of("phases/01-auth/a.md") == "phases/01-auth/a.md"
    monkeypatch.setattr(os, "listdir", lambda _: ["01-auth"])
    assert Spelling(tmp_path, ["phases/01-Auth/PLAN.md"]).of("phases/01-auth/a.md") == "phases/01-Auth/a.md"


@pytest.mark.parametrize(
    ("branch", "folder"), [("AUX", "AUX-branch"), ("mail/" + "x" * 60, "mail-" + "x" * 35)]
)
def test_a_set_aside_folder_can_be_checked_out_on_windows(branch, folder):
    assert next(_places(".planning/a.md", branch)) == f".planning/set-aside/{folder}/a.md.txt"


@needs_shebangs
def test_git_wt_goes_before_a_wt_that_is_another_program(repo, agent, tmp_path):
    repo.commit({".config/wt.toml": ""})
    repo.write(tmp_path / "bin/wt", f"#!/bin/sh\ntouch {in_sh(tmp_path)}/terminal\n", 0o755)
    repo.write(
        tmp_path / "bin/git-wt", f'#!/bin/sh\necho "$@" >>{in_sh(tmp_path)}/calls; echo wt 0.67.0\n', 0o755
    )
    agent.env = {**os.environ, "PATH": path_with(tmp_path / "bin")}
    assert "`git-wt merge --yes`" in agent.mow("install", "--worktrunk", "--dry-run").stdout
    assert "Worktrunk 0.67" in agent.mow("doctor", status=None).stdout
    agent.mow("land")
    assert "hook pre-merge" in (tmp_path / "calls").read_text()
    assert not (tmp_path / "terminal").exists()


def test_on_windows_a_wt_counts_only_if_its_file_names_worktrunk(tmp_path, monkeypatch):
    monkeypatch.setattr(wt_program, "IS_WINDOWS", True)
    monkeypatch.setenv("PATH", os.pathsep.join(str(tmp_path / name) for name in ("WindowsApps", "cargo")))
    Repo(tmp_path).write("WindowsApps/wt.exe", "Windows Terminal")
    assert (wt_program.find_worktrunk(), wt_program.typed_name()) == (None, "git-wt")
    Repo(tmp_path).write("cargo/wt.exe", "\0WORKTRUNK_CONFIG_PATH\0")
    assert (wt_program.find_worktrunk(), wt_program.typed_name()) == (str(tmp_path / "cargo/wt.exe"), "wt")


@pytest.mark.skipif(not shutil.which("pwsh"), reason="PowerShell is not installed")
def test_powershell_reads_a_printed_command_as_it_was_meant(outside, monkeypatch):
    words = ["it's", "it’s", "$(exit)", "a;b", "@a", "a,b", "-x.y", "1e3", "#1", "C:\\A B\\x", "--", "~", "é"]
    outside.write("it's [here]/show.py", "import json, sys\nprint(json.dumps(sys.argv[1:]))\nsys.exit(1)\n")
    monkeypatch.setattr(shell, "is_in_powershell", lambda: True)
    show = f"& {shell.join([sys.executable, 'show.py', *words])}"
    command = shell.in_folder(str(outside.path / "it's [here]"), [show, show])
    assert json.loads(outside.run("pwsh", "-NoProfile", "-Command", command, status=None).stdout) == words


def test_installs_never_overlap_although_each_removes_the_lock_file(tmp_path):
    (folder := tmp_path / "shared").mkdir()
    code = """if True:
        import os
        from mow_merge.git.ask.lock import folder_held
        for _ in range(100):
            with folder_held(".", lambda: None):
                os.mkdir("inside")
                os.rmdir("inside")
    """
    runs = [subprocess.Popen([sys.executable, "-c", code], cwd=folder) for _ in range(3)]
    assert [run.wait() for run in runs] == [0] * 3
    with folder_held(folder, pytest.fail):
        pass
    assert os.listdir(folder) == []


@on_windows
def test_a_file_is_replaced_once_its_reader_lets_go(tmp_path):
    (file := tmp_path / "STATE.md").write_text("old")
    with file.open() as reader:
        threading.Timer(0.5, reader.close).start()
        write_atomically(file, "new")
    assert file.read_text() == "new"


@on_windows
def test_a_file_that_stays_open_is_named_and_resolve_can_run_again(plain):
    plain.diverge({STATE: OURS}, {STATE: THEIRS})
    plain.git("merge", "feature", status=1)
    with (plain.path / STATE).open():
        assert "STATE.md: another program has it open" in plain.mow("resolve", status=2).stderr
    plain.mow("resolve")
    assert_merged(plain.read())
