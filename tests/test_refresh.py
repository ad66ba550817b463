"""`refresh` and its action, against local remotes and in clones where `install` never ran."""

import os
import re
import shutil

import pytest
import yaml

from support.edits import OURS, THEIRS
from support.projects import FOLDER, assert_as_wanted, case_named, diverged
from support.repo import PROGRAM, PROJECT, STATE, Repo
from support.system import in_sh, needs_symlinks, path_with, url_of
from support.tools import CURRENT_GIT, needs, needs_git

pytestmark = needs_git(2, 38)

NOTES = ".planning/NOTES.md"
LINES = "".join(f"Paragraph {number}.\n\n" for number in range(20))


@pytest.fixture
def parted(plain):
    plain.diverge({STATE: OURS}, {STATE: THEIRS})
    return plain


def cloned(source, folder, *options):
    source.git("clone", *options, url_of(source.path), folder)
    return Repo(folder)


@pytest.fixture
def hub(parted, tmp_path):
    return cloned(parted, tmp_path / "hub.git", "--bare")


@pytest.fixture
def ci(hub, tmp_path):
    return cloned(hub, tmp_path / "ci", "--depth=1")


def statuses(repo, *args, **options):
    return {one["branch"]: one["status"] for one in repo.mow_json("refresh", *args, **options)["branches"]}


def assert_left_alone(repo, expected, status):
    before = repo.git("for-each-ref")
    assert statuses(repo, status=status) == {"feature": expected}
    assert repo.git("for-each-ref") == before


@pytest.mark.parametrize(
    "options",
    [
        "--bare",
        "--mirror",
        "--depth=1",
        "--bare --depth=1",
        "--depth=1 --no-single-branch",
        "--filter=blob:none",
    ],
)
def test_plain_git_lands_what_any_clone_refreshed(parted, tmp_path, options):
    parted.commit({"code.py": LINES})
    parted.git("switch", "feature")
    old = parted.commit({"other.py": "2\n"})
    parted.git("switch", "main")
    hub = cloned(parted, tmp_path / "hub.git", "--bare")
    hub.git("config", "uploadpack.allowFilter", "true")
    clone = cloned(hub, tmp_path / "ci", *options.split())
    assert statuses(clone, "--remote", "origin") == {"feature": "ready"}
    assert hub.git("rev-parse", "feature") == old
    assert statuses(clone, "--push") == {"feature": "refreshed"}
    assert hub.git("rev-parse", "feature^@").split() == [old, parted.git("rev-parse", "main")]
    assert statuses(clone, "--push") == {"feature": "clean"}

    parted.git("fetch", hub.path, "feature:refreshed")
    parted.git("merge", "--no-ff", "--no-edit", "refreshed")
    landed = parted.read()
    assert (parted.read("code.py"), parted.read("other.py")) == (LINES, "2\n")
    parted.git("reset", "--hard", "HEAD^")
    parted.mow("install", "--no-hooks")
    parted.git("merge", "--no-edit", "feature")
    parted.mow("check", "--fix")
    assert landed == parted.read()


@pytest.mark.parametrize("name", sorted(file.stem for file in FOLDER.glob("*.toml")))
def test_each_project_case_lands_as_wanted(empty, name):
    case = case_named(name)
    diverged(empty, case)
    empty.git("config", "--remove-section", "merge.mow")
    if case.get("stops"):
        assert_left_alone(empty, "conflict", 1)
        return
    if statuses(empty) != {"feature": "landed"}:
        empty.git("merge", "--no-ff", "--no-edit", "feature")
    assert_as_wanted(empty, case)


def test_a_deep_fork_and_a_second_landing_in_a_shallow_clone(parted, tmp_path):
    for _ in range(70):
        parted.git("commit", "--allow-empty", "-m", "More")
    clone = cloned(parted, tmp_path / "ci", "--depth=1", "--no-single-branch")
    assert statuses(clone, "--push") == {"feature": "refreshed"}
    parted.commit({STATE: [("Writing CSV", "Testing CSV")]})
    assert statuses(clone, "--push") == {"feature": "refreshed"}
    parted.git("merge", "--squash", "feature")


def test_the_message_and_the_log_name_what_gave_way(empty):
    diverged(empty, case_named("one-number-for-two-phases"))
    empty.mow("refresh")
    assert re.search(
        r"(?m)^- renumbered in \S+ROADMAP.md.*4", empty.git("log", "-1", "feature", "--format=%B")
    )
    assert "renumbered" in empty.mow("log", "--json").stdout
    empty.git("merge", "--ff-only", "feature")
    empty.mow("check", "--fix")
    assert not empty.git("status", "--porcelain")


