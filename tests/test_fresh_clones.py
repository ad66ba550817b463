"""A clone in which nobody has run `install`."""

import json
import os
import re
from pathlib import Path

import pytest

from support.edits import OURS, THEIRS, assert_merged
from support.repo import PROGRAM, PROJECT, STATE, Repo


@pytest.fixture
def clone(repo, tmp_path):
    repo.diverge({STATE: OURS}, {STATE: THEIRS})
    repo.git("clone", ".", tmp_path / "clone")
    return Repo(tmp_path / "clone")


def test_a_global_install_serves_a_fresh_clone_until_it_is_undone(outside, clone):
    config = Path.home() / ".gitconfig"
    before = config.read_text()
    assert outside.mow_json("install", "--global", "--dry-run")["changed"] == [str(config)]
    assert config.read_text() == before
    outside.mow("install", "--global")
    assert outside.mow_json("install", "--global")["changed"] == []
    clone.git("merge", "origin/feature")
    assert_merged(clone.read())
    assert "all your clones" in clone.mow("doctor").stdout
    outside.git("config", "--global", "merge.mow.program", "/gone/mow-merge")
    assert "run: mow-merge install --global" in clone.mow("doctor", status=1).stdout
    outside.mow("uninstall", "--global")
    assert config.read_text() == before


def test_another_global_driver_of_the_same_name_is_left_alone(outside):
    outside.git("config", "--global", "merge.mow.driver", "mine %A")
    assert "did not write" in outside.mow("install", "--global", status=2).stderr
    outside.mow("uninstall", "--global")
    assert outside.git("config", "merge.mow.driver") == "mine %A"


@pytest.mark.parametrize("flags", ["--global --auto-fix", "--global --worktrunk", "--auto-fix --no-hooks"])
def test_flags_that_contradict_each_other(plain, flags):
    assert len(plain.mow("install", *flags.split(), status=2).stderr.splitlines()) == 1


def test_a_block_without_the_advice_is_upgraded(plain):
    example = (PROJECT / "gitattributes.example").read_text()
    plain.write(".gitattributes", re.sub(r"# I.*\n", "", example))
    plain.mow("install")
    assert plain.read(".gitattributes") == example


def test_the_documented_session_hook_sets_up_a_clone(clone, monkeypatch):
    settings = (PROJECT / "docs/fresh-clones.md").read_text().split("```json")[1].partition("```")[0]
    monkeypatch.setenv("PATH", str(PROGRAM.parent), prepend=os.pathsep)
    clone.run("sh", "-c", json.loads(settings)["hooks"]["SessionStart"][0]["hooks"][0]["command"])
    clone.git("merge", "origin/feature")
    assert_merged(clone.read())
    assert not clone.git("status", "--porcelain")
