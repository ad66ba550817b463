"""Backlog.md's tasks through whole merges. The merges of one file are in fixtures/backlog/."""

import pytest

from support.repo import PROJECT
from support.tools import needs_git

CONFIG = 'profiles = ["backlog"]\n'


def path(number, title, folder="tasks"):
    return f"backlog/{folder}/task-{number} - {title}.md"


def task(number, title, more="", folder="tasks"):
    text = f"---\nid: TASK-{number}\ntitle: {title}\nstatus: To Do\n{more}---\n"
    return {path(number, title, folder): text}


def names(repo):
    return sorted(file.stem for file in (repo.path / "backlog/tasks").iterdir())


@pytest.fixture
def board(empty):
    empty.write(".mow-merge.toml", CONFIG)
    empty.mow("install", "--no-hooks")
    empty.commit(task(1, "Scan", "dependencies: []\n"))
    return empty


def needs(number):
    return {path(1, "Scan"): [("dependencies: []", f"dependencies:\n  - TASK-{number}")]}


def collide(board):
    theirs = task(2, "Print") | task("2.01", "Ink", "parent_task_id: TASK-2\n") | needs(2)
    board.diverge(task(2, "Weigh") | needs(2), theirs)


def assert_renumbered(board):
    assert names(board) == ["task-1 - Scan", "task-2 - Weigh", "task-3 - Print", "task-3.01 - Ink"]
    for name, text in (task(3, "Print") | task("3.01", "Ink", "parent_task_id: TASK-3\n")).items():
        assert board.read(name) == text
    assert "  - TASK-2\n  - TASK-3\n" in board.read(path(1, "Scan"))
    board.mow("check")


def test_check_reports_and_repairs_an_id_that_git_merged_twice(board):
    collide(board)
    board.git("merge", "feature")
    assert "doubled" in [one["code"] for one in board.mow_json("check", status=1)["findings"]]
    board.mow("check", "--fix", "--commit")
    assert_renumbered(board)


def test_resolve_renumbers_in_an_open_merge(board):
    collide(board)
    board.git("merge", "--no-commit", "feature")
    board.mow("resolve")
    board.git("commit", "--no-edit")
    assert_renumbered(board)


def test_land_renumbers_the_branch_and_its_later_commits(board):
    collide(board)
    board.git("switch", "feature")
    board.commit(task("2.02", "Roll"))
    board.mow("land")
    board.git("switch", "main")
    assert "id: TASK-3.02" in board.read(path("3.02", "Roll"))
    board.commit({path("3.02", "Roll"): None})
    assert_renumbered(board)


def test_a_subtask_takes_the_next_number_under_its_parent(board):
    board.diverge(task("1.01", "Beep", folder="completed"), task("1.01", "Log", "note: TASK-1, TASK-1.01.\n"))
    board.git("merge", "feature")
    board.mow("check", "--fix")
    assert "id: TASK-1.02\n" in board.read(path("1.02", "Log"))
    assert "TASK-1, TASK-1.02.\n" in board.read(path("1.02", "Log"))


def test_an_archived_id_may_be_given_out_again(board):
    board.commit(task(1, "Old", folder="archive/tasks"))
    assert board.mow_json("check")["findings"] == []


def test_on_collision_conflict_keeps_the_branch_from_landing(board):
    board.commit({".mow-merge.toml": f'{CONFIG}on-collision = "conflict"\n'})
    board.diverge(task(2, "Weigh"), task(2, "Print"))
    before = board.git("rev-parse", "main")
    board.git("switch", "feature")
    done = board.mow("land", status=1)
    assert "task-2" in done.stdout + done.stderr
    assert board.git("rev-parse", "main") == before


def test_a_renumbered_criterion_is_logged(board):
    case, name = PROJECT / "fixtures/backlog/similar-new-criteria", path(4, "Print-labels")
    base, ours, theirs = ({name: (case / f"{one}.md").read_text()} for one in ("base", "ours", "theirs"))
    board.commit(base)
    board.diverge(ours, theirs)
    board.git("merge", "feature")
    assert "#4 It prints on A5" in board.read(name)
    assert "renumbered" in board.mow("log", "--json").stdout


def test_an_edit_follows_the_task_that_the_branch_renumbered(board):
    moved = {path(1, "Scan"): None} | task(1, "Print") | task(2, "Scan", "dependencies: []\n")
    board.diverge({path(1, "Scan"): [("To Do", "Done")]}, moved)
    board.git("switch", "feature")
    board.mow("land")
    assert names(board) == ["task-1 - Print", "task-2 - Scan"]
    assert ("Done" in board.read(path(1, "Print")), "Done" in board.read(path(2, "Scan"))) == (False, True)


def garden(*titles, done=()):
    """The files are so much alike that git pairs them by number."""
    tasks = (task(number, title, "priority: high\n" * 9) for number, title in enumerate(titles, 2))
    return {
        name: text.replace("To Do", "Done") if any(title in name for title in done) else text
        for one in tasks
        for name, text in one.items()
    }


def instead(old, new):
    return dict.fromkeys(old) | new


@needs_git(2, 38)
def test_sides_that_renumbered_in_different_ways_stop(board):
    board.commit(base := garden("Dig", "Sow", "Water", "Cook"))
    board.diverge(instead(base, garden("Sow", "Water", "Cook")), instead(base, garden("Dig", "Sow", "Cook")))
    assert "renumbered in another way" in " ".join(board.mow("preview", "feature", status=1).stdout.split())


@needs_git(2, 38)
def test_an_edit_that_git_carried_into_another_task_is_reported(board):
    board.commit(base := garden("Dig", "Sow", "Water"))
    board.diverge(instead(base, garden("Sow", "Water")), garden("Dig", "Sow", "Water", done=("Dig", "Sow")))
    board.git("merge", "feature")
    assert "Done" in board.read(path(3, "Water"))
    findings = board.mow_json("check", status=1)["findings"]
    assert {one["path"] for one in findings} == {path(2, "Dig"), path(3, "Water")}


def test_a_board_in_another_folder_is_noticed_merged_and_renumbered(empty):
    def moved(files):
        return {name.replace("backlog/", "ops/work board/"): text for name, text in files.items()}

    empty.commit({"backlog.config.yml": "backlog_directory: ops/work board\n"} | moved(task(1, "Scan")))
    assert 'profiles = ["backlog"]' in empty.mow("doctor", status=None).stdout
    empty.write(".mow-merge.toml", CONFIG)
    assert "task-1 - Scan.md does not go to the driver" in empty.mow("doctor", status=1).stdout
    empty.mow("install", "--no-hooks")
    empty.commit({})
    note = "ops/work board/docs/doc-1 - Plan.md"
    empty.diverge(
        moved(task(2, "Weigh") | {path(1, "Scan"): [("To Do", "Done")]}),
        moved(task(2, "Print") | {path(1, "Scan"): [("To Do", "In Progress")]}) | {note: "See TASK-2.\n"},
    )
    empty.git("merge", "feature")
    empty.mow("check", "--fix")
    assert "status: Done" in empty.read("ops/work board/tasks/task-1 - Scan.md")
    assert "id: TASK-3" in empty.read("ops/work board/tasks/task-3 - Print.md")
    assert empty.read(note) == "See TASK-3.\n"