def test_check_does_not_renumber_again_after_a_fast_forward(empty):
    diverged(empty, case_named("one-number-for-two-quick-tasks"))
    empty.mow("refresh")
    empty.git("merge", "--ff-only", "feature")
    empty.mow("check", "--fix")
    assert not empty.git("status", "--porcelain")


def test_an_override_is_quoted_and_no_identity_is_needed(hub):
    hub.git("config", "--global", "--remove-section", "user")
    hub.git("config", "user.useConfigOnly", "true")
    assert statuses(hub) == {"feature": "refreshed"}
    assert re.search(
        r"(?s)^mow-merge\n.*- overrode in .*lost: ", hub.git("log", "-1", "--format=%an%n%B", "feature")
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ({STATE: OURS, "code.py": "1\n"}, {STATE: THEIRS, "code.py": "2\n"}, "conflict"),
        ({NOTES: [("Paragraph 1.", "Use red.")]}, {NOTES: [("Paragraph 1.", "Take blue.")]}, "conflict"),
        ({NOTES: [("Paragraph 1.", "Use red.")]}, {NOTES: [("Paragraph 9.", "Take blue.")]}, "clean"),
        ({"code.py": "1\n"}, {STATE: THEIRS}, "clean"),
        ({".planning/x": "1\n"}, {".planning/x/y.md": "2\n"}, "conflict"),
        ({"lock": [("h 1.", "h one.")]}, {"lock": [("h 9.", "h nine.")]}, "conflict"),
        ({"docs/a.md": None, ".planning/docs/a.md": LINES * 2}, {"docs/new.md": "New\n"}, "conflict"),
        ({"docs/a.md": LINES * 2 + "More.\n"}, {"docs/a.md": None, ".planning/a.md": LINES * 2}, "clean"),
    ],
)
def test_branches_that_are_left_alone(plain, ours, theirs, expected):
    plain.commit({NOTES: LINES, "docs/a.md": LINES * 2, "lock": LINES, ".gitattributes": "lock -merge\n"})
    plain.diverge(ours, theirs)
    assert_left_alone(plain, expected, int(expected == "conflict"))


def test_nothing_of_the_branch_runs_or_configures(plain, tmp_path):
    script = f"#!/bin/sh\ntouch {in_sh(tmp_path)}/ran\n"
    plain.commit({"code.py": LINES})
    theirs = {STATE: THEIRS, "code.py": LINES + "End\n", ".gitattributes": "* merge=own filter=own\n"}
    plain.diverge({STATE: OURS, "code.py": "Start\n" + LINES}, theirs | {".mow-merge.toml": "not TOML"})
    hub = cloned(plain, tmp_path / "hub.git", "--bare")
    clone = cloned(hub, tmp_path / "ci", "--branch=feature")
    for name in ("pre-push", "reference-transaction", "post-index-change", "tool"):
        clone.write(f"hooks/{name}", script, 0o755)
    clone.git("config", "core.hooksPath", "hooks")
    for key in ("merge.own.driver", "filter.own.clean", "filter.own.smudge"):
        clone.git("config", key, "hooks/tool")
    assert statuses(clone, "--push") == {"feature": "refreshed"}
    assert hub.git("show", "feature:code.py") == f"Start\n{LINES}End"
    assert not (tmp_path / "ran").exists()


def test_a_branch_in_a_worktree_stays_until_its_user_takes_the_merge(parted, tmp_path):
    worktree = parted.add_worktree(tmp_path / "feature", "feature")
    assert_left_alone(parted, "checked-out", 1)
    worktree.git("rebase", "main", status=1)
    assert_left_alone(parted, "checked-out", 1)
    worktree.git("rebase", "--abort")
    worktree.run(*re.search("`(.*)`", parted.mow("refresh", status=1).stdout)[1].split())
    assert_left_alone(parted, "clean", 0)


def test_a_detached_head_and_an_unrelated_branch_are_no_trouble(parted):
    parted.git("switch", "--orphan", "pages")
    parted.commit({"index.html": "Hello\n"})
    parted.git("switch", "--detach", "main")
    assert statuses(parted) == {"feature": "refreshed", "pages": "unrelated"}


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["--onto", "nowhere"], "no target 'nowhere'"),
        (["--push", "--onto", "nowhere"], "no target 'nowhere' in origin"),
        (["--remote", "nowhere"], "no remote 'nowhere'"),
        (["--remote", "gone"], "does not appear to be a git repository"),
        (["--push", "nothing"], "no branch 'nothing' in origin"),
        (["--push"], "remote rejected"),
    ],
)
def test_what_cannot_be_done_gets_one_line(hub, ci, tmp_path, args, complaint):
    hub.write("hooks/pre-receive", "#!/bin/sh\necho It is protected.\nexit 1\n", 0o755)
    ci.git("remote", "add", "gone", tmp_path / "gone")
    done = ci.mow("refresh", *args, status=2)
    (line,) = (done.stdout + done.stderr).splitlines()
    assert complaint in line


