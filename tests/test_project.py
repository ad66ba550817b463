"""Each file under fixtures/projects/ is the merge of a whole project; fixtures/README.md has the format."""

import tomllib

import pytest

from support.projects import FOLDER, assert_as_wanted, diverged

CASES = sorted(FOLDER.glob("*.toml"))


@pytest.mark.parametrize("how", ["merge", "rebase"])
@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_the_project_comes_out_as_wanted(empty, file, how):
    case = tomllib.loads(file.read_text())
    diverged(empty, case)
    assert empty.mow("preview", "feature", status=None).returncode == case.get("stops", False)
    arguments = ("merge", "feature") if how == "merge" else ("rebase", "main", "feature")
    if empty.run("git", *arguments, status=None, env={"MOW_MERGE_LANDING": "1"}).returncode:
        empty.mow("resolve", status=int(case.get("stops", False)), env={"MOW_MERGE_LANDING": "1"})
        if case.get("stops"):
            return
        empty.git(how, "--continue")
    assert not case.get("stops")
    if not case.get("unrepaired"):
        empty.mow("check", "--fix", "--commit", status=None)
    assert not empty.git("status", "--porcelain")
    assert_as_wanted(empty, case)


def test_the_driver_alone_drops_an_executors_stub(empty):
    case = tomllib.loads((FOLDER / "executors-stub-gives-way-to-the-planned-phase.toml").read_text())
    diverged(empty, case)
    empty.git("merge", "feature")
    assert_as_wanted(empty, case)
    assert "(1/1 plans)" in empty.mow("log").stdout
