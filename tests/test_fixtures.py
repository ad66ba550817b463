"""Each folder under fixtures/ is one merge; fixtures/README.md describes the format."""

import re
import shutil
import tomllib
from pathlib import Path

import pytest

from mow_merge.commands.driver import drive
from support.repo import PROJECT

CASES = sorted(file.parent for file in (PROJECT / "fixtures").glob("*/*/case.toml"))


def case_of(folder):
    return tomllib.loads((folder / "case.toml").read_text())


def version(folder, name):
    return next(folder.glob(f"{name}*"))


def driven(folder, ours, theirs):
    for name in ("base", "ours", "theirs"):
        shutil.copy(version(folder, name), name)
    if (folder / "config.toml").exists():
        shutil.copy(folder / "config.toml", ".mow-merge.toml")
    status = drive("base", ours, theirs, 7, case_of(folder)["path"])
    assert status == case_of(folder).get("conflict", False)
    return Path(ours).read_bytes()


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_the_result_is_as_expected(folder, capsys):
    assert driven(folder, "ours", "theirs") == version(folder, "expected").read_bytes()
    said = capsys.readouterr()
    assert not said.out
    assert all(text in said.err for text in case_of(folder).get("says", []))


@pytest.mark.parametrize(
    "folder",
    [folder for folder in CASES if not case_of(folder).get("one-way")],
    ids=lambda folder: folder.name,
)
def test_swapping_the_sides_changes_only_the_order(folder):
    def lines(data):
        return sorted(line.rstrip(b",") for line in re.split(rb"\n|(?<=}), |\[(?={)|(?<=})]", data))

    assert lines(driven(folder, "theirs", "ours")) == lines(version(folder, "expected").read_bytes())
