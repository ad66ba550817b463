"""Turning a profile on."""

import re
import runpy

import pytest

from mow_merge import ConfigError, Policy
from mow_merge.profiles import OPTIONAL
from support.repo import PROJECT

BOARD = "_bmad-output/implementation-artifacts/sprint-status.yaml"


def test_a_profile_is_off_until_it_is_named():
    assert not Policy().covers(BOARD)
    assert Policy('profiles = ["BMAD"]').covers(BOARD)


@pytest.mark.parametrize(("value", "says"), [('["bead"]', "valid choices: backlog"), ('"beads"', "a list")])
def test_a_mistake_in_the_list_is_named(value, says):
    with pytest.raises(ConfigError, match=says):
        Policy(f"profiles = {value}")


def test_the_advice_of_install_and_doctor_works(plain):
    plain.commit(
        {BOARD: "epic-1: backlog\n", "CLAUDE.md": "# Notes\n", ".mow-merge.toml": 'profiles = ["beads"]\n'}
    )
    [note] = plain.mow_json("install")["notes"]
    assert note in plain.mow("doctor").stdout
    line = re.search(r"`(profiles = .*?)`", note)[1]
    assert line == 'profiles = ["beads", "bmad"]'
    plain.write(".mow-merge.toml", line)
    assert plain.mow_json("install")["notes"] == []
    assert plain.git("check-attr", "merge", BOARD).endswith("mow")


def test_the_manual_lists_every_profile():
    page = (PROJECT / "docs/profiles.md").read_text()
    assert [name for name in OPTIONAL if f"| `{name}` |" not in page] == []


def test_the_compiled_profiles_are_up_to_date():
    script = runpy.run_path(str(PROJECT / "scripts/compile_profiles.py"))
    assert script["COMPILED"].read_text() == script["compiled"](), "run scripts/compile_profiles.py"
