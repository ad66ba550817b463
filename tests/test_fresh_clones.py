"""A clone in which nobody has run `install`."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from support.edits import OURS, THEIRS, assert_merged
from support.repo import PROJECT, STATE, Repo, edited
from support.system import in_sh, needs_shebangs, url_of

# These tell pip how to reach its index. They are read before the tests' own environment replaces them.
PACKAGE_INDEX = {
    name: value for name, value in os.environ.items() if re.search(r"(?i)^PIP_|_PROXY$|CERT|CA_BUNDLE", name)
}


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


def test_the_documented_session_hook_sets_up_a_sandbox_that_has_nothing(clone, tmp_path):
    page = (PROJECT / "docs/fresh-clones.md").read_text()
    script, settings = (page.split(f"```{kind}\n")[1].partition("```")[0] for kind in ("sh", "json"))
    source = Repo(tmp_path / "source")
    unwanted = shutil.ignore_patterns(".*", "__pycache__", "fixtures", "tests")
    shutil.copytree(PROJECT, source.path, ignore=unwanted)
    source.git("init")
    source.commit()
    script = edited(script, ("https://github.com/OWNER/mow-merge", url_of(source.path)))
    clone.commit({".claude/mow-merge.sh": script})
    session = {"CLAUDE_PROJECT_DIR": clone.path.as_posix(), "CLAUDE_ENV_FILE": (tmp_path / "env").as_posix()}
    hook = json.loads(settings)["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    for _ in range(2):
        clone.run(
            "sh", "-c", hook, env={**PACKAGE_INDEX, **session, "PYTHON": Path(sys.executable).as_posix()}
        )
    clone.git("merge", "origin/feature")
    assert_merged(clone.read())
    assert not clone.git("status", "--porcelain")
    assert "Writing CSV" in clone.run("sh", "-c", f". {in_sh(tmp_path)}/env; mow-merge log").stdout


@needs_shebangs
def test_a_python_that_is_too_old_gets_a_remedy(outside):
    outside.write("bin/python3", "#!/bin/sh\nexit 1\n", 0o755)
    for name in ("sh", "git", "dirname", "mkdir"):
        (outside.path / "bin" / name).symlink_to(shutil.which(name))
    done = outside.run("sh", PROJECT / "install.sh", env={"PATH": str(outside.path / "bin")}, status=2)
    assert "brew install uv" in done.stderr
