import json
from pathlib import Path

import pytest

from support.edits import OURS, THEIRS, assert_merged
from support.repo import STATE
from support.tools import JJ, needs

CONFIG = ".planning/config.json"


@pytest.fixture
def stopped(plain):
    """Plain git has stopped on STATE.md, which mow-merge can settle."""
    plain.diverge({STATE: OURS}, {STATE: THEIRS})
    plain.git("merge", "feature", status=1)
    return plain


@pytest.fixture
def clashed(plain):
    """Git has stopped on two true clashes, among changes that merge."""

    def settings(**values):
        return {CONFIG: json.dumps({"mode": "a", "x": 0, "y": 0, "z": 0, "depth": 1} | values, indent=2)}

    plain.commit(settings())
    plain.diverge(settings(mode="ours", x=1, depth=2), settings(mode="theirs", z=1, depth=3))
    plain.git("merge", "feature", status=1)
    return plain


def test_it_merges_the_stages_and_stages_the_result(stopped):
    stopped.mow("resolve", cwd=".planning")
    assert_merged(stopped.git("show", f":{STATE}"))
    assert stopped.git("status", "--porcelain") == f"M  {STATE}"
    assert "Writing CSV" in stopped.mow("log").stdout


def test_a_dry_run_changes_nothing(stopped):
    before = stopped.snapshot()
    assert "would be resolved" in stopped.mow("resolve", "--dry-run").stdout
    assert stopped.snapshot() == before
    assert stopped.git("ls-files", "--unmerged")


def test_an_edit_by_hand_is_never_overwritten(stopped):
    stopped.write(STATE, "An hour of careful work\n")
    assert stopped.mow_json("resolve", status=1)["losses"]
    assert stopped.read() == "An hour of careful work\n"
    [file] = stopped.mow_json("resolve", "--restore")["files"]
    assert Path(file["backup"]).read_text() == "An hour of careful work\n"
    assert "An hour of careful work" in stopped.git("show", f":{STATE}")


def test_a_true_clash_stays_and_the_rest_is_merged(clashed):
    [file] = clashed.mow_json("resolve", status=1)["files"]
    assert [conflict["where"] for conflict in file["conflicts"]] == ["mode", "depth"]
    assert '>>>>>>> theirs\n  "x": 1,\n  "y": 0,\n  "z": 1,\n<<<<<<< ours' in clashed.read(CONFIG)
    assert clashed.git("ls-files", "--unmerged")


@pytest.mark.parametrize(("side", "depth", "other"), [("ours", 2, "theirs"), ("theirs", 3, "ours")])
def test_a_side_settles_only_the_clashes(clashed, side, depth, other):
    clashed.mow("resolve", f"--{side}")
    assert json.loads(clashed.git("show", f":{CONFIG}")) == {
        "mode": side,
        "x": 1,
        "y": 0,
        "z": 1,
        "depth": depth,
    }
    first = clashed.mow_json("log")["merges"][0]["decisions"][0]
    assert (first["where"], first["lost"].strip()) == ("mode", f'"mode": "{other}",')


def test_interactive_asks_for_each_clash(clashed):
    clashed.mow("resolve", "--interactive", stdin="t\ns\n", status=1)
    assert clashed.read(CONFIG).count("<<<<<<<") == 1
    clashed.mow("resolve", "--interactive", stdin="o\n")
    assert json.loads(clashed.read(CONFIG)) == {"mode": "theirs", "x": 1, "y": 0, "z": 1, "depth": 2}


def test_an_interrupted_question_changes_nothing(clashed):
    before = clashed.read(CONFIG)
    clashed.mow("resolve", "--interactive", stdin="t\n", status=1)
    assert clashed.read(CONFIG) == before


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_committed_markers_are_merged_from_the_file(stopped, style):
    stopped.git("checkout", f"--conflict={style}", STATE)
    stopped.commit()
    done = stopped.mow("resolve")
    assert_merged(stopped.git("show", f":{STATE}"))
    assert ("hold no base" in done.stdout) == (style == "merge")


