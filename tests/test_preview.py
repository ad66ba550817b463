import pytest

from support.edits import OURS, THEIRS
from support.repo import STATE

NOTES = ".planning/NOTES.md"
LINES = "".join(f"line {number}\n" for number in range(20))


def test_it_foretells_the_merge_and_changes_nothing(repo):
    repo.diverge({STATE: OURS}, {STATE: THEIRS})
    before = repo.snapshot(), repo.git("count-objects")
    [forecast] = repo.mow_json("preview", "feature")["files"]
    assert (repo.snapshot(), repo.git("count-objects")) == before
    repo.git("merge", "feature")
    assert forecast["decisions"] == repo.mow_json("log")["merges"][0]["decisions"]


def test_it_names_all_that_would_conflict(plain):
    config, notes = ".planning/config.json", ".planning/NOTES.md"
    plain.commit({config: '{"a": 0}', notes: "0\n", "code.py": "0\n", "fine.py": "0\n\n\n\n0\n"})
    plain.diverge(
        {config: '{"a": 1}', notes: None, "code.py": "1\n", "fine.py": "1\n\n\n\n0\n"},
        {config: '{"a": 2}', notes: "2\n", "code.py": "2\n", "fine.py": "0\n\n\n\n2\n"},
    )
    files = plain.mow_json("preview", "feature", status=1)["files"]
    assert [file["path"] for file in files if file["conflicts"]] == [notes, config, "code.py"]
    assert "3 files would conflict" in plain.mow("preview", "feature", status=1).stdout


def test_it_follows_a_rename(plain):
    moved = ".planning/workstreams/exports/STATE.md"
    plain.diverge({STATE: None, moved: plain.read().replace("T09:00", "T10:00")}, {STATE: THEIRS})
    assert [file["path"] for file in plain.mow_json("preview", "feature")["files"]] == [moved]


def test_an_unknown_branch(plain):
    [line] = plain.mow("preview", "--", "--nope", status=2).stderr.splitlines()
    assert "no branch or commit '--nope'" in line


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"a.txt": None, "b.txt": LINES}, {"a.txt": None, "c.txt": LINES}),
        ({"list.txt": "one\nours\n"}, {"list.txt": "one\ntheirs\n"}),
        ({NOTES: "ours\n"}, {NOTES: "theirs\n"}),
        ({"lock": [("line 1\n", "one\n")]}, {"lock": [("line 9\n", "nine\n")]}),
        ({"x": "file\n"}, {"x/y": "folder\n"}),
        ({".planning/a.md": None, "docs/a.md": LINES * 2}, {".planning/a.md": LINES * 2 + "More\n"}),
    ],
    ids=["two renames", "union", "union of state", "no merging", "file and folder", "moved out of the state"],
)
def test_it_agrees_with_the_merge(repo, ours, theirs):
    attributes = repo.read(".gitattributes") + f"list.txt merge=union\n{NOTES} merge=union\nlock -merge\n"
    files = {
        "a.txt": LINES,
        "list.txt": "one\n",
        NOTES: "base\n",
        "lock": LINES + "end\n",
        ".planning/a.md": LINES * 2,
    }
    repo.commit(files | {".gitattributes": attributes})
    repo.diverge(ours, theirs)
    forecasts = repo.mow_json("preview", "feature", status=None)["files"]
    repo.git("merge", "feature", status=None)
    conflicted = repo.git("diff", "--name-only", "--diff-filter=U").split()
    assert [one["path"].partition("~")[0] for one in forecasts if one["conflicts"]] == [
        path.partition("~")[0] for path in conflicted
    ]
