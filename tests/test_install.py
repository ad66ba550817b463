import json
import os
import shutil
import tomllib

import pytest

from support.repo import PROJECT, Repo
from support.system import needs_symlinks

JIT_LINES = "# JIT merge drivers\n.jit/events.jsonl merge=union\n.jit/claims.jsonl merge=union"
WT_CONFIGS = {
    "none": "# settings\n[list]\nurl = 'x' # why\n",
    "string": '# settings\npre-merge = "make test" # why\n',
    "table": '# settings\n[pre-merge]\ntest = "make test" # why\n',
    "steps": '# settings\n[[pre-merge]]\ntest = "make test" # why\n',
    "list": '# settings\npre-merge = [\n  "make test", # why\n]\n',
    "dotted": '# settings\npre-merge.test = "make test" # why\npre-merge.lint = "make lint"\n',
    "windows": '\ufeff# settings\r\npre-merge = "make test" # why',
}


def test_the_example_is_what_install_writes(repo):
    assert repo.read(".gitattributes") == (PROJECT / "gitattributes.example").read_text()


def test_twice_then_uninstall_leaves_no_trace(plain):
    plain.write(".gitattributes", "*.png binary\r\n*.sh text")
    plain.write(".git/hooks/pre-commit", "#!/bin/bash\necho mine", 0o700)
    plain.write(".git/hooks/post-merge", "#!/usr/bin/env python3\nprint('mine')\n", 0o755)
    before = plain.snapshot()
    plain.mow("install", "--worktrunk")
    installed = plain.snapshot()
    assert plain.mow_json("install", "--worktrunk")["changed"] == []
    assert plain.snapshot() == installed
    plain.mow("uninstall")
    assert plain.snapshot() == before
    assert "not installed" in plain.mow("uninstall").stdout


def test_a_dry_run_changes_nothing(plain):
    before = plain.snapshot()
    assert ".gitattributes" in plain.mow("install", "--dry-run", "--worktrunk").stdout
    assert plain.snapshot() == before


def test_uninstall_keeps_later_edits(repo):
    repo.write(".gitattributes", f"{repo.read('.gitattributes')}*.png binary\n")
    repo.mow("install")
    repo.mow("uninstall")
    assert repo.read(".gitattributes") == "*.png binary\n"


def test_uninstall_restores_an_earlier_driver_of_the_same_name(plain):
    plain.git("config", "merge.mow.driver", "mine %A")
    plain.mow("install")
    plain.mow("uninstall")
    assert plain.git("config", "--get-regexp", "^merge") == "merge.mow.driver mine %A"


def test_uninstall_works_without_its_receipt(plain):
    before = plain.snapshot()
    plain.mow("install")
    (plain.path / ".git/mow-merge/install.json").unlink()
    plain.mow("uninstall")
    assert plain.snapshot() == before


def test_uninstall_works_after_the_repository_has_moved(plain, tmp_path):
    shutil.copytree(plain.path, tmp_path / "first", symlinks=True)
    moved = Repo(tmp_path / "first")
    before = moved.snapshot()
    moved.mow("install", "--worktrunk")
    moved.path = moved.path.rename(tmp_path / "second")
    moved.mow("uninstall")
    assert moved.snapshot() == before


def test_uninstall_leaves_the_attributes_that_came_with_the_clone(repo, tmp_path):
    repo.git("clone", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    before = clone.snapshot()
    clone.mow("install")
    clone.mow("uninstall")
    assert clone.snapshot() == before


def test_uninstall_finds_what_another_worktree_installed_and_landed(plain, tmp_path):
    linked = plain.add_worktree(tmp_path / "linked")
    linked.mow("install")
    plain.git("merge", linked.commit())
    plain.git("worktree", "remove", linked.path)
    plain.mow("uninstall")
    assert not (plain.path / ".gitattributes").exists()


def test_the_files_that_git_hands_a_driver_are_ignored(repo):
    repo.write(".merge_file_a1B2c3", "mid-merge")
    assert repo.git("status", "--porcelain") == ""


@needs_symlinks
def test_a_linked_attributes_file_is_not_written_through(plain):
    plain.write("other", "mine\n")
    (plain.path / ".gitattributes").symlink_to("other")
    assert "is a symlink" in plain.mow("install", status=2).stderr
    assert plain.read("other") == "mine\n"


def test_it_takes_over_from_the_lines_of_jit(plain):
    plain.commit({".gitattributes": JIT_LINES, ".jit/events.jsonl": '{"id":"1"}\n{"id":"2"}\n'})
    plain.mow("install")
    plain.commit()
    plain.diverge(
        {".jit/events.jsonl": '{"id":"1"}\n'}, {".jit/events.jsonl": [('"2"}\n', '"2"}\n{"id":"3"}\n')]}
    )
    plain.git("merge", "feature")
    assert [json.loads(line)["id"] for line in plain.read(".jit/events.jsonl").splitlines()] == ["1", "3"]
    assert plain.read(".gitattributes").startswith(JIT_LINES)


def test_the_configs_patterns_are_registered_as_text(plain):
    plain.write(".mow-merge.toml", '[files."my notes/*.md"]\n[files."#a\\n* -text"]\n')
    plain.mow("install")
    assert plain.git("check-attr", "merge", "my notes/x.md").endswith("mow")
    assert plain.git("check-attr", "--all", "README.md") == ""


@pytest.mark.parametrize("config", WT_CONFIGS.values(), ids=WT_CONFIGS)
def test_worktrunk_keeps_the_projects_hooks_and_comments(plain, config):
    plain.write(".config/wt.toml", config)
    assert "wt config approvals add" in plain.mow("install", "--worktrunk").stdout
    text = plain.read(".config/wt.toml")
    hook = str(tomllib.loads(text.removeprefix("\ufeff"))["pre-merge"])
    assert "check --fix --commit" in hook
    assert ("make test" in hook) == ("make test" in config)
    assert "# settings" in text
    assert "# why" in text
    plain.mow("uninstall")
    assert plain.read(".config/wt.toml") == config


@pytest.mark.parametrize("config", WT_CONFIGS.values(), ids=WT_CONFIGS)
def test_the_worktrunk_hook_goes_from_a_file_edited_since(plain, config):
    plain.write(".config/wt.toml", config)
    plain.mow("install", "--worktrunk")
    plain.write(".config/wt.toml", f"{plain.read('.config/wt.toml')}\n[later]\nedit = 1\n")
    plain.mow("uninstall")
    text = plain.read(".config/wt.toml")
    assert tomllib.loads(text.removeprefix("\ufeff"))["later"] == {"edit": 1}
    assert "mow-merge" not in text
    assert ("make test" in text) == ("make test" in config)


@pytest.mark.parametrize("path", [".config/wt.toml", ".mow-merge.toml"])
def test_a_bad_file_stops_it_before_any_change(plain, path):
    plain.write(path, "= oops")
    before = plain.snapshot()
    [line] = plain.mow("install", "--worktrunk", status=2).stderr.splitlines()
    assert f"{path}: not valid TOML" in line
    assert plain.snapshot() == before


@pytest.mark.parametrize(
    "command", ["install", "uninstall", "doctor", "resolve", "check", "log", "audit", "preview x"]
)
def test_outside_a_repository(outside, command):
    [line] = outside.mow(*command.split(), status=2).stderr.splitlines()
    assert "not a git repository" in line
    assert os.listdir(outside.path) == []
