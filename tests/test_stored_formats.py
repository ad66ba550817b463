"""What an earlier release stored still opens. Never edit the samples; add a folder for a new version."""

import json
import os
import shutil

import pytest

from support.edits import OURS, THEIRS, assert_merged
from support.repo import PROGRAM, PROJECT, STATE


def samples_of(pattern):
    folders = sorted(file.parent for file in (PROJECT / "tests/stored").glob(f"*/{pattern}"))
    return pytest.mark.parametrize("stored", folders, ids=lambda folder: folder.name)


@samples_of("*.jsonl")
def test_a_log_entry_opens_whole(plain, stored):
    [file] = stored.glob("*.jsonl")
    plain.write(f".git/mow-merge/log/{file.name}", file.read_bytes())
    written, inputs = map(json.loads, file.read_text().splitlines())
    [entry] = plain.mow_json("log", written["id"], "--inputs", "out")["merges"]
    written["decisions"] = [{"ground": ""} | decision for decision in written["decisions"]]
    assert (
        entry | {"version": written["version"]}
        == {"branches": {}, "resolution": None, "incoming": None} | written
    )
    assert {name: plain.read(f"out/{name}.md") for name in inputs} == inputs


@samples_of("install.json")
def test_an_install_still_merges_and_uninstalls(plain, stored, monkeypatch):
    monkeypatch.setenv("PATH", str(PROGRAM.parent), prepend=os.pathsep)
    plain.git("config", "merge.mow.driver", (stored / "driver-line").read_text().strip())
    plain.git("config", "merge.mow.program", "/example/bin/mow-merge")
    for name, (_, after) in json.loads((stored / "install.json").read_text())["files"].items():
        plain.write(f".git/{name}", after, 0o755)
    (plain.path / ".git/mow-merge").mkdir()
    shutil.copy(stored / "install.json", plain.path / ".git/mow-merge")
    plain.commit()
    plain.diverge({STATE: OURS}, {STATE: THEIRS})
    assert "Current Position: feature won" in plain.run("git", "merge", "feature").stderr
    assert_merged(plain.read())
    plain.mow("uninstall")
    assert plain.read(".gitattributes") == "*.png binary"
    assert not (plain.path / ".git/hooks/pre-commit").exists()


@samples_of("mow-merge-step.json")
def test_an_interrupted_repair_is_undone(plain, stored):
    record = json.loads((stored / "mow-merge-step.json").read_text())
    plain.commit({path: text for path, text in record["before"].items() if text})
    for path, text in record["files"].items():
        if text is None:
            (plain.path / path).unlink()
        else:
            plain.write(path, text)
    shutil.copy(stored / "mow-merge-step.json", plain.path / ".git")
    plain.mow("resolve")
    assert not plain.git("status", "--porcelain")
    assert not (plain.path / ".git/mow-merge-step.json").exists()


@samples_of("landing.json")
def test_edits_that_a_landing_set_aside_come_back(plain, stored, tmp_path):
    text = (stored / "landing.json").read_text().replace("WORKTREE", plain.path.as_posix())
    plain.write(".git/mow-merge/landing.json", text)
    plain.add_worktree(tmp_path / "agent", "-b", "work").mow("land")
    assert {path: plain.read(path) for path in json.loads(text)["edits"]} == json.loads(text)["edits"]


@samples_of("landing.json")
def test_edits_that_were_set_aside_merge_with_what_landed_meanwhile(plain, stored, tmp_path):
    start = plain.commit({".planning/NOTES.md": "# Notes\n"})
    plain.commit({".planning/NOTES.md": "# Notes\n\n- Test on Monday\n"})
    record = json.loads((stored / "landing.json").read_text()) | {"worktree": str(plain.path), "old": start}
    plain.write(".git/mow-merge/landing.json", json.dumps(record))
    plain.add_worktree(tmp_path / "agent", "-b", "work").mow("land")
    assert sorted(plain.read(".planning/NOTES.md").splitlines()) == [
        "",
        "# Notes",
        "- Ship on Friday",
        "- Test on Monday",
    ]
    assert not (plain.path / ".git/mow-merge/landing.json").exists()


@samples_of("mow-merge-checkout.json")
def test_a_checkout_that_broke_off_is_cleared_up(plain, stored):
    start = plain.commit({"app.py": "one\n", "mine.py": "one\n"})
    record = (stored / "mow-merge-checkout.json").read_text().replace("START", start)
    plain.write(".git/mow-merge-checkout.json", record)
    for path, text in {"app.py": "two\n", "new.py": "two\n", "mine.py": "An edit\n"}.items():
        plain.write(path, text)
    plain.mow("resolve")
    assert plain.git("status", "--porcelain") == "M mine.py"