def test_json_is_merged_from_markers_that_hold_no_base(plain):
    plain.commit({CONFIG: '{\n  "a": 0,\n<<<<<<< x\n  "b": 1\n=======\n  "c": 2\n>>>>>>> y\n}\n'})
    plain.mow("resolve")
    assert plain.read(CONFIG) == '{\n  "a": 0,\n  "b": 1,\n  "c": 2\n}\n'


def test_markers_right_after_a_byte_order_mark(plain):
    plain.commit({CONFIG: '\ufeff<<<<<<< x\n{"b": 1}\n=======\n{"b": 1}\n>>>>>>> y\n'})
    plain.mow("resolve")
    assert plain.read(CONFIG) == '\ufeff{"b": 1}\n'


def test_markers_that_do_not_pair_up_are_left(plain):
    plain.commit({STATE: "<<<<<<< ours\n- a\n"})
    assert "line 1 has a conflict marker" in plain.mow("resolve", status=1).stdout
    assert plain.read() == "<<<<<<< ours\n- a\n"


def test_an_example_in_a_code_block_is_no_conflict(plain):
    plain.commit({".planning/NOTES.md": "```\n<<<<<<< a\n- a\n=======\n- b\n>>>>>>> b\n```\n"})
    assert "Nothing to resolve" in plain.mow("resolve").stdout


def test_line_ends_follow_the_checkout(plain):
    plain.diverge({STATE: OURS}, {STATE: THEIRS})
    plain.git("config", "core.autocrlf", "true")
    plain.git("merge", "feature", status=1)
    plain.mow("resolve")
    assert plain.read().count("\r\n") == plain.read().count("\n")
    assert plain.git("ls-files", "--eol", STATE).startswith("i/lf")


@pytest.fixture
def deleted(plain):
    """Git has stopped on a file of code, and on a state file that ours deleted and theirs edited."""
    plain.commit({"code.py": "0\n"})
    plain.diverge({STATE: None, "code.py": "1\n"}, {STATE: THEIRS, "code.py": "2\n"})
    plain.git("merge", "feature", status=1)
    return plain


def test_other_files_and_deletions_are_left_to_the_user(deleted):
    before = deleted.read(), deleted.read("code.py"), deleted.git("ls-files", "--stage")
    assert "deleted or moved in main" in deleted.mow("resolve", status=1).stdout
    assert (deleted.read(), deleted.read("code.py"), deleted.git("ls-files", "--stage")) == before


@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_a_side_settles_a_deletion_too(deleted, side):
    deleted.mow("resolve", f"--{side}")
    assert deleted.git("diff", "--name-only", "--diff-filter=U") == "code.py"
    assert (deleted.path / STATE).exists() == bool(deleted.git("ls-files", STATE)) == (side == "theirs")


def test_nothing_to_resolve_is_one_line(plain):
    assert plain.mow("resolve").stdout == "Nothing to resolve: no state file is in conflict.\n"


@pytest.mark.parametrize("args", [["gone.md"], ["/etc"], ["--ours", "--theirs"], ["--both", "--ours"]])
def test_a_bad_request_is_one_line_and_exit_2(stopped, args):
    assert len(stopped.mow("resolve", *args, status=2).stderr.splitlines()) == 1


NOTES = ".planning/PROJECT.md"


@pytest.fixture
def prose(plain):
    def notes(when, who):
        return {NOTES: f"# Notes\n\n## Goal\n\nInvoices go out {when}.\n\n## Users\n\nIt is for {who}.\n"}

    plain.commit(notes("monthly", "shops"))
    plain.diverge(notes("weekly", "banks"), notes("daily", "schools"))
    return plain


def test_both_keeps_ours_and_then_theirs(prose):
    prose.git("merge", "feature", status=1)
    prose.mow("resolve", "--both")
    assert "Invoices go out weekly.\nInvoices go out daily.\n" in prose.git("show", f":{NOTES}")


def test_both_leaves_what_would_be_invalid(clashed):
    assert clashed.mow("resolve", "--both", status=1).stdout.count("both cannot stand") == 2
    assert clashed.read(CONFIG).count("<<<<<<<") == 2


