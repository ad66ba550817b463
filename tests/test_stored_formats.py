"""What an earlier release stored still opens. Never edit the samples; add a folder for a new version."""

import json
import os
import re
import shutil

import pytest

from mow_merge import Policy
from mow_merge.git.ask.repository import Repository
from mow_merge.git.land.handover import Handover
from mow_merge.git.land.unexamined import UnexaminedRebase
from mow_merge.git.land.work_in_hand import _noted
from mow_merge.git.merge.commits import is_refresh_commit
from mow_merge.git.store.successors import landings
from mow_merge.setup.worktrunk import has_hook
from support import stops
from support.edits import OURS, THEIRS, assert_merged
from support.repo import PROGRAM, PROJECT, STATE


def samples_of(pattern):
    folders = sorted(file.parent for file in (PROJECT / "tests/stored").glob(f"*/{pattern}"))
    return pytest.mark.parametrize("stored", folders, ids=lambda folder: folder.name)


def filled(sample, **values):
    """A sample with real commit ids in place of its words in capitals."""
    return re.sub("[A-Z]{3,}", lambda word: values[word[0].lower()], sample.read_text())


@samples_of("*.jsonl")
def test_a_log_entry_opens_whole(plain, stored):
    [file] = stored.glob("*.jsonl")
    plain.write(f".git/mow-merge/log/{file.name}", file.read_bytes())
    written, inputs = map(json.loads, file.read_text().splitlines())
    [entry] = plain.mow_json("log", written["id"], "--inputs", "out")["merges"]
    written.pop("attempt", None)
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


@samples_of("hooks")
def test_earlier_hooks_work_and_doctor_offers_faster_ones(repo, stored):
    def speed_notes():
        return [one["repair"] for one in repo.mow_json("doctor")["checks"] if one["check"] == "hook speed"]

    assert speed_notes() == []
    for hook in (stored / "hooks").iterdir():
        repo.write(f".git/hooks/{hook.name}", hook.read_bytes(), 0o755)
    repo.diverge({STATE: OURS}, {STATE: THEIRS})
    assert "Current Position: feature won" in repo.run("git", "merge", "feature").stderr
    repo.write(".jit/index.json", "{")
    repo.git("add", ".jit")
    repo.git("commit", "-m", "Damaged", status=1)
    repo.git("reset", "--hard")
    assert speed_notes() == ["mow-merge install"]
    repo.mow("install")
    assert speed_notes() == []


@samples_of("wt.toml")
def test_worktrunks_hook_needs_no_new_approval(stored):
    assert has_hook((stored / "wt.toml").read_text())


@samples_of("mow-merge.toml")
def test_a_config_loads(stored):
    assert set(Policy((stored / "mow-merge.toml").read_text()).patterns) > set(Policy().patterns)


@samples_of("refresh-message")
def test_a_refreshs_commit_is_known(plain, stored):
    plain.diverge({"a": "1"}, {"b": "2"})
    plain.git("merge", "--file", stored / "refresh-message", "feature")
    assert is_refresh_commit(Repository.around(plain.path), "HEAD")


@pytest.fixture
def stacked(plain):
    """The ids of main, of a commit beside it, and of one above that."""
    plain.diverge({"a": "1"}, {"b": "2"})
    plain.git("switch", "feature")
    plain.commit({"c": "3"})
    return plain.git("rev-parse", "main", "HEAD^", "HEAD").split()


@samples_of("successors")
def test_successors_show_what_has_landed(plain, stored, stacked):
    main, lower, upper = stacked
    plain.write(f".git/mow-merge/successors/{lower}", filled(stored / "successors", new="0" * 40, found=main))
    assert landings(Repository.around(plain.path), upper, main) == {lower: main}


@samples_of("last-commit")
def test_a_landings_last_commit_shows_what_has_landed(plain, stored, stacked):
    main, lower, upper = stacked
    text = filled(stored / "last-commit", tree=plain.git("rev-parse", "main^{tree}"), parent=main, old=lower)
    last = plain.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=text)
    assert landings(Repository.around(plain.path), upper, last) == {lower: last}


@samples_of("mow-merge-handover.json")
def test_a_stopped_landings_answers_wait(plain, stored):
    shutil.copy(stored / "mow-merge-handover.json", plain.path / ".git")
    written = json.loads((stored / "mow-merge-handover.json").read_text())
    assert Handover.read(Repository.around(plain.path))._asdict() == written


@samples_of("mow-merge-unexamined")
def test_a_rebase_that_a_landing_began_is_found_again(plain, stored, stacked):
    main, _, upper = stacked
    plain.write(".git/mow-merge-unexamined", filled(stored / "mow-merge-unexamined", onto=main, tip=upper))
    plain.git("rebase", "main")
    assert UnexaminedRebase(Repository.around(plain.path)).find()[0].tips == (main, upper)


@samples_of("mow-merge-before-squash")
def test_a_squash_that_was_killed_gives_the_commits_back(plain, stored, stacked):
    plain.write(".git/mow-merge-before-squash", filled(stored / "mow-merge-before-squash", tip=stacked[2]))
    plain.git("reset", "--soft", "HEAD~2")
    plain.mow("land")
    assert plain.git("ls-tree", "--name-only", "main").split() == [".planning", "a", "b", "c"]


@samples_of("mow-merge-leftovers")
def test_what_a_rebase_left_is_not_taken_for_work(plain, stored):
    shutil.copy(stored / "mow-merge-leftovers", plain.path / ".git")
    assert _noted(Repository.around(plain.path)) == {"build.log": ""}


@samples_of("mow-merge-rearranged")
def test_a_stop_whose_files_are_in_place_is_marked_as_before(repo, stored):
    repo.commit({stops.ROADMAP: stops.START})
    repo.diverge(stops.OURS, stops.THEIRS)
    repo.git("merge", "feature", status=1)
    repo.mow("resolve", status=1)
    head, time = repo.git("rev-parse", "HEAD"), str((repo.path / ".git/MERGE_MSG").stat().st_mtime_ns)
    assert repo.read(".git/mow-merge-rearranged") == filled(
        stored / "mow-merge-rearranged", head=head, time=time
    )