@pytest.mark.parametrize("change", ["update-ref refs/heads/later feature^^", "branch -D later"])
def test_a_branch_that_moved_meanwhile_is_reported(hub, ci, change):
    hub.git("branch", "later", "feature")
    hub.write("hooks/post-receive", f"#!/bin/sh\ngit {change}\n", 0o755)
    assert statuses(ci, "--push", status=1) == {"feature": "refreshed", "later": "moved"}
    assert "refs/heads/later" not in hub.git("for-each-ref", "--contains", "main")


def test_patterns_and_exclusions_choose_the_branches(parted):
    for name in ("agent/one", "agent/two", "release/1", "gh-readonly-queue/main/pr-1-abc"):
        parted.git("branch", name, "feature")
    assert statuses(parted, "agent/*", "none/*", "--exclude", "*/two") == {"agent/one": "refreshed"}
    assert statuses(parted, "--exclude=release/*").keys() == {"agent/one", "agent/two", "feature"}


@pytest.mark.parametrize("how", ["squash", "squash after a refresh", "cherry-pick"])
def test_a_branch_with_nothing_left_to_land_is_left_alone(parted, how):
    if how == "cherry-pick":
        parted.git("reset", "--hard", "HEAD^")
        parted.commit({"other.py": ""})
        parted.git("cherry-pick", "feature")
    else:
        parted.mow(*(["install", "--no-hooks"] if how == "squash" else ["refresh"]))
        parted.git("merge", "--squash", "feature")
        parted.commit()
    parted.commit({STATE: [("Writing PDF", "Testing PDF"), ("2026-", "2027-")]})
    assert_left_alone(parted, "landed", 0)


@needs(CURRENT_GIT)
def test_a_hook_that_the_config_declares_does_not_run(ci, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(CURRENT_GIT.parent), prepend=os.pathsep)
    ci.git("config", "hook.own.command", f"touch {in_sh(tmp_path)}/ran; true")
    for event in ("pre-push", "post-index-change", "reference-transaction"):
        ci.git("config", "--add", "hook.own.event", event)
    assert statuses(ci, "--push") == {"feature": "refreshed"}
    assert not (tmp_path / "ran").exists()


@needs_symlinks
def test_the_actions_step_keeps_its_inputs_as_text(hub, ci, tmp_path):
    steps = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"]
    assert not any("${{" in step["run"] for step in steps)
    (tmp_path / "mow-merge/bin").mkdir(parents=True)
    (tmp_path / "mow-merge/bin/mow-merge").symlink_to(PROGRAM)
    odd = "$(touch${IFS}ran);'\""
    hub.git("branch", odd, "feature")
    hub.git("branch", "release/1", "feature")
    ci.write(tmp_path / "bin/gh", f'#!/bin/sh\n[ "$3" = --base=main ] && cat {in_sh(tmp_path)}/open\n', 0o755)
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": str(tmp_path / "output")}
    runner["PATH"] = path_with(tmp_path / "bin")

    def run(status=0, **inputs):
        inputs = {
            "BRANCHES": "",
            "EXCLUDE": "",
            "GH_TOKEN": "",
            "ONTO": "",
            "REMOTE": "origin",
            "PUSH": "true",
        } | inputs
        assert inputs.keys() == steps[-1]["env"].keys()
        ci.run(
            shutil.which("bash"),
            "-eo",
            "pipefail",
            "-c",
            steps[-1]["run"],
            env=runner | inputs,
            status=status,
        )
        return set(hub.git("branch", "--format=%(refname:short)", "--contains", "main").split()) - {"main"}

    assert run(2) == set()  # The pull requests cannot be listed.
    (tmp_path / "open").write_text("")
    assert run() == set()
    (tmp_path / "open").write_text("feature\n")
    assert run(PUSH="false") == run(2, PUSH="yes") == run(2, ONTO="--help", BRANCHES="feature") == set()
    assert run(BRANCHES=f"\r\n{odd}\r\n", ONTO="main") == {odd}
    assert run() == run(BRANCHES="*", EXCLUDE="other\nrelease/*") == {odd, "feature"}
    assert (tmp_path / "output").read_text() == "settled=true\n" * 5
    assert not (ci.path / "ran").exists()


def test_a_branch_whose_squash_was_reverted_has_something_to_land(plain):
    plain.git("switch", "--create", "feature")
    plain.commit({STATE: THEIRS, "code.py": ""})
    plain.git("switch", "main")
    plain.git("merge", "--squash", "feature")
    plain.git("revert", "--no-edit", plain.commit(message="Squash"))
    plain.commit({STATE: OURS})
    assert statuses(plain) == {"feature": "refreshed"}
