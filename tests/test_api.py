import doctest

import pytest

import mow_merge
from mow_merge import ConfigError, Policy, merge
from support.repo import PROJECT


def test_the_documented_example_runs():
    failed, tried = doctest.testfile(str(PROJECT / "docs/api.md"), module_relative=False)
    assert (failed, tried > 0) == (0, True)


def test_every_public_name_is_documented():
    page = (PROJECT / "docs/api.md").read_text()
    assert [name for name in mow_merge.__all__ if f"`{name}" not in page] == []


def test_what_cannot_be_merged_comes_back_as_a_conflict():
    result = merge("{}\n", '{"a": 1}\n', "{\n", "a.json")
    assert "theirs is not valid JSON" in result.conflicts[0].reason
    assert result.text == '<<<<<<< ours\n{"a": 1}\n=======\n{\n>>>>>>> theirs\n'


@pytest.mark.parametrize(
    ("config", "says"),
    [
        ("on-tie = ", "not valid TOML"),
        ('ontie = "ours"', "ontie: unknown key; valid keys: files, on-tie"),
        (
            '[files."a.md".sections]\nNotes = "union"',
            'files."a.md".sections."Notes": unknown value \'union\'; valid choices: append-union',
        ),
        ('[files.STATE.md]\nrule = "manual"', "a file pattern needs quotes"),
        ('[files."notes/"]', "matches no file"),
        ('format = "yes"', "valid choices: true, false"),
        ('stamps = "when"', "expected a list of names"),
        ("max-lines = -1", "expected a whole number"),
    ],
)
def test_a_mistake_in_the_config_names_the_file_the_key_and_the_choices(config, says):
    with pytest.raises(ConfigError) as caught:
        Policy(config)
    assert str(caught.value).startswith(".mow-merge.toml: ")
    assert says in str(caught.value)