def test_both_does_not_settle_a_deletion(deleted):
    assert "deleted or moved" in deleted.mow("resolve", "--both", status=1).stdout


@pytest.mark.parametrize(("answer", "text"), [("t", "daily"), ("both", "weekly.\nInvoices"), ("e", "yearly")])
def test_quit_keeps_the_answers_for_later_runs_too(prose, answer, text):
    prose.git(
        "config", "core.editor", 'f() { sed -n s/weekly/yearly/p "$1" >"$1.new" && mv "$1.new" "$1"; }; f'
    )
    prose.git("merge", "feature", status=1)
    prose.mow("resolve", "--interactive", stdin=f"{answer}\nq\n", status=1)
    before = prose.read(NOTES)
    assert before.count("<<<<<<<") == 1
    prose.mow("resolve", status=1)
    assert prose.read(NOTES) == before
    prose.mow("resolve", "--ours")
    assert text in prose.read(NOTES)
    assert "banks" in prose.read(NOTES)


@pytest.mark.parametrize("editor", ["true", "false"])
def test_a_bad_answer_is_asked_for_again(clashed, editor):
    clashed.git("config", "core.editor", editor)
    done = clashed.mow("resolve", "--interactive", stdin="what\nb\ne\nt\no\n")
    assert ("That cannot stand" if editor == "true" else "Editing failed") in done.stdout
    assert "keeps the lines shown for feature" in done.stdout
    assert json.loads(clashed.read(CONFIG))["mode"] == "theirs"


@pytest.mark.parametrize(
    ("start", "command", "names"),
    [
        ("merge", "merge --continue", ("main", "feature")),
        ("merge --squash", "commit", ("main", "feature")),
        ("cherry-pick", "cherry-pick --continue", ("main", "feature")),
        ("rebase", "rebase --continue", ("feature", "main")),
        ("rebase --apply", "rebase --continue", ("feature", "main")),
    ],
)
def test_it_names_the_branches_and_the_command_that_continues(prose, start, command, names):
    prose.git(*start.split(), "feature", status=1)
    output = prose.mow("resolve", "--interactive", stdin="o\nt\n").stdout
    assert f"ours ({names[0]})" in output
    assert f"theirs ({names[1]})" in output
    assert output.endswith(f"Go on with `git -c core.editor=true {command}`.\n")
    prose.git("config", "core.editor", "false")
    prose.git("-c", "core.editor=true", *command.split())
    assert prose.git("status", "--porcelain", "--branch") == "## main"


@needs(JJ)
@pytest.mark.parametrize("style", ["diff", "git"])
@pytest.mark.parametrize("verb", ["merge", "rebase"])
def test_a_colocated_jujutsu_repository(plain, verb, style):
    def jj(*args):
        settings = ("user.name=Test", "user.email=test@example.invalid", f"ui.conflict-marker-style={style}")
        return plain.run(JJ, *(f"--config={one}" for one in settings), *args).stdout

    plain.diverge({STATE: OURS}, {STATE: THEIRS})
    jj("git", "init", "--colocate")
    if verb == "rebase":
        jj("rebase", "-b", "feature", "-d", "main")
    jj("new", "feature", *["main"] * (verb == "merge"))
    assert "<<<<<<<" in plain.read()
    assert "`jj status`" in plain.mow("resolve").stdout
    if verb == "rebase":
        jj("squash")
    assert jj("log", "--no-graph", "-r", "conflicts()") == ""
    assert_merged(jj("file", "show", STATE))


def test_a_yaml_file_of_several_documents_can_be_resolved_by_hand(repo):
    path, text = ".planning/deploy.yaml", "a: {}\nb: 1\n---\nz: 1\n".format
    repo.commit({path: text(1), ".gitattributes": "*.yaml merge=mow\n"})
    repo.diverge({path: text(2)}, {path: text(3)})
    repo.git("merge", "feature", status=1)
    repo.write(path, text(4))
    repo.mow("resolve")
    assert repo.git("show", f":0:{path}") == text(4).strip()
